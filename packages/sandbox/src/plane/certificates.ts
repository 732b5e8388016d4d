import { createPrivateKey } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createAuthority, generateKeyPem, issueCertificate, type KeyedCertificate } from '@skein/common/pki';
import { LOOPBACK } from '../process/ports.ts';

const LIFETIME_MS = 365 * 86_400_000;

export interface PlaneCertificates {
  authority: KeyedCertificate;
  files: Record<'ca' | 'serverCertificate' | 'serverKey' | 'serviceAccountKey', string>;
}

export async function createPlaneCertificates(name: string, directory: string): Promise<PlaneCertificates> {
  const authority = await createAuthority(`skein-sandbox-${name}`, LIFETIME_MS);
  const server = await issueCertificate(authority, {
    commonName: 'kube-apiserver',
    usages: ['server'],
    hosts: [LOOPBACK, 'localhost'],
    lifetimeMs: LIFETIME_MS,
  });
  const save = (file: string, pem: string): string => {
    writeFileSync(join(directory, file), pem, { mode: 0o600 });
    return join(directory, file);
  };
  // The API server derives the public key only from the SEC 1 form.
  const signingKey = createPrivateKey(generateKeyPem()).export({ type: 'sec1', format: 'pem' });
  const files = {
    ca: save('ca.crt', authority.certificatePem),
    serverCertificate: save('server.crt', server.certificatePem),
    serverKey: save('server.key', server.keyPem),
    serviceAccountKey: save('service-account.key', signingKey.toString()),
  };
  return { authority, files };
}

export function issueUser(authority: KeyedCertificate, user: string, group?: string): Promise<KeyedCertificate> {
  return issueCertificate(authority, {
    commonName: user,
    organization: group,
    usages: ['client'],
    lifetimeMs: LIFETIME_MS,
  });
}
