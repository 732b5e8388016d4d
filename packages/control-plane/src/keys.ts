import { randomBytes } from 'node:crypto';
import { SkeinError } from '@skein/common';
import { createAuthority, generateKeyPem, type KeyedCertificate } from '@skein/common/pki';
import { SECRETS, type KubeClient, type KubeObject } from '@skein/kube';
import { filesOf, secretWith, type Installation } from './secret.ts';

const FORMAT_VERSION = '1';
const AUTHORITY_LIFETIME_MS = 30 * 365 * 86_400_000;

/** The keys that are made once for a control plane and never change. All its certificates are issued from these. */
export interface Keys {
  /** Signs the API server's certificate and those of its clients. */
  authority: KeyedCertificate;
  /** A separate CA for etcd, so that no client of the API server can connect to etcd. */
  etcdAuthority: KeyedCertificate;
  serviceAccountKeyPem: string;
  /** 32 bytes in base64, which encrypt Secrets in etcd. */
  encryptionKey: string;
  etcdMembers: number;
}

export function keysSecretName({ name }: Installation): string {
  return `${name}-keys`;
}

export async function generateKeys(etcdMembers: number): Promise<Keys> {
  return {
    authority: await createAuthority('skein-control-plane', AUTHORITY_LIFETIME_MS),
    etcdAuthority: await createAuthority('skein-etcd', AUTHORITY_LIFETIME_MS),
    serviceAccountKeyPem: generateKeyPem(),
    encryptionKey: randomBytes(32).toString('base64'),
    etcdMembers,
  };
}

export function keysSecret(installation: Installation, keys: Keys): KubeObject {
  const secret = secretWith(installation, keysSecretName(installation), {
    version: FORMAT_VERSION,
    'ca.crt': keys.authority.certificatePem,
    'ca.key': keys.authority.keyPem,
    'etcd-ca.crt': keys.etcdAuthority.certificatePem,
    'etcd-ca.key': keys.etcdAuthority.keyPem,
    'service-account.key': keys.serviceAccountKeyPem,
    'encryption.key': keys.encryptionKey,
    'etcd-members': String(keys.etcdMembers),
  });
  return { ...secret, immutable: true };
}

/**
 * Reads the keys, or returns `undefined` if there are none. It throws on unreadable keys, so that they are never
 * replaced.
 */
export async function readKeys(client: KubeClient, installation: Installation): Promise<Keys | undefined> {
  const at = { namespace: installation.namespace, name: keysSecretName(installation) };
  const secret = await client.get(SECRETS, at);
  if (!secret) return undefined;
  const files = filesOf(secret);
  const unreadable = (cause: string): never => {
    throw new SkeinError('InvalidInput', `the Secret ${at.namespace}/${at.name} ${cause}`);
  };
  const file = (name: string): string => files[name] || unreadable(`lacks ${name}: restore it from your copy`);
  if (file('version') !== FORMAT_VERSION) unreadable('was written by a later Skein: upgrade');
  return {
    authority: { certificatePem: file('ca.crt'), keyPem: file('ca.key') },
    etcdAuthority: { certificatePem: file('etcd-ca.crt'), keyPem: file('etcd-ca.key') },
    serviceAccountKeyPem: file('service-account.key'),
    encryptionKey: file('encryption.key'),
    etcdMembers: Number(file('etcd-members')),
  };
}
