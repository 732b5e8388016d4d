import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { Interpreters } from '../interpreters.ts';
import { serves } from './targets.ts';

test.each<[string, string, string, boolean]>([
  ['example.com/v1', 'Oven', 'example.com/Oven', true],
  ['example.com/v1', 'Oven', 'example.com/OvenDoor', false],
  ['*.example.com/*', '*', 'a.b.example.com/Oven', true],
  ['*.example.com/*', '*', 'example.com/Oven', false],
  ['*.example.com/*', '*', 'a.example.com.org/Oven', false],
  ['*/*', '*', 'apps/Deployment', true],
  ['*/*', '*', '/Pod', false],
  ['v1', '*', '/Pod', true],
  ['v1', '*', '/Secret', false],
  ['v1', '*', 'apps/Deployment', false],
])('%s %s serves %s: %s', (apiVersion, kind, groupKind, expected) => {
  expect(serves({ apiVersion, kind }, groupKind)).toBe(expected);
});

test('a wildcard matches as the regular expression .* does', async () => {
  const word = (...letters: string[]) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 6 });
  await fc.assert(
    fc.property(word('a', 'b', '*'), word('a', 'b'), (kind, given) => {
      const expected = new RegExp(`^${kind.replaceAll('*', '.*')}$`).test(given);
      expect(serves({ apiVersion: 'g/*', kind }, `g/${given}`)).toBe(expected);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('the closest target wins whatever the names, and a change names the kinds that it affects', async () => {
  const closestFirst = [
    ['a.example.com/v1', 'Oven'],
    ['a.example.com/v2', 'Oven'],
    ['a.example.com/*', 'Oven'],
    ['a.example.com/*', 'Oven*'],
    ['a.example.com/v1', '*'],
    ['*.example.com/*', '*'],
    ['*/*', '*'],
  ] as const;
  const interpreters = new Interpreters();
  const oven = { apiVersion: 'a.example.com/v1', kind: 'Oven', metadata: { name: 'a' } };
  const rules = { health: { condition: 'Lit' } };
  for (const [i, [apiVersion, kind]] of closestFirst.entries())
    interpreters.setDefinition(`n${9 - i}`, { target: { apiVersion, kind }, rules });
  for (const i of closestFirst.keys()) {
    expect((await interpreters.health(oven)).rule).toBe(`ResourceInterpreter n${9 - i}`);
    expect(interpreters.setDefinition(`n${9 - i}`, undefined)).toEqual(['a.example.com/Oven']);
  }
  expect((await interpreters.health(oven)).rule).toBe('general');
  expect(interpreters.setDefinition('other', { target: { apiVersion: '*.org/*', kind: '*' }, rules })).toEqual([]);
});
