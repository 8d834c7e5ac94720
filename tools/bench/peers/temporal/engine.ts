import { randomUUID } from "node:crypto";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@temporalio/client";
import { bundleWorkflowCode, DefaultLogger, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import type { Engine, EngineSetup } from "../../src/peers/shapes.ts";

/** Its bundle is kept between processes, as one is in production, so that a cold start does not include making it. */
export async function open({ server, directory, inFlight, call }: EngineSetup): Promise<Engine> {
  const logger = new DefaultLogger("ERROR");
  Runtime.install({ logger });
  const codePath = join(directory, "workflow.js");
  if (!existsSync(codePath)) {
    const { code } = await bundleWorkflowCode({ workflowsPath: join(import.meta.dirname, "workflow.js"), logger });
    writeFileSync(codePath, code);
  }
  const connection = await NativeConnection.connect({ address: server });
  const taskQueue = randomUUID();
  const slots = Math.max(64, 4 * inFlight);
  const worker = await Worker.create({
    connection,
    taskQueue,
    workflowBundle: { codePath },
    activities: { call },
    maxConcurrentActivityTaskExecutions: slots,
    maxConcurrentWorkflowTaskExecutions: slots,
    maxCachedWorkflows: 2 * slots,
  });
  const stopped = worker.run();
  // Sharing the worker's connection lets a new workflow go straight to it.
  const { workflow } = new Client({ connection });
  return {
    prepare: (shape) => () =>
      workflow.execute("job", { args: [shape], taskQueue, workflowId: randomUUID(), requestEagerStart: true }),
    close() {
      worker.shutdown();
      return stopped;
    },
  };
}
