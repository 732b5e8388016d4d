// Starting an API server costs more than most spec files spend on their tests, so the files of one run share them.
// A borrower connects, sends one line with its request, and reads one line with its loan. The loan lasts as long as the
// connection.
import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { isDeepStrictEqual } from 'node:util';
import { messageOf, sleep, type KubeClient } from '@skein/kube';
import { startApiServer } from '../plane/api-server.ts';
import type { Loan, LoanRequest } from '../plane/borrow.ts';
import { scratchDirectory } from '../process/janitor.ts';
import { readContents, restoreContents, type Contents } from './contents.ts';

/** Each takes about 400 MiB. */
const MOST_IDLE = 24;
/** A server writes a few objects of its own just after it is ready. */
const SETTLE_MS = 200;
/**
 * How often to restore a server's etcd before giving up. The second pass finds no change unless something still writes.
 */
const MOST_LOOKS = 20;

/** Installs what every hub would. The server then counts as new, and so keeps it from loan to loan. */
export type PrepareForHub = (client: KubeClient) => Promise<unknown>;

interface Pooled {
  server: Awaited<ReturnType<typeof startApiServer>>;
  /** What its etcd held, and the API groups that it served, when it was new. */
  contents: Contents;
  groups: string;
}

/** Lends API servers, and empties each before it is lent again. They end with this process at the latest. */
export class ApiServerPool {
  /** Oldest first. `emptied` gives `undefined` for a server that could not be emptied. */
  readonly #idle: { request: string; emptied: Promise<Pooled | undefined> }[] = [];
  readonly #server = createServer((socket) => void this.#serve(socket));
  readonly #prepareForHub: PrepareForHub;

  constructor(prepareForHub: PrepareForHub) {
    this.#prepareForHub = prepareForHub;
  }

  /** Returns the path of the socket that borrowers connect to. */
  async listen(): Promise<string> {
    const path = join(scratchDirectory('pool'), 'socket');
    await once(this.#server.listen(path), 'listening');
    return path;
  }

  /** Stops the idle servers now, and the others as they come back. */
  async close(): Promise<void> {
    this.#server.close();
    await Promise.all(this.#idle.splice(0).map(async ({ emptied }) => (await emptied)?.server.stop()));
  }

  async #serve(socket: Socket): Promise<void> {
    const closed = new Promise((resolve) => socket.on('close', resolve).on('error', () => {}));
    const answer = (loan: Loan): boolean => socket.write(`${JSON.stringify(loan)}\n`);
    try {
      const [request] = (await once(createInterface(socket), 'line')) as [string];
      const pooled =
        (await this.#takeIdle(request)) ?? (await start(JSON.parse(request) as LoanRequest, this.#prepareForHub));
      answer({ address: pooled.server.address });
      await closed;
      if (!this.#server.listening) return await pooled.server.stop();
      this.#idle.push({ request, emptied: empty(pooled) });
      if (this.#idle.length > MOST_IDLE) await (await this.#idle.shift()?.emptied)?.server.stop();
    } catch (error) {
      answer({ error: messageOf(error) });
    }
  }

  async #takeIdle(request: string): Promise<Pooled | undefined> {
    const index = this.#idle.findIndex((each) => each.request === request);
    const pooled = index < 0 ? undefined : await this.#idle.splice(index, 1)[0]?.emptied;
    if (!pooled) return undefined;
    const { etcd, apiServer } = pooled.server;
    etcd.resume();
    apiServer.resume();
    // It runs already, so this only waits until it is ready.
    await apiServer.start();
    return pooled;
  }
}

async function start({ disabledAdmission, forHub }: LoanRequest, prepareForHub: PrepareForHub): Promise<Pooled> {
  const server = await startApiServer({ name: 'pooled', disabledAdmission });
  try {
    if (forHub) await prepareForHub(server.client);
    let [earlier, contents]: Contents[] = [];
    do {
      if (contents) await sleep(SETTLE_MS);
      [earlier, contents] = [contents, await readContents(server.address.etcdUrl)];
    } while (!isDeepStrictEqual(contents, earlier));
    return { server, contents, groups: await server.client.text('GET', '/apis') };
  } catch (error) {
    await server.stop();
    throw error;
  }
}

/** Empties and pauses a server. One that does not become as new is stopped, and the next borrower starts another. */
async function empty(pooled: Pooled): Promise<Pooled | undefined> {
  const { server, contents, groups } = pooled;
  let cause = 'it still differs from a new one';
  try {
    for (let look = 0; look < MOST_LOOKS; look++) {
      const untouched = await restoreContents(server.address.etcdUrl, contents);
      if (untouched && (await server.client.text('GET', '/apis')) === groups) {
        // The timers of an idle server take 2% of a core.
        server.apiServer.pause();
        server.etcd.pause();
        return pooled;
      }
      await sleep(SETTLE_MS);
    }
  } catch (error) {
    cause = messageOf(error);
  }
  process.stderr.write(`an API server leaves the pool: ${cause}\n`);
  await server.stop();
  return undefined;
}
