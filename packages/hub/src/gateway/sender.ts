import { ANNOTATIONS, Receipt_Outcome, type HeldAssignment, type Receipt } from '@skein/common';
import { jsonEqual, nameKey } from '@skein/kube';
import { Confirmations } from '../controllers/prune/confirmations.ts';
import { runToSend } from '../decide/plan/reruns.ts';
import { Needs } from '../decide/prune/needs.ts';
import { heirOf, prospectOfReturn, wouldDelete } from '../decide/prune/next-owner.ts';
import { admitsNamespace } from '../decide/schedule/eligibility.ts';
import type { Member } from '../model/member.ts';
import type { Plans } from '../model/plan.ts';
import { findRendered } from '../model/works.ts';
import { sentBytes } from '../runtime/metrics.ts';
import type { Context } from '../state/context.ts';
import type { Wishes } from '../state/removal-policies.ts';
import { Outbox, type HubMessageInit } from './outbox.ts';

export interface SenderOptions {
  context: Context;
  plans: Plans;
  wishes: Wishes;
  member: Member;
  held: readonly HeldAssignment[];
  channel: { congested: boolean; send(message: HubMessageInit): number };
  /** Which leftovers of a placement are withheld, or why, has changed. */
  onWithheld: (placement: string) => void;
}

/** Decides what one agent is sent, and when. It keeps no queue: a slow agent gets the latest plan once it reads again. */
export class Sender {
  readonly #options: SenderOptions;
  readonly #outbox: Outbox;
  readonly #offers = new Set<string>();
  /** Leftovers whose removal has been sent, with the assignment that it was sent under. */
  readonly #removed = new Map<string, { digest: string; keys: Set<string>; confirmations: Confirmations }>();
  #roster: string[] | undefined;
  #rosterDue = true;
  #pruned: string | undefined;
  #sending: Generator<HubMessageInit> | undefined;
  #scheduled = false;
  #stopped = false;

  constructor(options: SenderOptions) {
    this.#options = options;
    this.#outbox = new Outbox(options.held);
    this.wake();
  }

  /** The placement's plan has changed. */
  offer(placement: string): void {
    this.#offers.add(placement);
    this.wake();
  }

  /** This placement may have come to the cluster or left it. Without one, any may have. */
  checkRoster(placement?: string): void {
    this.#rosterDue ||= placement === undefined || this.#roster?.includes(placement) !== this.#isRostered(placement);
    const { placements, leftovers } = this.#options.member;
    if (this.#rosterDue || leftovers > 0 || (placement !== undefined && placements.has(placement))) this.wake();
  }

  received({ placement, outcome, assignmentDigest }: Receipt): void {
    if (outcome !== Receipt_Outcome.AHEAD && outcome !== Receipt_Outcome.INCOMPLETE) return;
    // An assignment sent since then was built on this one, and gets its own answer.
    if (this.#outbox.lastSent(placement) !== assignmentDigest) return;
    this.#outbox.distrust(placement, outcome === Receipt_Outcome.AHEAD ? assignmentDigest : undefined);
    this.offer(placement);
  }

  /** Sends whatever is due, after the present task. */
  wake(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    queueMicrotask(() => {
      this.#scheduled = false;
      this.#pump();
    });
  }

  stop(): void {
    this.#stopped = true;
  }

  #pump(): void {
    const { channel } = this.#options;
    for (let fresh = this.#sending === undefined; !channel.congested && !this.#stopped;) {
      const next = (this.#sending ??= this.#due()).next();
      if (!next.done) {
        sentBytes().inc({ message: next.value.body?.case }, channel.send(next.value));
        continue;
      }
      this.#sending = undefined;
      if (fresh) return;
      // That round began before a pause, and more may have become due meanwhile.
      fresh = true;
    }
  }

  *#due(): Generator<HubMessageInit> {
    const { plans, member, context } = this.#options;
    if (this.#rosterDue) yield* this.#rosterChange();
    for (const placement of this.#offers) {
      this.#offers.delete(placement);
      const plan = plans.get(placement);
      const target = plan?.targets.get(member.name);
      if (plan && target?.assignment && this.#admits(placement))
        yield* this.#outbox.messages(placement, target.assignment, target.works, (key) => runToSend(plan, key));
    }
    for (const [placement, { leftovers, reports }] of member.placements) {
      if (leftovers.size > 0) yield* this.#removal(placement);
      else this.#removed.delete(placement);
      if (reports.size > 0 || !member.complete || this.#isRostered(placement)) continue;
      // Its receipt goes too, so a placement that returns must be sent again.
      member.placements.delete(placement);
      this.#outbox.forget(placement);
    }
    const prune = context.stores.clusters.get({ name: member.name })?.metadata.annotations?.[ANNOTATIONS.prune];
    const asked = prune && prune === member.orphans?.digest ? prune : undefined;
    if (asked && asked !== this.#pruned) yield { body: { case: 'prune', value: { orphansDigest: asked } } };
    this.#pruned = asked;
  }

  /** Tenancy, checked once more at the door. */
  #admits(placement: string): boolean {
    const cluster = this.#options.context.stores.clusters.get({ name: this.#options.member.name });
    return cluster !== undefined && admitsNamespace(cluster, placement.split('/')[0] || undefined);
  }

  #isRostered(key: string): boolean {
    const { context, plans, member } = this.#options;
    const bound = plans.get(key)?.targets.has(member.name) ?? context.stores.binding(key, member.name) !== undefined;
    return bound && context.stores.placement(key) !== undefined && this.#admits(key);
  }

  *#rosterChange(): Generator<HubMessageInit> {
    const { context } = this.#options;
    this.#rosterDue = false;
    const placements = context.stores
      .allPlacements()
      .map(({ metadata }) => nameKey(metadata))
      .filter((key) => this.#isRostered(key))
      .sort();
    if (jsonEqual(placements, this.#roster)) return;
    const before = new Set(this.#roster);
    this.#roster = placements;
    for (const placement of placements) if (!before.delete(placement)) this.#offers.add(placement);
    for (const placement of before) this.#outbox.forget(placement);
    yield { body: { case: 'roster', value: { placements } } };
  }

  *#removal(placement: string): Generator<HubMessageInit> {
    const { context, plans, wishes, member, onWithheld } = this.#options;
    const reported = member.reportsOf(placement);
    const { receipt, leftovers, withheld, needed } = reported;
    const plan = plans.get(placement);
    const target = plan?.targets.get(member.name);
    const digest = target?.assignment?.digest;
    if (!plan || !target || digest === undefined || !this.#admits(placement)) return;
    let removed = this.#removed.get(placement);
    if (removed?.digest !== digest) {
      // A read that has been made, or is under way, serves the next assignment as well.
      const confirmations = removed?.confirmations ?? new Confirmations(context, member.name, () => this.wake());
      this.#removed.set(placement, (removed = { digest, keys: new Set(), confirmations }));
    }
    // Until it is complete, reports from an earlier stream may say that it holds what it has lost.
    if (!member.complete || receipt?.assignmentDigest !== digest || receipt.outcome !== Receipt_Outcome.ACCEPTED)
      return;

    const [unwanted, undecided] = [new Set<string>(), new Set<string>()];
    const needs = new Needs(context, plans, member);
    for (const key of leftovers) {
      if (removed.keys.has(key) || findRendered(target.works, key)) continue;
      const own = prospectOfReturn(plans, plan, target, key);
      if (own === 'Yes') continue;
      const heir = heirOf(context, plans, placement, member, key);
      if (!jsonEqual(withheld.get(key), heir)) onWithheld(placement);
      if (heir) withheld.set(key, heir);
      else withheld.delete(key);
      const need = !heir?.sure && wouldDelete(plans, plan, member, key, wishes.get(key)) ? needs.of(key) : undefined;
      if (!jsonEqual(needed.get(key), need)) onWithheld(placement);
      if (need) needed.set(key, need);
      else needed.delete(key);
      if (!heir?.sure && !need) (own === 'No' && !heir ? unwanted : undecided).add(key);
    }
    const keys = removed.confirmations.sift(unwanted, undecided);
    const unconfirmed = unwanted.size > keys.length ? removed.confirmations.failure : undefined;
    if (reported.unconfirmed !== unconfirmed) onWithheld(placement);
    reported.unconfirmed = unconfirmed;
    for (const key of keys) removed.keys.add(key);
    if (keys.length === 0) return;
    const value = {
      placement,
      assignmentDigest: digest,
      keys,
      policies: keys.flatMap((key) => wishes.get(key) ?? []),
      uses: keys.map((key) => ({ key, users: needs.departedUsers(key) })).filter(({ users }) => users.length > 0),
    };
    yield { body: { case: 'removal', value } };
  }
}
