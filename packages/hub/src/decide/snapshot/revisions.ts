import { parseShards, type Override, type ResourceSnapshot, type ShardReference } from '@skein/common';
import { parseJson } from '@skein/kube';
import type { Manifest } from '../../model/manifest.ts';
import {
  newestFirst,
  storedShards,
  type Contents,
  type HeldRevisions,
  type LastRevision,
  type Revision,
  type StoredContent,
} from '../../model/revision.ts';
import type { Shard } from '../../model/shard.ts';
import { stepsIn, type Steps } from '../../model/steps.ts';
import { sparingLimits } from '../overrides/overrides.ts';

export const SNAPSHOT_FORMAT = 2;
/** Format 1 has no `clusterDependencies`. */
const READABLE_FORMATS = [1, SNAPSHOT_FORMAT];

export interface RevisionsInput {
  /** The placement's own stored snapshots, in any order. */
  snapshots: readonly ResourceSnapshot[];
  /** From the last plan. */
  held?: HeldRevisions | undefined;
  /** By name: the shards that have been read from the store, with `undefined` for one that is missing or damaged. */
  loaded: ReadonlyMap<string, Shard | undefined>;
  /** Their overrides pass over ResourceQuotas and LimitRanges. */
  sparesLimits?: boolean;
}

/** One placement's revisions, for one plan. A shard that is not among the inputs is noted, for the caller to load. */
export class Revisions {
  /** Newest first. */
  readonly snapshots: ResourceSnapshot[];
  /** By name. */
  readonly unloaded = new Map<string, ShardReference>();
  readonly #loaded: RevisionsInput['loaded'];
  readonly #sparesLimits: boolean;
  readonly #revisions: Map<string, Revision>;
  readonly #shards: Map<string, Shard>;
  #drafted: ReadonlySet<Shard>;

  constructor({ snapshots, held, loaded, sparesLimits = false }: RevisionsInput) {
    this.#sparesLimits = sparesLimits;
    this.#loaded = loaded;
    this.#revisions = new Map(held?.revisions);
    this.#shards = new Map(held?.shards);
    this.#drafted = held?.drafted ?? new Set();
    const inMemory = [...this.#revisions.values()].map(({ snapshot }) => snapshot);
    const byName = new Map([...inMemory, ...snapshots].map((snapshot) => [snapshot.metadata.name, snapshot]));
    this.snapshots = [...byName.values()].sort(newestFirst);
  }

  /** `undefined` when the snapshot or any of its shards is missing: part of a revision must never be sent. */
  get(snapshotName: string | undefined): Revision | undefined {
    if (snapshotName === undefined) return undefined;
    const known = this.#revisions.get(snapshotName);
    if (known) return known;
    const snapshot = this.snapshots.find(({ metadata }) => metadata.name === snapshotName);
    if (!snapshot || !READABLE_FORMATS.includes(snapshot.spec.format)) return undefined;
    const found = this.#shardsOf(snapshot.spec);
    const shards = found.filter((shard) => shard !== undefined);
    const stepsShard = this.#stepsShardOf(snapshot.spec);
    const { hubObjects } = snapshot.spec;
    const dataShards = this.#dataShardsOf(snapshot.spec);
    if (!dataShards.every((shard) => shard !== undefined)) return undefined;
    if (shards.length < found.length || (snapshot.spec.steps && !stepsShard)) return undefined;
    const overrides = parseJson<Override[]>(snapshot.spec.overrides ?? '[]');
    const revision = {
      snapshot,
      shards,
      overrides: this.#sparesLimits ? sparingLimits(overrides) : overrides,
      dataShards,
      steps: stepsShard && stepsIn(stepsShard),
      stepsShard,
      hubShards:
        hubObjects &&
        [...this.#shardsOf(hubObjects), ...this.#dataShardsOf(hubObjects), this.#stepsShardOf(hubObjects)].filter(
          (shard) => shard !== undefined,
        ),
    };
    this.#revisions.set(snapshotName, revision);
    return revision;
  }

  shard(reference: ShardReference): Shard | undefined {
    const { name } = reference;
    const shard = this.#shards.get(name) ?? this.#loaded.get(name);
    if (shard) this.#shards.set(name, shard);
    else if (!this.#loaded.has(name)) this.unloaded.set(name, reference);
    return shard;
  }

  /** The snapshot of what the latest revision is pinned over, for an undo that does not name that content itself. */
  undoneSnapshot(): ResourceSnapshot | undefined {
    const { pinnedOver, hubObjects } = this.snapshots[0]?.spec ?? {};
    return pinnedOver && !hubObjects ? this.snapshots.find(({ spec }) => spec.digest === pinnedOver) : undefined;
  }

  /** What the hub's objects last made. That is the latest revision's content, unless something is pinned. */
  ofHubObjects(): StoredContent | undefined {
    const latest = this.snapshots[0]?.spec;
    if (latest?.hubObjects && latest.pinnedOver) return { ...latest.hubObjects, digest: latest.pinnedOver };
    return this.undoneSnapshot()?.spec ?? latest;
  }

  /** `undefined` when any part is missing. */
  read(content: StoredContent | undefined): Contents | undefined {
    const [shards, dataShards, steps] = [this.#shardsOf(content), this.#dataShardsOf(content), this.stepsOf(content)];
    if (!dataShards.every((shard) => shard !== undefined)) return undefined;
    if (!content || !shards.every((shard) => shard !== undefined) || (content.steps && !steps)) return undefined;
    return { shards, dataShards, overrides: content.overrides, steps };
  }

  stepsOf(content: StoredContent | undefined): Steps | undefined {
    const shard = this.#stepsShardOf(content);
    return shard && stepsIn(shard);
  }

  /** Makes shards available that the next revision may have besides the draft's. */
  use(shards: readonly Shard[]): void {
    for (const shard of shards) if (!this.#shards.has(shard.name)) this.#shards.set(shard.name, shard);
  }

  /** The keys of the dependencies that only what is pinned brings with it. */
  unselected(): string[] {
    return this.snapshots[0]?.spec.hubObjects?.unselected?.map(({ key }) => key) ?? [];
  }

  /** The count that an object had when it was last divided, if a later revision recorded that. */
  lastCount(key: string): number | undefined {
    const recorded = this.snapshots.flatMap(({ spec }) => spec.lastCounts ?? []);
    return recorded.find((each) => each.key === key)?.replicas;
  }

  latestContent(): LastRevision {
    const manifests = new Map<string, Manifest>();
    const content = this.ofHubObjects();
    const shards = this.#shardsOf(content);
    for (const shard of shards) for (const manifest of shard?.manifests ?? []) manifests.set(manifest.key, manifest);
    const release = this.stepsOf(content)?.release;
    const sources = this.#dataShardsOf(content).flatMap((shard) => shard?.manifests ?? []);
    return {
      manifests,
      dataSources: new Map(sources.map((manifest) => [manifest.key, manifest])),
      partial: shards.includes(undefined),
      clusterDependencies: content?.clusterDependencies,
      release,
      unselected: this.unselected(),
    };
  }

  /**
   * Makes the draft's shards available. A shard's name does not cover which of its fields were filled in, so where the
   * draft says otherwise about that, its shard replaces the older one in every revision.
   */
  useDraft(shards: readonly Shard[]): void {
    for (const shard of shards.filter((each) => !this.#drafted.has(each))) {
      const held = this.#shards.get(shard.name);
      if (held?.manifests.every(({ filled }, index) => filled === shard.manifests[index]?.filled)) continue;
      this.#shards.set(shard.name, shard);
      for (const [name, revision] of this.#revisions) {
        if (held && revision.shards.includes(held))
          this.#revisions.set(name, {
            ...revision,
            shards: revision.shards.map((each) => (each === held ? shard : each)),
          });
      }
    }
    this.#drafted = new Set(shards);
  }

  /** What the next plan needs, given the snapshots that are in use. */
  retain(snapshotNames: ReadonlySet<string | undefined>): HeldRevisions {
    const revisions = new Map(this.#revisions.entries().filter(([name]) => snapshotNames.has(name)));
    const used = [...this.#drafted, ...revisions.values().flatMap(storedShards)];
    const shards = new Map(used.map((shard) => [shard.name, this.#shards.get(shard.name) ?? shard]));
    return { revisions, shards, drafted: this.#drafted };
  }

  #stepsShardOf(content: Pick<StoredContent, 'steps'> | undefined): Shard | undefined {
    const name = content?.steps;
    return name === undefined ? undefined : this.shard({ bucket: '', name });
  }

  #dataShardsOf(content: Pick<StoredContent, 'dataSources'> | undefined): (Shard | undefined)[] {
    return parseShards(content?.dataSources).map((reference) => this.shard(reference));
  }

  #shardsOf(content: Pick<StoredContent, 'shards'> | undefined): (Shard | undefined)[] {
    return parseShards(content?.shards).map((reference) => this.shard(reference));
  }
}
