// Runs one workload on one engine, in a process of its own, and sends back its figures.
import { setTimeout as sleep } from "node:timers/promises";
import { chain, diamond, type Engine, type EngineSetup, fan, longestPaths, type Shape, stragglers } from "./shapes.ts";

export type Workload = "diamond-1" | "diamond-64" | "chain" | "fan" | "stragglers" | "cold";

export interface Order extends Omit<EngineSetup, "call" | "inFlight"> {
  readonly module: string;
  readonly workload: Workload;
}

export interface Figures {
  readonly value: number;
  readonly jobs?: number;
  readonly peakMb: number;
}

const ROUND_MS = 1_500;
const WARM_UP_STEPS = 200;

const order = JSON.parse(process.argv[2]) as Order;
const inFlight = order.workload === "diamond-64" ? 64 : 1;
let calls = 0;
let jobs = 0;

const call: EngineSetup["call"] = async ({ id, sleepMs }) => {
  calls++;
  if (sleepMs) await sleep(sleepMs);
  return { task: id, ok: true, value: 42 };
};

type Round = () => Promise<number>;

/** The median of three rounds, after warming up. */
async function median(round: Round, warmUps: readonly Round[] = [round]): Promise<number> {
  for (const warmUp of warmUps) await warmUp();
  return [await round(), await round(), await round()].sort((a, b) => a - b)[1];
}

/** Milliseconds for each job, with `lanes` in flight for at least `atLeastMs`. Every step must have run exactly once. */
function timer(engine: Engine, shape: Shape, lanes = 1, atLeastMs = 0): Round {
  const run = engine.prepare(shape);
  return async () => {
    const [start, callsBefore, jobsBefore] = [performance.now(), calls, jobs];
    const lane = async (): Promise<void> => {
      do {
        await run();
        jobs++;
      } while (performance.now() - start < atLeastMs);
    };
    await Promise.all(Array.from({ length: lanes }, lane));
    const expected = (jobs - jobsBefore) * shape.steps.length;
    if (calls - callsBefore !== expected) throw new Error(`${calls - callsBefore} steps ran, not ${expected}`);
    return (performance.now() - start) / (jobs - jobsBefore);
  };
}

async function measure(engine: Engine): Promise<number> {
  const stepsPerSecond = async (shapeOf: (size: number) => Shape, size: number): Promise<number> => {
    const [shape, warmUp] = [shapeOf(size), timer(engine, shapeOf(WARM_UP_STEPS))];
    return (shape.steps.length * 1_000) / (await median(timer(engine, shape), [warmUp, warmUp]));
  };
  switch (order.workload) {
    case "chain":
      return stepsPerSecond(chain, 1_000);
    case "fan":
      return stepsPerSecond(fan, 10_000);
    case "stragglers": {
      const shape = stragglers();
      return (
        (await median(timer(engine, shape))) / Math.max(...longestPaths(shape, (step) => step.sleepMs ?? 0).values())
      );
    }
    case "cold":
      return timer(engine, diamond())();
    default:
      return 1_000 / (await median(timer(engine, diamond(), inFlight, ROUND_MS)));
  }
}

const { open } = (await import(order.module)) as { open: (setup: EngineSetup) => Engine | Promise<Engine> };
const engine = await open({ ...order, inFlight, call });
const value = await measure(engine);
await engine.close();
const figures: Figures = { value, jobs, peakMb: process.resourceUsage().maxRSS / 1_024 };
process.stdout.write(`\n${JSON.stringify(figures)}`, () => process.exit(0));
