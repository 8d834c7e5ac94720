import { hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { chartCodes } from "../orders/chart.ts";
import type { Orders } from "../orders/types.ts";
import { describeInput, describeMethod } from "./account.ts";
import { supplierCsv } from "./csv.ts";

const asset = (name: string): Promise<string> =>
  readFile(createRequire(import.meta.url).resolve(`#assets/${name}`), "utf8");

/** Only "<" can end a script element, and in JSON it occurs only inside strings. */
const dataBlock = (id: string, json: string): string =>
  `<script type="application/json" id="${id}">${json.replaceAll("<", "\\u003c")}</script>`;

/** The shop's text reaches the page only as JSON, and the page's policy lets nothing but its own script run. */
export async function htmlReport(orders: Orders, rowsJson: string): Promise<string> {
  const [body, style, ...parts] = await Promise.all(["body.html", "page.css", "lines.js", "page.js"].map(asset));
  // Browsers hash a script after making its line ends uniform.
  const script = [`const supplierCsv = ${supplierCsv};`, ...parts].join("\n").replaceAll("\r\n", "\n");
  const { goal, method, horizonDays, leadTimeDays, asOf } = orders;
  const shop = {
    ...{ goal, method, horizonDays, leadTimeDays, asOf },
    rule: describeMethod(orders).join(" "),
    findings: describeInput(orders),
    charts: { ...orders.charts, ...chartCodes },
  };
  const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash("sha256", script, "base64")}'`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<title>What to order</title>
<style>${style}</style>
</head>
<body>
${body}
${dataBlock("shop", JSON.stringify(shop))}
${dataBlock("rows", rowsJson)}
<script type="module">${script}</script>
</body>
</html>
`;
}
