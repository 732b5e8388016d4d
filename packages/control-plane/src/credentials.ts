// What each part of the dedicated control plane is given. The skein-hub chart mounts these Secrets by name.
import { createPublicKey } from 'node:crypto';
import type { CertificateOptions, KeyedCertificate } from '@skein/common/pki';
import type { Keys } from './keys.ts';
import type { Files, Installation } from './secret.ts';

/** Always in the API server's certificate, so that a kubeconfig can reach it under any address. */
export const API_SERVER_NAME = 'skein-api-server';
const LOOPBACK = ['localhost', '127.0.0.1'];
/** The API server, from another container of its pod. */
const SAME_POD = 'https://127.0.0.1:6443';

export interface ControlPlane extends Installation {
  etcdMembers: number;
  /** More DNS names and IP addresses for the API server's certificate. */
  hosts: string[];
  lifetimeMs: number;
}

export interface Credential {
  secretName: string;
  /** Each becomes `STEM.crt` and `STEM.key`. */
  certificates: Record<string, { authority: KeyedCertificate; options: CertificateOptions }>;
  files: Files;
}

export function apiServerSecretName({ name }: Installation): string {
  return `${name}-api-server`;
}

export function planCredentials(plane: ControlPlane, keys: Keys): Credential[] {
  return [
    etcdCredential(plane, keys),
    apiServerCredential(plane, keys),
    clientCredential(plane, keys, 'controllers', { commonName: 'system:kube-controller-manager' }),
    clientCredential(plane, keys, 'hub', { commonName: 'skein:hub' }),
    clientCredential(plane, keys, 'installer', { commonName: 'skein:installer', organization: 'system:masters' }),
    clientCredential(plane, keys, 'authorizer', { commonName: 'skein:authorizer' }, SAME_POD),
  ];
}

function etcdCredential({ name, namespace, etcdMembers, lifetimeMs }: ControlPlane, keys: Keys): Credential {
  const members = Array.from({ length: etcdMembers }, (_, i) => `${name}-etcd-${i}.${name}-etcd.${namespace}.svc`);
  const hosts = [...members, ...LOOPBACK];
  return {
    // The name includes the member count, so that pods from a chart with another count cannot start and outvote the
    // etcd members that have the data.
    secretName: `${name}-etcd-of-${etcdMembers}`,
    certificates: {
      tls: {
        authority: keys.etcdAuthority,
        options: { commonName: 'etcd', usages: ['server', 'client'], hosts, lifetimeMs },
      },
    },
    files: { 'ca.crt': keys.etcdAuthority.certificatePem },
  };
}

function apiServerCredential(plane: ControlPlane, keys: Keys): Credential {
  const { lifetimeMs } = plane;
  const hosts = [...new Set([API_SERVER_NAME, serviceHost(plane), ...LOOPBACK, ...plane.hosts])];
  const secretbox = { keys: [{ name: 'first', secret: keys.encryptionKey }] };
  return {
    secretName: apiServerSecretName(plane),
    certificates: {
      tls: {
        authority: keys.authority,
        options: { commonName: API_SERVER_NAME, usages: ['server'], hosts, lifetimeMs },
      },
      'etcd-client': {
        authority: keys.etcdAuthority,
        options: { commonName: API_SERVER_NAME, usages: ['client'], lifetimeMs },
      },
    },
    files: {
      'ca.crt': keys.authority.certificatePem,
      'etcd-ca.crt': keys.etcdAuthority.certificatePem,
      'service-account.key': keys.serviceAccountKeyPem,
      'service-account.pub': createPublicKey(keys.serviceAccountKeyPem)
        .export({ type: 'spki', format: 'pem' })
        .toString(),
      'encryption.json': JSON.stringify({
        apiVersion: 'apiserver.config.k8s.io/v1',
        kind: 'EncryptionConfiguration',
        resources: [{ resources: ['secrets'], providers: [{ secretbox }] }],
      }),
    },
  };
}

function clientCredential(
  plane: ControlPlane,
  keys: Keys,
  part: string,
  subject: Pick<CertificateOptions, 'commonName' | 'organization'>,
  server: string = `https://${serviceHost(plane)}:443`,
): Credential {
  // Clients read again a certificate that their kubeconfig names as a file, but not one that it embeds.
  const kubeconfig = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'hub', cluster: { server, 'certificate-authority': 'ca.crt' } }],
    users: [{ name: part, user: { 'client-certificate': 'tls.crt', 'client-key': 'tls.key' } }],
    contexts: [{ name: 'hub', context: { cluster: 'hub', user: part } }],
    'current-context': 'hub',
  };
  return {
    secretName: `${plane.name}-${part}-client`,
    certificates: {
      tls: { authority: keys.authority, options: { ...subject, usages: ['client'], lifetimeMs: plane.lifetimeMs } },
    },
    files: { 'ca.crt': keys.authority.certificatePem, kubeconfig: JSON.stringify(kubeconfig) },
  };
}

function serviceHost({ name, namespace }: Installation): string {
  return `${name}-api-server.${namespace}.svc`;
}
