import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { Agent, RequestOptions } from 'node:https';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import type { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { messageOf } from './errors.ts';

export interface KubeconfigOptions {
  /** The file's path. Default: `KUBECONFIG`, then the pod's service account, then `~/.kube/config`. */
  kubeconfig?: string | undefined;
  context?: string | undefined;
}

export interface Credentials {
  headers: Record<string, string>;
  tls: Pick<RequestOptions, 'ca' | 'cert' | 'key' | 'rejectUnauthorized' | 'servername'>;
  /** Set when the kubeconfig has a `proxy-url`. */
  proxyAgent?: Agent | undefined;
}

/** An API server and the way to prove who we are to it. */
export interface Endpoint {
  server: string;
  /** The context's namespace, or `default`. */
  namespace: string;
  /** Reads the credentials afresh: tokens and certificates rotate. */
  credentials(): Promise<Credentials>;
}

interface RawUser {
  name: string;
  user?: { tokenFile?: string };
}

/** The library is large, so it is loaded only by code that connects. A thread that runs Lua scripts never does. */
async function emptyConfig(): Promise<KubeConfig> {
  const library = await import('@kubernetes/client-node/dist/config.js');
  return new library.KubeConfig();
}

/** `KubeConfig` drops `tokenFile`, so a file that has one is parsed again. Few do, and the others never load the parser. */
async function usersWithTokenFiles(text: string): Promise<RawUser[]> {
  if (!text.includes('tokenFile')) return [];
  const { parse } = await import('yaml');
  // The parser does not take a lone CR for a line break. Its warnings would print a line, which may hold credentials.
  return (parse(text.replaceAll(/\r\n?/g, '\n'), { logLevel: 'error' }) as { users?: RawUser[] }).users ?? [];
}

/** Merges files as kubectl does: the first to set a name or the current context wins. */
async function loadFiles(paths: string[], tokenFiles: Map<string, string>): Promise<KubeConfig> {
  const merged = await emptyConfig();
  for (const path of paths) {
    const file = await emptyConfig();
    try {
      const text = await readFile(path, 'utf8');
      if (text.trim() === '') continue;
      file.loadFromFile(path);
      for (const { name, user } of await usersWithTokenFiles(text)) {
        if (user?.tokenFile && !merged.getUser(name)) tokenFiles.set(name, resolve(dirname(path), user.tokenFile));
      }
    } catch (cause) {
      // A YAML error goes on to quote the file, which holds credentials.
      throw new Error(`cannot read the kubeconfig ${path}: ${messageOf(cause).split('\n')[0]}`, { cause });
    }
    merged.clusters.push(...file.clusters.filter(({ name }) => !merged.getCluster(name)));
    merged.users.push(...file.users.filter(({ name }) => !merged.getUser(name)));
    merged.contexts.push(...file.contexts.filter(({ name }) => !merged.getContextObject(name)));
    merged.currentContext ||= file.currentContext;
  }
  return merged;
}

async function loadConfig(kubeconfig: string | undefined, tokenFiles: Map<string, string>): Promise<KubeConfig> {
  if (kubeconfig) return loadFiles([kubeconfig], tokenFiles);
  const listed = (process.env['KUBECONFIG'] ?? '').split(delimiter).filter(Boolean);
  if (listed.length > 0) return loadFiles(listed.some(existsSync) ? listed.filter(existsSync) : listed, tokenFiles);
  if (process.env['KUBERNETES_SERVICE_HOST']) {
    const config = await emptyConfig();
    config.loadFromCluster();
    return config;
  }
  const home = join(homedir(), '.kube', 'config');
  if (!existsSync(home)) throw new Error(`no kubeconfig found: pass --kubeconfig, set KUBECONFIG or create ${home}`);
  return loadFiles([home], tokenFiles);
}

export async function loadEndpoint(options: KubeconfigOptions = {}): Promise<Endpoint> {
  const tokenFiles = new Map<string, string>();
  const config = await loadConfig(options.kubeconfig, tokenFiles);
  if (options.context) config.setCurrentContext(options.context);
  const context = config.getContextObject(config.currentContext);
  const cluster = config.getCurrentCluster();
  if (!context || !cluster) {
    const known = config.contexts.map(({ name }) => name).join(', ') || 'none';
    throw new Error(`the kubeconfig has no usable context "${config.currentContext ?? ''}" (it has: ${known})`);
  }
  const tokenFile = tokenFiles.get(context.user);
  return {
    server: cluster.server,
    namespace: context.namespace ?? 'default',
    async credentials() {
      const request: RequestOptions = {};
      await config.applyToHTTPSOptions(request);
      const headers = { ...(request.headers as Record<string, string> | undefined) };
      if (tokenFile) headers['Authorization'] = `Bearer ${(await readFile(tokenFile, 'utf8')).trim()}`;
      if (request.auth) headers['Authorization'] = `Basic ${Buffer.from(request.auth).toString('base64')}`;
      const { ca, cert, key } = request;
      const servername = cluster.tlsServerName;
      return {
        headers,
        tls: { ca, cert, key, rejectUnauthorized: !cluster.skipTLSVerify, ...(servername ? { servername } : {}) },
        proxyAgent: cluster.proxyUrl ? (request.agent as Agent) : undefined,
      };
    },
  };
}
