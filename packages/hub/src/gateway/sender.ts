import { CAPABILITIES, Receipt_Outcome, type HeldAssignment, type Receipt } from '@skein/common';
import { jsonEqual } from '@skein/kube';
import { freezeOnTarget } from '../decide/freeze/freeze.ts';
import { isNewTo } from '../decide/freeze/withheld.ts';
import { mayRunHooks } from '../decide/health/hook-health.ts';
import { runToSend } from '../decide/plan/reruns.ts';
import { admitsNamespace } from '../decide/schedule/eligibility.ts';
import { wouldIgnoreAccount } from '../decide/tenancy/accounts.ts';
import type { AgentLink, Member } from '../model/member.ts';
import { tenantOf } from '../model/tenancy.ts';
import type { Plans } from '../state/plans.ts';
import type { Stores } from '../state/stores.ts';
import { Outbox, type HubMessageInit } from './outbox.ts';

export interface SenderSources {
  stores: Stores;
  plans: Plans;
}

export interface SenderOptions extends SenderSources {
  member: Member;
  link: AgentLink;
  held: readonly HeldAssignment[];
  /** The agent has the capability `synced`. */
  saysSynced: boolean;
}

/** Sends one agent its roster and assignments. It keeps no queue: a slow agent gets the latest plan once it reads again. */
export class Sender {
  readonly #options: SenderOptions;
  readonly #outbox: Outbox;
  /** By namespace: the placements whose plan is to be sent. */
  readonly #offers = new Map<string, Set<string>>();
  /** The placements whose questions about room are to be sent. */
  readonly #asking: Set<string>;
  #roster: ReadonlySet<string> | undefined;
  #rosterDue = true;
  #sweepDue = false;
  #syncedDue: boolean;
  #sending: Generator<HubMessageInit> | undefined;
  #scheduled = false;
  #stopped = false;

  constructor(options: SenderOptions) {
    this.#options = options;
    this.#outbox = new Outbox(options.held, options.member.capabilities?.includes(CAPABILITIES.deltas));
    options.member.assignments.clear();
    for (const { placement, digest } of options.held) options.member.assignments.set(placement, digest.slice(0, 64));
    this.#asking = new Set(options.member.inquiries.keys());
    this.#syncedDue = options.saysSynced;
    this.wake();
  }

  /** The placement's plan has changed. */
  offer(placement: string): void {
    this.#addOffer(placement);
    this.#schedule();
  }

  /** The placement's questions about room have changed. */
  ask(placement: string): void {
    this.#asking.add(placement);
    this.#schedule();
  }

  /** Sends a new roster if this placement has joined or left the cluster. Without a placement, it checks them all. */
  checkRoster(placement?: string): void {
    const listed = placement !== undefined && this.#roster?.has(placement);
    this.#rosterDue ||= placement === undefined || listed !== this.#isRostered(placement);
    const { placements } = this.#options.member;
    if (this.#rosterDue || (this.#syncedDue && listed) || (placement !== undefined && placements.has(placement)))
      this.wake();
  }

  received({ placement, outcome, assignmentDigest }: Receipt): void {
    if (outcome !== Receipt_Outcome.AHEAD && outcome !== Receipt_Outcome.INCOMPLETE) return;
    // Ignore the receipt of an older assignment. The later one builds on it, and gets its own receipt.
    if (this.#outbox.lastSent(placement) !== assignmentDigest) return;
    this.#outbox.distrust(placement, outcome === Receipt_Outcome.AHEAD ? assignmentDigest : undefined);
    this.offer(placement);
  }

  /** Call when the agent has said something, reads again, or may have lost a placement. */
  wake(): void {
    this.#sweepDue = true;
    this.#schedule();
  }

  stop(): void {
    this.#stopped = true;
  }

  /** Sends whatever is due, after the present task. */
  #schedule(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    queueMicrotask(() => {
      this.#scheduled = false;
      this.#pump();
    });
  }

  #pump(): void {
    const { link } = this.#options;
    for (let fresh = this.#sending === undefined; !link.congested && !this.#stopped;) {
      const next = (this.#sending ??= this.#due()).next();
      if (!next.done) {
        link.send(next.value);
        continue;
      }
      this.#sending = undefined;
      if (fresh) return;
      // That round began before a pause, and more may have become due meanwhile.
      fresh = true;
    }
  }

  *#due(): Generator<HubMessageInit> {
    const { plans } = this.#options;
    if (this.#rosterDue) yield* this.#rosterChange();
    yield* this.#questions();
    yield* this.#inTurns();
    if (this.#sweepDue) this.#sweep();
    // A placement that cannot be planned has nothing to send, and must not hold up the others.
    const isPlanned = (placement: string): boolean => Boolean(plans.get(placement) ?? plans.failure(placement));
    if (!this.#syncedDue || this.#rosterDue || !this.#roster?.values().every(isPlanned)) return;
    this.#syncedDue = false;
    yield { body: { case: 'synced', value: {} } };
  }

  /** Forgets the placements that have left the cluster. It reads them all, so a new plan alone does not start it. */
  #sweep(): void {
    const { member } = this.#options;
    this.#sweepDue = false;
    if (!member.complete) return;
    for (const [placement, { reports }] of member.placements) {
      if (reports.size > 0 || this.#isRostered(placement)) continue;
      // This also drops the placement's receipt, so its assignment must be sent again if it returns.
      member.forgetPlacement(placement);
      member.assignments.delete(placement);
      this.#outbox.forget(placement);
    }
  }

  *#questions(): Generator<HubMessageInit> {
    const { member } = this.#options;
    for (const placement of this.#asking) {
      this.#asking.delete(placement);
      const questions = [...(member.inquiries.get(placement)?.questions ?? [])];
      if (member.capabilities?.includes(CAPABILITIES.capacity))
        yield { body: { case: 'capacity', value: { placement, questions } } };
    }
  }

  #addOffer(placement: string): void {
    const tenant = tenantOf(placement);
    this.#offers.set(tenant, (this.#offers.get(tenant) ?? new Set<string>()).add(placement));
  }

  /** One message of each namespace in turn, so that a small change does not wait for the whole of another's large one. */
  *#inTurns(): Generator<HubMessageInit> {
    const begun = new Map<string, Generator<HubMessageInit>>();
    while (this.#offers.size > 0) {
      for (const [tenant, placements] of this.#offers) {
        const messages = begun.get(tenant) ?? this.#messagesFor(placements);
        begun.set(tenant, messages);
        const next = messages.next();
        if (next.done) for (const map of [begun, this.#offers]) map.delete(tenant);
        else yield next.value;
      }
    }
  }

  *#messagesFor(placements: Set<string>): Generator<HubMessageInit> {
    const { stores, plans, member } = this.#options;
    for (const placement of placements) {
      placements.delete(placement);
      const plan = plans.get(placement);
      const target = plan?.targets.get(member.name);
      if (!plan || !target || !this.#admits(placement)) continue;
      if (member.capabilities?.includes(CAPABILITIES.checks))
        yield* this.#outbox.checks(placement, plan.rollout?.checks?.get(member.name));
      const frozen = freezeOnTarget(stores.clusters.get({ name: member.name }), Date.now(), placement, target);
      // This plan is older than the freeze, and the next one will be offered.
      if (frozen && !target.freeze) continue;
      const withheld = frozen && isNewTo(member, placement, target);
      // The plan itself keeps the hooks of a later revision from a frozen cluster.
      const sendsHooks = !withheld || target.spec.waiting || target.steps?.early;
      if (sendsHooks && mayRunHooks(member)) yield* this.#outbox.hooks(placement, target.steps);
      if (!target.assignment || withheld) continue;
      member.assignments.set(placement, target.assignment.digest);
      yield* this.#outbox.messages(placement, target.assignment, target.works, (key) => runToSend(plan, key));
    }
  }

  /** Tenancy, checked once more before anything is sent. */
  #admits(placement: string): boolean {
    const { stores, plans, member } = this.#options;
    const cluster = stores.clusters.get({ name: member.name });
    if (!cluster || !admitsNamespace(cluster, tenantOf(placement) || undefined)) return false;
    const plan = plans.get(placement);
    const known = plan?.placement ?? stores.placement(placement);
    // A withdrawal has nothing to apply, and the placement could not be deleted without it.
    return !known || !wouldIgnoreAccount(known, member) || plan?.targets.get(member.name)?.role === 'Removing';
  }

  #isRostered(key: string): boolean {
    const { stores, plans, member } = this.#options;
    const bound = plans.get(key)?.targets.has(member.name) ?? stores.binding(key, member.name) !== undefined;
    return bound && stores.placement(key) !== undefined && this.#admits(key);
  }

  *#rosterChange(): Generator<HubMessageInit> {
    this.#rosterDue = false;
    const { stores, plans, member } = this.#options;
    const candidates = plans.on(member.name).union(stores.boundOn(member.name));
    const placements = [...candidates].filter((key) => this.#isRostered(key)).sort();
    if (this.#roster && jsonEqual(placements, [...this.#roster])) return;
    const before = new Set(this.#roster);
    this.#roster = new Set(placements);
    for (const placement of placements) if (!before.delete(placement)) this.#addOffer(placement);
    for (const placement of before) this.#outbox.forget(placement);
    yield { body: { case: 'roster', value: { placements } } };
  }
}
