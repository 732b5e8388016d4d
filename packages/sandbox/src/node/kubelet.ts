// The part of a kubelet's API that an API server calls for logs and exec. No container runs, so a log says only that.
import { once } from 'node:events';
import { ServerResponse, type IncomingMessage } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import { createAuthority } from '@skein/common/pki';
import type { ObjectName } from '@skein/kube';
import { LOOPBACK } from '../process/ports.ts';
import type { Pod } from './pod.ts';

/**
 * An API server looks a node's name up before it asks the proxy. So it is to use only addresses of this type, which no
 * real node has. The simulated node gives its loopback address under it.
 */
export const NODE_ADDRESS_TYPE = 'None';

const LOGS = /^\/containerLogs\/([^/]+)\/([^/]+)\/([^/]+)$/;
const NO_CONTAINERS = 'this node is simulated: it runs no containers';

/** Returns true when it has taken the request. For exec or port-forward, it takes over `request.socket`. */
export type KubeletHandler = (request: IncomingMessage, response: ServerResponse) => boolean;

export class SimulatedKubelet {
  /** A test's own answers, which come first. */
  readonly handlers = new Set<KubeletHandler>();
  readonly #pod: (at: ObjectName) => Pod | undefined;
  readonly #server = createServer((request, response) => this.#answer(request, response));
  readonly #sockets = new Set<Socket>();
  #port: Promise<number> | undefined;

  constructor(pod: (at: ObjectName) => Pod | undefined) {
    this.#pod = pod;
    this.#server.on('upgrade', (request: IncomingMessage, socket: Socket) => {
      const response = new ServerResponse(request);
      socket.on('error', () => {});
      response.assignSocket(socket);
      response.on('finish', () => socket.end());
      this.#answer(request, response);
    });
    this.#server.on('connection', (socket: Socket) => {
      this.#sockets.add(socket.on('close', () => this.#sockets.delete(socket)));
    });
  }

  /** Starts to listen on loopback, if it has not yet. */
  port(): Promise<number> {
    return (this.#port ??= this.#listen());
  }

  async stop(): Promise<void> {
    await this.#port;
    this.#server.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  async #listen(): Promise<number> {
    // An API server checks a kubelet's certificate only when it is given a CA for that.
    const { certificatePem: cert, keyPem: key } = await createAuthority('simulated-kubelet', 365 * 86_400_000);
    this.#server.setSecureContext({ cert, key });
    await once(this.#server.listen(0, LOOPBACK).unref(), 'listening');
    return (this.#server.address() as AddressInfo).port;
  }

  #answer(request: IncomingMessage, response: ServerResponse): void {
    for (const handler of this.handlers) if (handler(request, response)) return;
    const { pathname, searchParams: query } = new URL(request.url ?? '/', 'https://kubelet');
    const [, namespace, name = '', container] = LOGS.exec(pathname) ?? [];
    const status = this.#pod({ namespace, name })?.status.containerStatuses?.find((each) => each.name === container);
    if (!status) return void response.writeHead(400).end(NO_CONTAINERS);

    const { state, lastState, image } = status;
    const ended = (query.get('previous') === 'true' ? undefined : state.terminated) ?? lastState.terminated;
    const running = query.get('previous') === 'true' ? undefined : state.running;
    const run = running ?? ended;
    if (!run) return void response.writeHead(400).end(`container "${container}" in pod "${name}" has no such log yet`);
    const lines = [`started ${image} (${NO_CONTAINERS})`, ...(running ? [] : [`exited with code ${ended?.exitCode}`])];
    const stamp = query.get('timestamps') === 'true' ? `${run.startedAt} ` : '';
    const first = Math.max(0, lines.length - Number(query.get('tailLines') ?? lines.length));
    response.writeHead(200, { 'Content-Type': 'text/plain' }).flushHeaders();
    for (const line of lines.slice(first)) response.write(`${stamp}${line}\n`);
    if (!running || query.get('follow') !== 'true') response.end();
  }
}
