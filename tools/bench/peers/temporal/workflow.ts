import { proxyActivities } from "@temporalio/workflow";
import { allAtOnce, type EngineSetup, type Shape } from "../../src/peers/shapes.ts";

const { call } = proxyActivities<Pick<EngineSetup, "call">>({ startToCloseTimeout: "1 minute" });

/** Ordinary activities, since local ones are not stored one by one. */
export function job(shape: Shape): Promise<void> {
  return allAtOnce(shape, ({ id, sleepMs }, ready) => ready.then(() => call({ id, sleepMs })));
}
