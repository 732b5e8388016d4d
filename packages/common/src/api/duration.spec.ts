import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { parseDurationMs } from './duration.ts';

fc.configureGlobal({ seed: 3, numRuns: 500 });

test('a duration is the sum of its parts', async () => {
  const unit = fc.constantFrom(...Object.entries({ ms: 1, s: 1e3, m: 6e4, h: 36e5, d: 864e5 }));
  await fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(9999), unit), { minLength: 1, maxLength: 4 }), (parts) => {
      const text = parts.map(([amount, [name]]) => `${amount}.5${name}`).join('');
      return parseDurationMs(text) === parts.reduce((sum, [amount, [, ms]]) => sum + (amount + 0.5) * ms, 0);
    }),
  );
});

test.each(['', '5', 's', '-1s', '1 s', '1S', '1.s', '1e3s', '1s\n', '1w', '9999999999s'])('%j is refused', (text) => {
  expect(() => parseDurationMs(text)).toThrow('is not a duration');
});

test('any text is refused or gives a finite time', async () => {
  await fc.assert(
    fc.property(fc.stringMatching(/^[0-9.msdh-]{0,6}$/), (text) => {
      try {
        return parseDurationMs(text) >= 0 && Number.isFinite(parseDurationMs(text));
      } catch (error) {
        return String(error).includes('is not a duration');
      }
    }),
  );
});
