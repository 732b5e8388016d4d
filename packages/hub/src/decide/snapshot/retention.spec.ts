import { expect, test } from '@jest/globals';
import { parseShards, type ResourceSnapshot } from '@skein/common';
import * as fc from 'fast-check';
import { fairLimit, surplusOf, usageOf, type Stored, type StoredContent } from './retention.ts';

const MB = 1_000_000;

function snapshot(revision: number, ...shards: string[]) {
  const spec = { revision, shards: shards.map((name) => `:${name}`).join(' ') };
  return { metadata: { name: `r${revision}` }, spec } as ResourceSnapshot;
}

/** Revision N has the shard sN, which has the block bN of 1 MB and shares one of 10 MB. Only 4 and later are kept. */
function busy(...inUse: string[]): Stored {
  const content = new Map<string, StoredContent>([['shared', { bytes: 10 * MB, blocks: [] }]]);
  for (const n of [1, 2, 3, 4, 5, 6, 7])
    content.set(`s${n}`, { bytes: 100, blocks: ['shared', `b${n}`] }).set(`b${n}`, { bytes: MB, blocks: [] });
  return { content, snapshots: [4, 5, 6, 7].map((n) => snapshot(n, `s${n}`)), inUse: new Set(inUse), recorded: [] };
}

test.each([
  ['nothing while all fits', busy('r7'), 6.5, [], []],
  ['unreferenced content before any revision', busy('r7'), 4.5, [], [1, 2]],
  ['then the oldest revisions', busy('r7'), 1.5, [5, 4], [1, 2, 3, 4, 5]],
  ['no revision in use, however old', busy('r7', 'r4'), 0, [6, 5], [1, 2, 3, 5, 6]],
  ['no shard that a Work records', { ...busy('r7'), recorded: ['s1'] }, 0, [6, 5, 4], [2, 3, 4, 5, 6]],
])('drops %s', (_, stored, limitMb, revisions, content) => {
  const surplus = surplusOf(stored, limitMb * MB, ['s3', 'b3', 's2', 'b2', 's1', 'b1']);
  expect(surplus.snapshots.map(({ spec }) => spec.revision)).toEqual(revisions);
  expect(surplus.content).toEqual(content.flatMap((n) => [`s${n}`, `b${n}`]));
});

test('content past its grace goes though there is room, except a block that a revision shares', () => {
  expect(surplusOf(busy('r7'), Infinity, ['s3'])).toEqual({ snapshots: [], content: ['s1', 'b1', 's2', 'b2'] });
});

test('what stays is within the limit, whole, and has all that is in use; a second pass drops nothing', async () => {
  const some = (prefix: string) => fc.uniqueArray(fc.nat(7), { maxLength: 3 }).map((all) => all.map((n) => prefix + n));
  const eight = <T>(each: fc.Arbitrary<T>) => fc.array(each, { minLength: 8, maxLength: 8 });
  const cases = fc.record({
    blocks: eight(fc.nat(MB)),
    shards: eight(fc.record({ bytes: fc.nat(MB), blocks: some('b') })),
    revisions: eight(some('s')),
    inUse: some('r'),
    recorded: some('s'),
    limit: fc.nat(8 * MB),
  });
  await fc.assert(
    fc.property(cases, ({ blocks, shards, revisions, inUse, recorded, limit }) => {
      const content = new Map<string, StoredContent>([
        ...blocks.map((bytes, n) => [`b${n}`, { bytes, blocks: [] }] as const),
        ...shards.map((shard, n) => [`s${n}`, shard] as const),
      ]);
      const snapshots = revisions.map((names, n) => snapshot(n, ...names));
      const before = { content, snapshots, inUse: new Set(inUse), recorded };
      const { unreferenced, historyBytes, inUseBytes } = usageOf(before);
      const surplus = surplusOf(before, limit, unreferenced);
      const after = {
        ...before,
        content: new Map([...content].filter(([name]) => !surplus.content.includes(name))),
        snapshots: snapshots.filter((each) => !surplus.snapshots.includes(each)),
      };
      expect(usageOf(after).historyBytes).toBeLessThanOrEqual(limit);
      expect(usageOf(after).inUseBytes).toBe(inUseBytes);
      expect(surplus.snapshots.length + surplus.content.length > 0).toBe(historyBytes > limit);
      const named = after.snapshots.flatMap(({ spec }) => parseShards(spec.shards).map(({ name }) => name));
      const needed = [...named, ...recorded].flatMap((name) => [name, ...(content.get(name)?.blocks ?? [])]);
      expect(needed.filter((name) => !after.content.has(name))).toEqual([]);
      expect(surplusOf(after, limit, usageOf(after).unreferenced)).toEqual({ snapshots: [], content: [] });
    }),
    { seed: 12, numRuns: 300 },
  );
});

test.each([
  [[10, 20, 30], 60, Infinity],
  [[10, 20, 500], 60, 30],
  [[10, 400, 500], 60, 25],
  [[10, 0], 0, 0],
  [[], 0, Infinity],
])('histories of %j share %i bytes by keeping %d each at most', (histories, total, limit) => {
  expect(fairLimit(histories, total)).toBe(limit);
});
