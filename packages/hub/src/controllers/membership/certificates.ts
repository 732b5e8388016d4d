import { createHash, createPublicKey, X509Certificate } from 'node:crypto';
import { status } from '@grpc/grpc-js';
import { caPin } from '@skein/common';
import { signCertificate, verifiedPublicKey } from '@skein/common/pki';
import type { AgentCertificate, Enrolled } from '../../model/enrolment.ts';
import { trustedPems, type Identity } from '../../model/identity.ts';
import { memoize } from '../../model/memoize.ts';
import { Refusal } from '../../model/refusal.ts';

const ORGANIZATION = 'skein:agents';
const MAX_SIGNING_REQUEST_LENGTH = 8192;

export function enrolmentOf(joiningKey: Uint8Array): string {
  return createHash('sha256').update(joiningKey).digest('hex').slice(0, 32);
}

/** The public key of a signing request, if its sender holds the private key and it is strong enough. */
export async function requestedKey(signingRequestPem: string): Promise<Uint8Array> {
  const tooLong = signingRequestPem.length > MAX_SIGNING_REQUEST_LENGTH;
  const key = tooLong ? undefined : await verifiedPublicKey(signingRequestPem).catch(() => undefined);
  if (!key) throw new Refusal(status.INVALID_ARGUMENT, 'the signing request is not PKCS #10 signed by its own key');
  const { asymmetricKeyDetails } = createPublicKey({ key: Buffer.from(key), format: 'der', type: 'spki' });
  if ((asymmetricKeyDetails?.modulusLength ?? Infinity) < 2048)
    throw new Refusal(status.INVALID_ARGUMENT, 'an RSA key must have at least 2048 bits');
  return key;
}

export function certify(identity: Identity, who: Enrolled, key: Uint8Array, lifetimeMs: number): Promise<string> {
  return signCertificate(identity.nextAuthority ?? identity.authority, key, {
    commonName: who.clusterName,
    organization: ORGANIZATION,
    organizationalUnit: who.enrolment,
    usages: ['client'],
    lifetimeMs,
  });
}

const authoritiesOf = memoize((identity: Identity) =>
  trustedPems(identity).map((pem) => ({ certificate: new X509Certificate(pem), pin: caPin(pem) })),
);

/**
 * Reads a certificate that TLS has verified. Its CA is checked again, since a connection can outlive a CA.
 * `undefined` when it is not an agent's certificate from a CA that is trusted now.
 */
export function readAgentCertificate(der: Buffer, identity: Identity): AgentCertificate | undefined {
  const certificate = new X509Certificate(der);
  const issuer = authoritiesOf(identity).find((authority) => certificate.checkIssued(authority.certificate));
  const { O, OU: enrolment, CN: clusterName } = certificate.toLegacyObject().subject ?? {};
  if (!issuer || O !== ORGANIZATION || typeof enrolment !== 'string' || typeof clusterName !== 'string')
    return undefined;
  return { clusterName, enrolment, expiresAt: certificate.validToDate, authorityPin: issuer.pin };
}
