import { expect, test } from '@jest/globals';
import { nestsDeeperThan } from '@skein/kube';
import * as fc from 'fast-check';
import { shareTextsIn } from './share-text.ts';

test('sharing texts changes no value, and gives up exactly on what nests too deeply', async () => {
  const property = fc.property(fc.json(), fc.integer({ min: 1, max: 5 }), (json, levels) => {
    const text = `{"__proto__": "a text that is long enough to share", "value": ${json}}`;
    const parsed = JSON.parse(text) as object;
    expect(shareTextsIn(parsed, levels)).toBe(!nestsDeeperThan(parsed, levels));
    expect(JSON.stringify(parsed)).toBe(JSON.stringify(JSON.parse(text)));
  });
  await fc.assert(property, { seed: 1 });
});
