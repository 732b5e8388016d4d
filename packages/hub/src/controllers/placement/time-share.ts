import { TENANT_SHARE } from '../../model/timing.ts';

/**
 * Keeps a tenant that edits without pause to a share of the planner's time. Its Placements rest after each plan, and
 * their next plan covers all that was edited meanwhile. So nothing is lost, and a lone change never waits.
 */
export class TimeShare {
  /** By namespace: when its work so far would end, if it had only its share. */
  readonly #paidUntilMs = new Map<string, number>();

  /** Notes the work of one plan, and returns how long its Placement must rest. */
  charge(namespace: string, tookMs: number, nowMs: number): number {
    const { fraction, freeWorkMs, maxRestMs } = TENANT_SHARE;
    const freeUntilMs = nowMs + freeWorkMs / fraction;
    const fromMs = Math.max(this.#paidUntilMs.get(namespace) ?? 0, nowMs);
    const untilMs = Math.min(fromMs + tookMs / fraction, freeUntilMs + maxRestMs);
    // The map is in the order of the last charge, so those that owe nothing any more gather at its start.
    this.#paidUntilMs.delete(namespace);
    for (const [other, paidMs] of this.#paidUntilMs) {
      if (paidMs > nowMs) break;
      this.#paidUntilMs.delete(other);
    }
    this.#paidUntilMs.set(namespace, untilMs);
    return Math.max(0, untilMs - freeUntilMs);
  }
}
