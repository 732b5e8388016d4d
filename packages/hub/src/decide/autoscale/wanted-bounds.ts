// Which clusters run an autoscaled workload, and within which bounds. Their own autoscalers choose the counts. The hub
// only gives them room to, starts the workload where it is needed, and moves pods off a cluster that is to lose it.
import { sumBy } from '@skein/common';
import type { FleetAutoscaler } from '../../model/autoscaling.ts';
import { AUTOSCALING } from '../../model/timing.ts';
import { divideByRoom, give, type Taker } from '../schedule/by-room.ts';
import { clamp, type ScaledCluster, type ScalingInput } from './inputs.ts';

/** As in Kubernetes, a load within a tenth of another counts as the same. */
const TOLERANCE = 0.1;
/** One plan evens out a quarter of the fleet's pods at most, and no more than this many. Metrics then show the effect. */
const MOST_MOVED = 50;

/** What a cluster is to have, once the others have given up what it needs. */
export interface Wanted {
  min: number;
  max: number;
  /** The part of `max` that it has a use for now. A cluster that runs none starts with this many. */
  needed: number;
}

export interface WantedBounds {
  byCluster: Map<string, Wanted>;
  /** Those clusters, and the fixed ones that keep their parts. Any other is to run none. */
  staying: ReadonlySet<string>;
  /** How many pods must be available on the clusters that stay before the others' go. 0 unless some are moving. */
  until: number;
  /** The clusters whose minima are raised for a move. */
  raised: ReadonlySet<string>;
  /** The clusters that want more pods than they may have, and whether it is room that they lack. */
  short: { name: string; lacksRoom: boolean }[];
}

/** A cluster whose bounds may change. */
interface Open extends ScaledCluster, Wanted {
  /** The pods that it runs and may keep. */
  pods: number;
  /** The most that it may have for its room. */
  cap: number;
}

const isActive = ({ part }: ScaledCluster): boolean => part.max > 0;
const needOf = ({ need, pods }: Open): number => (pods > 0 ? (need ?? pods) : 0);
const isFull = ({ pods, capped, cap }: Open): boolean => pods > 0 && capped && pods >= cap;
/** How many pods new and running ones together may come to on a cluster, and how many running ones alone may. */
const roomForNew = ({ fits, cap }: Open): number | undefined => (fits === undefined ? undefined : cap);
const roomForRunning = ({ trusted, cap, pods }: Open): number | undefined =>
  trusted === undefined ? undefined : clamp(trusted, pods, cap);
const podsOf = ({ pods }: Open): number => pods;
const roundUp = (need: number): number => Math.ceil(need - 1e-6);

/** How many pods the user's policies let an autoscaler add to `pods` in one step. */
function stepUp({ scaleUpPolicies, selectPolicy }: FleetAutoscaler, pods: number): number {
  if (selectPolicy === 'Disabled') return 0;
  const steps = scaleUpPolicies.map(({ type, value }) => (type === 'Pods' ? value : Math.ceil((pods * value) / 100)));
  return selectPolicy === 'Min' ? Math.min(...steps) : Math.max(...steps);
}

export function wantedBounds(input: ScalingInput): WantedBounds {
  return new Sharing(input).run();
}

class Sharing {
  readonly #input: ScalingInput;
  /** The clusters that stay and whose parts cannot change. */
  readonly #fixed: ScaledCluster[];
  readonly #open: Open[];
  /** What the fixed clusters leave of the user's maximum and minimum. */
  readonly #budget: number;
  readonly #least: number;

  constructor(input: ScalingInput) {
    const { clusters, autoscaler } = input;
    const hasRoom = ({ weight, fixed, fits = 0, part }: ScaledCluster): boolean =>
      weight > 0 && !fixed && fits > part.replicas;
    const roomElsewhere = clusters.some(hasRoom);
    const isShedding = ({ sheds }: ScaledCluster): boolean => sheds && roomElsewhere;
    this.#input = input;
    this.#fixed = clusters.filter((each) => each.weight > 0 && each.fixed && isActive(each));
    this.#open = clusters
      .filter(({ weight, fixed }) => weight > 0 && !fixed)
      .map((each) => {
        const { part, fits = Infinity, keepsAutoscaler } = each;
        const left = Math.max(fits, keepsAutoscaler ? 1 : 0);
        const pods = Math.min(part.replicas, part.max, isShedding(each) ? left : Infinity);
        return { ...each, pods, cap: Math.max(fits, pods), min: 0, max: 0, needed: 0 };
      });
    // What a silent cluster may yet start stops the others from growing. Only what it runs can make them shrink.
    const unheld = autoscaler.max - sumBy(this.#fixed, ({ part }) => part.held);
    const unused = Math.max(1, autoscaler.max - this.#fixedPods);
    this.#budget = Math.max(unheld, Math.min(this.#pods, unused));
    // A cluster that cannot be stopped keeps one pod even if that cannot run, and the minimum is then met without it.
    const stranded = sumBy(this.#open, (each) => (isShedding(each) && each.fits === 0 ? each.pods : 0));
    this.#least = clamp(autoscaler.min + stranded - sumBy(this.#fixed, ({ part }) => part.min), 0, this.#budget);
  }

  /** Whether a fixed cluster has pods that are not known to be available. The others' load is then not all that counts. */
  get #isUnsure(): boolean {
    return this.#fixed.some(({ available, part }) => available < part.replicas);
  }

  get #fixedPods(): number {
    return sumBy(this.#fixed, ({ part }) => part.replicas);
  }

  get #pods(): number {
    return sumBy(this.#open, podsOf);
  }

  get #running(): Open[] {
    return this.#open.filter(({ needed }) => needed > 0);
  }

  run(): WantedBounds {
    const open = this.#open;
    this.#reviewMoves();
    const rise = this.#rise();
    const level = Math.min(this.#budget, Math.max(rise, roundUp(sumBy(open, needOf))));
    const [risen, levelled] = [this.#place(rise), this.#spread(level, roomForRunning)];
    // Only pods that fit nowhere may exceed a cluster's room. A cluster autoscaler adds nodes for those.
    const overflowing = this.#spread(level, roomForNew);
    for (const each of open) each.cap = Math.max(each.cap, overflowing.get(each.name) ?? 0);
    const until = this.#startMoves(levelled);

    // Where there are too many pods, those that are not available go first.
    const kept = this.#spread(Math.min(this.#pods, this.#budget), ({ available }) => available, podsOf);
    for (const each of open) each.needed = kept.get(each.name) ?? 0;
    const floors = until > 0 ? this.#floorsForMoves(until - this.#fixedPods) : this.#floorsAfterMoves();
    this.#grant(this.#place(this.#least));
    this.#grant(floors);
    this.#serveCapped();
    // The pods of a cluster that is giving them up must first be available elsewhere, or it could never finish.
    this.#grant(
      new Map(open.flatMap((each) => (each.pods > 0 || until > 0 ? [] : [[each.name, risen.get(each.name) ?? 0]]))),
    );
    const filled = this.#floorsForPreference(risen, levelled);
    this.#grant(filled);
    this.#evenOut();
    this.#shareHeadroom();
    this.#setMinima(floors, filled);

    const byCluster = new Map(this.#running.map(({ name, min, max, needed }) => [name, { min, max, needed }]));
    const staying = new Set([...byCluster.keys(), ...this.#fixed.map(({ name }) => name)]);
    const isMoving = this.#input.clusters.some(({ name, part }) => part.replicas > 0 && !staying.has(name));
    return {
      byCluster,
      staying,
      until: isMoving ? Math.max(1, until) : 0,
      raised: new Set(floors.keys()),
      short: open
        .filter((each) => each.capped && each.pods > 0 && each.max <= each.pods)
        .map(({ name, max, cap }) => ({ name, lacksRoom: max >= cap })),
    };
  }

  /** Where `total` pods belong by preference, room and weight, starting from none or from those `held`. */
  #spread(
    total: number,
    room: (each: Open) => number | undefined,
    held: (each: Open) => number = () => 0,
    among = this.#open,
  ): Map<string, number> {
    return divideByRoom(
      total,
      among.map((each): Taker => ({ ...each, fits: room(each), held: held(each), reachable: true })),
      this.#input.seed,
    );
  }

  /** More pods than the fleet has may take any room, and then move none of those that it has. */
  #place(total: number): Map<string, number> {
    return total > this.#pods ? this.#spread(total, roomForNew, podsOf) : this.#spread(total, roomForRunning);
  }

  /**
   * A move that nothing forces is given up if it cannot finish, so that the cluster gets its autoscaler back with all of
   * its pods. While the move goes on, the cluster is given nothing.
   */
  #reviewMoves(): void {
    const { moving = [], others = [] } = Object.groupBy(this.#open, ({ part }) => (part.until ? 'moving' : 'others'));
    for (const each of moving) {
      const { name, part, group } = each;
      const room = sumBy(others, (other) => (other.group <= group ? other.cap : 0)) + this.#fixedPods;
      const isLate = this.#input.hasLasted(`moving ${name}`, AUTOSCALING.moveMs);
      if (isLate || room < (part.until ?? 0)) each.pods = Math.min(part.replicas, each.cap, this.#budget);
      else each.cap = each.weight = 0;
    }
  }

  /**
   * The count for which clusters are started. It rounds the need down, while they are stopped by the need rounded up, so a
   * load that hovers starts and stops nothing.
   */
  #rise(): number {
    const { autoscaler, start, clusters } = this.#input;
    const pods = this.#pods;
    const shed = sumBy(this.#open, ({ part, pods }) => Math.min(part.replicas, part.max) - pods);
    // New pods have no metrics yet, while the others' still show the load that those have taken over.
    const need = sumBy(this.#open, (each) => (each.need === undefined ? 0 : needOf(each)));
    // For the same reason, only the last group that runs pods can say that it is not enough.
    const last = Math.max(...this.#open.map((each) => (each.pods > 0 ? each.group : -1)));
    const count = this.#open.some((each) => each.group === last && isFull(each))
      ? Math.min(roundUp(need), pods + stepUp(autoscaler, pods))
      : Math.min(pods, Math.floor(need + 1e-6));
    const isNew = clusters.every(({ part }) => part.replicas === 0);
    return clamp(isNew ? start : Math.max(count, shed > 0 ? pods + shed : 0), this.#least, this.#budget);
  }

  /** Takes spare clusters out of the running. Returns how many pods the fleet must keep while pods move. */
  #startMoves(levelled: ReadonlyMap<string, number>): number {
    const { clusters, autoscaler } = this.#input;
    const before = Math.max(0, ...clusters.map(({ part }) => part.until ?? 0));
    const evicted = clusters.filter(({ weight, part }) => weight === 0 && part.replicas > 0 && !part.until);
    let until = before;
    if (evicted.length > 0)
      until = Math.max(before, this.#pods + this.#fixedPods) + sumBy(evicted, ({ part }) => part.replicas);
    const spare = until > 0 || this.#isUnsure ? [] : this.#open.filter((each) => this.#isSpare(each, levelled));
    if (spare.length > 0) until = sumBy(levelled.values(), (pods) => pods) + this.#fixedPods;
    for (const each of spare) each.pods = each.cap = each.weight = 0;
    const isMoving =
      evicted.length > 0 ||
      this.#open.some(({ part, pods }) => part.replicas > 0 && pods === 0) ||
      clusters.some(({ weight, fixed, part }) => (weight === 0 || fixed) && part.until);
    return isMoving ? Math.min(until, autoscaler.max) : 0;
  }

  /** Whether the fleet has for long enough had no use for a cluster that runs pods. */
  #isSpare(cluster: Open, levelled: ReadonlyMap<string, number>): boolean {
    const { autoscaler, hasLasted } = this.#input;
    if (cluster.keepsAutoscaler || cluster.pods === 0 || levelled.get(cluster.name)) return false;
    // At the fleet's maximum, a more preferred cluster can be started only by this move.
    const staying = this.#open.filter(
      ({ name, pods, group }) => (pods > 0 || group < cluster.group) && levelled.get(name),
    );
    if (staying.length === 0 || staying.some(({ available, pods }) => available < pods)) return false;
    const isLessPreferred = staying.every(({ group }) => group < cluster.group);
    // Among equals, a cluster keeps its pods for as long as the load comes to it.
    const busiest = Math.max(...staying.map((each) => needOf(each) / Math.max(1, each.pods)));
    if (!isLessPreferred && (cluster.pods > 1 || (cluster.need ?? 0) > busiest + TOLERANCE)) return false;
    return hasLasted(`spare ${cluster.name}`, autoscaler.scaleDownAfterMs);
  }

  /** The minima that bring the clusters which stay to `total` pods. One that was raised stays so until the move ends. */
  #floorsForMoves(total: number): Map<string, number> {
    if (total <= 0) return new Map();
    const takers = this.#open.filter(({ part, pods }) => pods > 0 || part.replicas === 0);
    const present = ({ part, pods, cap }: Open): number => (pods > 0 ? Math.min(part.min, cap) : 0);
    const shares = this.#spread(total, roomForNew, (each) => Math.max(each.pods, present(each)), takers);
    return new Map(takers.map((each) => [each.name, Math.max(shares.get(each.name) ?? 0, present(each))]));
  }

  /** Without these, an autoscaler would take away the pods that have just come, before it sees the load that they get. */
  #floorsAfterMoves(): Map<string, number> {
    const { hasLasted } = this.#input;
    const raised = this.#open.filter(
      ({ name, part }) => part.raised && !hasLasted(`raised ${name}`, AUTOSCALING.metricsMs),
    );
    return new Map(raised.map(({ name, part, pods }) => [name, Math.min(part.min, pods)]));
  }

  /** While a less preferred cluster runs pods, the more preferred ones run all that they can. So it shrinks first. */
  #floorsForPreference(risen: ReadonlyMap<string, number>, levelled: ReadonlyMap<string, number>): Map<string, number> {
    const running = this.#running;
    const last = Math.max(...[...running, ...this.#fixed].map(({ group }) => group));
    const isUnsure = this.#isUnsure;
    const { autoscaler, hasLasted } = this.#input;
    // A minimum falls before the later cluster is stopped, since that move would hold it for longer.
    const afterMs = Math.min(AUTOSCALING.metricsMs, autoscaler.scaleDownAfterMs / 2);
    const floorOf = ({ name, part, cap, needed }: Open): number => {
      const [rise, present] = [risen.get(name) ?? 0, Math.min(part.min, cap)];
      const wanted = Math.max(rise, isUnsure ? present : Math.min(present, levelled.get(name) ?? 0));
      // Each change shifts the load, and a minimum that followed the late metrics at once would swing.
      const change = `${wanted > present ? 'raise' : 'lower'} ${name} from ${present}`;
      const isDue = wanted !== present && hasLasted(change, afterMs);
      return isDue ? wanted : Math.max(present, Math.min(rise, needed));
    };
    return new Map(running.filter(({ group }) => group < last).map((each) => [each.name, floorOf(each)]));
  }

  get #left(): number {
    return this.#budget - sumBy(this.#open, ({ needed }) => needed);
  }

  /** Lets clusters have up to these counts, the more preferred first, as far as the budget goes. */
  #grant(counts: ReadonlyMap<string, number>): void {
    const takers = this.#open.map((each) => ({ ...each, held: each.needed, reachable: true }));
    const lacks = ({ name, held, weight }: Taker): number => (weight ? Math.max(0, (counts.get(name) ?? 0) - held) : 0);
    give(takers, this.#left, lacks, this.#input.seed);
    for (const [index, each] of this.#open.entries()) each.needed = takers[index]?.held ?? 0;
  }

  /** Gives the clusters that are at their maximum what they ask for. If that is too much, it evens out their loads. */
  #serveCapped(): void {
    const asks = (each: Open): number => Math.max(0, Math.min(roundUp(needOf(each)), each.cap) - each.needed);
    const capped = this.#running.filter((each) => each.capped && asks(each) > 0);
    // No cluster is left with more load on each pod than `load`, unless it has all that it asks for.
    const extra = (each: Open, load: number): number =>
      clamp(Math.ceil(needOf(each) / load) - each.needed, 0, asks(each));
    const left = this.#left;
    let [low, high] = [0, Math.max(1, ...capped.map(needOf))];
    for (let steps = 0; steps < 60; steps++) {
      const middle = (low + high) / 2;
      if (sumBy(capped, (each) => extra(each, middle)) <= left) high = middle;
      else low = middle;
    }
    const ties = new Map(capped.map((each) => [each.name, each.needed + extra(each, low)]));
    for (const each of capped) each.needed += extra(each, high);
    this.#grant(ties);
  }

  /**
   * At the fleet's maximum, takes pods from the cluster with the least load on each, for one that would still have
   * clearly more. The other is given them by a later plan, once they are gone.
   */
  #evenOut(): void {
    const { autoscaler } = this.#input;
    const running = this.#running;
    const isSteady = ({ steady, part, pods, needed }: Open): boolean => steady && !part.pending && pods === needed;
    if (this.#left > 0 || autoscaler.scaleDownAfterMs === Infinity || !running.every(isSteady)) return;
    const least = this.#place(this.#least);
    const takers = running.filter(({ capped }) => capped);
    const load = (each: Open, more: number): number => needOf(each) / (each.needed + more);
    for (let moved = 0; moved < clamp(this.#budget / 4, 1, MOST_MOVED); moved++) {
      const [taker] = takers
        .filter((each) => each.needed < Math.min(each.cap, roundUp(needOf(each))))
        .sort((a, b) => load(b, 1) - load(a, 1));
      const [giver] = running
        .filter((each) => each.need !== undefined && each.needed > Math.max(1, least.get(each.name) ?? 0))
        .sort((a, b) => load(a, -1) - load(b, -1));
      if (!taker || !giver || load(taker, 0) <= (1 + TOLERANCE) * load(giver, -1)) return;
      taker.needed++;
      giver.needed--;
    }
  }

  /** What nobody needs yet goes by room and weight, so that clusters can grow without the hub. */
  #shareHeadroom(): void {
    const running = this.#running;
    const takers = running.map((each) => ({ ...each, group: 0, held: 0, reachable: true }));
    const roomOf = new Map(running.map(({ name, cap, needed }) => [name, Math.max(0, cap - needed)]));
    give(takers, this.#left, ({ name }) => roomOf.get(name) ?? 0, this.#input.seed);
    for (const [index, each] of running.entries()) each.max = each.needed + (takers[index]?.held ?? 0);
  }

  #setMinima(...floors: ReadonlyMap<string, number>[]): void {
    const running = this.#running;
    const room = (each: Open): number => clamp(roomForRunning(each) ?? Infinity, each.needed, each.max);
    const base = this.#spread(Math.max(this.#least, running.length), room, () => 1, running);
    for (const each of running)
      each.min = Math.min(each.max, Math.max(...[base, ...floors].map((counts) => counts.get(each.name) ?? 0)));
    // A minimum that moves to another cluster falls only as the pods there become available.
    let missing = sumBy(running, ({ min, available }) => Math.max(0, min - available));
    for (const each of running) {
      const kept = clamp(Math.min(each.part.min, each.available, each.max) - each.min, 0, missing);
      each.min += kept;
      missing -= kept;
    }
  }
}
