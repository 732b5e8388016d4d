import { WorkQueue, type Log, type Outcome } from '@skein/kube';

const AT_ONCE = 16;
/** After this long, a reconcile stops counting against the shared limit. It still counts against its own flow's. */
const TURN_MS = 1000;
/** Caps the reconciles that may run past their turn, so that a slow API server does not get ever more requests. */
const MOST_OVERDUE = 112;

interface Flow {
  queue: WorkQueue;
  keys: Set<string>;
}

const flowOf = (key: string): string => key.slice(0, key.lastIndexOf('/'));

/**
 * A work queue with one flow for each kind and namespace, which is what admission webhooks select by. The flows take
 * turns, so a long or hanging flow delays the others by one turn at most.
 */
export class FairQueue {
  readonly #handle: (key: string) => Promise<Outcome>;
  readonly #log: Log;
  readonly #flows = new Map<string, Flow>();
  readonly #waiting: (() => void)[] = [];
  #running = 0;
  #overdue = 0;
  #stopped = false;

  constructor(handle: (key: string) => Promise<Outcome>, log: Log) {
    this.#handle = handle;
    this.#log = log;
  }

  add(key: string): void {
    if (this.#stopped) return;
    const flow = this.#flows.get(flowOf(key)) ?? {
      queue: new WorkQueue({
        name: 'apply',
        reconcile: (due) => this.#inTurn(due),
        concurrency: AT_ONCE,
        log: this.#log,
      }),
      keys: new Set<string>(),
    };
    this.#flows.set(flowOf(key), flow);
    flow.keys.add(key);
    flow.queue.add(key);
  }

  /** Call this when the object has left the inventory. A flow is stopped when its last key is forgotten. */
  forget(key: string): void {
    const flow = this.#flows.get(flowOf(key));
    if (!flow?.keys.delete(key) || flow.keys.size > 0) return;
    this.#flows.delete(flowOf(key));
    void flow.queue.stop();
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await Promise.all([...this.#flows.values()].map(({ queue }) => queue.stop()));
  }

  async #inTurn(key: string): Promise<Outcome> {
    await new Promise<void>((resolve) => {
      this.#waiting.push(resolve);
      this.#grantTurns();
    });
    let overdue = 0;
    const timer = setTimeout(() => {
      this.#overdue += overdue = 1;
      this.#grantTurns();
    }, TURN_MS);
    try {
      return this.#stopped ? undefined : await this.#handle(key);
    } finally {
      clearTimeout(timer);
      this.#running--;
      this.#overdue -= overdue;
      this.#grantTurns();
    }
  }

  #grantTurns(): void {
    while (this.#waiting.length > 0 && this.#running < AT_ONCE + Math.min(this.#overdue, MOST_OVERDUE)) {
      this.#running++;
      this.#waiting.shift()?.();
    }
  }
}
