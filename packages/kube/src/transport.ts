import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { connect } from 'node:net';
import type { Readable } from 'node:stream';
import { urlToHttpOptions } from 'node:url';
import type { Credentials, Endpoint } from './credentials.ts';
import { proxyForApiServer } from './proxy-settings.ts';
import { clientContext, connectionFault } from './trust.ts';
import { Tunneller } from './tunnel.ts';

const CREDENTIALS_MAX_AGE_MS = 60_000;
/** Below the API server's own idle limit, so that we close an idle connection first. */
const IDLE_CONNECTION_MS = 50_000;
/** How many idle connections are kept after a burst of requests. */
const IDLE_CONNECTIONS = 64;
const TCP_KEEPALIVE_MS = 10_000;

export interface HttpRequest {
  method: string;
  path: string;
  /** With `Impersonate-User`, they replace all that the kubeconfig impersonates. */
  headers: Record<string, string | string[]>;
  /** For a stream, the headers must give its length or its encoding. */
  body?: string | Readable | undefined;
  /** The request fails when the connection is silent for this long, before or during the answer. */
  silenceMs: number;
  signal?: AbortSignal | undefined;
}

interface Session extends Credentials {
  agent: http.Agent;
  fingerprint: string;
}

/** Makes an agent's connections through a proxy. The agent still does their TLS, and keeps them alive. */
function useTunnels(agent: http.Agent, tunneller: Tunneller): void {
  const secure = agent instanceof https.Agent ? agent.createConnection.bind(agent) : undefined;
  const { host, port } = tunneller.proxy;
  agent.createConnection = (options, done) => {
    const toProxy = connect({ host, port, noDelay: true, keepAlive: true, keepAliveInitialDelay: TCP_KEEPALIVE_MS });
    tunneller
      .open(toProxy, { host: String(options.host), port: Number(options.port) }, options.timeout)
      .then((socket) => secure?.({ ...options, socket } as https.RequestOptions) ?? socket)
      .then(
        (socket) => done?.(null, socket),
        (error: Error) => done?.(error, toProxy),
      );
    return undefined;
  };
}

/** The kubeconfig's groups must not be added to another user whom a request impersonates. */
function mergeHeaders(session: Credentials['headers'], request: HttpRequest['headers']): Credentials['headers'] {
  if (!('Impersonate-User' in request)) return { ...session, ...request };
  const own = Object.entries(session).filter(([name]) => !name.startsWith('Impersonate-'));
  return { ...Object.fromEntries(own), ...request };
}

/** Authenticated HTTP on kept-alive connections. */
export class Transport {
  readonly #endpoint: Endpoint;
  readonly #url: URL;
  #session: Promise<Session> | undefined;
  #current: Session | undefined;
  #expiresAt = 0;
  /** The last credentials that met a 401. */
  #refused: Credentials | undefined;

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
    this.#url = new URL(endpoint.server);
  }

  /** Resolves when the headers of the answer have arrived. After a 401, the next request reads the credentials again. */
  async send(request: HttpRequest): Promise<IncomingMessage> {
    if (!this.#session || Date.now() > this.#expiresAt) {
      this.#expiresAt = Date.now() + CREDENTIALS_MAX_AGE_MS;
      this.#session = this.#openSession();
    }
    const opening = this.#session;
    const session = await opening;
    const { protocol, hostname, port } = urlToHttpOptions(this.#url);
    return new Promise((resolve, reject) => {
      let answer: IncomingMessage | undefined;
      const outgoing = (protocol === 'http:' ? http : https).request({
        protocol,
        hostname,
        port,
        method: request.method,
        path: this.#url.pathname.replace(/\/$/, '') + request.path,
        headers: mergeHeaders(session.headers, request.headers),
        agent: session.agent,
        timeout: request.silenceMs,
        ...(request.signal ? { signal: request.signal } : {}),
      });
      outgoing.on('response', (response) => {
        // Many requests may be refused at once. Only the first answer replaces the credentials that they shared.
        if (response.statusCode === 401 && this.#session === opening) {
          this.#refused = session;
          this.#session = undefined;
        }
        resolve((answer = response));
      });
      outgoing.on('upgrade', (response, socket, head) => {
        // The connection is now the caller's, as `response.socket`. An error also closes it.
        socket
          .setTimeout(0)
          .on('error', () => {})
          .unshift(head);
        resolve(response);
      });
      outgoing.on('timeout', () => {
        // Whatever silenced this connection has probably silenced the idle ones, and each would cost another wait.
        for (const socket of Object.values(session.agent.freeSockets).flat()) socket?.destroy();
        (answer ?? outgoing).destroy(new Error(`silent for ${request.silenceMs / 1000} s`));
      });
      outgoing.on('error', (cause) => {
        reject(new Error(`cannot reach the API server at ${this.#url.origin}: ${connectionFault(cause)}`, { cause }));
      });
      if (typeof request.body === 'object') return void request.body.pipe(outgoing);
      // Node would encode the headers together with a string, and so change their bytes beyond ASCII.
      const body = request.body === undefined ? undefined : Buffer.from(request.body);
      if (body) outgoing.setHeader('Content-Length', body.length);
      outgoing.end(body);
    });
  }

  close(): void {
    this.#current?.agent.destroy();
  }

  async #openSession(): Promise<Session> {
    try {
      const credentials = await this.#endpoint.credentials(this.#refused);
      const expiresAt = Date.parse(credentials.fromPlugin?.expirationTimestamp ?? '');
      if (expiresAt < this.#expiresAt) this.#expiresAt = expiresAt;
      const fingerprint = `${String(credentials.tls.ca)}${String(credentials.tls.cert)}`;
      const agent = this.#current?.fingerprint === fingerprint ? this.#current.agent : this.#newAgent(credentials.tls);
      this.#current = { ...credentials, agent, fingerprint };
      return this.#current;
    } catch (error) {
      this.#session = undefined;
      throw error;
    }
  }

  #newAgent({ ca, cert, key, ...checks }: Credentials['tls']): http.Agent {
    const pool = {
      keepAlive: true,
      keepAliveMsecs: TCP_KEEPALIVE_MS,
      timeout: IDLE_CONNECTION_MS,
      maxFreeSockets: IDLE_CONNECTIONS,
    };
    const agent =
      this.#url.protocol === 'http:'
        ? new http.Agent(pool)
        : new https.Agent({ ...pool, ...checks, secureContext: clientContext({ ca, cert, key }) });
    const proxy = proxyForApiServer(this.#url, this.#endpoint.proxyUrl);
    if (proxy) useTunnels(agent, new Tunneller(proxy, ca));
    return agent;
  }
}
