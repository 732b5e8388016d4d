import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { extendAncestry } from '../../decide/snapshot/ancestry.ts';
import { expiredSnapshots } from '../../decide/snapshot/next-revision.ts';
import { Digester } from '../../model/digester.ts';
import { toManifest } from '../../model/manifest.ts';
import { bindingName } from '../../model/records.ts';
import { groupIntoShards, inBucket, keyBits, replaceInShards, SHARD_OBJECTS } from '../../model/shard.ts';
import { workName } from '../../model/works.ts';
import { decodeShard, encodeShard } from './shard-codec.ts';

const digester = new Digester(Buffer.from('key'));
const manifest = (name: string, data: unknown = 1) =>
  toManifest({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace: 'shop', name }, data }, digester);
const group = (list: ReturnType<typeof manifest>[], key = 'shop/web') =>
  groupIntoShards(key, new Map(list.map((each) => [each.key, each])), digester);
const names = (shards: { name: string }[]) => new Set(shards.map(({ name }) => name));
const many = Array.from({ length: 5000 }, (_, i) => manifest(`item-${i}`));

test('every object is in exactly one bounded shard, whatever the order', async () => {
  await fc.assert(
    fc.property(fc.nat(600), (count) => {
      const list = many.slice(count, count * 2);
      const shards = group(list);
      const byBucket = new Map(shards.map((shard) => [shard.bucket, shard]));
      expect(shards.flatMap(({ manifests }) => manifests)).toHaveLength(count);
      expect(list.every((each) => inBucket(byBucket, keyBits(each.key))?.manifests.includes(each))).toBe(true);
      expect(shards.every(({ manifests }) => manifests.length <= SHARD_OBJECTS)).toBe(true);
      expect(names(group(list.toReversed()))).toEqual(names(shards));
    }),
    { seed: 5, numRuns: 30 },
  );
});

test('among 5,000 objects, changing one rewrites one shard and adding one replaces at most one', async () => {
  const before = names(group(many));
  await fc.assert(
    fc.property(fc.nat(4999), (index) => {
      expect(names(group(many.with(index, manifest(`item-${index}`, 2)))).difference(before).size).toBe(1);
      expect(before.difference(names(group([...many, manifest(`extra-${index}`)]))).size).toBeLessThanOrEqual(1);
    }),
    { seed: 5, numRuns: 15 },
  );
});

test('replacing edited manifests gives the shards that grouping afresh does', async () => {
  const list = many.slice(0, 500);
  await fc.assert(
    fc.property(fc.uniqueArray(fc.nat(499), { maxLength: 20 }), (indexes) => {
      const next = list.map((each, index) => (indexes.includes(index) ? manifest(`item-${index}`, index % 3) : each));
      const edited = indexes.map((index) => next[index]);
      expect(replaceInShards('shop/web', edited, digester, group(list))).toEqual(group(next));
    }),
    { seed: 5, numRuns: 20 },
  );
});

test("a shard's name depends on its placement and on the hub's key", () => {
  const content = new Map([[many[0].key, many[0]]]);
  const all = [
    group([many[0]]),
    group([many[0]], 'shop/other'),
    groupIntoShards('shop/web', content, new Digester(Buffer.from('other'))),
  ];
  expect(names(all.flat()).size).toBe(3);
});

test('a stored shard gives back exactly what went in', async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(fc.string({ unit: 'binary' }), fc.bigInt(2n ** 54n, 2n ** 63n), fc.boolean()), {
        maxLength: 5,
      }),
      async (items) => {
        const list = items.map(([text, big, divided], i) => ({ ...manifest(`m${i}`, { text, big }), divided }));
        const decoded = await decodeShard(encodeShard(list));
        expect(decoded.map(({ object, divided }) => toManifest(object, digester, divided))).toEqual(list);
      },
    ),
    { seed: 5, numRuns: 50 },
  );
});

test('names of Works and bindings are valid, and differ whenever their parts do', async () => {
  const part = fc.oneof(fc.constantFrom('a', 'a-b', 'b', 'b-c', 'c', 'a.b'), fc.stringMatching(/^x{240}[a-z]$/));
  const parts = fc.tuple(fc.constantFrom('', 'skein-system', 'shop'), part, part, fc.constantFrom('', '0', '00', '1'));
  await fc.assert(
    fc.property(fc.uniqueArray(parts, { selector: (each) => each.join('/'), minLength: 30 }), (list) => {
      const made = list.map(([namespace, name, cluster, bucket]) => workName(`${namespace}/${name}`, cluster, bucket));
      expect(new Set(made).size).toBe(list.length);
      const bindings = list.map(([namespace, name, cluster]) => bindingName(`${namespace}/${name}`, cluster));
      expect(new Set(bindings).size).toBe(new Set(list.map((each) => each.slice(0, 3).join('/'))).size);
      for (const name of [...made, ...bindings]) expect(name).toMatch(/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/);
    }),
    { seed: 5, numRuns: 30 },
  );
});

test('a leader that did not make the parent starts a new timeline, so a restored hub never claims later revisions', () => {
  const parent = [{ timeline: 'old', revision: 3 }];
  expect(extendAncestry(parent, 4, true, 'new')).toEqual([{ timeline: 'old', revision: 4 }]);
  expect(extendAncestry(parent, 4, false, 'new')).toEqual([
    { timeline: expect.not.stringMatching('old'), revision: 4 },
    ...parent,
  ]);
});

const snapshot = (revision: number, digest: string, more = {}): any => ({
  metadata: { name: `s${revision}` },
  spec: { revision, digest, ...more },
});

test('history keeps the latest, the limit, and whatever is in use', () => {
  const all = [1, 2, 3, 4, 5].map((revision) => snapshot(revision, ''));
  expect(expiredSnapshots(all, 1, new Set(['s1'])).map(({ spec }) => spec.revision)).toEqual([3, 2]);
});
