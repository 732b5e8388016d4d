import type { MemberCluster } from '@skein/common';
import { findCondition } from '@skein/kube';
import { Member, type Liveness } from '../model/member.ts';

/** Every member's liveness, and the clocks that follow from it. */
export class Fleet {
  readonly #graceMs: number;
  readonly #onLiveness: (member: Member) => void;
  readonly #members = new Map<string, Member>();
  readonly #timers = new Map<Member, NodeJS.Timeout>();
  #live = 0;
  /** Failover clocks count from here at the earliest. Unset while most clusters are silent. */
  #clocksRunSinceMs: number | undefined;

  constructor(graceMs: number, onLiveness: (member: Member) => void) {
    this.#graceMs = graceMs;
    this.#onLiveness = onLiveness;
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

  add(cluster: MemberCluster): Member {
    const { name } = cluster.metadata;
    const known = this.#members.get(name);
    if (known) return known;
    const ready = findCondition(cluster.status?.conditions, 'Ready');
    const member = new Member(name, ready?.status === 'True' ? 'Unheard' : 'Silent', Date.now());
    this.#members.set(name, member);
    if (member.liveness === 'Unheard') this.#startGrace(member);
    this.#checkMajority();
    return member;
  }

  remove(name: string): void {
    const member = this.#members.get(name);
    if (!member) return;
    this.#stopTimer(member);
    this.#members.delete(name);
    if (member.liveness === 'Live') this.#live--;
    this.#checkMajority();
  }

  /** Call after a member's connection, completeness or API server has changed. */
  reassess(member: Member): void {
    if (this.#members.get(member.name) !== member) return;
    const live = member.connected && member.complete && !member.info?.apiServerError;
    if (live === (member.liveness === 'Live')) return;
    member.silentSinceMs = live ? undefined : Date.now();
    this.#live += live ? 1 : -1;
    this.#stopTimer(member);
    member.settling = member.liveness === 'Unheard';
    if (!live) this.#startGrace(member);
    else if (member.settling)
      this.#timers.set(
        member,
        setTimeout(() => this.#set(Object.assign(member, { settling: false }), 'Live'), this.#graceMs),
      );
    this.#checkMajority();
    this.#set(member, live ? 'Live' : 'Grace');
  }

  /** When the member's failover clock started. It does not run while most clusters are silent: the fault is then likely the hub's. */
  failingSinceMs(member: Member): number | undefined {
    if (member.silentSinceMs === undefined || this.#clocksRunSinceMs === undefined) return undefined;
    return Math.max(member.silentSinceMs, this.#clocksRunSinceMs);
  }

  stop(): void {
    for (const timer of this.#timers.values()) clearTimeout(timer);
  }

  #checkMajority(): void {
    this.#clocksRunSinceMs = this.#live * 2 < this.#members.size ? undefined : (this.#clocksRunSinceMs ?? Date.now());
  }

  #set(member: Member, liveness: Liveness): void {
    member.liveness = liveness;
    this.#onLiveness(member);
  }

  #startGrace(member: Member): void {
    this.#timers.set(
      member,
      setTimeout(() => this.#set(member, 'Silent'), this.#graceMs),
    );
  }

  #stopTimer(member: Member): void {
    clearTimeout(this.#timers.get(member));
    this.#timers.delete(member);
  }
}
