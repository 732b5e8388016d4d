import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { formatAddress, parseAddress, parseDnsLabel } from './flags.ts';

test('an address survives being written and read', async () => {
  const address = fc.record({ host: fc.oneof(fc.domain(), fc.ipV4(), fc.ipV6()), port: fc.nat(65_535) });
  await fc.assert(
    fc.property(address, (given) => expect(parseAddress(formatAddress(given))).toEqual(given)),
    { seed: 5 },
  );
  expect(parseAddress(':80')).toEqual({ host: '', port: 80 });
});

test.each(['', 'hub', 'hub:', 'hub:65536', 'https://hub:443', '::1:80', 'a b:1'])('%j is no address', (text) => {
  expect(() => parseAddress(text)).toThrow('write HOST:PORT');
});

test.each(['a', '7', 'eu-west-1', 'x'.repeat(63)])('%j is a DNS label', (text) => {
  expect(parseDnsLabel(text)).toBe(text);
});

test.each(['', 'East', '-a', 'a-', 'a.b', 'a\n', 'x'.repeat(64)])('%j is no DNS label', (text) => {
  expect(() => parseDnsLabel(text)).toThrow('up to 63 lower-case letters');
});
