import { join } from "node:path";
import { OpenWorkflow } from "openworkflow";
import { BackendSqlite } from "openworkflow/sqlite";
import { allAtOnce, type Engine, type EngineSetup, levelByLevel, levelsOf, type Step } from "../../src/peers/shapes.ts";

/** Its best case: the worker is ticked and completion is hooked, so that its fixed polling intervals cost nothing. */
export function open({ directory, inFlight, call }: EngineSetup): Engine {
  const backend = BackendSqlite.connect(join(directory, "openworkflow.sqlite"));
  const client = new OpenWorkflow({ backend });
  const waiting = new Map<string, () => void>();
  const complete = backend.completeWorkflowRun.bind(backend);
  backend.completeWorkflowRun = async (params: { workflowRunId: string }): Promise<unknown> => {
    const run = await complete(params);
    setImmediate(waiting.get(params.workflowRunId) as () => void);
    waiting.delete(params.workflowRunId);
    return run;
  };

  return {
    prepare(shape) {
      const levels = levelsOf(shape);
      const workflow = client.defineWorkflow({ name: `${shape.kind}-${shape.steps.length}` }, ({ step: api }) => {
        const run = (step: Step): Promise<unknown> => api.run({ name: step.id }, () => call(step));
        if (shape.kind !== "stragglers") return levelByLevel(levels, shape.width, run);
        return allAtOnce(shape, (step, ready) => ready.then(() => run(step)));
      });
      const worker = client.newWorker({ concurrency: inFlight });
      let ticking = false;
      const tick = (): void => {
        ticking = false;
        worker.tick();
      };

      return async () => {
        const { workflowRun } = await workflow.run();
        if (!ticking) setImmediate(tick);
        ticking = true;
        await new Promise<void>((resolve) => waiting.set(workflowRun.id, resolve));
      };
    },
    close: () => backend.stop(),
  };
}
