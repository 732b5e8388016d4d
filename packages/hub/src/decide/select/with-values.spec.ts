import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { withValues } from './with-values.ts';

const SIZE = 400;

test('every version reads like a copy of the map, in the same order, whatever comes after it', async () => {
  const rounds = fc.array(fc.array(fc.nat(SIZE - 1), { maxLength: 200, size: 'max' }), { maxLength: 8 });
  await fc.assert(
    fc.property(rounds, (edits) => {
      const first = new Map(Array.from({ length: SIZE }, (_, key) => [key, { round: -1 }]));
      const versions: [ReadonlyMap<number, object>, Map<number, object>][] = [[first, new Map(first)]];
      for (const [round, keys] of edits.entries()) {
        const [map, copy] = versions.at(-1)!;
        const values = keys.map((key) => [key, { round }] as const);
        versions.push([withValues(map, values), new Map([...copy, ...values])]);
      }
      for (const [map, copy] of versions) {
        const read = (each: ReadonlyMap<number, object>) => {
          const visited: unknown[] = [];
          each.forEach((value, key) => visited.push([key, value]));
          const probes = [0, 7, SIZE].map((key) => [each.has(key), each.get(key)]);
          return JSON.stringify([each.size, [...each], [...each.keys()], [...each.values()], visited, probes]);
        };
        expect(read(map)).toBe(read(copy));
      }
    }),
    { seed: 1, numRuns: 30 },
  );
});
