import { groupKindOfKey, parseObjectKey } from '@skein/common';
import { backoffMs, jsonEqual, type Discovery, type Outcome } from '@skein/kube';
import type { Entry } from '../inventory/model.ts';
import type { ApplyContext } from './context.ts';
import { Lanes } from './lanes.ts';
import { Order } from './order.ts';
import { reconcile } from './reconcile.ts';

const FIRST_POLL_MS = 250;
const LONGEST_POLL_MS = 30_000;

/** The only writer to the member. */
export class Applier {
  readonly #context: ApplyContext;
  readonly #lanes: Lanes;
  readonly #order = new Order((key) => this.#add(key));
  /** Types whose absence has been logged. */
  readonly #missing = new Set<string>();

  constructor(context: ApplyContext) {
    const { inventory, types } = context;
    this.#context = context;
    this.#lanes = new Lanes((key) => this.#handle(key), context.log);
    inventory.due.listen((key) => this.#add(key));
    inventory.claimed.listen(({ key, claim: { standing, placement } }) => {
      if (standing === 'Wanted') this.#order.expect(key, placement, 'apply');
      if (standing === 'Removing') this.#order.expect(key, placement, 'remove');
      this.#add(key);
    });
    types.changed.listen(({ before, after }) => this.#typesChanged(before, after));
    for (const { key, claims, record } of inventory.entries.values()) {
      const { standing, placement = '' } = claims.at(-1) ?? {};
      if (standing === 'Wanted' && !record) this.#order.expect(key, placement, 'apply');
      if (standing === 'Removing') this.#order.expect(key, placement, 'remove');
    }
  }

  /** Ends the back-off of every object that waits, for when their common cause may be gone. */
  retryNow(): void {
    for (const entry of this.#context.inventory.entries.values()) {
      if (!entry.tries) continue;
      entry.tries = 0;
      this.#add(entry.key);
    }
  }

  stop(): Promise<void> {
    return this.#lanes.stop();
  }

  #add(key: string): void {
    // Everything is added at the first discovery.
    if (this.#context.types.discovery) this.#lanes.add(key);
  }

  #typesChanged(before: Discovery | undefined, after: Discovery): void {
    const changed = new Map<string, boolean>();
    for (const [key, entry] of this.#context.inventory.entries) {
      const groupKind = groupKindOfKey(key);
      if (!changed.has(groupKind)) {
        const view = (discovery?: Discovery): unknown =>
          discovery && [discovery.versions(groupKind), discovery.groupFailed(parseObjectKey(key).group)];
        changed.set(groupKind, !jsonEqual(view(before), view(after)));
      }
      if (!changed.get(groupKind)) continue;
      // Tries from before say nothing of how long the type has been absent.
      entry.tries = 0;
      this.#add(key);
    }
    for (const type of this.#missing) {
      if (!jsonEqual(before?.versions(type), after.versions(type))) this.#missing.delete(type);
    }
  }

  async #handle(key: string): Promise<Outcome> {
    const entry = this.#context.inventory.entries.get(key);
    if (entry && this.#order.mustWait(key)) return undefined;
    const claims = entry?.claims;
    const again = entry ? await reconcile(this.#context, entry) : [];
    // A claim that arrived meanwhile has not been tried.
    if (entry?.claims.every((claim) => claims?.includes(claim)) ?? true) this.#order.tried(key);
    if (!this.#context.inventory.entries.has(key)) this.#lanes.forget(key);
    if (!entry) return undefined;
    this.#logMissingType(entry);
    entry.tries = again.includes('poll') ? (entry.tries ?? 0) + 1 : 0;
    const pollMs = backoffMs(entry.tries, FIRST_POLL_MS, LONGEST_POLL_MS);
    const waits = again.flatMap((wait) => (wait === 'poll' ? pollMs : (wait ?? [])));
    return waits.length > 0 ? { afterMs: Math.min(...waits) } : undefined;
  }

  #logMissingType({ key, claims }: Entry): void {
    const result = claims.find((claim) => claim.result?.state === 'TypeMissing')?.result;
    const type = groupKindOfKey(key);
    if (!result || this.#missing.has(type)) return;
    this.#missing.add(type);
    this.#context.log.warn(result.message ?? '', { state: result.state, type });
  }
}
