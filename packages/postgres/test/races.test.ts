import { PlanningStore } from "@earmark/planning";
import { openPostgres } from "@earmark/postgres";
import { contract, defineTool, many } from "@earmark/scheduler";
import { hasPostgres } from "@earmark/testkit/postgres";
import { scratch } from "@earmark/testkit/scratch";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { PATIENT, sharedServer } from "./kit.ts";

const JOBS = 150;
const Step = contract("step", z.number());
const tasks = [
  { id: "a", tool: "step", dependsOn: [] },
  { id: "b", tool: "step", dependsOn: ["a"] },
  { id: "c", tool: "step", dependsOn: ["b"] },
];

describe.skipIf(!hasPostgres())("stores that race for the same jobs", () => {
  const server = sharedServer(["deadlock_timeout=50ms"]);

  test.each([undefined, "team"])("never deadlock, with the account %s", async (account) => {
    const url = server.fresh();
    let calls = 0;
    const tools = [
      defineTool({
        name: "step",
        description: "Counts",
        needs: { earlier: many(Step, { min: 0 }) },
        produces: Step,
        costCents: 1,
        estimatedMs: 1,
        run: () => ++calls,
      }),
    ];
    const databases = await Promise.all([1, 2, 3, 4].map(() => openPostgres({ url })));
    const stores = await Promise.all(databases.map((database) => PlanningStore.open(scratch(), { tools, database })));
    await stores[0].accounts.setCap("team", 3 * JOBS);
    const request = {
      goal: "Race",
      produce: Step,
      budget: { maxCostCents: 3 },
      plan: { goal: "Race", tasks },
      account,
    };
    const jobs = await Promise.all(Array.from({ length: JOBS }, () => stores[0].create(request)));

    // Each store meets the jobs in another order, so that every commit holds both won and lost races.
    const race = async (store, place) => {
      const queue = jobs.map((_, at) => jobs[(at + place * 3) % JOBS]).values();
      const lane = async () => {
        for (const { id } of queue) await store.run(id);
      };
      await Promise.all(Array.from({ length: 16 }, lane));
    };
    await Promise.all(stores.map(race));
    expect(await stores[0].list({ status: "completed", limit: JOBS })).toHaveLength(JOBS);
    expect(calls).toBe(3 * JOBS);
    await Promise.all(stores.map((store) => store.close()));
    await Promise.all(databases.map((database) => database.close()));

    // A session reports its deadlocks when it ends.
    const others = "select 1 from pg_stat_activity where backend_type = 'client backend' and pid <> pg_backend_pid()";
    await vi.waitFor(async () => expect(await server.query(others)).toBe(""), PATIENT);
    expect(await server.query("select sum(deadlocks) from pg_stat_database")).toBe("0");
  });
});
