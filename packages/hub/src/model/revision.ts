import type { Override, ResourceSnapshot } from '@skein/common';
import type { Manifest } from './manifest.ts';
import { memoize } from './memoize.ts';
import type { Shard } from './shard.ts';
import type { ReleaseRevision, Steps } from './steps.ts';

/** A snapshot with all of its content. */
export interface Revision {
  snapshot: ResourceSnapshot;
  shards: readonly Shard[];
  overrides: readonly Override[];
  /** The objects that overrides take data from. */
  dataShards?: readonly Shard[] | undefined;
  /** Only with hooks or a Helm release. */
  steps?: Steps | undefined;
  stepsShard?: Shard | undefined;
  /** While anything is pinned: those shards of the hub's own content that can be read. */
  hubShards?: readonly Shard[] | undefined;
}

/** Where a revision's content is stored, or that of the hub's objects beside it. */
export type StoredContent = Pick<
  Content,
  'digest' | 'shards' | 'overrides' | 'dataSources' | 'steps' | 'clusterDependencies'
>;

/** A {@link StoredContent} that has been read. */
export interface Contents {
  shards: readonly Shard[];
  dataShards?: readonly Shard[];
  /** As JSON. */
  overrides: string | undefined;
  steps: Steps | undefined;
}

/** Every shard that must be stored for a revision. */
export function storedShards({ shards, dataShards = [], stepsShard, hubShards }: Revision): readonly Shard[] {
  const own = [...shards, ...dataShards, ...(stepsShard ? [stepsShard] : [])];
  return hubShards ? [...new Map([...hubShards, ...own].map((shard) => [shard.name, shard])).values()] : own;
}

/** By key. */
export const dataSourcesOf = memoize(
  ({ dataShards = [] }: Pick<Revision, 'dataShards'>): ReadonlyMap<string, Manifest> =>
    new Map(dataShards.flatMap(({ manifests }) => manifests.map((each) => [each.key, each]))),
);

/** What a revision is made of. */
export type Content = Pick<
  ResourceSnapshot['spec'],
  | 'digest'
  | 'objects'
  | 'shards'
  | 'overrides'
  | 'dataSources'
  | 'steps'
  | 'release'
  | 'clusterDependencies'
  | 'lastCounts'
  | 'undoneTo'
  | 'pinnedOver'
  | 'hubObjects'
  | 'rollback'
  | 'continues'
  | 'usage'
>;

/** What a revision's digest covers besides its steps. */
export function digestedText({
  shards,
  overrides,
  dataSources,
}: Pick<Content, 'shards' | 'overrides' | 'dataSources'>): string {
  return `${shards}\n${overrides}${dataSources ? `\n${dataSources}` : ''}`;
}

/** The content that the hub's objects last had in a revision, without pins. */
export interface LastRevision {
  manifests: ReadonlyMap<string, Manifest>;
  dataSources?: ReadonlyMap<string, Manifest>;
  /** Some of its shards cannot be read. */
  partial: boolean;
  clusterDependencies?: readonly string[] | undefined;
  release?: ReleaseRevision | undefined;
  /** The keys of the dependencies that only what is pinned brings with it. */
  unselected?: readonly string[] | undefined;
}

/** What one plan leaves in memory for the next. It also serves to store again whatever someone deletes. */
export interface HeldRevisions {
  /** By snapshot name: the revisions in use. */
  revisions: ReadonlyMap<string, Revision>;
  /** By name: their shards, and those of the draft. */
  shards: ReadonlyMap<string, Shard>;
  drafted: ReadonlySet<Shard>;
}

/** For sorting snapshots. Of two with one number, the one that was stored later goes first. */
export function newestFirst(a: ResourceSnapshot, b: ResourceSnapshot): number {
  return b.spec.revision - a.spec.revision || Number(b.metadata.resourceVersion) - Number(a.metadata.resourceVersion);
}
