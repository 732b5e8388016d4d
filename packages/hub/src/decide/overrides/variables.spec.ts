import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { overridesFor } from './overrides.ts';
import { ClusterVariables, couldGive } from './variables.ts';

const annotations = {
  'example.com/url': 'https://a/$&?${cluster.name}',
  size: ' 3\n',
  huge: '9007199254740993',
  empty: '',
  word: '0x10',
  large: 'x'.repeat(200_000),
};
const east = { name: 'east', labels: { tier: '2' }, annotations };
const fillIn = (value: unknown) => new ClusterVariables(east).fillIn(value);

test.each([
  ['${cluster.annotations.example.com/url}', annotations['example.com/url']],
  ['${cluster.annotations.none:-a:-b|c}/x', 'a:-b|c/x'],
  ['${cluster.labels.none:-}', ''],
  ['${cluster.annotations.empty:-other}', ''],
  ['${cluster.labels.tier}', '2'],
  ['${cluster.labels.tier|number}', 2],
  ['${cluster.annotations.size|number:-1}', 3],
  ['${cluster.annotations.none|number:--0.5}', -0.5],
  ['${cluster.annotations.huge|number}', 9007199254740993n],
  ['${cluster.annotations.size|number}Gi', '3Gi'],
  ['$${cluster.annotations.none:-${OTHER}}', '$${cluster.annotations.none:-${OTHER}}'],
])('%s', (text, expected) => expect(fillIn([text])).toEqual([expected]));

test.each([
  ['${cluster.annotations.constructor}', 'the cluster has no annotation constructor'],
  ['${cluster.annotations.word|number}', '"0x10", which is not a number'],
  ['${cluster.annotations.empty|number:-1}', 'not a number'],
  ['${cluster.annotations.size|int}', 'is not a variable'],
  ['${cluster.annotations.size:=1}', 'is not a variable'],
  ['${cluster.annotations.none:-${cluster.name}}', 'cannot hold braces'],
  ['${cluster.annotations.large}'.repeat(6), 'more than 1 MiB'],
])('refuses %s', (text, message) => expect(() => fillIn(text)).toThrow(message));

test('keys, paths and names stay text', () => {
  const tier = '${cluster.labels.tier|number}';
  const overrides = [
    { patch: { [tier]: tier } },
    { jsonPatch: [{ op: 'add' as const, path: `/${tier}`, value: tier }] },
    { dataFrom: { name: tier } },
  ];
  expect(overridesFor(overrides, east)).toMatchObject([
    { patch: { 2: 2 } },
    { jsonPatch: [{ path: '/2', value: 2 }] },
    { dataFrom: { name: '2' } },
  ]);
});

test('a template could give exactly the names that the same pattern matches', async () => {
  const word = fc.stringMatching(/^[ab-]{0,3}$/);
  await fc.assert(
    fc.property(fc.array(word, { minLength: 1, maxLength: 4 }), fc.stringMatching(/^[ab-]{0,7}$/), (parts, name) => {
      expect(couldGive(parts.join('${cluster.labels.a:-b}'), name)).toBe(
        new RegExp(`^${parts.join('.*')}$`).test(name),
      );
    }),
    { seed: 19, numRuns: 2000 },
  );
});
