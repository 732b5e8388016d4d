import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { CLUSTER_NAME_PATTERN, generatedName, keyOfId, labelValue, objectKey, parseObjectKey } from './names.ts';
import { truncate } from '../text.ts';

fc.configureGlobal({ seed: 13, numRuns: 300 });

const anyText = fc.oneof(
  fc.string({ unit: 'binary', maxLength: 80 }),
  fc.stringMatching(/^[a-z.-]{0,300}$/, { size: 'max' }),
);

test('a generated name is always a DNS label', async () => {
  await fc.assert(fc.property(fc.array(anyText), (parts) => CLUSTER_NAME_PATTERN.test(generatedName(parts, parts))));
});

test('names differ when their identities do, even if they read the same', () => {
  expect(generatedName(['a-b', 'c'], ['a-b', 'c'])).not.toBe(generatedName(['a', 'b-c'], ['a', 'b-c']));
  const long = 'a'.repeat(252);
  expect(labelValue(`${long}b`)).not.toBe(labelValue(`${long}c`));
  expect([labelValue(long).length, labelValue('web.v2')]).toEqual([63, 'web.v2']);
});

test("an object's key gives back its identity", async () => {
  const name = fc.string({ minLength: 1 }).filter((text) => !text.includes('/'));
  const namespace = fc.constantFrom(undefined, 'shop');
  await fc.assert(
    fc.property(fc.constantFrom('', 'apps'), fc.record({ name, namespace }), (group, metadata) => {
      const key = objectKey({ apiVersion: group ? `${group}/v1` : 'v1', kind: 'Thing', metadata });
      expect(parseObjectKey(key)).toEqual({ group, kind: 'Thing', ...metadata });
      expect(keyOfId(parseObjectKey(key))).toBe(key);
    }),
  );
});

test('cut text fits, and holds no half of a character', async () => {
  await fc.assert(
    fc.property(anyText, fc.integer({ min: 1, max: 40 }), (text, max) => {
      const cut = truncate(text, max);
      return cut.length <= max && cut.isWellFormed() && (text.length > max ? cut.endsWith('…') : cut === text);
    }),
  );
});
