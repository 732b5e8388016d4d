import type { Write } from '@skein/agent';
import { groupKindOfKey, objectKey, parseObjectKey } from '@skein/common';
import { isOlder, jsonEqual, Topic, type KubeObject, type Log, type Outcome } from '@skein/kube';
import { needsAttention } from '../../decide/health/problem.ts';
import { summarizeLeaves, type LeafSummary } from '../../decide/tier/leaves.ts';
import { whyRemains, type RemainsInput } from '../../decide/tier/remains.ts';
import { TIERS } from '../../model/timing.ts';
import type { Fleet } from '../../state/fleet.ts';
import type { Kinds } from '../../state/interpreters/kinds.ts';
import type { HubObjects } from '../../state/objects/hub-objects.ts';
import type { Plans } from '../../state/plans.ts';
import type { ReadBarrier } from '../../state/read-barrier.ts';
import type { Stores } from '../../state/stores.ts';
import { Controller, watch } from '../framework/controller.ts';

export interface LeavesOptions {
  log: Log;
  region: string;
  stores: Stores;
  objects: HubObjects;
  kinds: Kinds;
  fleet: Fleet;
  plans: Plans;
  barrier: ReadBarrier;
}

/** `object` is the region's, with the status that goes with the summary. It is unset when the hub does not watch it. */
export type LeafView = LeafSummary & { object: KubeObject | undefined; write: Write };

interface Followed {
  /** The latest write that was asked about. `view` may still be of an earlier one. */
  write: Write;
  /** When that was, until placements and clusters have passed the read barrier since. */
  askedAt: number | undefined;
  view: LeafView | undefined;
  /** That write has been reported as done. */
  wasDone: boolean;
  publishedAt: number;
}

interface Removal {
  uid: string | undefined;
  /** Unset once the leaves are clean. */
  cause: string | undefined;
  publishedAt: number;
}

/** Whether one write is the other, or a later one of the same object. */
function covers(write: Partial<Write> | undefined, { uid, version }: Write): boolean {
  return write?.uid === uid && !isOlder(write.version ?? '0', version);
}

/** Success, a fault and the end of success are told at once. All else is paced, since it comes with every leaf. */
function isUrgent({ view, write, wasDone }: Followed, { leaves: { reason } }: LeafView): boolean {
  if (!reason) return !wasDone;
  const before = view?.write === write ? view.leaves.reason : 'Pending';
  return !before || (needsAttention(reason) && !needsAttention(before));
}

/** Keeps a summary of the leaves for each object that the parent has placed here. Its keys are object keys. */
export class LeavesController {
  /** An answer of `view` or `whyRemains` has changed. */
  readonly changed = new Topic<string>();
  readonly #options: LeavesOptions;
  readonly #controller: Controller;
  readonly #followed = new Map<string, Followed>();
  readonly #removals = new Map<string, Removal>();
  /** The followed objects of which no aggregation may come, since no plan has them or one is awaited. */
  readonly #awaitingPlan = new Set<string>();

  constructor(options: LeavesOptions) {
    const { log, objects, fleet, plans } = options;
    const removing = (): Iterable<string> => this.#removals.keys();
    const waiting = (): string[] => [...this.#awaitingPlan, ...removing()];
    this.#options = options;
    this.#controller = new Controller({
      name: 'leaves',
      log,
      concurrency: 16,
      flowOf: (key) => parseObjectKey(key).namespace ?? '',
      restMs: (tookMs) => Math.min(TIERS.minRestMs + 3 * tookMs, TIERS.paceMs),
      watches: [
        watch(fleet.objectAggregated, (key) => this.#followed.has(key) && key),
        watch(objects.watches.objectChanged, ({ object, current }) => {
          const key = objectKey(object);
          // Whoever still follows it asks again.
          if (!current && this.#followed.delete(key)) this.changed.emit(key);
          return (this.#followed.has(key) || this.#removals.has(key)) && key;
        }),
        watch(plans.published, waiting),
        watch(plans.failed, () => [...this.#followed.keys(), ...removing()]),
        watch(fleet.placementReported, removing),
        watch(fleet.livenessChanged, waiting),
      ],
      reconcile: (key) => (this.#removals.has(key) ? this.#checkRemoval(key) : this.#summarize(key)),
    });
  }

  /** How the object does on the leaves, as of this write or later. `undefined` until that is known. */
  view(key: string, write: Write): LeafView | undefined {
    const known = this.#followed.get(key);
    if (this.#removals.delete(key)) this.#controller.add(key);
    if (covers(known?.write, write)) return covers(known?.view?.write, write) ? known?.view : undefined;
    const now = performance.now();
    this.#followed.set(key, { write, askedAt: now, view: known?.view, wasDone: false, publishedAt: now });
    this.#controller.add(key);
    return undefined;
  }

  /** Why some leaf may still have the deleted object that had this UID, or `undefined` once none has. */
  whyRemains(key: string, uid: string | undefined): string | undefined {
    const known = this.#removals.get(key);
    if (known && known.uid === uid) return known.cause;
    const cause = "it is being removed from the region's clusters";
    this.#followed.delete(key);
    this.#removals.set(key, { uid, cause, publishedAt: performance.now() });
    this.#controller.add(key);
    return cause;
  }

  forget(key: string): void {
    for (const each of [this.#followed, this.#removals, this.#awaitingPlan]) each.delete(key);
  }

  stop(): Promise<void> {
    return this.#controller.stop();
  }

  /** `undefined` until discovery has answered. */
  #input(key: string): RemainsInput | undefined {
    const { region, stores, kinds, fleet: members, plans } = this.#options;
    const objects = this.#options.objects.source();
    const reaching = stores.placementsReaching(parseObjectKey(key).namespace);
    const mayHaveDependencies = (groupKind: string): boolean => kinds.interpreter.mayHaveDependencies(groupKind);
    return objects && { region, key, reaching, plans, members, objects, mayHaveDependencies };
  }

  async #summarize(key: string): Promise<Outcome> {
    const { barrier, objects } = this.#options;
    const followed = this.#followed.get(key);
    this.#awaitingPlan.delete(key);
    if (!followed) return undefined;
    if (followed.askedAt !== undefined) {
      // The plans must name every cluster that the write was meant for.
      const { namespace } = parseObjectKey(key);
      await barrier.wait({ namespace, placements: true, clusters: true }, followed.askedAt);
      followed.askedAt = undefined;
    }
    const input = this.#input(key);
    if (!input) return { afterMs: TIERS.paceMs };
    const object = objects.find(key)?.object;
    const { write } = followed;
    const cached = object && { uid: object.metadata.uid, version: object.metadata.resourceVersion };
    const isBehind = cached ? !covers(cached, write) : objects.knownAbsent(key);
    const summary = isBehind ? undefined : summarizeLeaves(input);
    if (!summary || summary.leaves.reason === 'Pending') this.#awaitingPlan.add(key);
    if (!summary) return undefined;

    const view = { ...summary, object, write };
    if (followed.view?.object === object && jsonEqual(view, followed.view)) return undefined;
    const afterMs = followed.publishedAt + TIERS.paceMs - performance.now();
    if (afterMs > 0 && !isUrgent(followed, view)) return { afterMs };
    Object.assign(followed, { view, publishedAt: performance.now() });
    followed.wasDone ||= !summary.leaves.reason;
    this.changed.emit(key);
    return undefined;
  }

  async #checkRemoval(key: string): Promise<Outcome> {
    const removal = this.#removals.get(key);
    if (!removal?.cause) return undefined;
    const look = (): string | undefined => {
      const input = this.#input(key);
      return input ? whyRemains(input) : removal.cause;
    };
    let cause = look();
    if (!cause) {
      const { namespace } = parseObjectKey(key);
      await this.#options.barrier.wait({ namespace, placements: true, types: [groupKindOfKey(key)] });
      cause = look();
    }
    const afterMs = removal.publishedAt + TIERS.paceMs - performance.now();
    if (cause !== removal.cause && (!cause || afterMs <= 0)) {
      Object.assign(removal, { cause, publishedAt: performance.now() });
      this.changed.emit(key);
    }
    return cause ? { afterMs: afterMs > 0 ? afterMs : TIERS.recheckMs } : undefined;
  }
}
