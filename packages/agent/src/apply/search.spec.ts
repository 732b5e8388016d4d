import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { Search } from './search.ts';

/** What an extra is to an imagined API server. A pair is two extras that may only go together. */
type Role = 'harmless' | 'contradicts' | 'immutable' | 'pair';

function server(roles: readonly Role[]) {
  const extras = roles.flatMap((role, id) =>
    role === 'pair'
      ? [
          { role, id },
          { role, id },
        ]
      : [{ role, id }],
  );
  let asked = 0;
  const ask = (dropped: readonly (typeof extras)[number][]): Promise<string[]> => {
    asked++;
    const objections = extras.flatMap((extra) => {
      const gone = dropped.includes(extra);
      if (extra.role === 'contradicts') return gone ? [] : [`contradicts ${extra.id}`];
      if (extra.role === 'immutable') return gone ? ['immutable'] : [];
      return extra.role === 'pair' && dropped.filter(({ id }) => id === extra.id).length === 1 ? ['half a pair'] : [];
    });
    return Promise.resolve(objections);
  };
  return { extras, ask, asked: () => asked };
}

async function dropped({ extras, ask }: ReturnType<typeof server>) {
  const search = new Search(ask, await ask([]));
  await search.add(extras);
  expect(search.accepted).toBe(true);
  await search.takeBack(extras);
  return search.chosen;
}

test('drops exactly what contradicts, among extras that are harmless, immutable or paired', async () => {
  const role = fc.constantFrom<Role>('harmless', 'contradicts', 'immutable', 'pair');
  await fc.assert(
    fc.asyncProperty(fc.array(role, { maxLength: 16 }), async (roles) => {
      const member = server([...roles, 'contradicts']);
      expect(await dropped(member)).toEqual(member.extras.filter((extra) => extra.role === 'contradicts'));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('finds one among a thousand with few questions', async () => {
  const member = server(Array.from({ length: 1000 }, (_, i): Role => (i === 617 ? 'contradicts' : 'harmless')));
  expect(await dropped(member)).toMatchObject([{ id: 617 }]);
  expect(member.asked()).toBeLessThan(25);
});

test('is not accepted while an objection remains that no adjustment meets', async () => {
  const { extras, ask } = server(['contradicts', 'harmless']);
  const invalid = async (some: typeof extras | readonly (typeof extras)[number][]) => [...(await ask(some)), 'invalid'];
  const search = new Search(invalid, await invalid([]));
  await search.add(extras);
  expect(search.accepted).toBe(false);
});
