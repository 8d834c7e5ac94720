import type { Affordable } from "./allowance.ts";
import { heads, longestOf, tails } from "./graph.ts";
import { busyMs } from "./modes.ts";
import type { Mode } from "./project.ts";
import { Tolls } from "./tolls.ts";

/**
 * Yields affordable choices of modes without end. A mode's cost is its share of each bottleneck: the longest chains,
 * and each capacity. After a round, the bottlenecks that proved tight weigh more.
 */
export function* balancedChoices(affordable: Affordable): Generator<readonly Mode[], never> {
  const { capacities, modes } = affordable.project;
  const chainWeights = modes.map(() => 0);
  const capacityWeights = capacities.list.map(() => 0);
  const costOf = (task: number, mode: Mode): number =>
    mode.ms * (chainWeights[task] + capacities.weigh(mode.uses, capacityWeights));
  const tolls = new Tolls(affordable);
  let { choice } = affordable;
  while (true) {
    addPressure(affordable, choice, chainWeights, capacityWeights);
    choice = tolls.choose(costOf);
    yield choice;
  }
}

function addPressure(
  { project: { graph, capacities } }: Affordable,
  choice: readonly Mode[],
  chainWeights: number[],
  capacityWeights: number[],
): void {
  const head = heads(graph, choice);
  const tail = tails(graph, choice);
  const longest = longestOf(graph.order, head, choice);
  const busy = busyMs(capacities, choice);
  const tightest = busy.reduce((a, b) => Math.max(a, b), longest) || 1;
  const tension = (ms: number): number => {
    const share = ms / tightest;
    return share * share * share * share;
  };
  const chainTension = choice.map(({ ms }, task) => tension(head[task] + ms + tail[task]));
  // Chains that run side by side share one bottleneck's weight between them.
  const width = choice.reduce((sum, { ms }, task) => sum + ms * chainTension[task], 0) / tension(longest) / longest;
  for (let task = 0; task < choice.length; task++) chainWeights[task] += chainTension[task] / (width || 1);
  for (let limit = 0; limit < capacities.list.length; limit++) {
    capacityWeights[limit] += tension(busy[limit]) / (capacities.list[limit].size || 1);
  }
}
