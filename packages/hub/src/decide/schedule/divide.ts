import { hash } from 'node:crypto';

function offsetOf(seed: string, name: string): number {
  return (hash('sha1', `${seed}\n${name}`, 'buffer').readUInt16BE() + 0.5) / 2 ** 16;
}

/**
 * Each cluster's share of `total`. Stable: adding one replica moves no other.
 *
 * A cluster's k-th replica is due at (k + offset) / weight, and the earliest `total` are given out. The offset is
 * below 1 and comes from `seed`, so exact proportions are met, and different objects leave their remainders on
 * different clusters.
 */
export function divideReplicas(total: number, weights: ReadonlyMap<string, number>, seed: string): Map<string, number> {
  const shares = new Map([...weights.keys()].map((name) => [name, 0]));
  const takers = [...weights].filter(([, weight]) => weight > 0);
  const sum = takers.reduce((all, [, weight]) => all + weight, 0);
  // No more than `total` are due before `from`, and no fewer before `until`.
  const [from, until] = [(total - takers.length) / sum, (total + takers.length) / sum];
  const close: { name: string; due: number }[] = [];
  let left = total;
  for (const [name, weight] of takers) {
    const offset = offsetOf(seed, name);
    const sure = Math.max(0, Math.floor(from * weight - offset));
    shares.set(name, sure);
    left -= sure;
    for (let k = sure; k <= until * weight; k++) close.push({ name, due: (k + offset) / weight });
  }
  close.sort((a, b) => a.due - b.due || (a.name < b.name ? -1 : 1));
  for (const { name } of close.slice(0, left)) shares.set(name, (shares.get(name) ?? 0) + 1);
  return shares;
}

export interface Bounds {
  weight: number;
  min: number;
  /** May be `Infinity`. */
  max: number;
}

/**
 * As `divideReplicas`, with each share kept within its bounds. A cluster that weighs 0 gets its minimum. The shares add
 * up to `total` whenever the bounds allow that.
 */
export function divideWithin(total: number, bounds: ReadonlyMap<string, Bounds>, seed: string): Map<string, number> {
  const takers = Array.from(bounds, ([name, { weight, min, max }]) => {
    const isOpen = weight > 0 && max > min;
    return { name, weight, min, max: isOpen ? max : min, offset: isOpen ? offsetOf(seed, name) : 0 };
  });
  const dueBy = ({ weight, min, max, offset }: (typeof takers)[number], time: number): number =>
    Math.min(max, Math.max(min, Math.ceil(time * weight - offset)));
  // Bisects for the last time by which no more than `total` are due. Weights are whole, so all are due by `total + 1`.
  let [early, late] = [0, total + 1];
  for (let middle = late / 2; middle > early && middle < late; middle = (early + late) / 2) {
    const due = takers.reduce((all, taker) => all + dueBy(taker, middle), 0);
    if (due <= total) early = middle;
    if (due >= total) late = middle;
  }
  const shares = new Map(takers.map((taker) => [taker.name, dueBy(taker, early)]));
  // Replicas that are due at the same time go by name.
  const left = total - shares.values().reduce((all, share) => all + share, 0);
  const tied = takers.filter((taker) => dueBy(taker, late) > dueBy(taker, early)).map(({ name }) => name);
  for (const name of tied.sort().slice(0, Math.max(0, left))) shares.set(name, (shares.get(name) ?? 0) + 1);
  return shares;
}
