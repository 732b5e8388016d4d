import { readFile } from 'node:fs/promises';
import type { RequestOptions } from 'node:https';
import { messageOf } from './errors.ts';
import { ExecPlugin, type ExecStatus } from './exec-plugin.ts';
import { isTrue, readContext, type Context, type KubeconfigOptions, type UserEntry } from './kubeconfig.ts';

export interface Credentials {
  headers: Record<string, string | string[]>;
  /** Without a `ca`, the system's CAs are trusted. */
  tls: Pick<RequestOptions, 'ca' | 'cert' | 'key' | 'rejectUnauthorized' | 'servername'>;
  /** Set when an exec plugin gave them. */
  fromPlugin?: ExecStatus | undefined;
}

/** An API server and the way to prove who we are to it. */
export interface Endpoint {
  server: string;
  /** The context's namespace, or `default`. */
  namespace: string;
  /** The kubeconfig's `proxy-url`. Without one, the environment names the proxy. */
  proxyUrl?: string | undefined;
  /** Reads the credentials afresh: tokens and certificates rotate. `refused` are those that met a 401. */
  credentials(refused?: Credentials): Promise<Credentials>;
}

type PemField = 'certificate-authority' | 'client-certificate' | 'client-key';

/** A field that names a file, or its twin that holds the content in base64. */
async function readPem<F extends PemField>(
  entry: Partial<Record<NoInfer<F> | `${NoInfer<F>}-data`, string>>,
  field: F,
): Promise<Buffer | undefined> {
  const [path, data] = [entry[field], entry[`${field}-data`]];
  if (!path) return data ? Buffer.from(data, 'base64') : undefined;
  return readFile(path).catch((cause: unknown) => {
    throw new Error(`cannot read the ${field}: ${messageOf(cause)}`, { cause });
  });
}

/** A token file wins over a token while it can be read. */
async function readToken({ token, tokenFile, 'token-file': path = tokenFile }: UserEntry): Promise<string | undefined> {
  if (!path) return token;
  try {
    return (await readFile(path, 'utf8')).trim() || token;
  } catch (cause) {
    if (token) return token;
    throw new Error(`cannot read the token file: ${messageOf(cause)}`, { cause });
  }
}

function impersonation(user: UserEntry): Credentials['headers'] {
  const fields = Object.entries({
    User: user.as,
    Uid: user['as-uid'],
    Group: user['as-groups'],
    ...Object.fromEntries(
      Object.entries(user['as-user-extra'] ?? {}).map(([key, values]) => [`Extra-${encodeURIComponent(key)}`, values]),
    ),
  }).filter(([, values]) => values && values.length !== 0);
  if (fields.length > 0 && !user.as)
    throw new Error('the kubeconfig impersonates no user: add "as" to its other "as-" fields');
  // Node writes each character of a header as one byte, and the API server reads UTF-8.
  const asBytes = (value: unknown): string => Buffer.from(String(value)).toString('latin1');
  return Object.fromEntries(fields.map(([name, values]) => [`Impersonate-${name}`, [values].flat().map(asBytes)]));
}

/** The `oidc`, `gcp` and `azure` providers. Their library is large, so only a kubeconfig that names one loads it. */
async function loadAuthProvider({ cluster, user }: Context): Promise<() => Promise<Credentials['headers']>> {
  const config = new (await import('@kubernetes/client-node/dist/config.js')).KubeConfig();
  config.loadFromClusterAndUser(
    { name: 'cluster', server: cluster.server, skipTLSVerify: false },
    { name: 'user', authProvider: user['auth-provider'] },
  );
  return async () => {
    const request: RequestOptions = {};
    await config.applyToHTTPSOptions(request);
    return request.headers as Credentials['headers'];
  };
}

async function credentialsSource(context: Context): Promise<Endpoint['credentials']> {
  const { cluster, user } = context;
  const acting = impersonation(user);
  const plugin = user.exec && new ExecPlugin(user.exec, cluster);
  const provider = user['auth-provider'] && (await loadAuthProvider(context));
  const servername = cluster['tls-server-name'];
  const checks = {
    rejectUnauthorized: !isTrue(cluster['insecure-skip-tls-verify']),
    ...(servername ? { servername } : {}),
  };
  return async (refused) => {
    const [ca, cert, key, token] = await Promise.all([
      readPem(cluster, 'certificate-authority'),
      readPem(user, 'client-certificate'),
      readPem(user, 'client-key'),
      readToken(user),
    ]);
    if (cert && !key) throw new Error('the kubeconfig has a client certificate without its key');
    const basic = user.username && Buffer.from(`${user.username}:${user.password ?? ''}`).toString('base64');
    // As in kubectl, a plugin runs only for a user who has no other credential.
    const fromPlugin = token || basic || cert ? undefined : await plugin?.status(ca, refused?.fromPlugin);
    const bearer = token || fromPlugin?.token;
    const authorization = bearer ? `Bearer ${bearer}` : basic && `Basic ${basic}`;
    return {
      headers: { ...acting, ...(authorization ? { Authorization: authorization } : await provider?.()) },
      tls: { ca, cert: fromPlugin?.clientCertificateData || cert, key: fromPlugin?.clientKeyData || key, ...checks },
      fromPlugin,
    };
  };
}

export async function loadEndpoint(options: KubeconfigOptions = {}): Promise<Endpoint> {
  const context = await readContext(options);
  const { cluster, user, namespace } = context;
  // kubectl takes a bare HOST:PORT for plain HTTP.
  const server = (cluster.server.includes('://') ? cluster.server : `http://${cluster.server}`).replace(/\/$/, '');
  const protocol = URL.parse(server)?.protocol;
  if (protocol !== 'https:' && protocol !== 'http:') {
    throw new Error(`the kubeconfig's server ${JSON.stringify(cluster.server)} is not an https or http URL`);
  }
  // Credentials never travel over plain HTTP. A `kubectl proxy` adds its own.
  const credentials: Endpoint['credentials'] =
    protocol === 'https:' ? await credentialsSource(context) : async () => ({ headers: impersonation(user), tls: {} });
  return { server, namespace, proxyUrl: cluster['proxy-url'], credentials };
}
