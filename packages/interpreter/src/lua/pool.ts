import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { Overrun } from '../hooks/guard.ts';
import type { LuaCall, LuaReply } from './worker.ts';

const TIME_LIMIT_MS = 1000;
const MOST_THREADS = 4;
const IDLE_MS = 60_000;
const WORKER = new URL(import.meta.url.endsWith('.ts') ? 'worker.ts' : 'lua/worker.js', import.meta.url);

async function startThread(): Promise<Worker> {
  // The environment may hold credentials, and the thread needs none of it.
  const worker = new Worker(WORKER, { env: {}, execArgv: [], resourceLimits: { maxYoungGenerationSizeMb: 4 } });
  // A failure matters only to a call in progress, which listens for itself.
  worker.on('error', () => {});
  await once(worker, 'message');
  return worker;
}

async function exchange(worker: Worker, call: LuaCall): Promise<LuaReply> {
  const overrun = new AbortController();
  // The main thread may have been the slow one, so let an answer that has already arrived be read before timing out.
  const timer = setTimeout(() => setImmediate(() => overrun.abort()), TIME_LIMIT_MS);
  try {
    worker.postMessage(call);
    const [reply] = (await once(worker, 'message', { signal: overrun.signal })) as [LuaReply];
    return reply;
  } catch (error) {
    void worker.terminate();
    throw overrun.signal.aborted ? new Overrun(`the script ran for more than ${TIME_LIMIT_MS / 1000} s`) : error;
  } finally {
    clearTimeout(timer);
  }
}

/** Threads for scripts. There is none until one is needed, another only when all are busy, and idle ones end. */
export class LuaPool {
  readonly #limit = pLimit(MOST_THREADS);
  readonly #idle = new Map<Worker, NodeJS.Timeout>();

  run(call: LuaCall): Promise<unknown[]> {
    return this.#limit(async () => {
      const worker = this.#takeIdle() ?? (await startThread());
      const reply = await exchange(worker, call);
      if ('error' in reply && reply.spent) void worker.terminate();
      else this.#rest(worker);
      if ('error' in reply) throw new Error(reply.error);
      return reply.results;
    });
  }

  /** Ends the idle threads. None keeps the process alive. */
  close(): void {
    for (const worker of this.#idle.keys()) this.#retire(worker);
  }

  /** Takes the most recently used idle thread, so that the spare ones stay idle and expire. */
  #takeIdle(): Worker | undefined {
    const worker = [...this.#idle.keys()].at(-1);
    if (!worker) return undefined;
    clearTimeout(this.#idle.get(worker));
    this.#idle.delete(worker);
    worker.ref();
    return worker;
  }

  #rest(worker: Worker): void {
    worker.unref();
    this.#idle.set(worker, setTimeout(() => this.#retire(worker), IDLE_MS).unref());
  }

  #retire(worker: Worker): void {
    clearTimeout(this.#idle.get(worker));
    this.#idle.delete(worker);
    void worker.terminate();
  }
}
