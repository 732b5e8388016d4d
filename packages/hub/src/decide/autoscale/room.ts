// What clusters' room and `clusters.prefer` mean to an autoscaled workload, whose parts take the place of allotments.
import { NO_PART, type Part } from '../../model/autoscaling.ts';
import { fillsRoom, moveAfterMs, returnAfterMs } from '../../model/capacity.ts';
import { allotmentId, type Allotment } from '../capacity/allot.ts';
import type { Capacity } from '../capacity/capacity.ts';
import type { Taker } from '../schedule/by-room.ts';
import { isUnstarted, type ScaledCluster } from './inputs.ts';

/**
 * A cluster's room when the load last made the fleet grow, and the least that it has had since. The pods that run are
 * shared by these, so a changing estimate moves none.
 */
interface Measured {
  first: number;
  least: number;
}

/** One workload's room on the clusters that are chosen for it, in one plan. */
export class Room {
  /** Those that were given, with their groups, weights and room. */
  readonly clusters: readonly ScaledCluster[];
  readonly #capacity: Capacity;
  readonly #key: string;
  readonly #takers: ReadonlyMap<string, Taker>;
  /** The least preferred group that runs pods. */
  readonly #lastGroup: number;

  constructor(capacity: Capacity, key: string, weights: ReadonlyMap<string, number>, all: readonly ScaledCluster[]) {
    const { placement } = capacity.input;
    this.#capacity = capacity;
    this.#key = key;
    this.#takers = new Map(capacity.takers(key, weights).map((taker) => [taker.name, taker]));
    const names = [...weights.keys()];
    const chosen = all.flatMap((each) => {
      const { group, fits } = this.#takers.get(each.name) ?? {};
      return group === undefined ? [] : { ...each, group, fits };
    });
    this.#lastGroup = Math.max(-1, ...chosen.map(({ group, part }) => (part.replicas > 0 ? group : -1)));
    const isMoving = all.some(({ part }) => part.until);
    for (const each of chosen) each.sheds = this.#sheds(each, isMoving);

    // With `Move` alone the weights hold, until pods have had to leave some cluster.
    const goesByRoom =
      fillsRoom(placement) || chosen.some(({ name, sheds }) => sheds || capacity.overratedBy(name, key) !== undefined);
    const isNew = all.every(({ part }) => isUnstarted(part));
    if (goesByRoom && isNew && names.length > 1) capacity.waitFor(names);
    // The first cluster to answer would otherwise seem to be the only one with room.
    const awaitsAnswer = goesByRoom && !isNew && names.filter((name) => capacity.isPending(name)).length > 0;
    const hasRoom = chosen.some(({ weight, fixed, fits = 0, part }) => weight > 0 && !fixed && fits > part.replicas);
    const hasGrown = chosen.some((each) => this.#hasGrown(each));
    for (const each of chosen) {
      const measured = this.#measure(each.name, goesByRoom ? each.fits : undefined, hasGrown);
      if (placement.spec.replicas?.weightBy === 'Capacity') each.weight = Math.max(1, measured?.first ?? 0);
      if (!goesByRoom) each.fits = Infinity;
      // Unknown room holds the pods that run there, and gets more only when no known room is left.
      else if (hasRoom && each.part.replicas > 0) each.fits ??= each.part.replicas;
      each.trusted = this.#trusted(each, measured);
      each.fixed ||= awaitsAnswer;
    }
    const byName = new Map(chosen.map((each) => [each.name, each]));
    this.clusters = all.map((each) => byName.get(each.name) ?? each);
  }

  /** Records the next parts, for status and for the day that the autoscaler goes. */
  settle(parts: ReadonlyMap<string, Part>): void {
    const [capacity, key] = [this.#capacity, this.#key];
    // Without an autoscaler, pods that go by room stay where they are. With `Move` alone they go back to the weights.
    const basis = fillsRoom(capacity.input.placement) ? undefined : 'Autoscaled';
    for (const { name, part, group, sheds } of this.clusters.filter((each) => this.#takers.has(each.name))) {
      const next = parts.get(name) ?? NO_PART;
      const replicas = next.max > 0 ? next.replicas : 0;
      capacity.record(allotmentId(name, key), { replicas, basis } satisfies Allotment);
      capacity.claim(name, key, Math.max(replicas, next.min));
      const shed = sheds ? Math.min(part.replicas, part.max) - next.max : 0;
      if (shed > 0) {
        capacity.noteOverrated(name, key);
        capacity.moved.Unschedulable += shed;
      }
      if (group < this.#lastGroup)
        capacity.moved.Preferred += Math.max(0, next.min - Math.max(part.min, part.replicas));
    }
  }

  /** Under `Wait` too, a cluster gives up pods that it cannot schedule if the hub may have brought them there. */
  #sheds({ name, part, group }: ScaledCluster, isMoving: boolean): boolean {
    const [capacity, key] = [this.#capacity, this.#key];
    const { placement, placementHealth } = capacity.input;
    return (
      (placement.spec.replicas?.whenUnschedulable === 'Move' || isMoving || group < this.#lastGroup) &&
      placementHealth.isLive(name) &&
      capacity.shortOn(name, key, part.replicas) > 0 &&
      capacity.hasLasted(`short ${name} ${key}`, moveAfterMs(placement))
    );
  }

  /** Whether its autoscaler has just added pods for the load, and not for a minimum. */
  #hasGrown({ name, part }: ScaledCluster): boolean {
    const before = this.#capacity.recall<Allotment>(allotmentId(name, this.#key))?.replicas ?? Infinity;
    return part.autoscaler !== undefined && part.replicas > Math.max(part.min, before);
  }

  #measure(name: string, fits: number | undefined, afresh: boolean): Measured | undefined {
    const id = `measured ${name} ${this.#key}`;
    const before = afresh ? undefined : this.#capacity.recall<Measured>(id);
    const measured =
      fits === undefined ? before : { first: before?.first ?? fits, least: Math.min(before?.least ?? fits, fits) };
    if (measured) this.#capacity.record(id, measured);
    return measured;
  }

  /** Whether a pod that was available is no longer. One that has yet to start is no lapse, since pods are added all the time. */
  #hasLostPods({ name, part, available }: ScaledCluster): boolean {
    const id = `available ${name} ${this.#key}`;
    const most = Math.min(part.replicas, Math.max(available, this.#capacity.recall<number>(id) ?? part.replicas));
    this.#capacity.record(id, most);
    return available < most;
  }

  /** Pods come back to a more preferred cluster only once it has been well, and has had room, for `returnAfter`. */
  #trusted(cluster: ScaledCluster, measured: Measured | undefined): number | undefined {
    const { name, group, fits, part, fixed } = cluster;
    const promised = Math.min(part.min, fits ?? Infinity);
    if (group >= this.#lastGroup)
      return fits === undefined ? undefined : Math.max(promised, Math.min(fits, measured?.least ?? fits));
    const isWell = !this.#hasLostPods(cluster) && !fixed && (fits ?? Infinity) > Math.max(promised, part.replicas);
    const afterMs = returnAfterMs(this.#capacity.input.placement);
    return isWell && this.#capacity.hasLasted(`room ${name} ${this.#key}`, afterMs) ? fits : promised;
  }
}
