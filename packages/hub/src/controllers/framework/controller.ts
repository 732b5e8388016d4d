import { WorkQueue, type WorkQueueOptions } from '@skein/kube';
import { HOUSEKEEPING, MAX_RETRY_MS } from '../../model/timing.ts';
import type { Events } from '../../state/cache/change.ts';

type Keys = Iterable<string> | string | undefined | false;

/** Says which keys an event makes due. */
export interface Watch {
  start(add: (key: string, delayMs: number) => void): () => void;
}

/** For each event, the keys that `keysOf` gives are reconciled, after `delayMs` if that is given. */
export function watch<Event>(events: Events<Event>, keysOf: (event: Event) => Keys, delayMs: number = 0): Watch {
  return {
    start: (add) =>
      events.listen((event) => {
        const keys = keysOf(event);
        for (const key of typeof keys === 'string' ? [keys] : keys || []) add(key, delayMs);
      }),
  };
}

export interface ControllerOptions extends WorkQueueOptions {
  watches: readonly Watch[];
  /** The keys to reconcile at the start. */
  initial?: Iterable<string>;
  /** Keys with the same result share a queue, so that slow keys of one sort hold up no others. Default: one queue. */
  queueOf?: (key: string) => string;
}

/** Reconciles each key that its watches name, one pass at a time for each key, and again after a failure. */
export class Controller {
  readonly #options: ControllerOptions;
  readonly #queues = new Map<string, WorkQueue>();
  readonly #stopWatches: (() => void)[];
  #stopped = false;

  constructor(options: ControllerOptions) {
    this.#options = options;
    this.#stopWatches = options.watches.map((each) => each.start((key, delayMs) => this.add(key, delayMs)));
    for (const key of options.initial ?? []) this.add(key);
  }

  /** The keys that wait or run in its longest queue. */
  get backlog(): number {
    return Math.max(0, ...this.#queues.values().map(({ size }) => size));
  }

  add(key: string, delayMs: number = 0): void {
    if (this.#stopped) return;
    const queue = this.#queueFor(this.#options.queueOf?.(key) ?? '');
    if (delayMs > 0) queue.addAfter(key, delayMs);
    else queue.add(key);
  }

  /** Resolves when the passes that are under way have ended. */
  async stop(): Promise<void> {
    this.#stopped = true;
    for (const stopWatch of this.#stopWatches) stopWatch();
    await Promise.all(this.#queues.values().map((queue) => queue.stop()));
  }

  #queueFor(name: string): WorkQueue {
    const known = this.#queues.get(name);
    if (known) return known;
    for (const [other, { idle }] of this.#queues) if (idle) this.#queues.delete(other);
    const queue = new WorkQueue({ maxDelayMs: MAX_RETRY_MS, ...this.#options });
    this.#queues.set(name, queue);
    return queue;
  }
}

/** The rest between two passes of a housekeeping controller, whose one key covers all placements. */
export function housekeepingRestMs(tookMs: number): number {
  return Math.min(HOUSEKEEPING.minRestMs + 20 * tookMs, HOUSEKEEPING.maxRestMs);
}
