import { once, type EventEmitter } from 'node:events';
import pLimit, { type LimitFunction } from 'p-limit';
import { Overrun } from './guard.ts';

export const TIME_LIMIT_MS = 1000;
export const MEMORY_MIB = 64;
const IDLE_MS = 60_000;

/** `spent` means that the worker should not be used again. */
export type Reply<Result> = { results: Result } | { error: string; spent?: boolean };

/** A thread or process that sends a message when it is ready, and then one {@link Reply} for each call. */
export interface PoolWorker<Call> {
  events: EventEmitter;
  send(call: Call): void;
  /** Whether the worker keeps this process alive. */
  hold(held: boolean): void;
  kill(): void;
}

export interface PoolOptions<Call> {
  /** What the workers run, as errors name it, such as `the script`. */
  subject: string;
  size: number;
  start: () => PoolWorker<Call>;
}

/** Workers for users' code. There is none until one is needed, another only when all are busy, and idle ones end. */
export class WorkerPool<Call, Result> {
  readonly #options: PoolOptions<Call>;
  readonly #limit: LimitFunction;
  readonly #idle = new Map<PoolWorker<Call>, NodeJS.Timeout>();

  constructor(options: PoolOptions<Call>) {
    this.#options = options;
    this.#limit = pLimit(options.size);
  }

  run(call: Call): Promise<Result> {
    return this.#limit(async () => {
      const worker = this.#takeIdle() ?? (await this.#start());
      const reply = await this.#exchange(worker, call);
      if ('error' in reply && reply.spent) worker.kill();
      else this.#rest(worker);
      if ('error' in reply) throw new Error(reply.error);
      return reply.results;
    });
  }

  /** Ends the idle workers. None keeps the process alive. */
  close(): void {
    for (const worker of this.#idle.keys()) this.#retire(worker);
  }

  async #start(): Promise<PoolWorker<Call>> {
    const { start, subject } = this.#options;
    const worker = start();
    // A failure matters only to a call in progress, which listens for itself.
    worker.events.on('error', () => {});
    worker.events.on('exit', (_, signal?: string) => {
      this.#retire(worker);
      // V8 aborts a process whose heap is full.
      const cause = signal === 'SIGABRT' ? `needs more than ${MEMORY_MIB} MiB` : 'could not be run: its worker ended';
      worker.events.emit('error', new Error(`${subject} ${cause}`));
    });
    await once(worker.events, 'message');
    return worker;
  }

  async #exchange(worker: PoolWorker<Call>, call: Call): Promise<Reply<Result>> {
    const overrun = new AbortController();
    // The main thread may have been the slow one, so let an answer that has already arrived be read before timing out.
    const timer = setTimeout(() => setImmediate(() => overrun.abort()), TIME_LIMIT_MS);
    try {
      worker.send(call);
      const [reply] = (await once(worker.events, 'message', { signal: overrun.signal })) as [Reply<Result>];
      return reply;
    } catch (error) {
      worker.kill();
      if (!overrun.signal.aborted) throw error;
      throw new Overrun(`${this.#options.subject} ran for more than ${TIME_LIMIT_MS / 1000} s`);
    } finally {
      clearTimeout(timer);
    }
  }

  /** Takes the most recently used idle worker, so that the spare ones stay idle and expire. */
  #takeIdle(): PoolWorker<Call> | undefined {
    const worker = [...this.#idle.keys()].at(-1);
    if (!worker) return undefined;
    clearTimeout(this.#idle.get(worker));
    this.#idle.delete(worker);
    worker.hold(true);
    return worker;
  }

  #rest(worker: PoolWorker<Call>): void {
    worker.hold(false);
    this.#idle.set(worker, setTimeout(() => this.#retire(worker), IDLE_MS).unref());
  }

  #retire(worker: PoolWorker<Call>): void {
    clearTimeout(this.#idle.get(worker));
    this.#idle.delete(worker);
    worker.kill();
  }
}
