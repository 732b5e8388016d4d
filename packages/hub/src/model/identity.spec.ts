import { expect, it } from '@jest/globals';
import { decodeIdentity, identitySecret, newAuthority, newIdentity, trustedPems, type Identity } from './identity.ts';

const identity = await newIdentity();
const nextAuthority = await newAuthority();

it('reads back what was stored, with the signing CA first', () => {
  const rotating = { ...identity, nextAuthority };
  expect(decodeIdentity(identitySecret(rotating))).toEqual(rotating);
  expect(trustedPems(rotating)).toEqual([nextAuthority.certificatePem, identity.authority.certificatePem]);
});

it.each([
  [{ format: 3 }, /format/],
  [{ digestKey: '' }, /missing/],
  [{ nextAuthority: { ...nextAuthority, keyPem: identity.authority.keyPem } }, /does not match/],
])('refuses a damaged identity (%#)', (damage, cause) => {
  expect(() => decodeIdentity(identitySecret({ ...identity, ...damage } as Identity))).toThrow(cause);
});

it('does not quote what it cannot parse', () => {
  const secret = { ...identitySecret(identity), data: { 'identity.json': btoa('{"keyPem":hunter2}') } };
  expect(() => decodeIdentity(secret)).toThrow(/^(?!.*hunter2).*is not JSON/);
});
