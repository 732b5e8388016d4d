import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { createSecureContext } from 'node:tls';
import { urlToHttpOptions } from 'node:url';
import type { Credentials, Endpoint } from './credentials.ts';
import { messageOf } from './errors.ts';

const CREDENTIALS_MAX_AGE_MS = 60_000;
/** Below the API server's own idle limit, so that we close an idle connection first. */
const IDLE_CONNECTION_MS = 50_000;
/** How many idle connections are kept after a burst of requests. */
const IDLE_CONNECTIONS = 64;
const TCP_KEEPALIVE_MS = 10_000;

export interface HttpRequest {
  method: string;
  path: string;
  headers: Record<string, string>;
  body?: string | undefined;
  /** The request fails when the connection is silent for this long, before or during the answer. */
  silenceMs: number;
  signal?: AbortSignal | undefined;
}

interface Session extends Credentials {
  agent: http.Agent;
  fingerprint: string;
}

/** Authenticated HTTP on kept-alive connections. */
export class Transport {
  readonly #endpoint: Endpoint;
  readonly #url: URL;
  #session: Promise<Session> | undefined;
  #current: Session | undefined;
  #expiresAt = 0;

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
    this.#url = new URL(endpoint.server);
  }

  /** Resolves when the headers of the answer have arrived. */
  async send(request: HttpRequest): Promise<IncomingMessage> {
    if (!this.#session || Date.now() > this.#expiresAt) {
      this.#expiresAt = Date.now() + CREDENTIALS_MAX_AGE_MS;
      this.#session = this.#openSession();
    }
    const session = await this.#session;
    const { protocol, hostname, port } = urlToHttpOptions(this.#url);
    return new Promise((resolve, reject) => {
      let answer: IncomingMessage | undefined;
      const outgoing = (protocol === 'http:' ? http : https).request({
        protocol,
        hostname,
        port,
        method: request.method,
        path: this.#url.pathname.replace(/\/$/, '') + request.path,
        headers: { ...session.headers, ...request.headers },
        agent: session.agent,
        timeout: request.silenceMs,
        ...(request.signal ? { signal: request.signal } : {}),
        ...(session.proxyAgent ? session.tls : {}),
      });
      outgoing.on('response', (response) => resolve((answer = response)));
      outgoing.on('timeout', () => {
        // Whatever silenced this connection has probably silenced the idle ones, and each would cost another wait.
        for (const socket of Object.values(session.agent.freeSockets).flat()) socket?.destroy();
        (answer ?? outgoing).destroy(new Error(`silent for ${request.silenceMs / 1000} s`));
      });
      outgoing.on('error', (cause) => {
        reject(new Error(`cannot reach the API server at ${this.#url.origin}: ${messageOf(cause)}`, { cause }));
      });
      if (request.body !== undefined) outgoing.setHeader('Content-Length', Buffer.byteLength(request.body));
      outgoing.end(request.body);
    });
  }

  /** The next request reads the credentials again. */
  expireCredentials(): void {
    this.#expiresAt = 0;
  }

  close(): void {
    this.#current?.agent.destroy();
  }

  async #openSession(): Promise<Session> {
    try {
      const credentials = await this.#endpoint.credentials();
      const { ca, cert, key, ...checks } = credentials.tls;
      const fingerprint = `${String(ca)}${String(cert)}`;
      let agent = this.#current?.fingerprint === fingerprint ? this.#current.agent : credentials.proxyAgent;
      const pool = {
        keepAlive: true,
        keepAliveMsecs: TCP_KEEPALIVE_MS,
        timeout: IDLE_CONNECTION_MS,
        maxFreeSockets: IDLE_CONNECTIONS,
      };
      agent ??=
        this.#url.protocol === 'http:'
          ? new http.Agent(pool)
          : new https.Agent({ ...pool, ...checks, secureContext: createSecureContext({ ca, cert, key }) });
      this.#current = { ...credentials, agent, fingerprint };
      return this.#current;
    } catch (error) {
      this.expireCredentials();
      throw error;
    }
  }
}
