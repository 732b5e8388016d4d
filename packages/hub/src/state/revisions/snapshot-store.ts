import { ANNOTATIONS, RESOURCE_SNAPSHOTS, type ResourceSnapshot, type ShardReference } from '@skein/common';
import { sleep, type Cache } from '@skein/kube';
import pLimit from 'p-limit';
import type { Digester } from '../../model/digester.ts';
import { newRecord } from '../../model/records.ts';
import { newestFirst, storedShards, type HeldRevisions } from '../../model/revision.ts';
import type { Shard } from '../../model/shard.ts';
import { PLANNING } from '../../model/timing.ts';
import { writeAll } from '../cache/write-all.ts';
import { announcedSnapshot, announcementOf } from './announcement.ts';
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
  /** By placement key: the end of the last `completeSoon`. */
  readonly #completing = new Map<string, Promise<void>>();
  #stopped = false;

  constructor(options: SnapshotStoreOptions) {
    this.#options = options;
  }

  /** The snapshots under a placement's name, newest first. Forged ones are not among them. */
  sealed(placementKey: string): ResourceSnapshot[] {
    const { snapshots, digester } = this.#options;
    const sealed = snapshots.indexed(placementKey).filter((snapshot) => digester.isSealed(snapshot));
    return sealed.sort(newestFirst);
  }

  /**
   * The revisions that are stored only as an announcement. One that a later revision has passed is left out, since its
   * snapshot may have been written and have expired since.
   */
  announced(placementKey: string): ResourceSnapshot[] {
    const { shards, digester } = this.#options;
    const stored = this.sealed(placementKey);
    const named = (name: string): ResourceSnapshot | undefined => stored.find(({ metadata }) => metadata.name === name);
    return shards.announcements(placementKey, stored[0]?.spec.revision ?? Infinity).flatMap((announcement) => {
      const parent = named(announcement.name) ? undefined : named(announcement.parent);
      const snapshot = parent && announcedSnapshot(placementKey, announcement, parent);
      return snapshot && digester.isSealed(snapshot) ? [snapshot] : [];
    });
  }

  /** By name, with `undefined` for a shard that is missing or damaged. */
  async load(placementKey: string, references: readonly ShardReference[]): Promise<Map<string, Shard | undefined>> {
    const load = async (reference: ShardReference): Promise<[string, Shard | undefined]> => [
      reference.name,
      await this.#options.shards.load(placementKey, reference),
    ];
    return new Map(await pLimit(SHARDS_AT_ONCE).map(references, load));
  }

  /**
   * Stores a new revision: shards first, then the snapshot that names them. With `mayAnnounce`, a revision that replaces
   * one shard is only announced, and the result is true. {@link complete} then writes its snapshot.
   */
  create(placementKey: string, snapshot: ResourceSnapshot, held: HeldRevisions, mayAnnounce = false): Promise<boolean> {
    return this.#options.shards.exclusively(placementKey, async () => {
      const revision = held.revisions.get(snapshot.metadata.name);
      const shards = revision && storedShards(revision);
      const hasContent = ({ spec }: ResourceSnapshot): boolean =>
        spec.shards === snapshot.spec.shards &&
        spec.dataSources === snapshot.spec.dataSources &&
        spec.steps === snapshot.spec.steps;
      // An undo counts on the stored content of an earlier revision, which may have been dropped while it waited.
      if (!shards && !this.sealed(placementKey).some(hasContent))
        throw new Error('the revision to go back to is no longer kept');
      if (mayAnnounce && shards && (await this.#announce(placementKey, snapshot, shards))) return true;
      await this.#store(placementKey, snapshot, shards ?? []);
      return false;
    });
  }

  /** Writes the snapshots of announced revisions, whichever leader announced them. */
  async complete(placementKey: string): Promise<void> {
    // Each is written once, even if an admission webhook then breaks its seal.
    const written = new Set<string>();
    const next = (): ResourceSnapshot | undefined =>
      this.announced(placementKey).find(({ metadata }) => !written.has(metadata.name));
    if (!next()) return;
    await this.#options.shards.exclusively(placementKey, async () => {
      for (let snapshot = next(); snapshot; snapshot = next()) {
        written.add(snapshot.metadata.name);
        await this.#store(placementKey, snapshot, []);
      }
    });
  }

  /** Does {@link complete} once the members have had their head start. */
  completeSoon(placementKey: string, onFailure: () => void): void {
    const done = sleep(PLANNING.headStartMs)
      .then(() => (this.#stopped ? undefined : this.complete(placementKey)))
      .catch(onFailure)
      .finally(() => this.#completing.get(placementKey) === done && this.#completing.delete(placementKey));
    this.#completing.set(placementKey, done);
  }

  /** Resolves when no {@link completeSoon} is under way, whether or not the last one failed. */
  async whenComplete(placementKey: string): Promise<void> {
    while (this.#completing.has(placementKey)) await this.#completing.get(placementKey);
  }

  /** Leaves what is announced to the next leader. */
  stop(): void {
    this.#stopped = true;
  }

  /** Stores again whatever was deleted of the revisions in use. */
  async repair(placementKey: string, held: HeldRevisions): Promise<void> {
    const { snapshots, shards: store, digester } = this.#options;
    for (const revision of held.revisions.values()) {
      const [{ snapshot }, shards] = [revision, storedShards(revision)];
      const stored = snapshots.get(snapshot.metadata);
      const isStored = (stored && digester.isSealed(stored)) || this.#isAnnounced(placementKey, snapshot);
      if (isStored && shards.every(({ name }) => store.has(name))) continue;
      await store.exclusively(placementKey, () => this.#store(placementKey, snapshot, shards));
    }
  }

  #isAnnounced(placementKey: string, { metadata: { name } }: ResourceSnapshot): boolean {
    return this.announced(placementKey).some(({ metadata }) => metadata.name === name);
  }

  /** False if the snapshot must still be written before the revision is sent. */
  async #announce(placementKey: string, snapshot: ResourceSnapshot, shards: readonly Shard[]): Promise<boolean> {
    const { shards: store } = this.#options;
    const [shard, ...others] = shards.filter(({ name }) => !store.has(name));
    const [parent] = this.sealed(placementKey);
    if (!shard || others.length > 0 || !parent) return false;
    await store.save(placementKey, shard, announcementOf(this.#withSeal(placementKey, snapshot), parent, shard));
    // An earlier write that seemed to fail may have stored the shard already, without this announcement.
    return this.#isAnnounced(placementKey, snapshot);
  }

  #withSeal(placementKey: string, { metadata, spec }: ResourceSnapshot): ResourceSnapshot {
    const fresh = { ...newRecord(RESOURCE_SNAPSHOTS, placementKey, metadata.name), spec };
    const seal = this.#options.digester.seal(fresh);
    fresh.metadata.annotations = { ...fresh.metadata.annotations, [ANNOTATIONS.seal]: seal };
    return fresh;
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
    await snapshots.create(this.#withSeal(placementKey, snapshot));
  }
}
