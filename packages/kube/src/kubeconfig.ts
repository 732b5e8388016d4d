// Finds, merges and reads kubeconfigs by kubectl's rules. The `KubeConfig` of @kubernetes/client-node drops several
// fields, and refuses a whole file for one entry that is not in use.
import { existsSync, readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { messageOf } from './errors.ts';
import { isRecord } from './json.ts';

const POD_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

export interface KubeconfigOptions {
  /** The file's path. Default, as in kubectl: `KUBECONFIG` or else `~/.kube/config`, then the pod's service account. */
  kubeconfig?: string | undefined;
  context?: string | undefined;
  /** For a server, as in controller-runtime: `KUBECONFIG`, or else the pod's service account, or else the home file. */
  inClusterFirst?: boolean;
}

export interface ClusterEntry {
  server?: string;
  'certificate-authority'?: string;
  'certificate-authority-data'?: string;
  'insecure-skip-tls-verify'?: boolean | string;
  'tls-server-name'?: string;
  'proxy-url'?: string;
  extensions?: { name: string; extension: unknown }[];
}

export interface ExecEntry {
  apiVersion?: string;
  command?: string;
  args?: string[];
  env?: { name: string; value?: string }[];
  installHint?: string;
  interactiveMode?: string;
  provideClusterInfo?: boolean | string;
}

export interface UserEntry {
  'client-certificate'?: string;
  'client-certificate-data'?: string;
  'client-key'?: string;
  'client-key-data'?: string;
  token?: string;
  tokenFile?: string;
  /** The spelling of @kubernetes/client-node. */
  'token-file'?: string;
  username?: string;
  password?: string;
  exec?: ExecEntry;
  'auth-provider'?: object;
  as?: string;
  'as-uid'?: string;
  'as-groups'?: string[];
  'as-user-extra'?: Record<string, string[]>;
}

/** The context in use, with every path made absolute. */
export interface Context {
  cluster: ClusterEntry & { server: string };
  user: UserEntry;
  namespace: string;
}

interface Kubeconfig {
  current: string;
  clusters: Map<string, ClusterEntry>;
  users: Map<string, UserEntry>;
  contexts: Map<string, { cluster?: string; user?: string; namespace?: string }>;
}

/** kubectl reads YAML 1.1, in which `yes` and `on` are true as well. */
export function isTrue(value: boolean | string | undefined): boolean {
  return /^(true|yes|y|on)$/i.test(String(value));
}

/** The first document of a file. An error gives its place and never its text, which may hold credentials. */
async function parseFile(path: string): Promise<Record<string, unknown>> {
  const bytes = readFileSync(path);
  // Windows PowerShell redirects output as UTF-16.
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  // The parser does not take a lone CR for a line break.
  const text = new TextDecoder(encoding).decode(bytes).replaceAll(/\r\n?/g, '\n');
  // An agent in a pod has no kubeconfig, and never loads the parser.
  const { parseAllDocuments } = await import('yaml');
  const [document] = parseAllDocuments(text, { merge: true, uniqueKeys: false, logLevel: 'error' });
  const [error] = document?.errors ?? [];
  if (error) throw new Error(`line ${error.linePos?.[0].line} is not valid YAML (${error.code})`);
  const content: unknown = document?.toJS() ?? {};
  if (!isRecord(content)) throw new Error('it holds no clusters, users or contexts');
  return content;
}

function resolvePaths(entry: Record<string, unknown>, folder: string): void {
  for (const key of ['certificate-authority', 'client-certificate', 'client-key', 'tokenFile', 'token-file']) {
    if (entry[key] && typeof entry[key] === 'string') entry[key] = resolve(folder, entry[key]);
  }
  // A command without a slash is looked up on PATH.
  const { exec } = entry as UserEntry;
  if (typeof exec?.command === 'string' && exec.command.includes('/')) exec.command = resolve(folder, exec.command);
}

/** The first file to set a name or the current context wins. Entries are checked only when they are used. */
async function mergeFiles(paths: string[]): Promise<Kubeconfig> {
  const merged: Kubeconfig = { current: '', clusters: new Map(), users: new Map(), contexts: new Map() };
  for (const path of paths) {
    const file = await parseFile(path).catch((cause: unknown) => {
      throw new Error(`cannot read the kubeconfig ${path}: ${messageOf(cause)}`, { cause });
    });
    merged.current ||= String((file['current-context'] as string | undefined) ?? '');
    for (const kind of ['cluster', 'user', 'context'] as const) {
      const entries: Map<string, object> = merged[`${kind}s`];
      for (const { name, [kind]: entry } of [file[`${kind}s`]].flat().filter(isRecord)) {
        if (!isRecord(entry) || entries.has(String(name))) continue;
        resolvePaths(entry, dirname(path));
        entries.set(String(name), entry);
      }
    }
  }
  return merged;
}

function podNamespace(env: NodeJS.ProcessEnv, account: string): string {
  const file = join(account, 'namespace');
  return env['POD_NAMESPACE'] || (existsSync(file) && readFileSync(file, 'utf8').trim()) || 'default';
}

function podContext(env: NodeJS.ProcessEnv, account: string): Context {
  const { KUBERNETES_SERVICE_HOST: host = '', KUBERNETES_SERVICE_PORT: port = '443' } = env;
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  return {
    cluster: { server, 'certificate-authority': join(account, 'ca.crt') },
    user: { tokenFile: join(account, 'token') },
    namespace: podNamespace(env, account),
  };
}

/** `account` is the folder in which a pod finds its service account. */
export async function readContext(
  options: KubeconfigOptions,
  env: NodeJS.ProcessEnv = process.env,
  account = POD_ACCOUNT,
): Promise<Context> {
  const listed = (env['KUBECONFIG'] ?? '').split(delimiter).filter(Boolean);
  const named = options.kubeconfig || listed.length > 0;
  if (options.inClusterFirst && !named && env['KUBERNETES_SERVICE_HOST']) return podContext(env, account);

  const wanted = listed.length > 0 ? listed : [join(env['HOME'] || homedir(), '.kube', 'config')];
  const paths = options.kubeconfig ? [options.kubeconfig] : wanted.filter((path) => existsSync(path));
  const config = await mergeFiles(paths);
  const name = options.context || config.current;
  const inPod = env['KUBERNETES_SERVICE_HOST'] && existsSync(join(account, 'token'));
  // A server whose kubeconfig is missing or empty must not turn to the cluster that happens to host it.
  if (!name && inPod && !options.inClusterFirst) return podContext(env, account);
  if (paths.length === 0) {
    throw new Error(`no kubeconfig found at ${wanted.join(' or ')}: create it, pass --kubeconfig or set KUBECONFIG`);
  }

  const context = config.contexts.get(name);
  if (!context) {
    const known = [...config.contexts.keys()].join(', ') || 'none';
    throw new Error(`the kubeconfig has no usable context "${name}" (it has: ${known})`);
  }
  const cluster = config.clusters.get(String(context.cluster));
  if (typeof cluster?.server !== 'string' || cluster.server === '') {
    throw new Error(`the kubeconfig's context "${name}" has no server: check its cluster "${context.cluster ?? ''}"`);
  }
  return {
    cluster: { ...cluster, server: cluster.server },
    user: config.users.get(String(context.user)) ?? {},
    namespace: String(context.namespace || (inPod ? podNamespace(env, account) : 'default')),
  };
}
