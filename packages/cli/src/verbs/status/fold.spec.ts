import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { fold } from './fold.ts';

test('a folded table keeps its order, shows every state and accounts for every row', async () => {
  const states = fc.array(fc.constantFrom('Available', 'Available', 'Available', 'Unhealthy', 'Held'), {
    maxLength: 200,
    size: 'max',
  });
  await fc.assert(
    fc.property(states, (all) => {
      const rows = all.map((state, index) => ({ state, index }));
      const { shown, rest } = fold(rows, ({ state }) => state, false);
      expect(shown.length).toBeLessThanOrEqual(30);
      expect(shown).toEqual(rows.filter((row) => shown.includes(row)));
      expect(new Set(shown.map(({ state }) => state))).toEqual(new Set(all));
      expect(shown.length + Number(/and (\d+) more/.exec(JSON.stringify(rest))?.[1] ?? 0)).toBe(rows.length);
    }),
    { seed: 1 },
  );
});
