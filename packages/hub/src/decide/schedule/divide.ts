import { hash } from 'node:crypto';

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
    const offset = (hash('sha1', `${seed}\n${name}`, 'buffer').readUInt16BE() + 0.5) / 2 ** 16;
    const sure = Math.max(0, Math.floor(from * weight - offset));
    shares.set(name, sure);
    left -= sure;
    for (let k = sure; k <= until * weight; k++) close.push({ name, due: (k + offset) / weight });
  }
  close.sort((a, b) => a.due - b.due || (a.name < b.name ? -1 : 1));
  for (const { name } of close.slice(0, left)) shares.set(name, (shares.get(name) ?? 0) + 1);
  return shares;
}
