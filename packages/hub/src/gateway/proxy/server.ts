import { setMaxListeners } from 'node:events';
import { ServerResponse, type IncomingMessage } from 'node:http';
import { createServer } from 'node:https';
import type { Socket } from 'node:net';
import { PROXY_HEADER, PROXY_SERVER_NAME, type Address } from '@skein/common';
import { issueCertificate } from '@skein/common/pki';
import { Cache, CONFIG_MAPS, getAt, isApiError, lazily, messageOf, WorkQueue } from '@skein/kube';
import type { Endpoint, Log, Outcome } from '@skein/kube';
import { Counter } from 'prom-client';
import { PROXY, STREAMS } from '../../model/timing.ts';
import type { Installation } from '../../state/installation/installation.ts';
import { Callers } from './callers.ts';
import { badRequest, sendJson, toStatus } from './exchange.ts';
import { Router, type RouterSources } from './router.ts';

/** Where an API server publishes the CAs of its clients, for the servers that extend it. */
const AUTHENTICATION = { namespace: 'kube-system', name: 'extension-apiserver-authentication' };
const TLS = 'tls';

const requests = lazily(
  () =>
    new Counter({
      name: 'skein_proxy_requests_total',
      help: 'Requests to the API proxy that have ended, by resource and code. "hub" counts those passed through.',
      labelNames: ['resource', 'code'],
    }),
);

export interface ProxyOptions extends RouterSources {
  endpoint: Endpoint;
  installation: Installation;
  advertise: Address | undefined;
  certificateLifetimeMs: number;
}

/** The leader's Kubernetes endpoint. It speaks HTTP/1.1, which every client has and which exec needs. */
export class ApiProxy {
  readonly #options: ProxyOptions;
  readonly #log: Log;
  readonly #callers: Callers;
  readonly #router: Router;
  readonly #authentication: Cache;
  readonly #renewals: WorkQueue;
  readonly #ready = Promise.withResolvers<void>();
  readonly #unsubscribe: () => void;
  /** A peer without a good certificate gets in, since it may bring a token. */
  readonly #server = createServer({
    requestCert: true,
    rejectUnauthorized: false,
    handshakeTimeout: STREAMS.handshakeMs,
    // A token with many groups, or a long command, passes Node's default of 16 KiB.
    maxHeaderSize: 256 * 1024,
    keepAliveTimeout: PROXY.idleMs,
  });
  readonly #sockets = new Set<Socket>();
  #clientCas: string | undefined;

  constructor(options: ProxyOptions) {
    const { client, log, endpoint, installation } = options;
    const { namespace, name } = AUTHENTICATION;
    this.#options = options;
    this.#log = log;
    this.#callers = new Callers(endpoint);
    this.#router = new Router(options);
    this.#renewals = new WorkQueue({ name: 'proxy-certificate', reconcile: () => this.#renew(), log });
    this.#authentication = new Cache(client, CONFIG_MAPS, { namespace, fieldSelector: `metadata.name=${name}`, log });
    const renew = (): void => this.#renewals.add(TLS);
    this.#authentication.onChange(renew);
    void this.#authentication.whenSynced().then(renew);
    this.#unsubscribe = installation.authoritiesChanged.listen(renew);

    this.#server.on('request', (request, response) => void this.#serve(request, response, undefined));
    this.#server.on('upgrade', (request: IncomingMessage, socket: Socket, head: Buffer) => {
      const response = new ServerResponse(request);
      socket.on('error', () => {}).unshift(head);
      response.shouldKeepAlive = false;
      response.assignSocket(socket);
      response.on('finish', () => socket.destroySoon());
      void this.#serve(request, response, socket);
    });
    // Node starts to time slow requests out when a server listens, and this one is only handed connections.
    this.#server.emit('listening');
  }

  /** Resolves once it has a certificate, and knows those of its clients. */
  whenReady(): Promise<void> {
    return this.#ready.promise;
  }

  accept(socket: Socket): void {
    this.#sockets.add(socket.on('close', () => this.#sockets.delete(socket)));
    this.#server.emit('connection', socket);
  }

  stop(): Promise<void> {
    this.#unsubscribe();
    this.#authentication.stop();
    this.#server.close();
    for (const socket of this.#sockets) socket.destroy();
    this.#callers.close();
    return this.#renewals.stop();
  }

  async #renew(): Promise<Outcome> {
    const { installation, advertise, certificateLifetimeMs: lifetimeMs } = this.#options;
    if (!this.#authentication.synced) return undefined;
    const { certificatePem: cert, keyPem: key } = await issueCertificate(installation.identity.authority, {
      commonName: PROXY_SERVER_NAME,
      hosts: [...new Set([PROXY_SERVER_NAME, 'localhost', '127.0.0.1', ...(advertise ? [advertise.host] : [])])],
      usages: ['server'],
      lifetimeMs,
    });
    const clientCas = getAt(this.#authentication.get(AUTHENTICATION), '/data/client-ca-file') as string | undefined;
    // An empty list trusts no CA, whereas none at all would trust the public ones.
    this.#server.setSecureContext({ cert, key, ca: clientCas ? [clientCas] : [], minVersion: 'TLSv1.2' });
    if (clientCas !== this.#clientCas) for (const socket of this.#sockets) socket.destroy();
    this.#clientCas = clientCas;
    this.#ready.resolve();
    return { afterMs: lifetimeMs / 3 };
  }

  async #serve(request: IncomingMessage, response: ServerResponse, socket: Socket | undefined): Promise<void> {
    const over = new AbortController();
    let resource = 'hub';
    setMaxListeners(0, over.signal);
    response.setHeader(PROXY_HEADER, 'true');
    (socket ?? response).on('close', () => {
      over.abort();
      requests().inc({ resource, code: response.statusCode });
    });
    try {
      const [, path, search] = /^(\/[^?]*)\??(.*)$/s.exec(request.url ?? '') ?? [];
      if (path === undefined) throw badRequest('the path must begin with a slash');
      const caller = await this.#callers.identify(request);
      const exchange = { request, response, socket, caller, query: new URLSearchParams(search), signal: over.signal };
      const route = await this.#router.route(exchange, path);
      resource = route.name;
      await route.serve();
    } catch (error) {
      if (over.signal.aborted) return;
      if (!isApiError(error)) this.#log.debug('a request to the proxy failed', { error: messageOf(error) });
      // An answer that has begun is cut off, so that the caller does not take it for a whole one.
      if (response.headersSent) return void response.destroy();
      const status = toStatus(error);
      sendJson(response, status, status.code);
    }
  }
}
