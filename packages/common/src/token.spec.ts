import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { createAuthority } from './pki.ts';
import { caPin, decodeTokenRecord, formatToken, hashTokenSecret, newToken, parseToken } from './token.ts';

fc.configureGlobal({ seed: 7, numRuns: 300 });

const hex = (length: number) => fc.stringMatching(new RegExp(`^[0-9a-f]{${length}}$`));
const token = fc.record({ id: hex(8), secret: hex(32), pin: hex(64) });

test('a token is read however it was pasted', async () => {
  await fc.assert(
    fc.property(token, fc.nat(120), fc.constantFrom('\n', '\r\n  ', ' ', '\ufeff'), (parts, at, space) => {
      const text = formatToken(parts);
      expect(parseToken(text.slice(0, at) + space + text.slice(at) + space)).toEqual(parts);
    }),
  );
});

test('a damaged token is refused without being repeated', async () => {
  await fc.assert(
    fc.property(token, fc.nat(112), fc.constantFrom('', 'xx', '"', '\u0000'), (parts, at, damage) => {
      const text = formatToken(parts);
      expect(() => parseToken(text.slice(0, at) + damage + text.slice(at + 1))).toThrow(
        /^the join token (is cut short or damaged|does not start with "skein1\."): make one with "[a-z -]+"$/,
      );
    }),
  );
  expect(() => parseToken(' \n')).toThrow('is empty');
});

test('a new token pins the CA, and is stored only as a hash', async () => {
  const { certificatePem: caPem } = await createAuthority('test', 60_000);
  const made = newToken({ caPem, ttlMs: 60_000, uses: 2, labels: { env: 'prod' } });
  const [{ secret, pin }, record] = [parseToken(made.token), decodeTokenRecord(made.secret)];
  expect(pin).toBe(caPin(caPem));
  expect(record).toMatchObject({ secretHash: hashTokenSecret(secret), uses: 2, labels: { env: 'prod' } });
  expect(JSON.stringify([record, made.secret])).not.toContain(secret);
});

test('a Secret that holds anything else is no record', async () => {
  await fc.assert(
    fc.property(fc.oneof(fc.json(), fc.string(), fc.constant('{"format":2,"usedBy":[]}')), (text) => {
      const data = { 'token.json': Buffer.from(text).toString('base64') };
      return decodeTokenRecord({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'x' }, data }) === undefined;
    }),
  );
});
