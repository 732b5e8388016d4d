import { expect, test } from '@jest/globals';
import { cloneJson, type KubeObject } from '@skein/kube';
import * as fc from 'fast-check';
import { Compactor } from './compact.ts';

const record = (name: string, status: object) =>
  ({ apiVersion: 'v1', kind: 'Work', metadata: { name }, spec: { clusterName: name }, status }) as KubeObject;

test('a record loses nothing but its managed fields, whatever came before it', async () => {
  const compactor = new Compactor();
  const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom('1', 1, '[]', [], null, 'null', [2n ** 60n]));
  await fc.assert(
    fc.property(fc.dictionary(fc.constantFrom('a', 'b', 'name'), value), (status) => {
      const whole = record('one', status);
      const managed = { ...cloneJson(whole), metadata: { name: 'one', managedFields: [] } };
      expect(compactor.compact(managed)).toEqual(whole);
    }),
    { seed: 1 },
  );
});

test('records share what is equal, until much else has come between them', () => {
  const compactor = new Compactor();
  const conditionsOf = (type: string) =>
    compactor.compact(record('one', { conditions: [{ type }] }))['status']['conditions'];
  const first = conditionsOf('Ready');
  expect(conditionsOf('Ready')).toBe(first);
  for (const letter of 'abc') conditionsOf(letter.repeat(3 * 1024 * 1024));
  expect(conditionsOf('Ready')).not.toBe(first);
});
