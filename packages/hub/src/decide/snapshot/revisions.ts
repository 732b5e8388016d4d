import { parseShards, type Override, type ResourceSnapshot, type ShardReference } from '@skein/common';
import { parseJson } from '@skein/kube';
import type { Manifest } from '../../model/manifest.ts';
import {
  newestFirst,
  storedShards,
  type HeldRevisions,
  type LastRevision,
  type Revision,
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
    const found = this.#shardsOf(snapshot);
    const shards = found.filter((shard) => shard !== undefined);
    const stepsShard = this.#stepsShardOf(snapshot);
    if (shards.length < found.length || (snapshot.spec.steps && !stepsShard)) return undefined;
    const overrides = parseJson<Override[]>(snapshot.spec.overrides ?? '[]');
    const revision = {
      snapshot,
      shards,
      overrides: this.#sparesLimits ? sparingLimits(overrides) : overrides,
      steps: stepsShard && stepsIn(stepsShard),
      stepsShard,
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

  /** The revision that the hub's objects last made. That is the latest, unless an undo has gone back from it. */
  ofHubObjects(): ResourceSnapshot | undefined {
    const [latest] = this.snapshots;
    const undone = latest?.spec.pinnedOver;
    return (undone === undefined ? undefined : this.snapshots.find(({ spec }) => spec.digest === undone)) ?? latest;
  }

  stepsOf(snapshot: ResourceSnapshot | undefined): Steps | undefined {
    const shard = this.#stepsShardOf(snapshot);
    return shard && stepsIn(shard);
  }

  /** Makes the draft's steps available. */
  useSteps(shard: Shard): void {
    if (!this.#shards.has(shard.name)) this.#shards.set(shard.name, shard);
  }

  /** The count that an object had when it was last divided, if a later revision recorded that. */
  lastCount(key: string): number | undefined {
    const recorded = this.snapshots.flatMap(({ spec }) => spec.lastCounts ?? []);
    return recorded.find((each) => each.key === key)?.replicas;
  }

  latestContent(): LastRevision {
    const manifests = new Map<string, Manifest>();
    const [latest] = this.snapshots;
    const shards = this.#shardsOf(latest);
    for (const shard of shards) for (const manifest of shard?.manifests ?? []) manifests.set(manifest.key, manifest);
    const release = this.stepsOf(this.ofHubObjects())?.release;
    return {
      manifests,
      partial: shards.includes(undefined),
      clusterDependencies: latest?.spec.clusterDependencies,
      release,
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

  #stepsShardOf(snapshot: ResourceSnapshot | undefined): Shard | undefined {
    const name = snapshot?.spec.steps;
    return name === undefined ? undefined : this.shard({ bucket: '', name });
  }

  #shardsOf(snapshot: ResourceSnapshot | undefined): (Shard | undefined)[] {
    return parseShards(snapshot?.spec.shards).map((reference) => this.shard(reference));
  }
}
