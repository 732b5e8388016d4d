import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { addQuantities, formatQuantity, parseQuantity } from './quantity.ts';
import { podRequirements } from './requirements.ts';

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

test('a pod needs the sum of its containers or its largest init container, and its overhead', () => {
  const spec = {
    nodeSelector: { disk: 'ssd' },
    overhead: { cpu: '10m' },
    initContainers: [{ resources: { requests: { cpu: '100m', memory: '1Gi' } } }],
    containers: [
      { resources: { requests: { cpu: 0.25 }, limits: { cpu: 2, memory: '128Mi', 'example.com/gpu': 1 } } },
      { resources: { requests: { cpu: '250m', 'hugepages-2Mi': '0', odd: '1' } } },
    ],
  };
  expect(podRequirements({ spec })).toEqual({
    nodeClaim: { nodeSelector: { disk: 'ssd' } },
    resourceRequest: { cpu: '510m', memory: '1Gi', 'example.com/gpu': '1' },
  });
  expect(podRequirements({ spec: { containers: [{}] } })).toBeUndefined();
});
