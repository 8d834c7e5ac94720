// Builds the package in the current folder. Node takes about a millisecond to load a file, so each entry is one file.
import { readFileSync } from "node:fs";
import { isAbsolute } from "node:path";
import { build } from "rolldown";

const { exports } = JSON.parse(readFileSync("package.json", "utf8")) as {
  exports: Record<string, { "earmark-source": string }>;
};

await build({
  input: Object.values(exports).map((entry) => entry["earmark-source"]),
  platform: "node",
  external: (id) => !id.startsWith(".") && !isAbsolute(id),
  output: { dir: "dist", chunkFileNames: "[name].js" },
});
