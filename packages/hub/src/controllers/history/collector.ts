import { objectShards } from '@skein/common';
import { lazily, type Cache, type Log } from '@skein/kube';
import { Gauge } from 'prom-client';
import { snapshotsInUse } from '../../decide/snapshot/in-use.ts';
import { fairLimits, surplusOf, usageOf, type Stored, type Usage } from '../../decide/snapshot/retention.ts';
import type { Digester } from '../../model/digester.ts';
import { sealedInline } from '../../model/inline-works.ts';
import { HOUSEKEEPING } from '../../model/timing.ts';
import { changesOf } from '../../state/cache/change.ts';
import { writeAll } from '../../state/cache/write-all.ts';
import type { Plans } from '../../state/plans.ts';
import type { ShardStore } from '../../state/revisions/shard-store.ts';
import type { SnapshotStore } from '../../state/revisions/snapshot-store.ts';
import type { Stores } from '../../state/stores.ts';
import { Controller, housekeepingRestMs, watch } from '../framework/controller.ts';

export interface HistoryLimits {
  /** How long content that no revision names is kept, while there is room. A restore may bring its snapshot after it. */
  shardGraceMs: number;
  /** For all placements together. */
  historyBytes: number;
  historyBytesPerPlacement: number;
}

export interface CollectorSources {
  stores: Stores;
  shards: ShardStore;
  snapshots: SnapshotStore;
  digester: Digester;
  plans: Plans;
}

export const storedBytes = lazily(
  () =>
    new Gauge({
      name: 'skein_stored_bytes',
      help: 'Bytes of stored revisions: those in use, and history. Only the leader counts them.',
      labelNames: ['state'],
    }),
);

/** The names of a placement's snapshots that no limit may drop. */
export function inUseBy({ stores, digester, plans }: CollectorSources, key: string): Set<string | undefined> {
  const [snapshots, bindings] = [stores.snapshots.indexed(key), stores.bindings.indexed(key)];
  return snapshotsInUse({ placement: stores.placement(key), snapshots, bindings, plan: plans.get(key), digester });
}

function exportUsage(usages: readonly Usage[]): void {
  const total = (part: 'inUseBytes' | 'historyBytes'): number => usages.reduce((all, usage) => all + usage[part], 0);
  storedBytes().set({ state: 'in_use' }, total('inUseBytes'));
  storedBytes().set({ state: 'history' }, total('historyBytes'));
}

/** Deletes content that has been unreferenced for its grace, and whatever history is past the limits in bytes. */
class Collector {
  readonly #sources: CollectorSources;
  readonly #limits: HistoryLimits;
  /** By the name of a shard or block: since when every pass has found it unreferenced. */
  #unreferencedSince = new Map<string, number>();

  constructor(sources: CollectorSources, limits: HistoryLimits) {
    this.#sources = sources;
    this.#limits = limits;
  }

  async collect(): Promise<void> {
    const { shards } = this.#sources;
    const { historyBytes, historyBytesPerPlacement } = this.#limits;
    await shards.measure();
    const usages = new Map(shards.placements().map((key) => [key, usageOf(this.#stored(key))]));
    const unreferenced = usages.values().flatMap((usage) => usage.unreferenced);
    this.#unreferencedSince = new Map(unreferenced.map((name) => [name, this.#since(name)]));

    const wanted = usages
      .entries()
      .map(([key, usage]) => [key, Math.min(usage.historyBytes, historyBytesPerPlacement)] as const);
    const shares = fairLimits(new Map(wanted), historyBytes);
    const limitOf = (key: string): number => Math.min(historyBytesPerPlacement, shares.get(key) ?? Infinity);
    const due = [...usages].filter(
      ([key, usage]) => usage.historyBytes > limitOf(key) || usage.unreferenced.some((name) => this.#isPastGrace(name)),
    );
    try {
      await writeAll(due, async ([key]) => void usages.set(key, await this.#trim(key, limitOf(key))));
    } finally {
      exportUsage([...usages.values()]);
    }
  }

  /** Decides again in the placement's turn, since a revision may have been stored meanwhile. */
  #trim(key: string, limitBytes: number): Promise<Usage> {
    const { stores, shards } = this.#sources;
    return shards.exclusively(key, async () => {
      const stored = this.#stored(key);
      const spare = usageOf(stored)
        .unreferenced.filter((name) => !this.#isPastGrace(name))
        .sort((a, b) => this.#since(b) - this.#since(a));
      const surplus = surplusOf(stored, limitBytes, spare);
      await writeAll(surplus.snapshots, (snapshot) => stores.snapshots.delete(snapshot));
      await writeAll(surplus.content, (name) => shards.discard(name));
      return usageOf(this.#stored(key));
    });
  }

  #stored(key: string): Stored {
    const { stores, shards, snapshots, digester } = this.#sources;
    const works = stores.works.indexed(key).filter((work) => digester.isSealed(work));
    const inline = stores.bindings.indexed(key).flatMap((binding) => sealedInline(digester, binding));
    const announced = snapshots.announced(key).flatMap(({ spec }) => objectShards(spec).map(({ name }) => name));
    return {
      content: shards.contentOf(key),
      snapshots: stores.snapshots.indexed(key),
      inUse: inUseBy(this.#sources, key),
      recorded: [...works.map(({ spec }) => spec), ...inline].map(({ shard }) => shard).concat(announced),
    };
  }

  #since(name: string): number {
    return this.#unreferencedSince.get(name) ?? Date.now();
  }

  #isPastGrace(name: string): boolean {
    return Date.now() - this.#since(name) >= this.#limits.shardGraceMs;
  }
}

/** Runs the collector after each change to what is stored or in use, and now and then as graces run out. */
export function historyController(
  sources: CollectorSources & { log: Log },
  limits: HistoryLimits,
): Pick<Controller, 'stop'> {
  const { log, stores, shards } = sources;
  const collector = new Collector(sources, limits);
  const caches = [shards.secrets, stores.snapshots, stores.works, stores.placements, stores.clusterPlacements];
  const controller = new Controller({
    name: 'housekeeping',
    log,
    restMs: housekeepingRestMs,
    initial: ['history'],
    watches: [
      ...caches.map((cache) => watch(changesOf(cache as Cache), () => 'history', HOUSEKEEPING.collectAfterMs)),
      watch(
        changesOf(stores.bindings),
        ({ current, previous }) => current?.status?.worksSeal !== previous?.status?.worksSeal && 'history',
        HOUSEKEEPING.collectAfterMs,
      ),
    ],
    async reconcile() {
      await collector.collect();
      return {
        afterMs: Math.min(Math.max(limits.shardGraceMs / 2, HOUSEKEEPING.collectAfterMs), HOUSEKEEPING.collectEveryMs),
      };
    },
  });
  return { stop: () => controller.stop().then(() => storedBytes().reset()) };
}
