import { ANNOTATIONS } from '@skein/common';
import type { Interpreter } from '@skein/interpreter';
import { CatchUp, groupKindOf, ignoreCodes, isApiError, sleep, type Cache, type KubeClient } from '@skein/kube';
import { isPlaceableType } from '../decide/select/placeable.ts';
import type { Caches } from '../model/caches.ts';
import { WATCHES } from '../model/timing.ts';
import { writeAll } from './cache/write-all.ts';
import type { TypeWatch, TypeWatches } from './objects/type-watches.ts';
import type { ShardStore } from './revisions/shard-store.ts';
import type { Stores } from './stores.ts';

/** More clusters than this take too long to list before each rollout's end. */
const SMALL_FLEET = 250;
/** A current list of more bindings than this takes the API server most of a second. */
const FEW_BINDINGS = 1000;

export interface ReadBarrierOptions {
  client: KubeClient;
  stores: Stores;
  shards: ShardStore;
  watches: TypeWatches;
  namespaces?: Cache | undefined;
  interpreter: Pick<Interpreter, 'mayHaveDependencies'>;
}

/** Waits for a read, but ignores one that is refused or slow, since one broken type must not delay the others. */
async function withPatience(read: Promise<unknown>): Promise<void> {
  const patience = new AbortController();
  try {
    await Promise.race([read, sleep(WATCHES.listPatienceMs, patience.signal)]);
  } catch (error) {
    if (!isApiError(error)) throw error;
  } finally {
    patience.abort();
  }
}

/**
 * Watches of different types keep no order between them, and one can fall behind without any sign. So a decision that
 * deletes, or first says "done", names the caches that it rests on and waits here until they are current.
 */
export class ReadBarrier {
  readonly #options: ReadBarrierOptions;
  readonly #reader: CatchUp;

  constructor(options: ReadBarrierOptions) {
    this.#options = options;
    this.#reader = new CatchUp(options.client);
  }

  /** Resolves when these caches hold all that was written before `since`, on the clock of `performance.now()`. */
  async wait(caches: Caches, since: number = performance.now()): Promise<void> {
    const { stores, watches } = this.#options;
    const { namespace, types = [], requiredTypes = [] } = caches;
    const readAll = (groupKind: string): Promise<unknown> =>
      Promise.all(watches.ofKind(groupKind).map((watch) => this.#read(watch, namespace, since)));
    const reads: (Promise<unknown> | false | undefined | '')[] = [
      caches.discovery && withPatience(watches.discoveryWatcher.catchUp()),
      caches.clusters &&
        stores.clusters.all().length <= SMALL_FLEET &&
        this.#reader.of(stores.clusters, undefined, since),
      caches.cluster && stores.clusters.refresh({ name: caches.cluster }),
      caches.placements && this.#reader.of(stores.clusterPlacements, undefined, since),
      caches.placements && this.#reader.of(stores.placements, namespace, since),
      ...types.map((groupKind) => withPatience(readAll(groupKind))),
      ...requiredTypes.map((groupKind) => this.#readRequired(groupKind, namespace, since)),
      caches.referringTypes && this.#readReferring(namespace, since),
      caches.namespaces && writeAll(caches.namespaces, async (name) => this.#options.namespaces?.refresh({ name })),
      caches.records && this.#readRecords(),
    ];
    await Promise.all(reads.filter((read) => read instanceof Promise));
  }

  async #read({ cache, type }: TypeWatch, namespace: string | undefined, since: number): Promise<void> {
    if (cache.synced)
      await this.#reader.of(cache, type.namespaced ? namespace : undefined, since).catch(ignoreCodes(404));
  }

  /** Throws unless the type is read or is gone. A type that no placement reads is watched for a while. */
  async #readRequired(groupKind: string, namespace: string | undefined, since: number): Promise<void> {
    const { watches } = this.#options;
    const { discovery } = watches;
    const [served] = discovery?.versions(groupKind) ?? [];
    if (!served && discovery?.groupFailed(groupKind.split('/')[0] ?? '') !== false)
      throw new Error(`the discovery of ${groupKind} fails`);
    if (!served || !isPlaceableType(served)) return;
    const watched = watches.ofKind(groupKind).flatMap(({ type }) => discovery?.find(type) ?? []);
    const reads = (watched.length > 0 ? watched : [served]).map(async (type) => {
      const watch = watches.borrow(type);
      if (!watch.cache.synced) await Promise.race([watch.cache.whenSynced(), sleep(WATCHES.firstListMs)]);
      if (!watch.cache.synced) throw watch.failure?.cause ?? new Error(`${groupKind} is still being listed`);
      await this.#read(watch, namespace, since);
    });
    await Promise.all(reads);
  }

  /**
   * Reads Namespaces and the types that have dependencies, except for a type that is forbidden or has long been broken.
   */
  async #readReferring(namespace: string | undefined, since: number): Promise<void> {
    const { watches, interpreter } = this.#options;
    const refers = (groupKind: string): boolean =>
      groupKind === '/Namespace' || interpreter.mayHaveDependencies(groupKind);
    const reads = watches
      .all()
      .filter(({ type }) => refers(groupKindOf(type)))
      .map((watch) =>
        this.#read(watch, namespace, since).catch((error: unknown) => {
          const broken = watch.failure && since - watch.failure.since > WATCHES.brokenMs;
          if (!broken && !isApiError(error, 403)) throw error;
        }),
      );
    await Promise.all(reads);
  }

  /**
   * Works are the longest list and are not read: they only record what was sent, and a write over a stale one is
   * refused.
   */
  async #readRecords(): Promise<void> {
    const { stores, shards } = this.#options;
    const { clusters, bindings, works } = stores;
    const others = [clusters, shards.secrets, ...stores.owned].filter((cache) => cache !== works && cache !== bindings);
    await Promise.all([
      bindings.all().length > FEW_BINDINGS ? bindings.catchUpByMarking(ANNOTATIONS.mark) : bindings.relist(),
      ...others.map((cache) => cache.relist()),
    ]);
  }
}
