import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { followLabels, strictest } from './pod-security.ts';

const ENFORCE = 'pod-security.kubernetes.io/enforce';
const LEVELS = ['', 'privileged', 'baseline', 'restricted'];

/** `restricted@v1.30` is a level with its version. */
function labels(text: string): Record<string, string> {
  const [level, version] = text.split('@');
  return { ...(level && { [ENFORCE]: level }), ...(version && { [`${ENFORCE}-version`]: version }) };
}

function follow(live: string, lastSet: string, wanted: string, placed = false) {
  const { patch, set } = followLabels({ live: labels(live), lastSet: labels(lastSet), wanted: labels(wanted), placed });
  const after = Object.entries({ ...labels(live), ...patch }).filter(([, value]) => value !== null);
  return { after: Object.fromEntries(after) as Record<string, string>, set, patch };
}

test.each([
  ['', '', 'restricted@v1.30', false, 'restricted@v1.30'],
  ['restricted@v1.30', 'restricted@v1.30', 'baseline', false, 'baseline'],
  ['restricted', 'restricted', '', false, ''],
  ['restricted', 'baseline', 'privileged', false, 'restricted'],
  ['restricted', '', '', false, 'restricted'],
  ['privileged', 'restricted', 'restricted', false, 'restricted'],
  ['privileged', '', 'restricted', true, 'privileged'],
  ['restricted@v1.30', 'restricted@v1.30', 'restricted', true, 'restricted'],
])(
  '"%s", last set to "%s", under the hub\'s "%s" (placed: %s) becomes "%s"',
  (live, lastSet, wanted, placed, result) => {
    expect(follow(live, lastSet, wanted, placed).after).toEqual(labels(result));
  },
);

test("never loosens a level that is not the agent's, and has nothing to do a second time", async () => {
  const level = fc.constantFrom(...LEVELS);
  const property = fc.property(level, level, level, fc.boolean(), (live, lastSet, wanted, placed) => {
    const { after, set } = follow(live, lastSet, wanted, placed);
    const loosened = LEVELS.indexOf(after[ENFORCE] ?? '') < LEVELS.indexOf(live);
    expect(loosened && live !== lastSet).toBe(false);
    expect(follow(after[ENFORCE] ?? '', set[ENFORCE] ?? '', wanted, placed).patch).toEqual({});
  });
  await fc.assert(property, { seed: 15, numRuns: 300 });
});

test('of assignments that disagree, takes the strictest', () => {
  expect(strictest(['', 'restricted@v1.30', 'baseline@latest'].map(labels))).toEqual(labels('restricted@v1.30'));
});
