import { once } from 'node:events';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { formatAddress, parseAddress } from '@skein/common';
import { LOOPBACK, reservePort } from '../process/ports.ts';

/** A loopback TCP relay that can fail the way networks do. */
export class TcpProxy {
  /** Where it listens, as `HOST:PORT`. */
  readonly address: string;
  /** Where new connections go, as `HOST:PORT`. May be changed. */
  target: string;
  /** How long bytes take in each direction, on connections that are made from now on. Bandwidth has no limit. */
  delayMs = 0;
  /** Totals since the start. */
  readonly seen = { connections: 0, bytesToTarget: 0, bytesFromTarget: 0 };
  readonly #server: Server;
  readonly #sockets = new Set<Socket>();
  readonly #silenced = new WeakSet<Socket>();
  #state: 'open' | 'cut' | 'black-hole' = 'open';

  private constructor(port: number, target: string) {
    this.address = formatAddress({ host: LOOPBACK, port });
    this.target = target;
    this.#server = createServer({ noDelay: true }, (socket) => this.#accept(socket)).listen(port, LOOPBACK);
  }

  static async start(target: string): Promise<TcpProxy> {
    const proxy = new TcpProxy(await reservePort(), target);
    await once(proxy.#server, 'listening');
    return proxy;
  }

  /** Resets the open connections. New ones are unaffected. */
  reset(): void {
    for (const socket of this.#sockets) {
      if (socket.connecting) socket.destroy();
      else socket.resetAndDestroy();
    }
    this.#sockets.clear();
  }

  /** Resets the open connections, and each new one until `restore`. */
  cut(): void {
    this.#state = 'cut';
    this.reset();
  }

  /** The open connections stay open and never carry anything again, not even a close. New ones are unaffected. */
  silence(): void {
    for (const socket of this.#sockets) {
      this.#silenced.add(socket);
      socket.unpipe().resume();
    }
  }

  /** Silences the open connections, and each new one until `restore`. */
  blackHole(): void {
    this.#state = 'black-hole';
    this.silence();
  }

  /** New connections work again. Silenced ones are reset, unless the client must find out by itself. */
  restore({ keepSilenced = false }: { keepSilenced?: boolean } = {}): void {
    if (this.#state === 'black-hole' && !keepSilenced) this.reset();
    this.#state = 'open';
  }

  async stop(): Promise<void> {
    if (!this.#server.listening) return;
    this.cut();
    await once(this.#server.close(), 'close');
  }

  #accept(client: Socket): void {
    this.seen.connections++;
    this.#track(client);
    if (this.#state === 'cut') return void client.resetAndDestroy();
    if (this.#state === 'black-hole') return void client.resume();
    const server = this.#track(connect({ ...parseAddress(this.target), noDelay: true }));
    this.#relay(client, server, 'bytesToTarget');
    this.#relay(server, client, 'bytesFromTarget');
  }

  #track(socket: Socket): Socket {
    this.#sockets.add(socket);
    return socket.on('close', () => this.#sockets.delete(socket)).on('error', () => {});
  }

  #relay(from: Socket, to: Socket, counter: 'bytesToTarget' | 'bytesFromTarget'): void {
    const { delayMs } = this;
    const later = (action: () => void): void => (delayMs > 0 ? void setTimeout(action, delayMs) : action());
    if (delayMs === 0) from.pipe(to);
    from.on('data', (chunk) => {
      if (this.#silenced.has(from)) return;
      this.seen[counter] += chunk.length;
      if (delayMs > 0) later(() => to.write(chunk));
    });
    from.on('close', () => {
      if (!this.#silenced.has(from)) later(() => to.destroySoon());
    });
  }
}
