import { describe, expect, test } from "vitest";
import { schedule } from "../src/solver/index.ts";
import { randomTasks, seeded, verify } from "./solver-oracle.ts";

const task = (id, estimatedMs, { dependsOn, ...rest } = {}) => ({ id, dependsOn, options: [{ estimatedMs, ...rest }] });
const repeat = (count, make) => Array.from({ length: count }, (_, at) => make(`t${at}`, at));
const codes = (result) => result.problems.map(({ code, taskId, resource }) => [code, taskId ?? resource]);
const chosen = (result) => result.tasks.map(({ option }) => option);
const fastOrCheap = (id, dependsOn) => ({
  id,
  dependsOn,
  options: [
    { estimatedMs: 10, spends: { cents: 5 } },
    { estimatedMs: 30, spends: { cents: 1 } },
  ],
});

describe("schedules", () => {
  test("only ids and durations are required", () => {
    expect(schedule({ tasks: [] })).toEqual({ ok: true, estimatedMs: 0, lowerBoundMs: 0, tasks: [] });
    expect(schedule({ tasks: [task("b", 2, { dependsOn: ["a", "a"] }), task("a", 1.5)] })).toEqual({
      ok: true,
      estimatedMs: 3.5,
      lowerBoundMs: 3.5,
      tasks: [
        { id: "b", option: 0, startMs: 1.5 },
        { id: "a", option: 0, startMs: 0 },
      ],
    });
  });

  test("a name without a limit does not bind, whatever it is", () => {
    const amounts = { constructor: 9, gpu: 9, io: 9 };
    const tasks = repeat(3, (id) => task(id, 5, { uses: amounts, spends: amounts }));
    const limits = { gpu: Infinity, io: undefined };
    expect(schedule({ tasks, capacity: limits, allowance: limits }).estimatedMs).toBe(5);
  });

  test("a zero-length task waits for no capacity, but must fit it", () => {
    const tasks = [
      task("long", 9, { uses: { cpu: 2 } }),
      task("a", 1),
      task("mark", 0, { dependsOn: ["a"], uses: { cpu: 2 } }),
    ];
    expect(schedule({ tasks, capacity: { cpu: 2 } }).tasks[2].startMs).toBe(1);
    expect(codes(schedule({ tasks: tasks.slice(1), capacity: { cpu: 1 } }))).toEqual([["NO_USABLE_OPTION", "mark"]]);
  });

  test("decimal amounts add up as written, and whole ones get no slack", () => {
    const pair = (a, b) => [
      task("a", 1, { uses: { x: a }, spends: { x: a } }),
      task("b", 1, { uses: { x: b }, spends: { x: b } }),
    ];
    expect(schedule({ tasks: pair(0.1, 0.2), capacity: { x: 0.3 }, allowance: { x: 0.3 } }).estimatedMs).toBe(1);
    expect(schedule({ tasks: pair(1e15, 1), capacity: { x: 1e15 } }).estimatedMs).toBe(2);
    expect(schedule({ tasks: pair(1e15, 1), allowance: { x: 1e15 } }).ok).toBe(false);
  });

  test("money goes to the critical path, and slack is used to spend less", () => {
    const tasks = [fastOrCheap("side"), fastOrCheap("first"), task("second", 20, { dependsOn: ["first"] })];
    for (const allowance of [undefined, { cents: 6 }, { cents: 100 }]) {
      expect(chosen(schedule({ tasks, allowance }))).toEqual([1, 0, 0]);
    }
  });

  test("of equally fast options, the cheapest wins", () => {
    const options = [3, 1, 2].map((cents) => ({ estimatedMs: 5, spends: { cents } }));
    expect(chosen(schedule({ tasks: [{ id: "a", options }] }))).toEqual([1]);
  });

  test("a slower option is taken when it lets tasks overlap", () => {
    const options = [
      { estimatedMs: 10, uses: { cpu: 8 } },
      { estimatedMs: 15, uses: { cpu: 1 } },
    ];
    expect(schedule({ tasks: repeat(8, (id) => ({ id, options })), capacity: { cpu: 8 } }).estimatedMs).toBe(15);
  });

  test("search runs only with effort, and only where it pays back if asked", () => {
    const lengthIn = (unit, options) => {
      const tasks = [3, 3, 2, 2, 2].map((ms, at) => task(`t${at}`, ms * unit, { uses: { cpu: 1 } }));
      return schedule({ tasks, capacity: { cpu: 2 } }, options).estimatedMs / unit;
    };
    expect(lengthIn(1000, { effort: 0 })).toBe(7);
    expect(lengthIn(1000, { mustPayBack: true })).toBe(6);
    expect(lengthIn(2 ** -12, { mustPayBack: true })).toBe(7);
    expect(lengthIn(2 ** -12)).toBe(6);
  });
});

describe("problems", () => {
  test("all are reported at once", () => {
    const result = schedule({
      tasks: [
        task("a", 1, { dependsOn: ["b"] }),
        task("b", 1, { dependsOn: ["a"] }),
        task("behind", 1, { dependsOn: ["a", "ghost"] }),
        task("self", 1, { dependsOn: ["self"] }),
        task("a", 1),
        task("nan", Number.NaN),
        task("negative", 1, { uses: { cpu: -1 } }),
        task("big", 1, { uses: { cpu: 3 } }),
        { id: "none", options: [] },
        task("dear", 1, { spends: { cents: 7 } }),
      ],
      capacity: { cpu: 2, io: "4" },
      allowance: { cents: 6 },
    });
    expect(result.problems.map(({ code, message }) => `${code} ${message}`)).toEqual([
      'DUPLICATE_ID Task "a": the id is already taken by an earlier task.',
      'MISSING_DEPENDENCY Task "behind": it depends on "ghost", which is not the id of a task.',
      'INVALID_NUMBER Task "nan": options[0].estimatedMs must be a number from 0 to 9007199254740991, not NaN.',
      'INVALID_NUMBER Task "negative": options[0].uses.cpu must be a number from 0 to 9007199254740991, not -1.',
      'INVALID_NUMBER capacity.io must be a number of 0 or more, not "4".',
      'CYCLE Tasks wait in a loop, each for the next: "a" -> "b" -> "a".',
      'CYCLE Tasks wait in a loop, each for the next: "self" -> "self".',
      'NO_USABLE_OPTION Task "big" cannot run: option 0 uses 3 cpu and the capacity is 2.',
      'NO_USABLE_OPTION Task "none" cannot run: it has no options.',
      "ALLOWANCE_TOO_SMALL The tasks spend at least 7 cents and the allowance is 6.",
    ]);
  });

  test.each([
    [undefined],
    [{ tasks: {} }],
    [{ tasks: [null] }],
    [{ tasks: [{ id: 1, options: [] }] }],
    [{ tasks: [{ id: "a" }] }],
    [{ tasks: [task("a", 1, { dependsOn: "b" })] }],
    [{ tasks: [task("a", 1, { uses: 2 })] }],
    [{ tasks: [], capacity: new Map([["cpu", 1]]) }],
  ])("a wrong shape is a problem, not a throw: %j", (input) => {
    expect(schedule(input).problems.map(({ code }) => code)).toEqual(["INVALID_INPUT"]);
  });

  test("a misspelt field is refused, as ignoring it would drop a limit", () => {
    const tasks = [{ id: "a", depends: [], options: [{ estimatedMs: 1, spend: { cents: 9 } }] }];
    expect(schedule({ tasks, allowances: { cents: 1 } }).problems.map(({ message }) => message)).toEqual([
      'The input has the field "allowances". Did you mean "allowance"?',
      'Task "a": it has the field "depends". Did you mean "dependsOn"?',
      'Task "a": options[0] has the field "spend". Did you mean "spends"?',
    ]);
    expect(schedule({ tasks: [{ id: "a", label: "mine", options: [{ estimatedMs: 1, tool: "x" }] }] }).ok).toBe(true);
  });

  test("effort must be finite", () => {
    expect(codes(schedule({ tasks: [] }, { effort: Infinity }))).toEqual([["INVALID_NUMBER", undefined]]);
  });

  // Even amounts cannot be split into two odd halves, which only trying every choice shows.
  const oddSplit = (count) => {
    const random = seeded(1);
    const amounts = repeat(count, () => 4 * random(1e8)).with(0, 2);
    const half = amounts.reduce((a, b) => a + b) / 2;
    const optionsOf = (amount) => [{ a: amount }, { b: amount }].map((spends) => ({ estimatedMs: 1, spends }));
    return {
      tasks: repeat(count, (id, at) => ({ id, options: optionsOf(amounts[at]) })),
      allowance: { a: half, b: half },
    };
  };

  test("a search that is cut short does not claim a proof", () => {
    expect(codes(schedule(oddSplit(12)))).toEqual([["ALLOWANCE_TOO_SMALL", undefined]]);
    expect(codes(schedule(oddSplit(60)))).toEqual([["SEARCH_CUT_SHORT", undefined]]);
  });
});

describe("large projects", () => {
  const chain = (count) => repeat(count, (id, at) => task(id, 2, { dependsOn: at ? [`t${at - 1}`] : [] }));

  test("a chain of 100,000 tasks, and a loop as long", () => {
    const tasks = chain(100_000);
    expect(schedule({ tasks }).estimatedMs).toBe(200_000);
    const [problem] = schedule({ tasks: tasks.with(0, task("t0", 2, { dependsOn: ["t99999"] })) }).problems;
    expect(problem.message).toMatch(/"t0" -> "t99999" -> .* -> \(99980 more\) -> "t0"/);
  });

  test("a fan between a root and a join is known to be the shortest", () => {
    const uses = { slots: 1 };
    const fan = repeat(10_000, (id) => task(id, 10, { dependsOn: ["root"], uses }));
    const tasks = [task("root", 3, { uses }), ...fan, task("join", 7, { dependsOn: fan.map(({ id }) => id), uses })];
    const result = schedule({ tasks, capacity: { slots: 64 } });
    verify({ tasks, capacity: { slots: 64 } }, result);
    expect([result.estimatedMs, result.lowerBoundMs]).toEqual([1580, 1580]);
  });

  test("a long queue for one capacity does not hold up another", () => {
    const tasks = repeat(4000, (id, at) =>
      at < 2000 ? task(id, 2, { uses: { io: 1 } }) : task(id, 1, { uses: { cpu: 1 } }),
    );
    expect(schedule({ tasks, capacity: { io: 2, cpu: 1 } }, { effort: 0 }).estimatedMs).toBe(2000);
  });

  test("an allowance is spent to the last cent on a chain of like tasks", () => {
    const tasks = repeat(1000, (id, at) => fastOrCheap(id, at ? [`t${at - 1}`] : []));
    expect(schedule({ tasks, allowance: { cents: 1000 + 4 * 300 } }).estimatedMs).toBe(300 * 10 + 700 * 30);
  });

  test("10,000 tasks with options under tight limits", () => {
    const random = seeded(2);
    const option = () => ({
      estimatedMs: 1 + random(5000),
      uses: { a: random(9), b: random(9) },
      spends: { x: random(9), y: random(9) },
    });
    const tasks = randomTasks(10_000, random, () => [option(), option()]);
    const input = { tasks, capacity: { a: 12, b: 12 }, allowance: { x: 32_000, y: 32_000 } };
    verify(input, schedule(input));
  });
});

test.each([8, 9, 50_000])("the fastest of %i options is found, though it comes last", (count) => {
  const options = Array.from({ length: count }, (_, at) => ({ estimatedMs: count - at }));
  expect(schedule({ tasks: [{ id: "a", options }] })).toMatchObject({ estimatedMs: 1, tasks: [{ option: count - 1 }] });
});
