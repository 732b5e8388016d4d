import type { Entries } from './records.ts';
import { inBucket, keyBits } from './shard.ts';

/** `Optional` when the object works without what it refers to. */
export type Reference = 'Required' | 'Optional';

/** By the key of an object, then by the key of what it refers to. `undefined` while a hook has not said. */
export type ShardReferences = ReadonlyMap<string, ReadonlyMap<string, Reference> | undefined>;

/** By bucket: what the objects that one cluster is sent refer to. */
export type ClusterReferences = ReadonlyMap<string, ShardReferences>;

/** How one object refers to another. An object whose hook has not answered may require anything. */
export function findReference(
  references: ClusterReferences | undefined,
  user: string,
  dependency: string,
): Reference | undefined {
  const shard = references && inBucket(references, keyBits(user));
  return shard?.has(user) && !shard.get(user) ? 'Required' : shard?.get(user)?.get(dependency);
}

export interface References {
  /** By cluster: those of the objects that it is sent now. */
  current: ReadonlyMap<string, ClusterReferences>;
  /** All that may be in use on some cluster, as `USER\nDEPENDENCY` keys without values. */
  entries: Entries;
  /** The entries that no cluster is sent any more. */
  former: ReadonlySet<string>;
}
