import type { Override, ResourceSnapshot } from '@skein/common';
import type { Manifest } from './manifest.ts';
import type { Shard } from './shard.ts';

/** A snapshot with all of its content. */
export interface Revision {
  snapshot: ResourceSnapshot;
  shards: readonly Shard[];
  overrides: readonly Override[];
}

/** What a revision is made of. */
export type Content = Pick<
  ResourceSnapshot['spec'],
  'digest' | 'objects' | 'shards' | 'overrides' | 'clusterDependencies' | 'lastCounts' | 'undoneTo' | 'pinnedOver'
>;

export interface LastRevision {
  manifests: ReadonlyMap<string, Manifest>;
  /** Some of its shards cannot be read. */
  partial: boolean;
  clusterDependencies?: readonly string[] | undefined;
}
