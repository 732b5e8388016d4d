import { ANNOTATIONS, RESOURCE_SNAPSHOTS, type ResourceSnapshot, type ShardReference } from '@skein/common';
import type { Cache } from '@skein/kube';
import pLimit from 'p-limit';
import type { Digester } from '../../model/digester.ts';
import { newRecord } from '../../model/records.ts';
import { newestFirst, storedShards, type HeldRevisions } from '../../model/revision.ts';
import type { Shard } from '../../model/shard.ts';
import { writeAll } from '../cache/write-all.ts';
import type { ShardStore } from './shard-store.ts';

const SHARDS_AT_ONCE = 8;

export interface SnapshotStoreOptions {
  snapshots: Cache<ResourceSnapshot>;
  shards: ShardStore;
  digester: Digester;
}

/** Revisions at rest: sealed snapshots, and the shards that they name. */
export class SnapshotStore {
  readonly #options: SnapshotStoreOptions;

  constructor(options: SnapshotStoreOptions) {
    this.#options = options;
  }

  /** The snapshots under a placement's name, newest first. Forged ones are not among them. */
  sealed(placementKey: string): ResourceSnapshot[] {
    const { snapshots, digester } = this.#options;
    const sealed = snapshots.indexed(placementKey).filter((snapshot) => digester.isSealed(snapshot));
    return sealed.sort(newestFirst);
  }

  /** By name, with `undefined` for a shard that is missing or damaged. */
  async load(placementKey: string, references: readonly ShardReference[]): Promise<Map<string, Shard | undefined>> {
    const load = async (reference: ShardReference): Promise<[string, Shard | undefined]> => [
      reference.name,
      await this.#options.shards.load(placementKey, reference),
    ];
    return new Map(await pLimit(SHARDS_AT_ONCE).map(references, load));
  }

  /** Stores a new revision: shards first, then the snapshot that names them. */
  create(placementKey: string, snapshot: ResourceSnapshot, held: HeldRevisions): Promise<void> {
    return this.#options.shards.exclusively(placementKey, () => {
      const revision = held.revisions.get(snapshot.metadata.name);
      const shards = revision && storedShards(revision);
      const hasContent = ({ spec }: ResourceSnapshot): boolean =>
        spec.shards === snapshot.spec.shards &&
        spec.dataSources === snapshot.spec.dataSources &&
        spec.steps === snapshot.spec.steps;
      // An undo counts on the stored content of an earlier revision, which may have been dropped while it waited.
      if (!shards && !this.sealed(placementKey).some(hasContent))
        throw new Error('the revision to go back to is no longer kept');
      return this.#store(placementKey, snapshot, shards ?? []);
    });
  }

  /** Stores again whatever was deleted of the revisions in use. */
  async repair(placementKey: string, held: HeldRevisions): Promise<void> {
    const { snapshots, shards: store, digester } = this.#options;
    for (const revision of held.revisions.values()) {
      const [{ snapshot }, shards] = [revision, storedShards(revision)];
      const stored = snapshots.get(snapshot.metadata);
      if (stored && digester.isSealed(stored) && shards.every(({ name }) => store.has(name))) continue;
      await store.exclusively(placementKey, () => this.#store(placementKey, snapshot, shards));
    }
  }

  /** Must be called inside `ShardStore.exclusively`. */
  async #store(placementKey: string, snapshot: ResourceSnapshot, shards: readonly Shard[]): Promise<void> {
    const { snapshots, shards: store, digester } = this.#options;
    await writeAll(
      shards.filter(({ name }) => !store.has(name)),
      (shard) => store.save(placementKey, shard),
    );
    const stored = snapshots.get(snapshot.metadata);
    if (stored && digester.isSealed(stored)) return;
    if (stored) await snapshots.delete(stored);
    const fresh = { ...newRecord(RESOURCE_SNAPSHOTS, placementKey, snapshot.metadata.name), spec: snapshot.spec };
    fresh.metadata.annotations = { ...fresh.metadata.annotations, [ANNOTATIONS.seal]: digester.seal(fresh) };
    await snapshots.create(fresh);
  }
}
