import { isApiError, messageOf } from './errors.ts';
import { silentLog, type Log } from './log.ts';
import { queueMetrics } from './metrics.ts';
import { Slice } from './slice.ts';
import { backoffMs } from './timing.ts';

/** The result of a reconcile: nothing when it is done, or when to run it again. A throw retries it with back-off. */
export type Outcome = { afterMs: number } | void;

export interface WorkQueueOptions {
  /** Labels the metrics; several queues may share one. */
  name: string;
  reconcile: (key: string) => Promise<Outcome>;
  /** Keys handled at once. Default 1. */
  concurrency?: number;
  /**
   * Keys with the same result are one flow, and flows take turns. While fewer than `concurrency` flows are at work, one
   * that has no worker gets an extra one, so it never waits for another flow's slow keys. Default: one flow.
   */
  flowOf?: (key: string) => string;
  /** First and longest wait after a failure. Defaults 50 ms and 30 s. */
  baseDelayMs?: number;
  maxDelayMs?: number;
  /** How long a key rests after a run that took `tookMs`. A lone change runs at once; a burst is coalesced. */
  restMs?: (tookMs: number, key: string) => number;
  log?: Log;
}

/** Longer waits overflow a timer. Running early is harmless: a reconcile asks again for what remains. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A queue of keys: each is handled by one worker at a time, and adds made meanwhile fold into one more run. */
export class WorkQueue {
  readonly #options: WorkQueueOptions;
  /** Key to the time it was added. */
  readonly #waiting = new Map<string, number>();
  /** The waiting keys by flow. The flow whose turn is next comes first. */
  readonly #flows = new Map<string, Set<string>>();
  /** By flow: how many of its keys are being handled. */
  readonly #workers = new Map<string, number>();
  /** Keys that run or rest, and whether they were added again meanwhile. */
  readonly #busy = new Map<string, boolean>();
  readonly #timers = new Map<string, { at: number; timer: NodeJS.Timeout }>();
  readonly #failures = new Map<string, number>();
  readonly #running = new Set<Promise<void>>();
  readonly #slice = new Slice(() => this.#startWorkers());
  #scheduled = false;
  #stopped = false;

  constructor(options: WorkQueueOptions) {
    this.#options = options;
  }

  /** Keys that wait or are being handled. */
  get size(): number {
    return this.#waiting.size + this.#running.size;
  }

  /** Whether it has nothing to do, now or later. */
  get idle(): boolean {
    return this.#waiting.size + this.#busy.size + this.#timers.size === 0;
  }

  add(key: string): void {
    if (this.#stopped || this.#waiting.has(key)) return;
    if (this.#busy.has(key)) return void this.#busy.set(key, true);
    this.#waiting.set(key, performance.now());
    const flow = this.#options.flowOf?.(key) ?? '';
    this.#flows.set(flow, (this.#flows.get(flow) ?? new Set<string>()).add(key));
    queueMetrics().adds.inc({ name: this.#options.name });
    queueMetrics().depth.inc({ name: this.#options.name });
    if (this.#scheduled) return;
    // Wait for the end of this turn, so that events that arrived together are handled together.
    this.#scheduled = true;
    setImmediate(() => {
      this.#scheduled = false;
      this.#startWorkers();
    });
  }

  /** Adds the key after a delay. If the key already has one, the earlier time wins. */
  addAfter(key: string, delayMs: number): void {
    const at = performance.now() + delayMs;
    const pending = this.#timers.get(key);
    if (this.#stopped || (pending && pending.at <= at)) return;
    clearTimeout(pending?.timer);
    const fire = (): void => {
      this.#timers.delete(key);
      this.add(key);
    };
    this.#timers.set(key, { at, timer: setTimeout(fire, Math.min(Math.max(delayMs, 0), LONGEST_TIMER_MS)) });
  }

  /** Drops the queued keys, and resolves when the running reconciles have ended. */
  async stop(): Promise<void> {
    this.#stopped = true;
    queueMetrics().depth.dec({ name: this.#options.name }, this.#waiting.size);
    this.#waiting.clear();
    this.#flows.clear();
    for (const { timer } of this.#timers.values()) clearTimeout(timer);
    await Promise.all(this.#running);
  }

  #startWorkers(): void {
    const { concurrency = 1 } = this.#options;
    // A flow that takes a turn goes to the end of the map, where this loop meets it again.
    for (const [flow, keys] of this.#flows) {
      const full = this.#running.size >= concurrency;
      if (full && this.#workers.size >= concurrency) return;
      if (full && this.#workers.has(flow)) continue;
      if (this.#slice.isOver()) return;
      const [key = ''] = keys;
      keys.delete(key);
      this.#flows.delete(flow);
      if (keys.size > 0) this.#flows.set(flow, keys);
      this.#start(flow, key);
    }
  }

  #start(flow: string, key: string): void {
    const { name } = this.#options;
    queueMetrics().depth.dec({ name });
    queueMetrics().waited.observe({ name }, (performance.now() - (this.#waiting.get(key) ?? 0)) / 1000);
    this.#waiting.delete(key);
    this.#busy.set(key, false);
    this.#workers.set(flow, (this.#workers.get(flow) ?? 0) + 1);
    const run = this.#handle(key).then(() => {
      const workers = (this.#workers.get(flow) ?? 0) - 1;
      if (workers > 0) this.#workers.set(flow, workers);
      else this.#workers.delete(flow);
      this.#running.delete(run);
      this.#startWorkers();
    });
    this.#running.add(run);
  }

  async #handle(key: string): Promise<void> {
    const { name, reconcile, restMs } = this.#options;
    const metrics = queueMetrics();
    const startedAt = performance.now();
    let result = 'success';
    try {
      const outcome = await reconcile(key);
      this.#failures.delete(key);
      if (outcome) this.addAfter(key, outcome.afterMs);
      if (outcome) result = 'requeue_after';
    } catch (error) {
      result = 'error';
      this.#retry(key, error);
    }
    const tookMs = performance.now() - startedAt;
    metrics.reconciles.inc({ controller: name, result });
    metrics.reconcileTime.observe({ controller: name }, tookMs / 1000);
    metrics.worked.observe({ name }, tookMs / 1000);
    const release = (): void => {
      const again = this.#busy.get(key);
      this.#busy.delete(key);
      if (again) this.add(key);
    };
    const rest = restMs?.(tookMs, key) ?? 0;
    if (rest >= 1) setTimeout(release, rest).unref();
    else release();
  }

  #retry(key: string, error: unknown): void {
    const { name, baseDelayMs = 50, maxDelayMs = 30_000, log = silentLog } = this.#options;
    const failures = (this.#failures.get(key) ?? 0) + 1;
    this.#failures.set(key, failures);
    queueMetrics().errors.inc({ controller: name });
    queueMetrics().retries.inc({ name });
    // Losing a race with another writer is routine, unless it keeps happening.
    const level = this.#stopped || (isApiError(error, 404, 409) && failures < 4) ? 'debug' : 'warn';
    log[level]('reconcile failed; retrying', { controller: name, key, failures, error: messageOf(error) });
    this.addAfter(key, backoffMs(failures, baseDelayMs, maxDelayMs));
  }
}
