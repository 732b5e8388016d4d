import { X509Certificate } from 'node:crypto';
import type { Identity } from './identity-store.ts';

/** The hub starts each certificate this far in the past. */
const BACKDATED_MS = 5 * 60_000;

export function expiresAtMs({ certificatePem }: Identity): number {
  return new X509Certificate(certificatePem).validToDate.getTime();
}

/** When to renew: at two thirds of the lifetime, or at once when the hub has begun to sign with another CA. */
export function renewAtMs({ certificatePem, caPems: [signerPem] }: Identity): number {
  const certificate = new X509Certificate(certificatePem);
  if (signerPem && !certificate.verify(new X509Certificate(signerPem).publicKey)) return 0;
  const issuedAt = certificate.validFromDate.getTime() + BACKDATED_MS;
  return issuedAt + ((certificate.validToDate.getTime() - issuedAt) * 2) / 3;
}
