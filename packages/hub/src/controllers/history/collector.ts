import { ANNOTATIONS } from '@skein/common';
import { undoTarget } from '../../decide/snapshot/next-revision.ts';
import { fairLimit, surplusOf, usageOf, type Stored, type Usage } from '../../decide/snapshot/retention.ts';
import type { Plan } from '../../model/plan.ts';
import { storedBytes } from '../../runtime/metrics.ts';
import type { Context } from '../../state/context.ts';
import { writeAll } from '../../state/write-all.ts';

export interface HistoryLimits {
  /** How long content that no revision names is kept, while there is room. A restore may bring its snapshot after it. */
  shardGraceMs: number;
  /** For all placements together. */
  historyBytes: number;
  historyBytesPerPlacement: number;
}

type Sources = Pick<Context, 'stores' | 'shards' | 'digester'>;

/**
 * The names of a placement's snapshots that no limit may drop: the latest, the stable one, those that clusters are bound
 * to, and those that an undo needs. What is stored counts as well as the plan, which may be missing or behind.
 */
export function snapshotsInUse(
  { stores, digester }: Sources,
  key: string,
  plan: Plan | undefined,
): Set<string | undefined> {
  const placement = stores.placement(key);
  // The records of a missing placement wait for it, since a restore may bring it after them.
  if (!placement) return new Set(stores.snapshots.indexed(key).map(({ metadata }) => metadata.name));
  const own = stores.snapshots
    .indexed(key)
    .filter((snapshot) => snapshot.spec.placementUid === placement.metadata.uid && digester.isSealed(snapshot))
    .sort((a, b) => b.spec.revision - a.spec.revision);
  const latest = own.filter(({ spec }) => spec.revision === own[0]?.spec.revision);
  const askedFor = undoTarget(own, placement.metadata.annotations?.[ANNOTATIONS.undo]);
  // An undo holds while the hub's objects are as in this one, and a later revision of the same change is an undo too.
  const undone = own.find(({ spec }) => spec.digest === own[0]?.spec.pinnedOver);
  const continuedUndo = own.find(({ spec }) => spec.revision === own[0]?.spec.continues && spec.undoneTo);
  return new Set([
    ...[...latest, plan?.latest, askedFor, undone, continuedUndo].map((snapshot) => snapshot?.metadata.name),
    placement.status?.rollout?.stableSnapshotName,
    plan?.rollout?.status.stableSnapshotName,
    ...[...(plan?.targets.values() ?? []), ...stores.bindings.indexed(key)].map(({ spec }) => spec.snapshotName),
  ]);
}

function exportUsage(usages: readonly Usage[]): void {
  const total = (part: 'inUseBytes' | 'historyBytes'): number => usages.reduce((all, usage) => all + usage[part], 0);
  storedBytes().set({ state: 'in_use' }, total('inUseBytes'));
  storedBytes().set({ state: 'history' }, total('historyBytes'));
}

/** Deletes content that has been unreferenced for its grace, and whatever history is past the limits in bytes. */
export class Collector {
  readonly #sources: Sources;
  readonly #planOf: (key: string) => Plan | undefined;
  readonly #limits: HistoryLimits;
  /** By the name of a shard or block: since when every pass has found it unreferenced. */
  #unreferencedSince = new Map<string, number>();

  constructor(sources: Sources, planOf: (key: string) => Plan | undefined, limits: HistoryLimits) {
    this.#sources = sources;
    this.#planOf = planOf;
    this.#limits = limits;
  }

  async collect(): Promise<void> {
    const { shards } = this.#sources;
    const { historyBytes, historyBytesPerPlacement } = this.#limits;
    await shards.measure();
    const usages = new Map(shards.placements().map((key) => [key, usageOf(this.#stored(key))]));
    const unreferenced = usages.values().flatMap((usage) => usage.unreferenced);
    this.#unreferencedSince = new Map(unreferenced.map((name) => [name, this.#since(name)]));

    const wanted = [...usages.values()].map((usage) => Math.min(usage.historyBytes, historyBytesPerPlacement));
    const limit = Math.min(historyBytesPerPlacement, fairLimit(wanted, historyBytes));
    const due = [...usages].filter(
      ([, usage]) => usage.historyBytes > limit || usage.unreferenced.some((name) => this.#isPastGrace(name)),
    );
    try {
      await writeAll(due, async ([key]) => void usages.set(key, await this.#trim(key, limit)));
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
    const { stores, shards, digester } = this.#sources;
    const works = stores.works.indexed(key).filter((work) => digester.isSealed(work));
    return {
      content: shards.contentOf(key),
      snapshots: stores.snapshots.indexed(key),
      inUse: snapshotsInUse(this.#sources, key, this.#planOf(key)),
      recorded: works.map(({ spec }) => spec.shard),
    };
  }

  #since(name: string): number {
    return this.#unreferencedSince.get(name) ?? Date.now();
  }

  #isPastGrace(name: string): boolean {
    return Date.now() - this.#since(name) >= this.#limits.shardGraceMs;
  }
}
