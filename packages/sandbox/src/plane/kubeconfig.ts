import { writeFileSync } from 'node:fs';
import type { KeyedCertificate } from '@skein/common/pki';
import { stringify } from 'yaml';

/** All that a client needs to reach one API server as one user. */
export interface Access {
  /** Names the context, its cluster and its user. */
  name: string;
  server: string;
  caPem: string;
  user: KeyedCertificate;
  namespace?: string | undefined;
}

function base64(text: string): string {
  return Buffer.from(text).toString('base64');
}

/** Writes a self-contained kubeconfig whose current context is the first. Returns `path`. */
export function writeKubeconfig(path: string, contexts: Access[]): string {
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': contexts[0]?.name,
    contexts: contexts.map(({ name, namespace }) => ({ name, context: { cluster: name, user: name, namespace } })),
    clusters: contexts.map(({ name, server, caPem }) => ({
      name,
      cluster: { server, 'certificate-authority-data': base64(caPem) },
    })),
    users: contexts.map(({ name, user }) => ({
      name,
      user: { 'client-certificate-data': base64(user.certificatePem), 'client-key-data': base64(user.keyPem) },
    })),
  };
  writeFileSync(path, stringify(config, { lineWidth: 0 }), { mode: 0o600 });
  return path;
}
