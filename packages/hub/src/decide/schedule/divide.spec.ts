import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { divideReplicas } from './divide.ts';
import { planJobShares, planShares, type Share } from './shares.ts';

const seeded = { seed: 5, numRuns: 300 };
const weights = fc
  .array(fc.oneof(fc.nat(5), fc.nat(1_000_000)), { minLength: 1, maxLength: 12 })
  .filter((list) => list.some(Boolean))
  .map((list) => new Map(list.map((weight, i) => [`c${i}`, weight])));
const sum = (values: Iterable<number>) => [...values].reduce((a, b) => a + b, 0);
const mapOf = <T>(record: Record<string, T>) => new Map(Object.entries(record));
const counts = (shares: ReadonlyMap<string, Share>, field: keyof Share = 'replicas') =>
  Object.fromEntries([...shares].map(([name, share]) => [name, share[field]]));

test('shares add up, and a cluster that weighs nothing gets nothing', async () => {
  await fc.assert(
    fc.property(fc.oneof(fc.nat(50), fc.nat(2 ** 31 - 1)), weights, fc.string(), (total, weight, seed) => {
      const shares = divideReplicas(total, weight, seed);
      expect(sum(shares.values())).toBe(total);
      expect([...shares].filter(([name, share]) => share > 0 && weight.get(name) === 0)).toEqual([]);
    }),
    seeded,
  );
});

test('scaling by one moves one', async () => {
  await fc.assert(
    fc.property(fc.nat(500), weights, fc.string(), (total, weight, seed) => {
      const [before, after] = [total, total + 1].map((count) => divideReplicas(count, weight, seed));
      expect([...after].map(([name, share]) => share - before.get(name)!).filter(Boolean)).toEqual([1]);
    }),
    seeded,
  );
});

test('exact proportions are met, whatever the order of clusters', async () => {
  await fc.assert(
    fc.property(
      fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1, maxLength: 8 }),
      fc.nat(9),
      fc.string(),
      (list, times, seed) => {
        const entries = list.map((weight, i) => [`c${i}`, weight] as const);
        const expected = new Map(entries.map(([name, weight]) => [name, weight * times]));
        expect(divideReplicas(sum(list) * times, new Map(entries.toReversed()), seed)).toEqual(expected);
      },
    ),
    seeded,
  );
});

test('remainders of many objects spread evenly over equal clusters', () => {
  const totals = { a: 0, b: 0, c: 0 };
  for (let i = 0; i < 3000; i++)
    for (const [name, share] of divideReplicas(1, mapOf({ a: 1, b: 1, c: 1 }), `object-${i}`)) totals[name] += share;
  for (const total of Object.values(totals)) expect(Math.abs(total - 1000)).toBeLessThan(100);
});

test('a move never has fewer than the total available, and ends at the new shares', async () => {
  await fc.assert(
    fc.property(fc.nat(40), weights, weights, (total, from, to) => {
      const start = planShares({ key: 'k', total, weights: from, previous: new Map(), isDone: () => false }).byCluster;
      const grown = planShares({ key: 'k', total, weights: to, previous: start, isDone: () => true }).byCluster;
      const waiting = planShares({
        key: 'k',
        total,
        weights: to,
        previous: grown,
        isDone: (name) => grown.get(name)?.replicas === start.get(name)?.replicas,
      });
      for (const [name, { replicas }] of start)
        expect(waiting.byCluster.get(name)!.replicas).toBeGreaterThanOrEqual(replicas);
      const end = planShares({ key: 'k', total, weights: to, previous: waiting.byCluster, isDone: () => true });
      expect(counts(end.byCluster)).toMatchObject(Object.fromEntries(divideReplicas(total, to, 'k')));
      expect([sum(Object.values(counts(end.byCluster)) as number[]), end.overShare.size]).toEqual([total, 0]);
    }),
    seeded,
  );
});

test('scaling down does not wait for an unhealthy cluster', () => {
  const previous = mapOf({ a: { replicas: 3, of: 6 }, b: { replicas: 3, of: 6 } });
  const { byCluster, overShare } = planShares({
    key: 'k',
    total: 5,
    weights: mapOf({ a: 1, b: 1 }),
    previous,
    isDone: () => false,
  });
  expect([sum(Object.values(counts(byCluster)) as number[]), overShare.size]).toEqual([5, 0]);
});

test("a Job's completions are shared out once, and only an unfinished share moves", () => {
  const plan = (names: string[], previous: ReadonlyMap<string, Share>, done = false) =>
    planJobShares(
      { key: 'k', total: 1, weights: new Map(names.map((name) => [name, 1])), previous, isDone: () => done },
      6,
    );
  const first = plan(['a', 'b'], new Map()).byCluster;
  expect([counts(first, 'completions'), counts(first)]).toEqual([
    { a: 3, b: 3 },
    { a: 1, b: 1 },
  ]);
  expect(counts(plan(['a', 'b', 'c'], first).byCluster, 'completions')).toEqual({ a: 3, b: 3 });
  expect(counts(plan(['a', 'c'], first, true).byCluster, 'completions')).toEqual({ a: 3, b: 3 });
  const moved = plan(['a', 'c'], first).byCluster;
  expect(counts(moved, 'completions')).toEqual({ a: 3, b: 3, c: 3 });
  expect(counts(plan(['a', 'c', 'd'], moved).byCluster, 'completions')).toEqual({ a: 3, b: 3, c: 3 });
  expect(plan(['a'], first).overShare).toEqual(new Set(['b']));
});
