import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { addQuantities, formatQuantity, parseQuantity, quantityOrZero } from './quantity.ts';

test.each([
  [['0.5'], '500m'],
  [['1000'], '1k'],
  [['1.5Gi'], '1536Mi'],
  [['0.5Ki'], '512'],
  [['12e6'], '12e6'],
  [['1e-10'], '1e-9'],
  [['500m', '1.5'], '2'],
  [['0', '512Mi', '512Mi'], '1Gi'],
  [['1G', '1Gi'], '2073741824'],
  [['1Ki', '-1Ki'], '0'],
])('%j adds up to %s', (terms, sum) => {
  expect(formatQuantity(addQuantities(terms.map(parseQuantity)))).toBe(sum);
});

test.each(['', 'Mi', '1 Gi', '1GB', '1e9999', '1.2.3', {}])('refuses %j', (text) => {
  expect(() => parseQuantity(text)).toThrow('is not a quantity');
});

test('formatting loses nothing', async () => {
  const quantities = fc.record({
    nanos: fc
      .tuple(fc.bigInt(-5000n, 5000n), fc.nat(6), fc.nat(4))
      .map(([n, a, b]) => n * 1000n ** BigInt(a) * 1024n ** BigInt(b)),
    format: fc.constantFrom('decimal', 'binary', 'exponent'),
  });
  await fc.assert(
    fc.property(quantities, (quantity) => parseQuantity(formatQuantity(quantity)).nanos === quantity.nanos),
    { seed: 4, numRuns: 1000 },
  );
});

test.each([
  ['1500m', 1.5],
  ['4', 4],
  ['16Gi', 16 * 2 ** 30],
  ['8Ki', 8192],
  ['2k', 2000],
  ['1e3', 1000],
  [undefined, 0],
])('the quantity %s is %d', (text, value) => expect(quantityOrZero(text)).toBe(value));
