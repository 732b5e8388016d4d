import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import type { ClusterReferences, References } from '../../model/references.ts';
import { trackReferences, usersByDependency } from './references.ts';

const using = (dependency: string | undefined): ClusterReferences =>
  new Map([['', new Map([['web', dependency === undefined ? undefined : new Map([[dependency, 'Required']])]])]]);
const tracked = ({ entries }: Pick<References, 'entries'>) => [...usersByDependency(entries).keys()].sort();

test('a reference is tracked from when any cluster is sent it until it has ended on all, across leaders', async () => {
  const name = fc.constantFrom('a', 'b', 'c');
  const step = fc.record({ sent: fc.tuple(name, name), ended: fc.boolean(), newLeader: fc.boolean() });
  await fc.assert(
    fc.property(fc.array(step, { maxLength: 12 }), (steps) => {
      let before: References | Pick<References, 'entries'> = { entries: new Map() };
      let [expected, lastSent] = [new Set<string>(), new Set<string>()];
      for (const [index, { sent, ended, newLeader }] of steps.entries()) {
        if (newLeader) before = { entries: before.entries };
        const current = new Map(sent.map((each, cluster) => [String(cluster), using(each)]));
        before = trackReferences({ current, before, hasEnded: () => ended });
        if (ended && !newLeader && index > 0) expected = lastSent;
        lastSent = new Set(sent);
        expected = expected.union(lastSent);
        expect(tracked(before)).toEqual([...expected].sort());
      }
    }),
    { seed: 12, numRuns: 300 },
  );
});

test('while a hook has not answered, what its object referred to stays', () => {
  let before: References | Pick<References, 'entries'> = { entries: new Map() };
  for (const dependency of ['a', undefined, undefined, undefined])
    before = trackReferences({ current: new Map([['east', using(dependency)]]), before, hasEnded: () => true });
  expect(tracked(before)).toEqual(['a']);
});
