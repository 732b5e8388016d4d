import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { Digester } from '../../model/digester.ts';
import { toManifest, type Manifest } from '../../model/manifest.ts';
import { BLOCK_SIZE, blocksOf } from './blocks.ts';
import { decodeShard, encodeBlock, encodeShard } from './shard-codec.ts';

const digester = new Digester(Buffer.alloc(32));
const blocks = (manifests: Manifest[]) => blocksOf('shop/web', manifests, digester);

function manifest(index: number, size: number, fill = 'a') {
  const object = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: `m${index}` }, data: fill.repeat(size) };
  return toManifest(object, digester, index % 3 === 0);
}

const size = fc.oneof(fc.nat(2000), fc.nat(20_000), fc.integer({ min: BLOCK_SIZE - 200, max: 2 * BLOCK_SIZE }));
const sizes = fc.array(size, { minLength: 1, maxLength: 64, size: 'max' });

test("an edit stores the edited object and a bounded part of its neighbours, whatever the neighbours' sizes", async () => {
  await fc.assert(
    fc.property(sizes, fc.nat(), size, (all, at, edited) => {
      const before = all.map((each, index) => manifest(index, each));
      const changed = manifest(at % all.length, edited, 'b');
      const after = before.with(at % all.length, changed);
      const stored = new Set(blocks(before).map(({ name }) => name));
      const shared = new Set(blocks(after).flatMap(({ name, manifests }) => (stored.has(name) ? manifests : [])));
      const neighbours = after.filter((each) => !shared.has(each) && each !== changed);
      expect(neighbours.reduce((sum, { json }) => sum + json.length, 0)).toBeLessThanOrEqual(BLOCK_SIZE);
    }),
    { seed: 12, numRuns: 100 },
  );
});

test('a shard gives back its manifests in order, from its blocks and its own lines', async () => {
  await fc.assert(
    fc.asyncProperty(sizes, async (all) => {
      const manifests = all.map((each, index) => manifest(index, each));
      const apart = blocks(manifests);
      const stored = new Map(apart.map((block) => [block.name, encodeBlock(block)]));
      const decoded = await decodeShard(encodeShard(manifests, apart), async (name) => stored.get(name));
      expect(decoded.map(({ object, divided }) => toManifest(object, digester, divided))).toEqual(manifests);
    }),
    { seed: 12, numRuns: 20 },
  );
});

test('a shard that lacks a block is not read in part', async () => {
  const manifests = [manifest(0, 10), manifest(1, BLOCK_SIZE)];
  await expect(decodeShard(encodeShard(manifests, blocks(manifests)))).rejects.toThrow('block of the shard');
});

test("a block's name tells nothing without the key, and is its placement's own", () => {
  const large = [manifest(0, BLOCK_SIZE)];
  const all = [
    blocks(large),
    blocksOf('shop/other', large, digester),
    blocksOf('shop/web', large, new Digester(Buffer.from('other'))),
  ];
  expect(new Set(all.flat().map(({ name }) => name)).size).toBe(3);
});
