// Earmark beside its peers and the bare-SQLite limit, in one run: node compare.ts [--only NAME,...] [WORKLOAD...]
import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs, promisify } from "node:util";
import { startPostgres } from "@earmark/testkit/postgres";
import { findProgram } from "@earmark/testkit/programs";
import { startRedis } from "@earmark/testkit/redis";
import { CONTENDERS, type Contender, compile, moduleOf } from "./engines.ts";
import type { Figures, Order, Workload } from "./measure.ts";
import { startTemporal } from "./temporal-server.ts";

const UNITS: Record<Workload, string> = {
  "diamond-64": "jobs/s",
  "diamond-1": "jobs/s",
  chain: "tasks/s",
  fan: "tasks/s",
  stragglers: "x critical path",
  cold: "ms",
};
const MEASURE = compile();
const QUIET = {
  DO_NOT_TRACK: "1",
  MASTRA_TELEMETRY_DISABLED: "1",
  LANGSMITH_TRACING: "false",
  OTEL_SDK_DISABLED: "true",
};

async function launch(order: Order): Promise<Figures & { wallMs: number }> {
  const start = performance.now();
  const args = ["--no-warnings", MEASURE, JSON.stringify(order)];
  const { stdout } = await promisify(execFile)(process.execPath, args, {
    env: { ...process.env, ...QUIET },
    timeout: 180_000,
  });
  return { ...(JSON.parse(stdout.slice(stdout.lastIndexOf("\n"))) as Figures), wallMs: performance.now() - start };
}

/** A whole process for one job, on a store that exists: the median of five. */
async function cold(order: Order): Promise<Figures> {
  const runs = [];
  for (let run = 0; run < 6; run++) runs.push(await launch(order));
  const { wallMs, peakMb } = runs.slice(1).sort((a, b) => a.wallMs - b.wallMs)[2];
  return { value: wallMs, peakMb };
}

async function measure(contender: Contender, workload: Workload): Promise<Figures & { bytesPerJob?: number }> {
  const module = moduleOf(contender);
  const directory = mkdtempSync(join(tmpdir(), "earmark-bench-"));
  const start = {
    redis: startRedis,
    postgres: () => startPostgres(["shared_buffers=512MB"]),
    temporal: () => startTemporal(directory),
  };
  const server = contender.server && (await start[contender.server]());
  try {
    const order = { module, workload, directory, variant: contender.variant, server: server?.url ?? "" };
    const figures = await (workload === "cold" ? cold(order) : launch(order));
    const files = readdirSync(directory).filter((file) => file.endsWith(".sqlite"));
    const bytes = files.reduce((total, file) => total + statSync(join(directory, file)).size, 0);
    return workload === "diamond-64" && bytes > 0 ? { ...figures, bytesPerJob: bytes / (figures.jobs ?? 1) } : figures;
  } finally {
    await server?.stop();
    rmSync(directory, { recursive: true });
  }
}

const { values, positionals } = parseArgs({ options: { only: { type: "string" } }, allowPositionals: true });
const contenders = CONTENDERS.filter(({ name }) => values.only?.split(",").includes(name) ?? true).filter(
  ({ server }) => server !== "temporal" || findProgram("temporal") !== undefined,
);
for (const workload of (positionals.length > 0 ? positionals : Object.keys(UNITS)) as Workload[]) {
  if (!(workload in UNITS)) throw new Error(`The workloads are ${Object.keys(UNITS).join(", ")}.`);
  const table: Record<string, object> = {};
  let first: number | undefined;
  for (const contender of contenders.filter(({ workloads }) => workloads?.includes(workload) ?? true)) {
    const { value, peakMb, bytesPerJob } = await measure(contender, workload);
    first ??= value;
    const lead = UNITS[workload].endsWith("/s") ? first / value : value / first;
    table[contender.name] = {
      syncs: contender.syncs,
      [UNITS[workload]]: Number(value.toPrecision(4)),
      "lead of first row": Number(lead.toPrecision(3)),
      "peak MB": Math.round(peakMb),
      ...(bytesPerJob && { "bytes/job": Math.round(bytesPerJob) }),
    };
  }
  console.log(workload);
  console.table(table);
}
