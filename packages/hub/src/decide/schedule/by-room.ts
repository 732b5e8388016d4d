// Division by the room that clusters have, and by their order of preference. It starts from what each cluster holds, so
// a changed estimate moves nothing: only a changed total does.
import { divideWithin, type Bounds } from './divide.ts';

/** A cluster that may run some of one workload's replicas. */
export interface Taker {
  name: string;
  /** Its place in `clusters.prefer`. Lower groups fill first. */
  group: number;
  /** A whole number. A cluster that weighs 0 gets nothing. */
  weight: number;
  /** How many replicas it can run in all. `undefined` when that is not known, and `Infinity` for no limit. */
  fits: number | undefined;
  held: number;
  reachable: boolean;
}

export function heldBy(takers: readonly Taker[]): number {
  return takers.reduce((all, { held }) => all + held, 0);
}

/** How many more replicas a cluster is known to have room for. */
export function roomOf({ fits = 0, held, weight, reachable }: Taker): number {
  return reachable && weight > 0 ? Math.max(0, fits - held) : 0;
}

/** The most preferred first. */
export function inGroups<T extends { group: number }>(takers: readonly T[]): T[][] {
  return [...Map.groupBy(takers, ({ group }) => group)].sort(([a], [b]) => a - b).map(([, group]) => group);
}

/** Shares `total` among the takers by weight and within bounds, in place. */
export function reshare(
  takers: readonly Taker[],
  total: number,
  boundsOf: (taker: Taker) => Omit<Bounds, 'weight'>,
  seed: string,
): void {
  const bounds = new Map(takers.map((taker) => [taker.name, { weight: taker.weight, ...boundsOf(taker) }]));
  const shares = divideWithin(total, bounds, seed);
  for (const taker of takers) taker.held = shares.get(taker.name) ?? 0;
}

/** Gives out up to `count` replicas, group by group and in place. Returns how many found no room. */
export function give(takers: readonly Taker[], count: number, room: (taker: Taker) => number, seed: string): number {
  let left = count;
  for (const group of inGroups(left > 0 ? takers : [])) {
    const given = Math.min(
      left,
      group.reduce((all, taker) => all + room(taker), 0),
    );
    if (given > 0)
      reshare(group, heldBy(group) + given, (each) => ({ min: each.held, max: each.held + room(each) }), seed);
    left -= given;
  }
  return left;
}

/** Takes away up to `count` replicas, from the last group first and in place. Returns how many it could not take. */
export function take(takers: readonly Taker[], count: number, spare: (taker: Taker) => number, seed: string): number {
  let left = count;
  for (const group of inGroups(left > 0 ? takers : []).reverse()) {
    const taken = Math.min(
      left,
      group.reduce((all, taker) => all + spare(taker), 0),
    );
    if (taken > 0)
      reshare(group, heldBy(group) - taken, (each) => ({ min: each.held - spare(each), max: each.held }), seed);
    left -= taken;
  }
  return left;
}

/** Replicas that fit nowhere wait in the last group, which is where a cluster autoscaler is likeliest to add nodes. */
function overflowTakers(takers: readonly Taker[]): Taker[] {
  const reachable = takers.filter((taker) => taker.reachable);
  const last = inGroups(reachable.length > 0 ? reachable : takers).at(-1) ?? [];
  const suitable = last.filter(({ fits }) => fits);
  return suitable.length > 0 ? suitable : last;
}

/**
 * Each cluster's share of `total`, which the shares add up to unless every cluster weighs 0.
 *
 * More replicas go to known room, group by group, then to clusters whose room is not known, and then overflow. Fewer
 * replicas first cost those that do not fit, then an unreachable cluster's, which may not run, and then the last group's.
 */
export function divideByRoom(total: number, takers: readonly Taker[], seed: string): Map<string, number> {
  const open = takers.filter(({ weight }) => weight > 0).map((taker) => ({ ...taker }));
  const more = total - heldBy(open);
  if (more > 0) {
    const unknown = open.filter(({ fits, reachable }) => fits === undefined && reachable);
    const left = give(unknown, give(open, more, roomOf, seed), () => Infinity, seed);
    give(overflowTakers(open), left, () => Infinity, seed);
  } else {
    const fitting = take(open, -more, ({ held, fits = Infinity }) => Math.max(0, held - fits), seed);
    const left = take(open, fitting, ({ held, reachable }) => (reachable ? 0 : held), seed);
    take(open, left, ({ held }) => held, seed);
  }
  return new Map([
    ...takers.map(({ name }) => [name, 0] as const),
    ...open.map(({ name, held }) => [name, held] as const),
  ]);
}
