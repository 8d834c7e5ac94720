import { type Affordable, repair } from "./allowance.ts";
import { offsets } from "./graph.ts";
import type { Mode, Project } from "./project.ts";
import { Purse } from "./purse.ts";

const TOLL_ROUNDS = 16;
const FIRST_STRIDE = 3;

type CostOf = (task: number, mode: Mode) => number;

interface Upgrade {
  readonly task: number;
  readonly mode: Mode;
  readonly gainPerSpend: number;
}

/**
 * Puts a toll on each allowance, and gives every task the mode with the least cost plus toll. A toll rises while its
 * allowance is overspent and falls otherwise, in strides that shrink each time it overshoots.
 */
export class Tolls {
  readonly #affordable: Affordable;
  readonly #modes: Mode[] = [];
  readonly #firstMode: Int32Array;
  readonly #spends: readonly number[];

  constructor(affordable: Affordable) {
    const { modes } = affordable.project;
    this.#affordable = affordable;
    for (let task = 0; task < modes.length; task++) {
      for (let at = 0; at < modes[task].length; at++) this.#modes.push(modes[task][at]);
    }
    this.#firstMode = offsets(modes);
    this.#spends = this.#modes.map(({ spends }) => spends);
  }

  /** An affordable choice with a low total cost. */
  choose(costOf: CostOf): Mode[] {
    const { project } = this.#affordable;
    const { modes, allowances } = project;
    const costs = new Float64Array(this.#modes.length);
    for (let task = 0, mode = 0; task < modes.length; task++) {
      for (; mode < this.#firstMode[task + 1]; mode++) costs[mode] = costOf(task, this.#modes[mode]);
    }
    const scale = costs.reduce((sum, cost) => sum + cost, 0) * (modes.length / costs.length) || 1;
    const tolls = allowances.list.map(({ size }) => scale / (size || 1));
    const strides = allowances.list.map(() => FIRST_STRIDE);
    const wasOver: boolean[] = [];
    const picks = new Int32Array(modes.length);
    let bestPicks: Int32Array | undefined;
    let bestCost = Infinity;
    for (let round = 0; round < (tolls.length > 0 ? TOLL_ROUNDS : 1); round++) {
      const left = allowances.sizes();
      const cost = this.#pick(costs, tolls, picks, left);
      if (cost < bestCost && left.every((amount) => amount >= 0)) {
        bestPicks = picks.slice();
        bestCost = cost;
      }
      for (let limit = 0; limit < tolls.length; limit++) {
        const over = left[limit] < 0;
        const overshot = round > 0 && over !== wasOver[limit];
        strides[limit] = overshot ? strides[limit] / 3 : Math.min(FIRST_STRIDE, strides[limit] * 1.3);
        tolls[limit] = over ? tolls[limit] * (1 + strides[limit]) : tolls[limit] / (1 + strides[limit]);
        wasOver[limit] = over;
      }
    }
    const last = this.#choiceOf(picks);
    const purse = new Purse(allowances, last);
    repair(modes, last, purse);
    if (purse.solvent && last.reduce((sum, mode, task) => sum + costOf(task, mode), 0) <= bestCost) {
      return spendTheRest(project, last, costOf, tolls);
    }
    return spendTheRest(project, bestPicks ? this.#choiceOf(bestPicks) : [...this.#affordable.choice], costOf, tolls);
  }

  #choiceOf(picks: Int32Array): Mode[] {
    return this.#affordable.choice.map((_, task) => this.#modes[picks[task]]);
  }

  /** Fills `picks`, pays for them from `left`, and returns their cost without tolls. */
  #pick(costs: Float64Array, tolls: readonly number[], picks: Int32Array, left: number[]): number {
    const firstMode = this.#firstMode;
    const spends = this.#spends;
    const { allowances } = this.#affordable.project;
    let total = 0;
    for (let task = 0; task < picks.length; task++) {
      let best = firstMode[task];
      let bestScore = Infinity;
      for (let mode = best; mode < firstMode[task + 1]; mode++) {
        const score = costs[mode] + allowances.weigh(spends[mode], tolls);
        if (score < bestScore) {
          best = mode;
          bestScore = score;
        }
      }
      picks[task] = best;
      total += costs[best];
      allowances.addTo(left, spends[best], -1);
    }
    return total;
  }
}

/** Tasks that are alike all switch at the same toll, which can leave much unspent. */
function spendTheRest(
  { modes, allowances }: Project,
  choice: Mode[],
  costOf: CostOf,
  tolls: readonly number[],
): Mode[] {
  const purse = new Purse(allowances, choice);
  const upgrades: Upgrade[] = [];
  for (let task = 0; task < choice.length; task++) {
    const cost = costOf(task, choice[task]);
    for (let at = 0; at < modes[task].length; at++) {
      const mode = modes[task][at];
      const gain = cost - costOf(task, mode);
      if (gain <= 0 || !purse.coversSwap(choice[task], mode)) continue;
      const extra = allowances.weigh(mode.spends, tolls) - allowances.weigh(choice[task].spends, tolls);
      upgrades.push({ task, mode, gainPerSpend: extra > 0 ? gain / extra : Number.MAX_VALUE });
    }
  }
  for (const { task, mode } of upgrades.sort((a, b) => b.gainPerSpend - a.gainPerSpend)) {
    if (costOf(task, mode) >= costOf(task, choice[task]) || !purse.coversSwap(choice[task], mode)) continue;
    purse.swap(choice[task], mode);
    choice[task] = mode;
  }
  return choice;
}
