import { hash } from 'node:crypto';
import { compareText } from '@skein/common';
import type { Digester } from './digester.ts';
import type { Manifest } from './manifest.ts';
import { memoize } from './memoize.ts';

/** A shard with more objects is split in two. */
export const SHARD_OBJECTS = 64;
const KEY_BITS = 32;

/** An immutable group of one placement's manifests. */
export interface Shard {
  /** The first bits of the hash of every key in it. */
  bucket: string;
  /** A keyed digest of its placement and content. */
  name: string;
  /** Sorted by key. */
  manifests: readonly Manifest[];
}

function keyHash(key: string): number {
  return hash('sha1', key, 'buffer').readUInt32BE();
}

/** The buckets that could hold a key are the prefixes of this. */
export function keyBits(key: string): string {
  return keyHash(key).toString(2).padStart(KEY_BITS, '0');
}

/** The entry whose bucket covers a key with these bits. */
export function inBucket<T>(byBucket: ReadonlyMap<string, T>, bits: string): T | undefined {
  for (let length = 0; length <= bits.length && byBucket.size > 0; length++) {
    const found = byBucket.get(bits.slice(0, length));
    if (found) return found;
  }
  return undefined;
}

export function toShard(placementKey: string, bucket: string, manifests: Manifest[], digester: Digester): Shard {
  manifests.sort((a, b) => compareText(a.key, b.key));
  const content = manifests.map(({ digest, divided }) => (divided ? `/${digest}` : digest)).join();
  return { bucket, name: digester.digest(`${placementKey}\n${bucket}\n${content}`), manifests };
}

const hashOf = memoize(({ key }: Manifest): number => keyHash(key));

/**
 * Groups manifests by the hash of their keys. The grouping depends on the keys alone, so a changed object changes one
 * shard, and an added or removed one changes only its own bucket. Unchanged shards of `previous` are returned as they are.
 */
export function groupIntoShards(
  placementKey: string,
  manifests: ReadonlyMap<string, Manifest>,
  digester: Digester,
  previous: readonly Shard[] = [],
): Shard[] {
  const before = new Map(previous.map((shard) => [shard.bucket, shard]));
  const shards: Shard[] = [];
  const split = (bucket: string, group: { manifest: Manifest; bits: number }[]): void => {
    if (group.length === 0) return;
    if (group.length > SHARD_OBJECTS && bucket.length < KEY_BITS) {
      const shift = KEY_BITS - 1 - bucket.length;
      for (const bit of [0, 1])
        split(
          `${bucket}${bit}`,
          group.filter(({ bits }) => ((bits >>> shift) & 1) === bit),
        );
      return;
    }
    const old = before.get(bucket);
    const same =
      old?.manifests.length === group.length &&
      old.manifests.every((manifest) => manifests.get(manifest.key) === manifest);
    shards.push(
      same
        ? old
        : toShard(
            placementKey,
            bucket,
            group.map(({ manifest }) => manifest),
            digester,
          ),
    );
  };
  split(
    '',
    Array.from(manifests.values(), (manifest) => ({ manifest, bits: hashOf(manifest) })),
  );
  return shards;
}

/** What {@link groupIntoShards} gives when these manifests take the place of those with their keys. */
export function replaceInShards(
  placementKey: string,
  edited: readonly Manifest[],
  digester: Digester,
  previous: readonly Shard[],
): Shard[] {
  const byBucket = new Map(previous.map((shard) => [shard.bucket, shard]));
  const edits = Map.groupBy(edited, ({ key }) => inBucket(byBucket, keyBits(key)));
  return previous.map((shard) => {
    const own = edits.get(shard)?.filter((manifest) => !shard.manifests.includes(manifest));
    if (!own?.length) return shard;
    const manifests = shard.manifests.map((manifest) => own.find(({ key }) => key === manifest.key) ?? manifest);
    return toShard(placementKey, shard.bucket, manifests, digester);
  });
}
