import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { freePort } from "@earmark/testkit/programs";

const TUNING = {
  "frontend.enableServerVersionCheck": false,
  "system.enableEagerWorkflowStart": true,
  "system.enableActivityEagerExecution": true,
  "history.transferProcessorMaxPollRPS": 2000,
  "matching.numTaskqueueReadPartitions": 1,
  "matching.numTaskqueueWritePartitions": 1,
};

/** Temporal's development server on loopback, tuned for one worker, with every commit synced. */
export async function startTemporal(directory: string): Promise<{ url: string; stop(): Promise<void> }> {
  const port = await freePort();
  const flags = [
    ["--ip", "127.0.0.1", "--port", String(port), "--headless", "--log-level", "error"],
    ["--db-filename", join(directory, "temporal.db")],
    ["journal_mode=WAL", "synchronous=FULL"].flatMap((pragma) => ["--sqlite-pragma", pragma]),
    Object.entries(TUNING).flatMap(([key, value]) => ["--dynamic-config-value", `${key}=${value}`]),
  ].flat();
  const server = spawn("temporal", ["server", "start-dev", "--disable-config-file", ...flags], {
    env: { ...process.env, TEMPORAL_VERSION_CHECK_DISABLED: "1" },
    stdio: ["ignore", "pipe", "ignore"],
  });
  const url = `127.0.0.1:${port}`;
  await new Promise<void>((resolve, reject) => {
    server.stdout.on("data", (text: Buffer) => text.includes(`:${port}`) && resolve());
    server.once("error", reject).once("exit", () => reject(new Error("Temporal's server ended before it was ready.")));
  });
  return {
    url,
    async stop() {
      if (server.kill("SIGKILL")) await once(server, "exit");
    },
  };
}
