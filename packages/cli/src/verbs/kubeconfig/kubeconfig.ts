import { writeFile } from 'node:fs/promises';
import { HUB_NAMESPACE, readHubInfo } from '@skein/common';
import { issueCertificate } from '@skein/common/pki';
import { ignoreCodes, isRecord, KubeClient, loadEndpoint, messageOf } from '@skein/kube';
import type { Command } from 'commander';
import { CLI_MANAGER, connect, connectionFlags } from '../../shell/connection.ts';
import { ownName } from '../../fleet/own-name.ts';
import { invalid } from '../../shell/exit.ts';
import { formatData, note, printData, type DataFormat } from '../../shell/output.ts';
import { findDedicatedPlane, type DedicatedPlane } from './dedicated.ts';
import { proxyKubeconfig } from './proxy.ts';
import { admitToHub, parseServiceAccount, requestToken } from './service-account.ts';

/** The chart binds this group to cluster-admin. Unlike system:masters, it loses its rights with that binding. */
const ADMIN_GROUP = 'skein:admins';
/** The longest lifetime of a user's certificate. It is capped because a certificate cannot be revoked. */
const MAX_CERTIFICATE_TTL_MS = 365 * 86_400_000;

export interface KubeconfigFlags {
  proxy?: boolean;
  user?: string;
  group?: string;
  serviceAccount?: string;
  ttl: number;
  server?: string;
  release?: string;
  outputFile?: string;
  output?: DataFormat;
}

interface Cluster {
  server: string;
  'certificate-authority-data'?: string | undefined;
  'tls-server-name'?: string | undefined;
}

interface Login {
  name: string;
  user: Record<string, string>;
  namespace?: string | undefined;
  expires: string;
}

export async function writeKubeconfig(flags: KubeconfigFlags, command: Command): Promise<void> {
  const { client } = await connect(command);
  if (flags.proxy) return output(await proxyKubeconfig(client, connectionFlags(command), flags.server), flags);
  const namespace = connectionFlags(command).namespace ?? HUB_NAMESPACE;
  const plane = await findDedicatedPlane(client, namespace, flags);
  if (plane?.portForward) {
    note(
      `The hub's API server is not exposed. Against the cluster that hosts it, keep this running:\n  ${plane.portForward}`,
    );
  }
  const [cluster, login] = plane
    ? await onDedicated(plane, client, flags)
    : await onThisServer(client, namespace, flags, command);

  const name = 'skein-hub';
  const kubeconfig = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster }],
    users: [{ name: `${login.name}@${name}`, user: login.user }],
    contexts: [{ name, context: { cluster: name, user: `${login.name}@${name}`, namespace: login.namespace } }],
    'current-context': name,
  };
  await output(kubeconfig, flags);
  note(`This kubeconfig signs in as ${login.name} until ${login.expires}.`);
}

async function output(kubeconfig: object, flags: KubeconfigFlags): Promise<void> {
  if (flags.outputFile) await writePrivately(flags.outputFile, formatData(kubeconfig, flags.output ?? 'yaml'));
  else printData(kubeconfig, flags.output ?? 'yaml');
}

async function onDedicated(plane: DedicatedPlane, host: KubeClient, flags: KubeconfigFlags): Promise<[Cluster, Login]> {
  const { server, tlsServerName, keys } = plane;
  const ca = keys.authority.certificatePem;
  const cluster = { server, 'certificate-authority-data': base64(ca), 'tls-server-name': tlsServerName };
  if (flags.ttl <= 0 || (!flags.serviceAccount && flags.ttl > MAX_CERTIFICATE_TTL_MS)) {
    throw invalid('--ttl must be above 0, and for a person at most 365d');
  }
  if (flags.user === '' || flags.serviceAccount === '') throw invalid('--user and --service-account cannot be empty');

  // The hub's audit trail then shows the name that the hosting cluster knows.
  const name = flags.user ?? (await ownName(host));
  const group = flags.group ?? (flags.user ? undefined : ADMIN_GROUP);
  const { certificatePem, keyPem } = await issueCertificate(keys.authority, {
    commonName: name,
    ...(group ? { organization: group } : {}),
    usages: ['client'],
    lifetimeMs: flags.serviceAccount ? 300_000 : flags.ttl,
  });
  if (!flags.serviceAccount) {
    const user = { 'client-certificate-data': base64(certificatePem), 'client-key-data': base64(keyPem) };
    return [cluster, { name, user, expires: new Date(Date.now() + flags.ttl).toISOString().replace(/\.\d+/, '') }];
  }

  const tls = { ca, cert: certificatePem, key: keyPem, ...(tlsServerName ? { servername: tlsServerName } : {}) };
  const credentials = { headers: {}, tls };
  const hub = new KubeClient({ server, namespace: 'default', credentials: async () => credentials }, CLI_MANAGER);
  try {
    return [cluster, await serviceAccountLogin(hub, flags.serviceAccount, flags.ttl)];
  } finally {
    hub.close();
  }
}

/** In `host` and `external` mode people already have a way to sign in, and Skein holds no key to make another. */
async function onThisServer(
  client: KubeClient,
  namespace: string,
  flags: KubeconfigFlags,
  command: Command,
): Promise<[Cluster, Login]> {
  if (!(await readHubInfo(client).catch(ignoreCodes(403)))) {
    throw invalid(
      `${client.server} is no Skein hub, and shows you no dedicated control plane in the namespace ${namespace}. ` +
        'Point --context at the cluster where the skein-hub chart is installed, and -n at its namespace',
    );
  }
  if (!flags.serviceAccount) {
    throw invalid(
      `${client.server} is the hub's own API server, so your kubeconfig already gets you in. Pass --service-account, ` +
        'or for a person on a dedicated control plane, point --context at the cluster that hosts it',
    );
  }
  const { tls } = await (await loadEndpoint(connectionFlags(command))).credentials();
  const cluster = {
    server: flags.server ?? client.server,
    'certificate-authority-data': tls.ca ? base64(String(tls.ca)) : undefined,
    'tls-server-name': tls.servername,
  };
  return [cluster, await serviceAccountLogin(client, flags.serviceAccount, flags.ttl)];
}

async function serviceAccountLogin(hub: KubeClient, text: string, ttlMs: number): Promise<Login> {
  const account = parseServiceAccount(text);
  const { token, expirationTimestamp } = await requestToken(hub, account, ttlMs);
  await admitToHub(hub, account);
  return { name: text, user: { token }, namespace: account.namespace, expires: expirationTimestamp };
}

/**
 * Writes a file that only its owner can read. It never overwrites one, which may be someone's only access to a cluster.
 */
async function writePrivately(path: string, text: string): Promise<void> {
  await writeFile(path, text, { mode: 0o600, flag: 'wx' }).catch((cause: unknown) => {
    const exists = isRecord(cause) && cause['code'] === 'EEXIST';
    throw invalid(
      exists ? `${path} exists: remove it or name another file` : `cannot write ${path}: ${messageOf(cause)}`,
      cause,
    );
  });
}

function base64(text: string): string {
  return Buffer.from(text).toString('base64');
}
