import { buildGraph, findLoops, type Graph } from "./graph.ts";
import type { Amounts, IndexedInput, ScheduleProblem, TaskOption } from "./types.ts";

/** Lets 0.1 + 0.2 fit in 0.3. Whole amounts get no slack, as their sums are exact. */
export const ROUNDING_SLACK = 1e-11;
const LOOP_NAMES_SHOWN = 20;
/** Small whole amounts recur, and sharing their objects keeps a large project in the processor's cache. */
const SHARED_AMOUNTS = 64;
const NOTHING: readonly Demand[] = [];

export interface Limit {
  readonly name: string;
  readonly stated: number;
  /** What sums are compared with: `stated`, plus the rounding slack if any amount is fractional. */
  size: number;
}

export interface Demand {
  /** A position in the project's capacities or allowances. */
  readonly limit: number;
  readonly amount: number;
}

/** An option that fits every capacity by itself. Amounts of zero, and of what has no limit, are dropped. */
export interface Mode {
  readonly option: number;
  readonly ms: number;
  readonly uses: readonly Demand[];
  readonly spends: readonly Demand[];
  /** All that it spends, limited or not, as one number for breaking ties. */
  readonly price: number;
}

export interface Project {
  readonly graph: Graph;
  /** For each task, fastest first and then cheapest first. */
  readonly modes: readonly (readonly Mode[])[];
  readonly capacities: readonly Limit[];
  readonly allowances: readonly Limit[];
  /** Whether any task was given more than one option. */
  readonly hasChoice: boolean;
}

export interface Solution {
  readonly modes: readonly Mode[];
  readonly starts: readonly number[];
  /** Tasks by start, each after its dependencies. */
  readonly order: readonly number[];
  readonly makespan: number;
}

class Limits {
  readonly list: Limit[] = [];
  readonly #positions = new Map<string, number>();
  readonly #shared: Demand[][] = [];
  readonly #scratch: Demand[] = [];

  constructor(amounts: Amounts | undefined) {
    for (const name in amounts) {
      const stated = amounts[name];
      if (stated === undefined || stated === Infinity) continue;
      this.#positions.set(name, this.list.push({ name, stated, size: stated }) - 1);
      this.#shared.push([]);
    }
  }

  demands(amounts: Amounts | undefined): readonly Demand[] {
    const found = this.#scratch;
    let count = 0;
    for (const name in amounts) {
      const amount = amounts[name];
      const limit = amount ? this.#positions.get(name) : undefined;
      if (amount && limit !== undefined) found[count++] = this.#demand(limit, amount);
    }
    // Copying gives an array of the exact size, where pushing would reserve many times as much.
    return count === 0 ? NOTHING : found.slice(0, count);
  }

  #demand(limit: number, amount: number): Demand {
    if (!Number.isInteger(amount)) this.list[limit].size = this.list[limit].stated * (1 + ROUNDING_SLACK);
    else if (amount < SHARED_AMOUNTS) {
      const shared = this.#shared[limit];
      shared[amount] ??= { limit, amount };
      return shared[amount];
    }
    return { limit, amount };
  }

  firstTooSmall(demands: readonly Demand[]): Demand | undefined {
    for (const demand of demands) if (demand.amount > this.list[demand.limit].size) return demand;
    return undefined;
  }
}

/** Reports loops and unusable tasks. Such a task gets a free mode, so that allowances can still be checked. */
export function buildProject(input: IndexedInput, problems: ScheduleProblem[]): Project {
  const graph = buildGraph(input.tasks.map((task) => task.dependsOn));
  if (graph.order.length < input.tasks.length) {
    for (const loop of findLoops(graph)) problems.push(loopProblem(loop.map((task) => idOf(input, task))));
  }
  const capacities = new Limits(input.capacity);
  const allowances = new Limits(input.allowance);
  const hasChoice = input.tasks.some((task) => task.options.length > 1);
  const priceOf = hasChoice ? pricer(input) : undefined;
  const usable: Mode[] = [];
  // Neighbours often have the very same options, as the tasks of one tool do.
  let latestOptions: readonly TaskOption[] | undefined;
  let latestModes: Mode[] = [];
  const modes = input.tasks.map(({ options }, task): Mode[] => {
    if (options === latestOptions) return latestModes;
    let count = 0;
    for (let option = 0; option < options.length; option++) {
      const ms = options[option].estimatedMs;
      const uses = capacities.demands(options[option].uses);
      if (capacities.firstTooSmall(uses)) continue;
      const spends = allowances.demands(options[option].spends);
      const mode = { option, ms, uses: ms > 0 ? uses : NOTHING, spends, price: priceOf?.(options[option]) ?? 0 };
      let at = count++;
      // The built-in sort costs more to start than a handful of options cost to place.
      for (; at > 0 && byTimeThenPrice(usable[at - 1], mode) > 0; at--) usable[at] = usable[at - 1];
      usable[at] = mode;
    }
    if (count > 0) {
      latestOptions = options;
      latestModes = usable.slice(0, count);
      return latestModes;
    }
    problems.push(unusableProblem(idOf(input, task), options, capacities));
    return [{ option: 0, ms: 0, uses: NOTHING, spends: NOTHING, price: 0 }];
  });
  return { graph, modes, capacities: capacities.list, allowances: allowances.list, hasChoice };
}

function byTimeThenPrice(a: Mode, b: Mode): number {
  return a.ms - b.ms || a.price - b.price;
}

/** Spends have unlike units, so each counts as a share of the largest amount under its name. */
function pricer({ tasks }: IndexedInput): (option: TaskOption) => number {
  const largest = new Map<string, number>();
  for (const { options } of tasks) {
    for (const { spends } of options) {
      for (const name in spends)
        if ((spends[name] ?? 0) > (largest.get(name) ?? 0)) largest.set(name, spends[name] ?? 0);
    }
  }
  return ({ spends }) => {
    let price = 0;
    for (const name in spends) price += (spends[name] ?? 0) / (largest.get(name) ?? 1);
    return price;
  };
}

function idOf(input: IndexedInput, task: number): string {
  return input.tasks[task].id ?? String(task);
}

function loopProblem(ids: readonly string[]): ScheduleProblem {
  const names = ids.slice(0, LOOP_NAMES_SHOWN).map((id) => JSON.stringify(id));
  if (ids.length > names.length) names.push(`(${ids.length - names.length} more)`);
  const message = `Tasks wait in a loop, each for the next: ${[...names, names[0]].join(" -> ")}.`;
  return { code: "CYCLE", message, taskId: ids[0] };
}

function unusableProblem(taskId: string, options: readonly TaskOption[], capacities: Limits): ScheduleProblem {
  const faults = options.flatMap(({ uses }) => capacities.firstTooSmall(capacities.demands(uses)) ?? []);
  const reasons = faults.map(({ limit, amount }, option) => {
    const { name, stated } = capacities.list[limit];
    return `option ${option} uses ${amount} ${name} and the capacity is ${stated}`;
  });
  const message = `Task ${JSON.stringify(taskId)} cannot run: ${reasons.join("; ") || "it has no options"}.`;
  const oneCause = faults.length > 0 && faults.every(({ limit }) => limit === faults[0].limit);
  return {
    code: "NO_USABLE_OPTION",
    message,
    taskId,
    ...(oneCause && { resource: capacities.list[faults[0].limit].name }),
  };
}
