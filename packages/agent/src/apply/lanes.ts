import { WorkQueue, type Log, type Outcome } from '@skein/kube';

const AT_ONCE = 16;
/** Work that takes longer gives up its turn, though not its place in its own lane. */
const TURN_MS = 1000;
/** An API server that is slow for everything must not be sent more and more. */
const MOST_OVERDUE = 112;

interface Lane {
  queue: WorkQueue;
  keys: Set<string>;
}

const laneName = (key: string): string => key.slice(0, key.lastIndexOf('/'));

/**
 * A queue for each kind and namespace, which is what admission webhooks select by. The lanes take turns, so one that is
 * long or hangs delays no other by more than a turn.
 */
export class Lanes {
  readonly #handle: (key: string) => Promise<Outcome>;
  readonly #log: Log;
  readonly #lanes = new Map<string, Lane>();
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
    const lane = this.#lanes.get(laneName(key)) ?? {
      queue: new WorkQueue({
        name: 'apply',
        reconcile: (due) => this.#inTurn(due),
        concurrency: AT_ONCE,
        log: this.#log,
      }),
      keys: new Set<string>(),
    };
    this.#lanes.set(laneName(key), lane);
    lane.keys.add(key);
    lane.queue.add(key);
  }

  /** The key will not be added again unless it is new. A lane ends with its last key. */
  forget(key: string): void {
    const lane = this.#lanes.get(laneName(key));
    if (!lane?.keys.delete(key) || lane.keys.size > 0) return;
    this.#lanes.delete(laneName(key));
    void lane.queue.stop();
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await Promise.all([...this.#lanes.values()].map(({ queue }) => queue.stop()));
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
