import {
  ANNOTATIONS,
  formatShards,
  generatedName,
  parseShards,
  RESOURCE_SNAPSHOTS,
  type Override,
  type Placement,
  type ResourceSnapshot,
  type ShardReference,
} from '@skein/common';
import { canonicalJson, nameKey, parseJson, type Cache } from '@skein/kube';
import pLimit from 'p-limit';
import { extendAncestry, mergeAncestries } from '../../decide/snapshot/ancestry.ts';
import type { Digester } from '../../model/digester.ts';
import type { Manifest } from '../../model/manifest.ts';
import { newRecord } from '../../model/records.ts';
import type { Content, LastRevision, Revision } from '../../model/revision.ts';
import { groupIntoShards, replaceInShards, type Shard } from '../../model/shard.ts';
import { writeAll } from '../write-all.ts';
import type { ShardStore } from './shard-store.ts';

const FORMAT = 2;
/** Format 1 has no `clusterDependencies`. */
const READABLE_FORMATS = [1, FORMAT];
const SHARDS_AT_ONCE = 8;

export interface HistoryOptions {
  snapshots: Cache<ResourceSnapshot>;
  shards: ShardStore;
  digester: Digester;
}

/** The revisions of one placement, for as long as it keeps its UID. */
export class History {
  /** The name of the latest snapshot that an earlier leader made. */
  readonly inherited: string | undefined;
  readonly #key: string;
  readonly #uid: string;
  readonly #options: HistoryOptions;
  /** What is in use stays in memory, so that it can be stored again if someone deletes it. */
  readonly #loaded = new Map<string, Revision>();
  readonly #shards = new Map<string, Shard>();
  #drafted: readonly Shard[] = [];
  #made: ResourceSnapshot | undefined;

  constructor(placement: Placement, options: HistoryOptions) {
    this.#key = nameKey(placement.metadata);
    this.#uid = placement.metadata.uid ?? '';
    this.#options = options;
    this.inherited = this.snapshots()[0]?.metadata.name;
  }

  /** Newest first. Snapshots of an earlier placement of this name, and forged ones, are not among them. */
  snapshots(): ResourceSnapshot[] {
    const { snapshots, digester } = this.#options;
    const stored = snapshots
      .indexed(this.#key)
      .filter((snapshot) => snapshot.spec.placementUid === this.#uid && digester.isSealed(snapshot));
    const held = [...this.#loaded.values()].map(({ snapshot }) => snapshot);
    const byName = new Map([...held, ...stored].map((snapshot) => [snapshot.metadata.name, snapshot]));
    return [...byName.values()].sort(
      (a, b) =>
        b.spec.revision - a.spec.revision || Number(b.metadata.resourceVersion) - Number(a.metadata.resourceVersion),
    );
  }

  /** Shards the content that a revision would have now. With `edited`, it is the last draft but for those keys' content. */
  draft(
    manifests: ReadonlyMap<string, Manifest>,
    overrides: readonly Override[] | undefined,
    edited?: ReadonlySet<string>,
  ): Content {
    const { digester } = this.#options;
    this.#drafted = edited
      ? replaceInShards(
          this.#key,
          [...edited].flatMap((key) => manifests.get(key) ?? []),
          digester,
          this.#drafted,
        )
      : groupIntoShards(this.#key, manifests, digester, this.#drafted);
    for (const shard of this.#drafted) this.#hold(shard);
    const shards = formatShards(this.#drafted);
    const text = overrides?.length ? canonicalJson(overrides) : undefined;
    return {
      digest: digester.digest(`${shards}\n${text}`),
      objects: manifests.size,
      shards,
      overrides: text,
    };
  }

  /** Stores a new revision: shards first, then the snapshot that names them. */
  async commit(placement: Placement, content: Content): Promise<void> {
    const [parent] = this.snapshots();
    // Numbers go on from those of a restored history too, so that no two snapshots show the same one.
    const others = parent
      ? [parent]
      : this.#options.snapshots.indexed(this.#key).filter((snapshot) => this.#options.digester.isSealed(snapshot));
    const revision = Math.max(0, ...others.map(({ spec }) => spec.revision)) + 1;
    const twins = this.snapshots().filter(({ spec }) => spec.revision === parent?.spec.revision);
    const ancestry = extendAncestry(
      mergeAncestries(twins.map(({ spec }) => spec.ancestry)),
      revision,
      twins.length === 1 && parent?.metadata.name === this.#made?.metadata.name,
    );
    const name = generatedName(
      [placement.metadata.name.slice(0, 40), String(revision)],
      [this.#key, this.#uid, ancestry[0]?.timeline ?? '', String(revision)],
    );
    const snapshot = {
      ...newRecord(RESOURCE_SNAPSHOTS, this.#key, name),
      spec: { format: FORMAT, placementUid: this.#uid, revision, ancestry, ...content },
    };
    this.#made = undefined;
    this.#made = await this.#options.shards.exclusively(this.#key, () => {
      const held = parseShards(content.shards).map((shard) => this.#shards.get(shard.name));
      // An undo counts on the stored content of an earlier revision, which may have been dropped while it waited.
      if (held.includes(undefined) && !this.snapshots().some(({ spec }) => spec.shards === content.shards))
        throw new Error('the revision to go back to is no longer kept');
      return this.#store(
        snapshot,
        held.filter((shard) => shard !== undefined),
      );
    });
  }

  /** `undefined` when the snapshot or any of its shards is missing: part of a revision must never be sent. */
  async revision(snapshotName: string | undefined): Promise<Revision | undefined> {
    if (snapshotName === undefined) return undefined;
    const loaded = this.#loaded.get(snapshotName);
    if (loaded) return loaded;
    const snapshot = this.snapshots().find(({ metadata }) => metadata.name === snapshotName);
    if (!snapshot || !READABLE_FORMATS.includes(snapshot.spec.format)) return undefined;
    const found = await this.#shardsOf(snapshot);
    const shards = found.filter((shard) => shard !== undefined);
    if (shards.length < found.length) return undefined;
    const revision = { snapshot, shards, overrides: parseJson<Override[]>(snapshot.spec.overrides ?? '[]') };
    this.#loaded.set(snapshotName, revision);
    return revision;
  }

  async shard(reference: ShardReference): Promise<Shard | undefined> {
    const shard = this.#shards.get(reference.name) ?? (await this.#options.shards.load(this.#key, reference));
    if (shard) this.#shards.set(shard.name, shard);
    return shard;
  }

  /** The count that an object had when it was last divided, if a later revision recorded that. */
  lastCount(key: string): number | undefined {
    const recorded = this.snapshots().flatMap(({ spec }) => spec.lastCounts ?? []);
    return recorded.find((each) => each.key === key)?.replicas;
  }

  async latestContent(): Promise<LastRevision> {
    const manifests = new Map<string, Manifest>();
    const [latest] = this.snapshots();
    const shards = await this.#shardsOf(latest);
    for (const shard of shards) for (const manifest of shard?.manifests ?? []) manifests.set(manifest.key, manifest);
    return { manifests, partial: shards.includes(undefined), clusterDependencies: latest?.spec.clusterDependencies };
  }

  /** Frees the memory of every other revision. */
  retain(snapshotNames: ReadonlySet<string | undefined>): void {
    for (const name of this.#loaded.keys()) if (!snapshotNames.has(name)) this.#loaded.delete(name);
    const used = new Set(
      [this.#drafted, ...[...this.#loaded.values()].map(({ shards }) => shards)].flat().map(({ name }) => name),
    );
    for (const name of this.#shards.keys()) if (!used.has(name)) this.#shards.delete(name);
  }

  /** Stores again whatever was deleted of the revisions in use. */
  async repair(): Promise<void> {
    const { snapshots, shards: store, digester } = this.#options;
    for (const { snapshot, shards } of this.#loaded.values()) {
      const stored = snapshots.get(snapshot.metadata);
      if (stored && digester.isSealed(stored) && shards.every(({ name }) => store.has(name))) continue;
      await store.exclusively(this.#key, () => this.#store(snapshot, shards));
    }
  }

  /** A shard's name does not cover who wrote its fields. The latest word on that holds in every revision that has it. */
  #hold(shard: Shard): void {
    const held = this.#shards.get(shard.name);
    if (held === shard || held?.manifests.every(({ filled }, index) => filled === shard.manifests[index]?.filled))
      return;
    this.#shards.set(shard.name, shard);
    for (const [name, revision] of this.#loaded) {
      if (held && revision.shards.includes(held))
        this.#loaded.set(name, { ...revision, shards: revision.shards.map((each) => (each === held ? shard : each)) });
    }
  }

  async #shardsOf(snapshot: ResourceSnapshot | undefined): Promise<(Shard | undefined)[]> {
    const references = parseShards(snapshot?.spec.shards);
    const held = references.map(({ name }) => this.#shards.get(name));
    return held.includes(undefined) ? pLimit(SHARDS_AT_ONCE).map(references, (shard) => this.shard(shard)) : held;
  }

  /** Only in the placement's turn at the shard store. */
  async #store(snapshot: ResourceSnapshot, shards: readonly Shard[]): Promise<ResourceSnapshot> {
    const { snapshots, shards: store, digester } = this.#options;
    await writeAll(
      shards.filter(({ name }) => !store.has(name)),
      (shard) => store.save(this.#key, shard),
    );
    const stored = snapshots.get(snapshot.metadata);
    if (stored && digester.isSealed(stored)) return stored;
    if (stored) await snapshots.delete(stored);
    const fresh = { ...newRecord(RESOURCE_SNAPSHOTS, this.#key, snapshot.metadata.name), spec: snapshot.spec };
    fresh.metadata.annotations = { ...fresh.metadata.annotations, [ANNOTATIONS.seal]: digester.seal(fresh) };
    return snapshots.create(fresh);
  }
}
