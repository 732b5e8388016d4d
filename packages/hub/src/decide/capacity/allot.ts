// Shares that go by room. Each cluster's allotment is stored, and changes only when the total or the clusters change,
// when replicas stay unschedulable, or when a preferred cluster has had room for long enough.
import { fillsRoom, moveAfterMs, returnAfterMs } from '../../model/capacity.ts';
import { divideByRoom, give, heldBy, inGroups, reshare, roomOf, take, type Taker } from '../schedule/by-room.ts';
import { keptOf, type Shares, type SharesInput } from '../schedule/shares.ts';
import type { Capacity } from './capacity.ts';

/** What a cluster is to run once no replica is moving. */
export interface Allotment {
  replicas: number;
  /** The cluster's group and weight. When the user changes either, the replicas are divided afresh. A preview has none. */
  basis?: string | undefined;
  /** It has been given replicas that still run elsewhere too. */
  arriving?: true | undefined;
}

export function allotmentId(cluster: string, key: string): string {
  return `share ${cluster} ${key}`;
}

interface Allotting extends SharesInput {
  capacity: Capacity;
  takers: Taker[];
  /** By cluster: the last plan's allotments. */
  before: ReadonlyMap<string, Allotment>;
}

/** With `Move` alone the weights hold, except on a cluster that replicas have had to leave. */
function withLimit({ capacity, key }: Allotting, taker: Taker): Taker {
  const isLimited = fillsRoom(capacity.input.placement) || capacity.overratedBy(taker.name, key) !== undefined;
  return isLimited ? taker : { ...taker, fits: Infinity };
}

/** A cluster that has just been chosen takes its part from the others of its group. Nothing moves among those. */
function welcome(allotting: Allotting, joiners: ReadonlySet<string>): void {
  for (const group of inGroups(allotting.takers)) {
    if (!group.some(({ name }) => joiners.has(name))) continue;
    const boundsOf = (taker: Taker): { min: number; max: number } =>
      joiners.has(taker.name)
        ? { min: taker.held, max: taker.held + roomOf(withLimit(allotting, taker)) }
        : { min: 0, max: taker.held };
    reshare(group, heldBy(group), boundsOf, allotting.key);
  }
}

/** Under `Wait` too, a move is called off when its replicas cannot be scheduled where they were to go. */
function moveUnschedulable({ capacity, key, takers, previous, before }: Allotting): void {
  const { placement, placementHealth } = capacity.input;
  const stuck = new Map<Taker, number>();
  const others: Taker[] = [];
  for (const taker of takers.filter(({ name }) => placementHealth.isLive(name))) {
    const { name, held } = taker;
    const short = capacity.shortOn(name, key, Math.min(held, previous.get(name)?.replicas ?? 0));
    const mayMove = placement.spec.replicas?.whenUnschedulable === 'Move' || before.get(name)?.arriving;
    if (short === 0) others.push(taker);
    else if (mayMove && capacity.hasLasted(`short ${name} ${key}`, moveAfterMs(placement))) stuck.set(taker, short);
  }
  const short = stuck.values().reduce((all, count) => all + count, 0);
  const moved = short - give(others, short, roomOf, key);
  const held = new Map(stuck.keys().map((taker) => [taker, taker.held]));
  take([...stuck.keys()], moved, (taker) => stuck.get(taker) ?? 0, key);
  for (const [taker, had] of held) if (taker.held < had) capacity.noteOverrated(taker.name, key);
  capacity.moved.Unschedulable += moved;
}

/** Replicas go back to an earlier group's cluster that has been live, healthy and with room for `returnAfter`. */
function comeBack({ capacity, key, takers, isDone }: Allotting, mayMove: boolean): void {
  const { placement, placementHealth } = capacity.input;
  const isLive = ({ name }: Taker): boolean => placementHealth.isLive(name) && !capacity.isPending(name);
  const isUnknown = (taker: Taker): boolean => taker.fits === undefined && taker.weight > 0 && isLive(taker);
  const groups = inGroups(takers);
  for (const [index, group] of groups.entries()) {
    const later = groups.slice(index + 1).flat();
    // Known room takes replicas from anywhere. Unknown room takes them only from clusters whose room is unknown too.
    for (const [room, sources] of [
      [roomOf, later],
      [(taker: Taker): number => (isUnknown(taker) ? Infinity : 0), later.filter(isUnknown)],
    ] as const) {
      const away = heldBy(sources);
      const roomy = away > 0 ? group.filter((taker) => room(taker) > 0 && isLive(taker)) : [];
      capacity.awaitsHealth ||= roomy.length > 0;
      const ready = roomy
        .filter(({ name, held }) => held === 0 || isDone(name))
        .filter(({ name }) => capacity.hasLasted(`room ${name} ${key}`, returnAfterMs(placement)));
      const moved = mayMove ? away - give(ready, away, room, key) : 0;
      take(sources, moved, ({ held }) => held, key);
      capacity.moved.Preferred += moved;
    }
  }
}

/** The shares to send, and the clusters that replicas are on their way to. No share falls until all of those are healthy. */
function sharesToSend({ takers, total, previous, before, keeps, isDone }: Allotting): {
  shares: Shares;
  arriving: Set<string>;
} {
  const wanted = new Map(takers.map(({ name, held }) => [name, held]));
  const sentTo = (name: string): number => previous.get(name)?.replicas ?? 0;
  const leaving = [...previous].filter(([name, share]) => keptOf(share, total) > (wanted.get(name) ?? 0));
  const gaining = takers.filter(({ name, held }) => held > sentTo(name) || (held > 0 && before.get(name)?.arriving));
  const arrived = heldBy(takers) === total && gaining.every(({ name, held }) => held === sentTo(name) && isDone(name));
  const arriving = new Set(arrived || leaving.length === 0 ? [] : gaining.map(({ name }) => name));
  const shares: Shares = { byCluster: new Map(), overShare: new Set() };
  for (const name of new Set([...wanted.keys(), ...previous.keys()]))
    shares.byCluster.set(name, { replicas: wanted.get(name) ?? 0, of: total });
  // A cluster keeps no replicas that were only on their way to it, or it could never be healthy.
  for (const [name, share] of leaving.filter(([each]) => keeps?.(each) || !(arrived || arriving.has(each)))) {
    shares.overShare.add(name);
    shares.byCluster.set(name, { replicas: keptOf(share, total), of: total });
  }
  return { shares, arriving };
}

/** One workload's shares, and each chosen cluster's allotment. `input.weights` are those of the spec. */
export function allot(capacity: Capacity, input: SharesInput): { shares: Shares; allotted: Map<string, number> } {
  const { key, total, weights, previous, isDone } = input;
  const { placement } = capacity.input;
  const takers = capacity.takers(key, weights);
  const by = placement.spec.replicas?.weightBy ?? 'Weights';
  const basisOf = ({ name, group }: Taker): string => `${by} ${weights.get(name)} ${group} ${fillsRoom(placement)}`;
  const before = new Map<string, Allotment>();
  let isChanged = false;
  for (const taker of takers) {
    const stored = capacity.recall<Allotment>(allotmentId(taker.name, key));
    if (stored) before.set(taker.name, stored);
    isChanged ||= stored?.basis !== undefined && stored.basis !== basisOf(taker);
  }
  const afresh = isChanged || before.size === 0;
  for (const taker of afresh ? [] : takers) taker.held = before.get(taker.name)?.replicas ?? 0;
  if (total !== heldBy(takers) && takers.length > 1 && fillsRoom(placement)) capacity.waitFor([...weights.keys()]);

  const allotting = { ...input, capacity, takers, before };
  const divided = divideByRoom(
    total,
    takers.map((taker) => withLimit(allotting, taker)),
    key,
  );
  for (const taker of takers) {
    taker.held = divided.get(taker.name) ?? 0;
    // When all is divided afresh, a cluster that loses replicas keeps them for now, however it came by them.
    if (afresh && taker.held < (previous.get(taker.name)?.replicas ?? 0)) before.delete(taker.name);
  }
  // Moves that can wait begin one at a time, so that no cluster gives up replicas that it has only just been given.
  const isSettled = !afresh && !before.values().some(({ arriving }) => arriving);
  const joiners = new Set(
    takers
      .filter(
        ({ name, reachable }) => !before.has(name) && reachable && (afresh || (isSettled && !capacity.isPending(name))),
      )
      .map(({ name }) => name),
  );
  if (!afresh) welcome(allotting, joiners);
  comeBack(allotting, isSettled);
  moveUnschedulable(allotting);

  const { shares, arriving } = sharesToSend(allotting);
  for (const taker of takers) {
    const { name, held } = taker;
    if (held > (previous.get(name)?.replicas ?? 0) || !isDone(name)) capacity.claim(name, key, held);
    // A cluster has no entry until it has been welcomed, so that it still gets its part when it can take it.
    if (held === 0 && !before.has(name) && !joiners.has(name)) continue;
    const allotment: Allotment = { replicas: held, basis: basisOf(taker), arriving: arriving.has(name) || undefined };
    capacity.record(allotmentId(name, key), allotment);
  }
  return { shares, allotted: new Map(takers.map(({ name, held }) => [name, held])) };
}

/** A Job's completions are shared out once, so room decides only where it starts. */
export function jobWeights(
  capacity: Capacity,
  { key, total, weights, previous }: SharesInput,
): ReadonlyMap<string, number> {
  if (previous.size > 0 || weights.size < 2 || !fillsRoom(capacity.input.placement)) return weights;
  capacity.waitFor([...weights.keys()]);
  const allotted = divideByRoom(Math.max(1, total), capacity.takers(key, weights), key);
  for (const [name, pods] of allotted) capacity.claim(name, key, pods);
  return allotted;
}
