import { X509Certificate } from 'node:crypto';
import { GROUP, shortHash } from '@skein/common';
import { issueCertificate } from '@skein/common/pki';
import type { KubeObject } from '@skein/kube';
import type { Credential } from './credentials.ts';
import { filesOf, secretWith, type Installation } from './secret.ts';

/** A digest of the authorities, subjects, hosts and lifetimes that a Secret's certificates were made from. */
const ISSUED_FOR = `${GROUP}/issued-for`;
/** Renewing early leaves two thirds of a lifetime to notice that renewal has stopped. */
const RENEW_AFTER = 1 / 3;

function requestDigest({ certificates }: Credential): string {
  const requests = Object.values(certificates).map(({ authority, options }) => [authority.certificatePem, options]);
  return shortHash(JSON.stringify(requests), 32);
}

export async function issueSecret(installation: Installation, credential: Credential): Promise<KubeObject> {
  const files = { ...credential.files };
  for (const [stem, { authority, options }] of Object.entries(credential.certificates)) {
    const { certificatePem, keyPem } = await issueCertificate(authority, options);
    files[`${stem}.crt`] = certificatePem;
    files[`${stem}.key`] = keyPem;
  }
  const secret = secretWith(installation, credential.secretName, files);
  secret.metadata.annotations = { [ISSUED_FOR]: requestDigest(credential) };
  return secret;
}

/** When the Secret's first certificate expires; 0 if one is missing or damaged. */
export function expiryMs(secret: KubeObject, credential: Credential): number {
  const files = filesOf(secret);
  const expiries = Object.keys(credential.certificates).map((stem) => {
    try {
      return files[`${stem}.key`] ? new X509Certificate(files[`${stem}.crt`] ?? '').validToDate.getTime() : 0;
    } catch {
      return 0;
    }
  });
  return Math.min(...expiries);
}

/** Whether the Secret holds what the credential asks for, and is not due for renewal. */
export function isCurrent(secret: KubeObject, credential: Credential, lifetimeMs: number, nowMs: number): boolean {
  const files = filesOf(secret);
  return (
    secret.metadata.annotations?.[ISSUED_FOR] === requestDigest(credential) &&
    Object.entries(credential.files).every(([name, text]) => files[name] === text) &&
    expiryMs(secret, credential) - nowMs > lifetimeMs * (1 - RENEW_AFTER)
  );
}
