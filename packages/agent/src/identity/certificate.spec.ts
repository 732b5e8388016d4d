import { expect, test } from '@jest/globals';
import { createAuthority, issueCertificate } from '@skein/common/pki';
import { expiresAtMs, renewAtMs } from './certificate.ts';
import type { Identity } from './identity-store.ts';

test('renews at two thirds of the lifetime, and at once when another CA signs', async () => {
  const [ca, next] = await Promise.all([createAuthority('ca', 60_000), createAuthority('ca', 60_000)]);
  const issued = await issueCertificate(ca, { commonName: 'east', usages: ['client'], lifetimeMs: 9000 });
  const identity = { ...issued, caPems: [ca.certificatePem, next.certificatePem] } as Identity;
  expect(expiresAtMs(identity) - renewAtMs(identity)).toBe(3000);
  expect(renewAtMs({ ...identity, caPems: identity.caPems.toReversed() })).toBe(0);
});
