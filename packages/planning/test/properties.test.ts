import { setTimeout as sleep } from "node:timers/promises";
import { Ledger, openSqlite } from "@earmark/ledger";
import { PlanningStore } from "@earmark/planning";
import { connector, faultInjector, PROPERTY_RUNS, spyOnRuns, turns, weighted } from "@earmark/testkit/probes";
import { scratch } from "@earmark/testkit/scratch";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { keyOf, MODEL_CENTS, OUTCOME_NAMES, part, SECRET, slotsOf, World } from "./properties-world.ts";

const REFUSALS = ["WRONG_STATE", "OWNER_ACTIVE", "OWNER_MISMATCH", "STORAGE_FAILED", "NOT_FOUND", "INVALID_REQUEST"];

const record = (fields) => fc.record(fields, { noNullPrototype: true });
const oneOf = fc.constantFrom;
const toolProfile = record({
  costCents: oneOf(1, 0, 2),
  repeatable: fc.boolean(),
  retries: oneOf(0, 0, 1),
  requiresApproval: oneOf(false, false, false, true),
  timeoutMs: oneOf(undefined, undefined, undefined, 10),
  partial: fc.boolean(),
  deaf: fc.boolean(),
});
const task = record({
  tool: fc.nat(2),
  after: fc.array(fc.boolean(), { minLength: 5, maxLength: 5 }),
  shape: oneOf("plain", "plain", "fans", "maybe"),
});
const setups = record({
  tools: fc.array(toolProfile, { minLength: 1, maxLength: 3 }),
  end: toolProfile,
  tasks: fc.array(task, { minLength: 1, maxLength: 6 }),
  budget: record({
    spareCents: oneOf(20, 20, 4, 0, -1),
    concurrency: oneOf(8, 2, 1),
    maxToolCalls: oneOf(undefined, undefined, 9),
    maxElapsedMs: oneOf(undefined, undefined, undefined, 60),
  }),
  replans: oneOf(0, 2),
  modelPlans: oneOf(false, false, true),
  badReplies: fc.array(fc.constant("No plan"), { maxLength: 3 }),
});
const verbs = {
  finish: 12,
  run: 4,
  mend: 4,
  stop: 1,
  retry: 1,
  grant: 1,
  resolve: 1,
  approve: 1,
  reject: 1,
  cancel: 1,
  drain: 1,
  replace: 1,
  outage: 1,
  wait: 1,
};
const command = record({
  verb: oneOf(...weighted(verbs)),
  at: fc.nat(1),
  pick: fc.nat(7),
  outcome: oneOf("ok", "throws", ...OUTCOME_NAMES),
  pause: oneOf(4, 4, 1, 0),
});

/** Does what the job's own account of itself asks for. */
async function mend(store, job, rerun) {
  const { id, problems, tasks } = job;
  for (const { taskId, item } of slotsOf(job).filter(({ inDoubt }) => inDoubt)) {
    await store.resolve(id, taskId, rerun ? { item, rerun } : { item, output: part() });
  }
  for (const waiting of tasks) if (waiting.status === "awaiting_approval") await store.approve(id, waiting.id);
  for (const { limit, taskId } of problems.filter((problem) => problem.limit)) {
    const more = limit.name === "maxElapsedMs" ? 3_600_000 : limit.needs - limit.has;
    await store.grant(id, { [limit.name]: limit.name === "maxItems" ? { [taskId]: more } : more });
  }
  await store.retry(id);
}

/** Walks the journal, and checks each event against what came before it. */
function checkEvents(events, world) {
  const { request, calls } = world;
  const limits = { maxModelCalls: 3, ...request.budget };
  const made = { model: 0, tool: 0 };
  const [open, finished, approved] = [new Map(), new Set(), new Set()];
  let [owner, stopped, completed, charged, plan] = [null, false, false, 0, null];
  for (const event of events) {
    const { type } = event;
    if (type !== "closed" && type !== "plan-archived") expect(completed, `${type} after completion`).toBe(false);
    if (type === "granted") for (const [name, more] of Object.entries(event.more)) limits[name] += more;
    if (type === "claimed") expect(owner, "one owner").toBeNull();
    if (type === "released") expect(open.size, "open reservations").toBe(0);
    if (type === "claimed" || type === "released") owner = event.owner ?? null;
    if (type === "stop-requested" || type === "resumed") stopped = type !== "resumed";
    if (type === "task-approved") approved.add(event.taskId);
    if (type === "plan-accepted") {
      expect(event.version, "plan versions").toBeLessThanOrEqual(request.replans + 1);
      plan = event.plan;
    }
    if (type === "attempt-started") {
      expect({ owned: owner !== null, stopped }).toEqual({ owned: true, stopped: false });
      open.set(event.attempt, event);
      made[event.call]++;
      expect(made.model <= limits.maxModelCalls && !(made.tool > limits.maxToolCalls), "calls within limits").toBe(
        true,
      );
    }
    if (type === "attempt-started" && event.call === "tool") {
      expect(finished, "finished stays finished").not.toContain(keyOf(event));
      const { tool } = plan.tasks.find(({ id }) => id === event.taskId);
      if (calls.find(({ profile }) => profile.name === tool)?.profile.requiresApproval)
        expect(approved).toContain(event.taskId);
      expect([...open.values()].filter(({ call }) => call === "tool").length).toBeLessThanOrEqual(limits.concurrency);
    }
    if (type === "attempt-ended") {
      if (event.error?.code === "INTERRUPTED") expect(event.costCents).toBe(open.get(event.attempt).reservedCents);
      expect(open.delete(event.attempt), "settled once").toBe(true);
      charged += event.costCents;
    }
    const ended = type === "attempt-ended" && event.call === "tool" && !event.error;
    if (ended || type === "task-late-output" || (type === "task-resolved" && !event.rerun)) finished.add(keyOf(event));
    if (type === "status" && event.status === "completed") {
      expect(stopped, "completed despite a stop").toBe(false);
      completed = true;
    }
    expect(event.usedCents, "the cap").toBeLessThanOrEqual(limits.maxCostCents);
  }
  expect(charged).toBe(events.at(-1).usedCents);
}

/** Compares the ledger with what the tools and the model really saw. */
function checkCalls(events, { calls, model }, job, replaced) {
  const spent = calls.reduce((sum, { profile }) => sum + profile.costCents, model.requests.length * MODEL_CENTS);
  expect(spent).toBeLessThanOrEqual(job.usage.costCents);
  expect(model.requests.length).toBeLessThanOrEqual(job.usage.modelCalls);
  expect(JSON.stringify(model.requests)).not.toContain(SECRET);
  for (const [key, tries] of Map.groupBy(calls, (call) => call.key)) {
    const reruns = events.filter((event) => event.type === "task-resolved" && event.rerun && keyOf(event) === key);
    const risky = tries.slice(0, -1).filter(({ profile, outcome }) => !profile.repeatable && outcome !== "declines");
    expect(risky.length, `blind repeats of ${key}`).toBeLessThanOrEqual(reruns.length);
    expect(new Set(tries.map((call) => call.idempotencyKey)).size).toBe(
      new Set(tries.map((call) => call.profile.name)).size,
    );
    if (!replaced) expect(tries.slice(0, -1).filter(({ inTime }) => inTime).length, `lost outputs of ${key}`).toBe(0);
  }
}

test("whatever tools and controllers do, the guarantees hold and the job can be completed", {
  timeout: PROPERTY_RUNS.numRuns * 5_000,
}, async () => {
  const directory = scratch();
  const connect = await connector(directory, openSqlite);
  const databases = [await connect(), await connect()];
  const outages = databases.map(faultInjector);
  const observer = await PlanningStore.open(directory, { database: await connect() });
  const expectMemoryToMatchJournal = spyOnRuns(Ledger);
  const reached = new Set();
  let latest = {};
  // Timing differs from run to run, so a failure comes with what really happened.
  const tell = async (error) => {
    const events = await observer.events(latest.id);
    const calls = latest.world.calls.map(({ key, outcome }) => `${key}=${outcome}`);
    const line = (event) =>
      [event.type, event.taskId, event.item, event.status, event.reason, event.error?.code]
        .filter((word) => (word ?? "") !== "")
        .join(":");
    throw new Error(`Calls: ${calls.join(" ")}\nEvents: ${events.map(line).join(" ")}`, { cause: error });
  };

  const play = async (setup, commands) => {
    const world = new World(setup, directory, databases, async ({ jobId, key }) => {
      const made = world.calls.filter((call) => call.key === key).length;
      const started = (await observer.events(jobId)).filter((event) => event.type === "attempt-started");
      expect(
        started.filter((event) => event.call === "tool" && keyOf(event) === key).length,
        "reserve, then call",
      ).toBeGreaterThanOrEqual(made);
    });
    await world.open(0);
    await world.open(1);
    const { id, request } = await world.stores[0].create(world.request);
    latest = { id, world };
    const start = (activity) => {
      const judged = activity.catch((error) => void expect(REFUSALS, error.stack).toContain(error.code));
      judged.catch(() => {});
      world.pending.push(judged);
      return judged;
    };
    let [caller, replaced, outage] = [new AbortController(), false, false];
    const run = (store) => void start(store.run(id, { signal: caller.signal }));
    run(world.stores[0]);
    await turns(6);
    for (const { verb, at, pick, outcome, pause } of commands) {
      const [store, job] = [world.stores[at], await observer.job(id)];
      const choose = (list) => list[pick % list.length];
      const slot = choose(slotsOf(job).filter(({ status }) => status === "unknown" || status === "failed"));
      const waiting = choose(job.tasks.filter(({ status }) => status === "awaiting_approval"));
      const actions = {
        finish: () => (world.inFlight.length > 0 ? void choose(world.inFlight).finish(outcome) : run(store)),
        run: () => run(store),
        mend: () => start(mend(store, job, pick % 2 === 0)).then(() => run(store)),
        stop: async () => {
          const { stopRequested } = (await start(store.stop(id))) ?? {};
          const deaf = () => world.inFlight.filter(({ signal }) => !signal.aborted);
          if (stopRequested && !outage) await expect.poll(deaf, { timeout: 20_000, interval: 5 }).toEqual([]);
        },
        retry: () => start(store.retry(id)),
        grant: () => start(store.grant(id, { maxCostCents: pick + 1 })),
        resolve: () =>
          slot &&
          start(store.resolve(id, slot.taskId, { item: slot.item, ...(at ? { rerun: true } : { output: part() }) })),
        approve: () => waiting && start(store.approve(id, waiting.id)),
        reject: () => waiting && start(store.reject(id, waiting.id)),
        cancel: () => {
          caller.abort();
          caller = new AbortController();
        },
        drain: () => store.close({ drainMs: pick }).then(() => world.open(at)),
        // The owner is named as stopped though it is alive.
        replace: () => {
          replaced ||= job.owner !== null;
          return start(store.retry(id, { stoppedOwner: job.owner ?? undefined }));
        },
        outage: () => {
          if (!outage) outages[at](pick % 3);
          outage = true;
        },
        wait: () => sleep(12),
      };
      await actions[verb]();
      await turns(pause);
    }

    world.calm = true;
    for (const inject of outages) inject(-1);
    for (const call of world.inFlight) call.finish("ok");
    while (world.pending.length > 0) await world.pending.pop();
    const [store] = world.stores;
    let job = await store.run(id);
    expect(job.owner, "an owner was left behind").toBeNull();
    for (let step = 0; step < 30 && job.status !== "completed"; step++) {
      reached.add(job.reason);
      await start(mend(store, job, step % 2 === 0));
      job = await store.run(id);
    }
    expect(job, JSON.stringify(job.problems)).toMatchObject({ status: "completed", reservedCents: 0, request });
    await Promise.all([...world.pending, ...world.stores.map((each) => each.close())]);
    expect({ ...(await store.job(id)), output: job.output }).toEqual(job);

    const events = await observer.events(id);
    for (const event of events) reached.add(event.type).add(event.reason);
    checkEvents(events, world);
    checkCalls(events, world, job, replaced);
    await expectMemoryToMatchJournal(id);
  };

  await fc.assert(
    fc.asyncProperty(setups, fc.array(command, { minLength: 10, maxLength: 40, size: "max" }), (...drawn) =>
      play(...drawn).catch(tell),
    ),
    PROPERTY_RUNS,
  );
  const hard = [
    "replanning",
    "task-resolved",
    "task-expanded",
    "task-skipped",
    "task-approved",
    "resumed",
    "OUTCOME_UNKNOWN",
    "EXECUTION_BUDGET",
  ];
  expect([...reached]).toEqual(expect.arrayContaining(hard));
});
