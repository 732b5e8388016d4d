import type { MemberCluster } from '@skein/common';
import { findCondition, Topic, type Cache } from '@skein/kube';
import { Member, type Liveness, type Members } from '../model/member.ts';
import type { Report } from '../model/report.ts';
import { Inquiries } from './inquiries.ts';

/** More members than this take a new leader long enough to hear that it must allow for the time. */
export const MANY_CLUSTERS = 100;
/** Members have stopped arriving when none has for this part of their grace. */
const LULL_OF_GRACE = 1 / 4;
/** However slowly they come, a new leader waits for arrivals no longer than this many graces. */
const MOST_GRACES = 3;

/** Something about one placement on one member. */
export interface PlacementOnMember {
  member: Member;
  placement: string;
}

/** `report` is undefined when the object is gone. */
export interface ReportChange extends PlacementOnMember {
  key: string;
  report: Report | undefined;
  previous: Report | undefined;
}

/** What the leader knows of each member: its reports, its liveness, and the clocks that follow from that. */
export class Fleet implements Members {
  readonly objectReported = new Topic<ReportChange>();
  /** A receipt or a batch of reports has come, or the health of a report has been checked. */
  readonly placementReported = new Topic<PlacementOnMember>();
  /** The status of the object with this key, and the health of its reports, have been looked at again. */
  readonly objectAggregated = new Topic<string>();
  /** Why a placement's leftovers stay has changed. */
  readonly leftoversExplained = new Topic<PlacementOnMember>();
  /** A member has said something of the cluster or its orphans, or its stream has ended. */
  readonly clusterReported = new Topic<Member>();
  readonly typesReported = new Topic<Member>();
  /** An agent has reported everything, or reads again after its stream was congested. */
  readonly linkReady = new Topic<Member>();
  /** `showsInStatus` is false for a change between `Live` and `Grace`. */
  readonly livenessChanged = new Topic<{ member: Member; showsInStatus: boolean }>();
  /** `arriving` has ended. */
  readonly arrived = new Topic<void>();
  readonly removed = new Topic<Member>();
  readonly inquiries = new Inquiries(this);
  readonly #graceMs: number;
  readonly #beganAtMs = performance.now();
  readonly #members = new Map<string, Member>();
  readonly #timers = new Map<Member, NodeJS.Timeout>();
  #unfollow: (() => void) | undefined;
  #live = 0;
  #unheard = 0;
  /** When an `Unheard` member was last heard, or this leader began. */
  #lastArrivalMs = 0;
  /** Runs from that time until the lull that ends the arrivals. */
  #lull: NodeJS.Timeout | undefined;
  /** Failover clocks count from here at the earliest. Unset while most clusters are silent. */
  #clocksRunSinceMs: number | undefined;

  constructor(graceMs: number) {
    this.#graceMs = graceMs;
    this.#expectArrivals(true);
  }

  get(name: string): Member | undefined {
    return this.#members.get(name);
  }

  all(): Member[] {
    return [...this.#members.values()];
  }

  /** How many members are not live. */
  get absent(): number {
    return this.#members.size - this.#live;
  }

  /** Whether a new leader is still hearing a large fleet, one member after another. The wait is then the hub's own. */
  get arriving(): boolean {
    return this.#unheard > 0 && this.#lull !== undefined && this.#members.size > MANY_CLUSTERS;
  }

  /** Whether one of these clusters has yet to report to this leader. */
  awaitsAny(clusters: Iterable<string>): boolean {
    for (const name of clusters) if (this.#members.get(name)?.liveness === 'Unheard') return true;
    return false;
  }

  add(cluster: MemberCluster): Member {
    const { name } = cluster.metadata;
    const known = this.#members.get(name);
    if (known) return known;
    const ready = findCondition(cluster.status?.conditions, 'Ready');
    const member = new Member(name, ready?.status === 'True' ? 'Unheard' : 'Silent', Date.now());
    this.#members.set(name, member);
    if (member.liveness === 'Unheard') {
      this.#unheard++;
      this.#startGrace(member);
    }
    this.#checkMajority();
    return member;
  }

  remove(name: string): void {
    const member = this.#members.get(name);
    if (!member) return;
    this.#stopTimer(member);
    this.#members.delete(name);
    if (member.liveness === 'Live') this.#live--;
    if (member.liveness === 'Unheard') this.#unheard--;
    this.#checkMajority();
    this.removed.emit(member);
  }

  /** Keeps one member for each MemberCluster. One that is created again starts afresh. */
  follow(clusters: Cache<MemberCluster>): void {
    for (const cluster of clusters.all()) this.add(cluster);
    this.#unfollow = clusters.onChange((current, previous) => {
      if (previous && previous.metadata.uid !== current?.metadata.uid) this.remove(previous.metadata.name);
      if (current) this.add(current);
    });
  }

  /** Call after a member's connection, completeness or API server has changed. */
  reassess(member: Member): void {
    if (this.#members.get(member.name) !== member) return;
    const live = member.connected && member.complete && !member.info?.apiServerError;
    if (live === (member.liveness === 'Live')) return;
    member.silentSinceMs = live ? undefined : Date.now();
    this.#live += live ? 1 : -1;
    this.#stopTimer(member);
    member.justHeard = member.liveness === 'Unheard';
    if (!live) this.#startGrace(member);
    else if (member.justHeard) {
      this.#expectArrivals(this.#unheard > 1);
      this.#after(member, this.#graceMs, () => this.#endJustHeard(member));
    }
    this.#checkMajority();
    this.#set(member, live ? 'Live' : 'Grace');
  }

  /** When the member's failover clock started. It does not run while most clusters are silent: the fault is then likely the hub's. */
  failingSinceMs(member: Member): number | undefined {
    if (member.silentSinceMs === undefined || this.#clocksRunSinceMs === undefined) return undefined;
    return Math.max(member.silentSinceMs, this.#clocksRunSinceMs);
  }

  stop(): void {
    this.#unfollow?.();
    clearTimeout(this.#lull);
    for (const timer of this.#timers.values()) clearTimeout(timer);
  }

  #checkMajority(): void {
    this.#clocksRunSinceMs = this.#live * 2 < this.#members.size ? undefined : (this.#clocksRunSinceMs ?? Date.now());
  }

  #set(member: Member, liveness: Liveness): void {
    const showsInStatus = ![member.liveness, liveness].every((each) => each === 'Live' || each === 'Grace');
    if (member.liveness === 'Unheard') this.#unheard--;
    member.liveness = liveness;
    this.livenessChanged.emit({ member, showsInStatus });
  }

  #expectArrivals(more: boolean): void {
    const end = (): void => {
      this.#lull = undefined;
      this.arrived.emit();
    };
    const leftMs = this.#beganAtMs + MOST_GRACES * this.#graceMs - performance.now();
    if (leftMs <= 0) return;
    clearTimeout(this.#lull);
    this.#lastArrivalMs = performance.now();
    this.#lull = setTimeout(end, more ? Math.min(this.#graceMs * LULL_OF_GRACE, leftMs) : 0).unref();
  }

  #startGrace(member: Member, forMs: number = this.#graceMs): void {
    this.#after(member, forMs, () => {
      if (member.liveness === 'Unheard' && this.arriving) this.#startGrace(member, this.#graceMs * LULL_OF_GRACE);
      else this.#set(member, 'Silent');
    });
  }

  /** Reports are checked once the fleet has arrived, so the time for that counts from the last arrival. */
  #endJustHeard(member: Member): void {
    const leftMs = this.#lastArrivalMs + this.#graceMs - performance.now();
    if (leftMs > 0 && this.#members.size > MANY_CLUSTERS) this.#after(member, leftMs, () => this.#endJustHeard(member));
    else this.#set(Object.assign(member, { justHeard: false }), 'Live');
  }

  #after(member: Member, delayMs: number, then: () => void): void {
    this.#timers.set(member, setTimeout(then, delayMs));
  }

  #stopTimer(member: Member): void {
    clearTimeout(this.#timers.get(member));
    this.#timers.delete(member);
  }
}
