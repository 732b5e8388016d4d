import { expect, test } from '@jest/globals';
import { sum } from '@skein/common';
import * as fc from 'fast-check';
import { divideByRoom, heldBy, roomOf, type Taker } from './by-room.ts';
import { divideReplicas, divideWithin } from './divide.ts';

const seeded = { seed: 19, numRuns: 400 };
const totals = fc.nat(120);
const fleets = fc
  .array(
    fc.record({
      group: fc.nat(2),
      weight: fc.oneof(fc.integer({ min: 1, max: 5 }), fc.integer({ min: 1, max: 1_000_000 })),
      fits: fc.option(fc.nat(30), { nil: undefined, freq: 8 }),
      held: fc.nat(15),
      reachable: fc.constantFrom(true, true, true, false),
    }),
    { minLength: 1, maxLength: 8 },
  )
  .map((list): Taker[] => list.map((each, i) => ({ ...each, name: `c${i}` })));

test('bounded shares add up and keep their bounds', async () => {
  await fc.assert(
    fc.property(fleets, totals, (takers, total) => {
      const bounds = new Map(
        takers.map(({ name, weight, held, fits = Infinity }) => [name, { weight, min: held, max: held + fits }]),
      );
      const shares = divideWithin(total, bounds, 'web');
      const most = bounds.values().reduce((all, { max }) => all + max, 0);
      expect(sum(shares.values())).toBe(Math.min(most, Math.max(total, heldBy(takers))));
      for (const [name, { min, max }] of bounds)
        expect(shares.get(name)).toBe(Math.min(max, Math.max(min, shares.get(name)!)));
    }),
    seeded,
  );
});

test('without bounds the shares are those of the plain division', async () => {
  await fc.assert(
    fc.property(fleets, fc.nat(100_000), (takers, total) => {
      const bounds = new Map(takers.map(({ name, weight }) => [name, { weight, min: 0, max: Infinity }]));
      const weights = new Map(takers.map(({ name, weight }) => [name, weight]));
      expect(divideWithin(total, bounds, 'web')).toEqual(divideReplicas(total, weights, 'web'));
    }),
    seeded,
  );
});

test('shares add up, and none goes against the change of the total, whatever the estimates', async () => {
  await fc.assert(
    fc.property(fleets, totals, (takers, total) => {
      const shares = divideByRoom(total, takers, 'web');
      expect(sum(shares.values())).toBe(total);
      const direction = Math.sign(total - heldBy(takers));
      for (const { name, held } of takers) expect([0, direction]).toContain(Math.sign(shares.get(name)! - held));
      expect(divideByRoom(total, takers.toReversed(), 'web')).toEqual(shares);
    }),
    seeded,
  );
});

test('a cluster grows past its room, or in a later group, only when no room is left before it', async () => {
  await fc.assert(
    fc.property(fleets, totals, (takers, total) => {
      const shares = divideByRoom(total, takers, 'web');
      const withRoom = takers.filter((each) => roomOf({ ...each, held: shares.get(each.name)! }) > 0);
      for (const taker of takers.filter(({ name, held }) => shares.get(name)! > held)) {
        const isPastRoom = shares.get(taker.name)! > taker.held + roomOf(taker);
        expect(withRoom.filter(({ group }) => isPastRoom || group < taker.group)).toEqual([]);
      }
    }),
    seeded,
  );
});

test.each<[string, number, Partial<Taker>, Partial<Taker>, number[]]>([
  ['fills the first group', 4, { fits: 6 }, { fits: 9 }, [4, 0]],
  ['spills into the next', 8, { fits: 6 }, { fits: 9 }, [6, 2]],
  ['overflows into the last', 20, { fits: 6 }, { fits: 9 }, [6, 14]],
  ['takes known room before unknown room', 12, {}, { fits: 9 }, [3, 9]],
  ['gives a silent cluster nothing more', 12, { fits: 6, held: 2, reachable: false }, { fits: 9 }, [2, 10]],
  ['empties the last group first', 5, { fits: 6, held: 6 }, { fits: 9, held: 2 }, [5, 0]],
  ['first drops what does not fit', 6, { fits: 4, held: 6 }, { fits: 9, held: 2 }, [4, 2]],
  ['keeps what is known to run', 1, { held: 6, reachable: false }, { fits: 9, held: 2 }, [0, 1]],
  ['gives a weight of 0 nothing', 4, { fits: 6, weight: 0 }, { fits: 1 }, [0, 4]],
])('%s', (_, total, first, second, expected) => {
  const takers = [first, second].map((more, group) => ({
    name: `c${group}`,
    group,
    weight: 1,
    fits: undefined,
    held: 0,
    reachable: true,
    ...more,
  }));
  expect([...divideByRoom(total, takers, 'web').values()]).toEqual(expected);
});
