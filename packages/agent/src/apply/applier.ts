import { groupKindOfKey, parseObjectKey } from '@skein/common';
import { backoffMs, jsonEqual, type Discovery, type Outcome } from '@skein/kube';
import type { Entry } from '../inventory/model.ts';
import type { ApplyContext } from './context.ts';
import { FairQueue } from './fair-queue.ts';
import { Order } from './order.ts';
import { reconcile } from './reconcile.ts';

const FIRST_POLL_MS = 250;
const LONGEST_POLL_MS = 30_000;

/** The only writer to the member. */
export class Applier {
  readonly #context: ApplyContext;
  readonly #queue: FairQueue;
  readonly #order = new Order((key) => this.#add(key));
  /** Types whose absence has been logged. */
  readonly #missing = new Set<string>();

  constructor(context: ApplyContext) {
    const { inventory, types } = context;
    this.#context = context;
    this.#queue = new FairQueue((key) => this.#handle(key), context.log);
    inventory.due.listen((key) => this.#add(key));
    inventory.ownerSet.listen(({ key, owner: { phase, placement } }) => {
      if (phase === 'Wanted') this.#order.expect(key, placement, 'apply');
      if (phase === 'Removing') this.#order.expect(key, placement, 'remove');
      this.#add(key);
    });
    types.changed.listen(({ before, after }) => this.#typesChanged(before, after));
    for (const { key, owners, record } of inventory.entries.values()) {
      const { phase, placement = '' } = owners.at(-1) ?? {};
      if (phase === 'Wanted' && !record) this.#order.expect(key, placement, 'apply');
      if (phase === 'Removing') this.#order.expect(key, placement, 'remove');
    }
  }

  /** Retries every object that is backing off. Call it when a shared cause, such as an outage, may have ended. */
  retryNow(): void {
    for (const entry of this.#context.inventory.entries.values()) {
      if (!entry.tries) continue;
      entry.tries = 0;
      this.#add(entry.key);
    }
  }

  stop(): Promise<void> {
    return this.#queue.stop();
  }

  #add(key: string): void {
    // Nothing can be applied before the first discovery, which queues every object.
    if (this.#context.types.discovery) this.#queue.add(key);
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
      // The count of tries measures how long a type has been absent, so it starts again when the type changes.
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
    const owners = entry?.owners;
    const requeue = entry ? await reconcile(this.#context, entry) : [];
    // The object counts as tried only if no owner was added or replaced during the reconcile.
    if (entry?.owners.every((owner) => owners?.includes(owner)) ?? true) this.#order.tried(key);
    if (!this.#context.inventory.entries.has(key)) this.#queue.forget(key);
    if (!entry) return undefined;
    this.#logMissingType(entry);
    entry.tries = requeue.includes('poll') ? (entry.tries ?? 0) + 1 : 0;
    const pollMs = backoffMs(entry.tries, FIRST_POLL_MS, LONGEST_POLL_MS);
    const waits = requeue.flatMap((wait) => (wait === 'poll' ? pollMs : (wait ?? [])));
    return waits.length > 0 ? { afterMs: Math.min(...waits) } : undefined;
  }

  #logMissingType({ key, owners }: Entry): void {
    const result = owners.find((owner) => owner.result?.state === 'TypeMissing')?.result;
    const type = groupKindOfKey(key);
    if (!result || this.#missing.has(type)) return;
    this.#missing.add(type);
    this.#context.log.warn(result.message ?? '', { state: result.state, type });
  }
}
