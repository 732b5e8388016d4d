import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { canonicalJson, cloneJson, jsonEqual, parseJson, stringifyJson } from './json.ts';
import { getAt, joinPointer, setAt, splitPointer } from './pointer.ts';

fc.configureGlobal({ seed: 20_240_229, numRuns: 300 });

const key = fc.oneof(fc.string(), fc.constantFrom('__proto__', 'constructor', 'toJSON', 'a/b', '~1', ''));
const integer = fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n).map((n) => (Number.isSafeInteger(Number(n)) ? Number(n) : n));
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, true, false, 0.25, Number.MAX_SAFE_INTEGER, 2n ** 53n, ':12345678901234567890'),
    integer,
    fc.string({ unit: 'binary' }),
    fc.array(tie('json'), { maxLength: 4 }),
    fc.array(fc.tuple(key, tie('json')), { maxLength: 4 }).map((entries) => Object.fromEntries(entries)),
  ),
}));

test('every value survives being written and read, in any layout', async () => {
  await fc.assert(
    fc.property(json, (value) =>
      [stringifyJson(value), stringifyJson(value, 2), canonicalJson(value)].every((text) =>
        jsonEqual(parseJson(text), value),
      ),
    ),
  );
});

test.each([
  ['9007199254740991', 9_007_199_254_740_991],
  ['9007199254740993', 9_007_199_254_740_993n],
  ['{"a":\n-9223372036854775808}', { a: -9_223_372_036_854_775_808n }],
  ['[12345678901234567.5, 1e300]', [12_345_678_901_234_568, 1e300]],
])('reads %j exactly', (text, value) => expect(parseJson(text)).toEqual(value));

test('values are equal exactly when their canonical text is', async () => {
  await fc.assert(fc.property(json, json, (a, b) => jsonEqual(a, b) === (canonicalJson(a) === canonicalJson(b))));
  expect(canonicalJson({ b: 1, c: undefined, a: [2n ** 60n] })).toBe('{"a":[1152921504606846976],"b":1}');
});

test('a pointer reaches what was set there in a clone, and touches neither the original nor a prototype', async () => {
  await fc.assert(
    fc.property(fc.array(key, { minLength: 1, maxLength: 3 }), json, (steps, value) => {
      const [pointer, original] = [joinPointer(steps), {}];
      expect(splitPointer(pointer)).toEqual(steps);
      setAt(original, pointer, value);
      const clone = cloneJson(original);
      expect(jsonEqual(clone, original)).toBe(true);
      setAt(clone, pointer, undefined);
      expect(getAt(clone, pointer)).toBeUndefined();
      expect(getAt(original, pointer)).toBe(value);
      expect(Object.keys(Object.prototype)).toEqual([]);
    }),
  );
});

test('a value is read exactly beside nesting that would overflow the stack', async () => {
  const deep = `${'['.repeat(10_000)}9007199254740993${']'.repeat(10_000)}`;
  await fc.assert(
    fc.property(json, (value) => jsonEqual(parseJson<unknown[]>(`[${stringifyJson(value)},${deep}]`)[0], value)),
    { numRuns: 40 },
  );
});
