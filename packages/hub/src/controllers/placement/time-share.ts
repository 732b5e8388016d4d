import type { Manifest } from '../../model/manifest.ts';
import { TENANT_SHARE } from '../../model/timing.ts';

/** Roughly what a member's agent and API server spend on one write, and on each KiB of it. */
const WRITE_MS = 10;
const WRITE_MS_PER_KIB = 0.5;

type Manifests = ReadonlyMap<string, Pick<Manifest, 'digest' | 'json'>>;

/** The time that each member needs to rewrite the edited objects. New objects are free, so that no install is slowed. */
export function rewriteMs(before: Manifests, after: Manifests): number {
  let sum = 0;
  for (const [key, { digest, json }] of after) {
    const earlier = before.get(key);
    if (earlier && earlier.digest !== digest) sum += WRITE_MS + (WRITE_MS_PER_KIB * json.length) / 1024;
  }
  return sum;
}

/**
 * Keeps a tenant that edits without pause to a share of the planner's and the members' time. Its Placements rest after
 * each plan, and their next plan covers all that was edited meanwhile. So nothing is lost, and a lone change never
 * waits.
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
