import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { isIP, isIPv6, type Socket } from 'node:net';
import { connect, type SecureContext, type SecureContextOptions } from 'node:tls';
import { messageOf } from './errors.ts';
import type { HostPort, ProxyServer } from './proxy-settings.ts';
import { clientContext, connectionFault, systemAuthorities } from './trust.ts';

const TUNNEL_TIMEOUT_MS = 10_000;

function authority({ host, port }: HostPort): string {
  return `${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

/** Opens tunnels through one proxy. It starts from a socket, because grpc-js insists on making the connection itself. */
export class Tunneller {
  readonly proxy: ProxyServer;
  /** Set for an `https` proxy. */
  readonly #secureContext: SecureContext | undefined;

  /** An `https` proxy must be trusted by the system or by `ca`, since kubectl checks it against the cluster's CA. */
  constructor(proxy: ProxyServer, ca: SecureContextOptions['ca'] = []) {
    this.proxy = proxy;
    this.#secureContext =
      proxy.scheme === 'https' ? clientContext({ ca: [systemAuthorities(), ca].flat() }) : undefined;
  }

  /** Turns a connection to the proxy into one to the target, whose name the proxy looks up. A failure closes it. */
  async open(toProxy: Socket, target: HostPort, timeoutMs = TUNNEL_TIMEOUT_MS): Promise<Socket> {
    const limitMs = Math.min(timeoutMs, TUNNEL_TIMEOUT_MS);
    const failed = Promise.withResolvers<never>();
    const timer = setTimeout(() => failed.reject(new Error(`silent for ${limitMs / 1000} s`)), limitMs);
    toProxy.on('error', failed.reject);
    try {
      const opening = this.proxy.scheme.startsWith('socks')
        ? this.#socks(toProxy, target)
        : this.#http(toProxy, target);
      return await Promise.race([opening, failed.promise]);
    } catch (cause) {
      toProxy.destroy();
      throw new Error(`the proxy at ${authority(this.proxy)} opened no tunnel: ${connectionFault(cause)}`, { cause });
    } finally {
      clearTimeout(timer);
    }
  }

  async #http(toProxy: Socket, target: HostPort): Promise<Socket> {
    const { host, username, password } = this.proxy;
    const secureContext = this.#secureContext;
    const socket = secureContext
      ? connect({ socket: toProxy, secureContext, host, servername: isIP(host) ? '' : host })
      : toProxy;
    const login = Buffer.from(`${username}:${password}`).toString('base64');
    const path = authority(target);
    const headers = {
      Host: path,
      Connection: 'keep-alive',
      ...(username ? { 'Proxy-Authorization': `Basic ${login}` } : {}),
    };
    const asking = request({ method: 'CONNECT', path, headers, createConnection: () => socket }).end();
    const [{ statusCode }] = (await once(asking, 'connect')) as [IncomingMessage];
    // An error also closes the socket, and whoever uses the tunnel sees that.
    socket.on('error', () => {});
    if (statusCode !== 200) throw new Error(`it answered ${statusCode}`);
    return socket;
  }

  async #socks(toProxy: Socket, destination: HostPort): Promise<Socket> {
    const { scheme, host, port, username: userId, password } = this.proxy;
    const { SocksClient } = await import('socks');
    const proxy = { type: scheme === 'socks4' ? 4 : 5, host, port, userId, password } as const;
    const tunnel = SocksClient.createConnection({ command: 'connect', proxy, destination, existing_socket: toProxy });
    // The library's error carries its options, and so the password.
    return (await tunnel.catch((error: unknown) => Promise.reject(new Error(messageOf(error))))).socket;
  }
}
