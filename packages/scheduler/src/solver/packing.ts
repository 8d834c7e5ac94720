import type { Mode, Project } from "./project.ts";

/** Below 2^30, and divisible by most small numbers, so that thirds or sevenths of a capacity stay exact. */
const FINEST = 735_134_400;

/**
 * Capacities as bit fields of 32-bit words, each under a guard bit. One subtraction then tests every field of a word:
 * a demand fits if no guard is borrowed from.
 */
export interface Packing {
  readonly words: number;
  readonly guards: Int32Array;
  /** The guards and the full capacities. */
  readonly idle: Int32Array;
  /** `words` words for each mode. */
  readonly needs: Int32Array;
}

export function pack({ capacities }: Project, flat: readonly Mode[]): Packing {
  const { list, first, limits } = capacities;
  const amounts = list.map((): number[] => []);
  for (const { uses } of flat) {
    for (let at = first[uses]; at < first[uses + 1]; at++) amounts[limits[at]].push(capacities.amounts[at]);
  }
  const guards = [0];
  const idle = [0];
  let shift = 0;
  const fields = list.map(({ stated, size: withSlack }, limit) => {
    if (amounts[limit].reduce((sum, amount) => sum + amount, 0) <= stated) return undefined;
    const scale = scaleFor(stated, amounts[limit]);
    const size = Math.floor(scale === 1 ? withSlack : whole(stated * scale));
    const bits = 32 - Math.clz32(size);
    if (shift + bits >= 32) {
      guards.push(0);
      idle.push(0);
      shift = 0;
    }
    const field = { word: guards.length - 1, shift, scale, size };
    guards[field.word] |= 1 << (shift + bits);
    idle[field.word] |= guards[field.word] | (size << shift);
    shift += bits + 1;
    return field;
  });
  const words = guards.length;
  const needs = new Int32Array(flat.length * words);
  for (const [mode, { uses }] of flat.entries()) {
    for (let at = first[uses]; at < first[uses + 1]; at++) {
      const [field, amount] = [fields[limits[at]], capacities.amounts[at]];
      if (field === undefined) continue;
      // Rounding up can cost a tight fit, but never overfills.
      needs[mode * words + field.word] |= Math.min(field.size, Math.ceil(whole(amount * field.scale))) << field.shift;
    }
  }
  return { words, guards: Int32Array.from(guards), idle: Int32Array.from(idle), needs };
}

function scaleFor(capacity: number, amounts: readonly number[]): number {
  for (let scale = 1; capacity * scale <= FINEST && scale <= FINEST; scale *= 10) {
    if (amounts.every((amount) => Number.isInteger(whole(amount * scale)))) return scale;
  }
  return Math.min(Number.MAX_VALUE, FINEST / capacity);
}

/** Removes the last-digit error of a product that should be a whole number. */
function whole(value: number): number {
  const rounded = Math.round(value);
  return Math.abs(value - rounded) <= value * 2 * Number.EPSILON ? rounded : value;
}
