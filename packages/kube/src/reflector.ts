import type { KubeClient, ListOptions } from './client.ts';
import { isApiError, messageOf } from './errors.ts';
import { silentLog, type Log } from './log.ts';
import type { KubeObject, ResourceRef } from './object.ts';
import { backoffMs, sleep } from './timing.ts';
import { watch } from './watch.ts';

export interface ReflectorOptions<T extends KubeObject, Kept = T> extends Omit<ListOptions, 'signal' | 'mayBeStale'> {
  /** The first list may be an old one, which the watch then brings up to date. Any later list is current. */
  quickStart?: boolean | undefined;
  /** Reduces each object as it arrives, so that a long list is never held whole. */
  keep: (object: T) => Kept;
  /** A list is about to be requested. */
  onListing?: () => void;
  /** A complete list: everything that exists. Called at the start and whenever the watch cannot be resumed. */
  onList: (items: Kept[]) => void;
  onPut: (item: Kept) => void;
  /** With a selector, the object may only have stopped matching. */
  onDelete: (item: Kept) => void;
  /** Called at each failed try, and with `undefined` once it works again. */
  onError?: ((error: unknown) => void) | undefined;
  /** Default 30. A silent connection is replaced after 1.5 times this. */
  watchTimeoutSeconds?: number | undefined;
  log?: Log | undefined;
}

/** Lists and watches one type until stopped, whatever happens to the connection or the server. */
export class Reflector<T extends KubeObject = KubeObject, Kept = T> {
  readonly #client: KubeClient;
  readonly #resource: ResourceRef;
  readonly #options: ReflectorOptions<T, Kept>;
  readonly #stopped = new AbortController();
  #attempt = new AbortController();
  #resourceVersion: string | undefined;
  #failures = 0;
  #mayBeStale: boolean;

  constructor(client: KubeClient, resource: ResourceRef, options: ReflectorOptions<T, Kept>) {
    this.#client = client;
    this.#resource = resource;
    this.#options = options;
    this.#mayBeStale = options.quickStart ?? false;
    void this.#run();
  }

  /** Drops the watch, or the wait before the next try, and lists again now. */
  relist(): void {
    this.#mayBeStale = false;
    this.#resourceVersion = undefined;
    this.#attempt.abort();
  }

  stop(): void {
    this.#stopped.abort();
    this.#attempt.abort();
  }

  async #run(): Promise<void> {
    // Callbacks must not run before the constructor's caller has its reference.
    await Promise.resolve();
    while (!this.#stopped.signal.aborted) {
      this.#attempt = new AbortController();
      const { signal } = this.#attempt;
      try {
        if (this.#resourceVersion === undefined) await this.#list(signal);
        await this.#watch(signal);
      } catch (error) {
        if (!signal.aborted) await sleep(this.#failed(error), signal);
      }
    }
  }

  async #list(signal: AbortSignal): Promise<void> {
    const items: Kept[] = [];
    let resourceVersion = '';
    const mayBeStale = this.#mayBeStale;
    this.#mayBeStale = false;
    this.#options.onListing?.();
    for await (const page of this.#client.pages<T>(this.#resource, { ...this.#options, mayBeStale, signal })) {
      for (const item of page.items) items.push(this.#options.keep(item));
      resourceVersion = page.resourceVersion;
    }
    signal.throwIfAborted();
    this.#options.onList(items);
    if (!signal.aborted) this.#resourceVersion = resourceVersion;
  }

  async #watch(signal: AbortSignal): Promise<void> {
    const { keep, onPut, onDelete, watchTimeoutSeconds: timeoutSeconds = 30 } = this.#options;
    const startedAt = Date.now();
    const resourceVersion = this.#resourceVersion ?? '';
    const onOpen = (): void => this.#recovered();
    await watch<T>(
      this.#client,
      this.#resource,
      { ...this.#options, resourceVersion, timeoutSeconds, signal, onOpen },
      (event) => {
        const seen = event.object.metadata.resourceVersion;
        if (event.type === 'DELETED') onDelete(keep(event.object));
        else if (event.type !== 'BOOKMARK') onPut(keep(event.object));
        if (!signal.aborted) this.#resourceVersion = seen;
      },
    );
    // A server that ends every watch at once must not be asked in a tight loop.
    await sleep(Math.max(0, 250 - (Date.now() - startedAt)), signal);
  }

  #recovered(): void {
    if (this.#failures === 0) return;
    this.#failures = 0;
    this.#options.onError?.(undefined);
  }

  /** Returns how long to wait before the next try. */
  #failed(error: unknown): number {
    // After a fault the server may be another one, or restored from a backup: only a list is sure to be right.
    if (!isApiError(error, 429)) this.#resourceVersion = undefined;
    if (isApiError(error, 410)) return backoffMs(1, 100, 100);
    const { plural, apiVersion } = this.#resource;
    const log = this.#options.log ?? silentLog;
    if (++this.#failures === 1)
      log.warn('watch failed; retrying', { type: `${apiVersion}/${plural}`, error: messageOf(error) });
    this.#options.onError?.(error);
    return backoffMs(this.#failures, 100, isApiError(error, 403, 404) ? 10_000 : 2000);
  }
}
