import { BlockList, isIP, isIPv6 } from 'node:net';
import { unescape } from 'node:querystring';

export interface HostPort {
  /** An IPv6 address has no brackets. */
  host: string;
  port: number;
}

export interface ProxyServer extends HostPort {
  scheme: 'http' | 'https' | 'socks4' | 'socks5';
  username: string;
  password: string;
}

const SCHEMES: Record<string, [ProxyServer['scheme'], defaultPort: number]> = {
  'http:': ['http', 80],
  'https:': ['https', 443],
  'socks:': ['socks5', 1080],
  'socks4:': ['socks4', 1080],
  'socks4a:': ['socks4', 1080],
  'socks5:': ['socks5', 1080],
  'socks5h:': ['socks5', 1080],
};

/** `source` names the setting in an error, which never quotes the URL, since that may hold a password. */
export function parseProxy(text: string, source: string): ProxyServer {
  // A URL that comes from a Secret often ends with a line break.
  const url = URL.parse(text.includes('://') ? text : `http://${text.trim()}`);
  const known = url?.hostname && SCHEMES[url.protocol];
  if (!url || !known) throw new Error(`${source} is not a proxy's URL: write http://, https:// or socks5://HOST:PORT`);
  const [scheme, defaultPort] = known;
  const [host, port] = [url.hostname.replaceAll(/[[\]]/g, ''), Number(url.port || defaultPort)];
  return { scheme, host, port, username: unescape(url.username), password: unescape(url.password) };
}

function inRange(host: string, address: string, prefix: string | undefined): boolean {
  const [family, bits] = isIPv6(address) ? (['ipv6', 128] as const) : (['ipv4', 32] as const);
  if (!isIP(host) || Number(prefix ?? bits) > bits) return false;
  const range = new BlockList();
  range.addSubnet(address, Number(prefix ?? bits), family);
  return range.check(host, isIPv6(host) ? 'ipv6' : 'ipv4');
}

/** Whether one entry of NO_PROXY covers a target. It is `*`, a CIDR range, or an address or domain with an optional port. */
function covers(entry: string, { host, port }: HostPort): boolean {
  if (entry === '*') return true;
  const bare = isIPv6(entry) ? entry : entry.replace(new RegExp(`:${port}$`), '');
  const [, name = '', prefix] = /^(?:\*?\.)?\[?(.*?)\]?(?:\/(\d+))?$/.exec(bare) ?? [];
  if (isIP(name)) return inRange(host, name, prefix);
  return name !== '' && !isIP(host) && `.${host.toLowerCase()}`.endsWith(`.${name}`);
}

/** The proxy that `HTTPS_PROXY` or `HTTP_PROXY` names, in either case, unless `NO_PROXY` covers the target. */
export function proxyFromEnvironment(
  target: HostPort,
  variable: 'HTTPS_PROXY' | 'HTTP_PROXY',
  env: NodeJS.ProcessEnv = process.env,
): ProxyServer | undefined {
  const url = env[variable] || env[variable.toLowerCase()];
  const exceptions = (env['NO_PROXY'] || env['no_proxy'] || '').toLowerCase().split(/[\s,]+/);
  return url && !exceptions.some((entry) => covers(entry, target)) ? parseProxy(url, variable) : undefined;
}

/**
 * The proxy for an API server. As in kubectl, the kubeconfig's `proxy-url` wins, and the environment's is not used for
 * loopback. Nor is it used for a pod's own API server, because an agent's proxy is there to reach the hub.
 */
export function proxyForApiServer(
  server: URL,
  proxyUrl: string | undefined,
  env: NodeJS.ProcessEnv = process.env,
): ProxyServer | undefined {
  if (proxyUrl) return parseProxy(proxyUrl, "the kubeconfig's proxy-url");
  const secure = server.protocol === 'https:';
  const target = { host: server.hostname.replaceAll(/[[\]]/g, ''), port: Number(server.port || (secure ? 443 : 80)) };
  const direct = ['localhost', '127.0.0.0/8', '::1', env['KUBERNETES_SERVICE_HOST']?.toLowerCase() ?? ''];
  if (direct.some((entry) => covers(entry, target))) return undefined;
  return proxyFromEnvironment(target, secure ? 'HTTPS_PROXY' : 'HTTP_PROXY', env);
}
