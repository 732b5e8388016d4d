import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { formatAddress, type Address } from '@skein/common';
import { backoffMs, lazily, messageOf } from '@skein/kube';
import { Gauge } from 'prom-client';
import { BACKOFF, STREAMS } from '../model/timing.ts';

const SOCKET_OPTIONS = { noDelay: true, keepAlive: true, keepAliveInitialDelay: STREAMS.tcpKeepAliveMs };

/** Where connections go: to this replica's own gateway, to the leader's address, or nowhere while neither can serve. */
export type Route = { accept(socket: Socket): void } | Address | undefined;

const passedThrough = lazily(
  () => new Gauge({ name: 'skein_passed_through_connections', help: 'Connections that a standby relays.' }),
);

function sameRoute(a: Route, b: Route): boolean {
  return a && b && 'host' in a && 'host' in b ? formatAddress(a) === formatAddress(b) : a === b;
}

/** A port for agents, or for the API proxy's users. A standby relays the bytes, so TLS runs all the way to the leader. */
export class Listener {
  readonly #server = createServer({ ...SOCKET_OPTIONS, pauseOnConnect: true }, (socket) => this.#accept(socket));
  /** Connections not yet served, each with the function that gives up its present try. */
  readonly #held = new Map<Socket, () => void>();
  readonly #served = new Set<Socket>();
  #route: Route;
  #refusing = false;

  static async bind(address: Address, flag: string = '--grpc-listen'): Promise<Listener> {
    const listener = new Listener();
    try {
      // A whole fleet connects at once after a restart.
      await once(listener.#server.listen({ ...address, backlog: 4096 }), 'listening');
    } catch (cause) {
      throw new Error(`cannot serve ${flag} ${formatAddress(address)}: ${messageOf(cause)}`, { cause });
    }
    // Running out of file descriptors fails one accept, and must not end the process.
    listener.#server.on('error', () => {});
    passedThrough().set(0);
    return listener;
  }

  get address(): Address {
    const { address: host, port } = this.#server.address() as AddressInfo;
    return { host, port };
  }

  /** Cuts the connections of the old route, so that their agents come back by the new one. */
  route(route: Route): void {
    if (sameRoute(route, this.#route)) return;
    this.#route = route;
    for (const socket of this.#served) socket.destroy();
    for (const socket of this.#held.keys()) this.#dispatch(socket, 0);
  }

  /** Turns new connections away. The port stays bound until the process ends: see `socketIdOf`. */
  refuse(): void {
    this.#refusing = true;
    for (const socket of this.#held.keys()) socket.destroy();
  }

  #accept(socket: Socket): void {
    if (this.#refusing) return void socket.destroy();
    const limit = setTimeout(() => this.#held.has(socket) && socket.destroy(), STREAMS.holdMs);
    socket.on('error', () => {});
    socket.on('close', () => {
      clearTimeout(limit);
      this.#held.get(socket)?.();
      this.#held.delete(socket);
      this.#served.delete(socket);
    });
    this.#dispatch(socket, 0);
  }

  #dispatch(socket: Socket, failures: number): void {
    const route = this.#route;
    this.#held.get(socket)?.();
    this.#held.set(socket, () => {});
    if (!route || socket.destroyed) return;
    if ('host' in route) return this.#relay(socket, route, failures);
    this.#held.delete(socket);
    this.#served.add(socket);
    route.accept(socket);
  }

  #relay(socket: Socket, leader: Address, failures: number): void {
    const upstream = connect({ ...leader, ...SOCKET_OPTIONS, timeout: STREAMS.relayConnectMs });
    const retry = (): void => {
      const timer = setTimeout(
        () => this.#dispatch(socket, failures + 1),
        backoffMs(failures + 1, BACKOFF.firstMs, BACKOFF.maxMs),
      );
      this.#held.set(socket, () => clearTimeout(timer));
    };
    this.#held.set(socket, () => upstream.off('close', retry).destroy());
    upstream.on('error', () => {});
    upstream.on('timeout', () => upstream.destroy());
    upstream.on('close', retry);
    upstream.on('connect', () => {
      this.#held.delete(socket);
      this.#served.add(socket);
      passedThrough().inc();
      upstream.setTimeout(0).off('close', retry);
      upstream.on('close', () => {
        passedThrough().dec();
        socket.destroy();
      });
      socket.on('close', () => upstream.destroy());
      socket.pipe(upstream).pipe(socket);
    });
  }
}
