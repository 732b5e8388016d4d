import type { Digester } from '../../model/digester.ts';
import type { Manifest } from '../../model/manifest.ts';
import { keyBits } from '../../model/shard.ts';

/** The most JSON that is stored again because a neighbour has changed. */
export const BLOCK_SIZE = 64 * 1024;

/** Some of a shard's manifests, stored by themselves so that the shard's other versions can share them. */
export interface Block {
  /** A keyed digest of its placement and content. */
  name: string;
  manifests: readonly Manifest[];
}

function fits(manifests: readonly Manifest[]): boolean {
  return manifests.reduce((size, { json }) => size + Buffer.byteLength(json), 0) <= BLOCK_SIZE;
}

/** Halves by the hash of the keys, so that a change of size moves no boundary outside its own group. */
function split(manifests: readonly Manifest[], depth: number): (readonly Manifest[])[] {
  if (fits(manifests)) return [manifests];
  const halves = Map.groupBy(manifests, ({ key }) => keyBits(key)[depth] ?? key);
  return [...halves.values()].flatMap((half) => split(half, depth + 1));
}

/**
 * The manifests that are stored apart from their shard. Each large one is a block. The others stay in the shard if they
 * fit there together, so that an edit to an ordinary placement is still one write.
 */
export function blocksOf(placementKey: string, manifests: readonly Manifest[], digester: Digester): Block[] {
  const { large = [], small = [] } = Object.groupBy(manifests, (manifest) => (fits([manifest]) ? 'small' : 'large'));
  const groups = [...large.map((manifest) => [manifest]), ...(fits(small) ? [] : split(small, 0))];
  return groups.map((group) => ({
    name: digester.digest(`${placementKey}\nblock\n${group.map(({ digest }) => digest).join()}`),
    manifests: group,
  }));
}
