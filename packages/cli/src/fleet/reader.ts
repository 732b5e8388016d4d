import { setMaxListeners } from 'node:events';
import { GROUP } from '@skein/common';
import {
  Cache,
  isApiError,
  nameKey,
  sleep,
  type KubeClient,
  type KubeObject,
  type ListOptions,
  type ObjectName,
  type ResourceRef,
} from '@skein/kube';
import { invalid } from '../shell/exit.ts';

/** Changes within this time cause one refresh of the view. */
const COALESCE_MS = 150;
/** A watch whose connection has died silently is noticed after one and a half times this. */
const WATCH_SECONDS = 5;

/** The source of a view's objects. It lets the same code serve a one-off read and a live, watched view. */
export interface Reader {
  list<T extends KubeObject>(resource: ResourceRef, options?: ListOptions): Promise<T[]>;
  get<T extends KubeObject>(resource: ResourceRef, at: ObjectName): Promise<T | undefined>;
}

function explained(error: unknown, resource: ResourceRef, client: KubeClient): unknown {
  if (!isApiError(error, 404) || !resource.apiVersion.startsWith(`${GROUP}/`)) return error;
  return invalid(
    `${client.server} is not a Skein hub: it has no ${resource.plural}. Check --kubeconfig and --context.`,
    error,
  );
}

export function directReader(client: KubeClient): Reader {
  return {
    list: <T extends KubeObject>(resource: ResourceRef, options?: ListOptions) =>
      client.list<T>(resource, options).catch((error: unknown) => {
        throw explained(error, resource, client);
      }),
    get: (resource, at) => client.get(resource, at),
  };
}

/** Watches whatever it is asked for, from the first time on. */
export class LiveReader implements Reader {
  readonly #client: KubeClient;
  readonly #quickStart: boolean;
  readonly #caches = new Map<string, Promise<Cache>>();
  /** What stops each watch. */
  readonly #stops = new Map<string, () => void>();
  /** The watches that have been read since the last {@link stopUnread}. */
  readonly #read = new Set<string>();
  readonly #faults = new Map<string, unknown>();
  readonly #stopped = new AbortController();
  #changed = new AbortController();

  /** With `quickStart`, a first read comes from the API server's cache, as the watch does. Nothing may be decided by it. */
  constructor(client: KubeClient, { quickStart = false }: { quickStart?: boolean } = {}) {
    setMaxListeners(0, this.#stopped.signal);
    this.#client = client;
    this.#quickStart = quickStart;
  }

  /** Set while a watch is broken: what was read may then be out of date. */
  get fault(): unknown {
    return this.#faults.values().next().value;
  }

  /** Aborts when the watches stop. */
  get stopped(): AbortSignal {
    return this.#stopped.signal;
  }

  stop(): void {
    this.#stopped.abort();
    for (const stop of this.#stops.values()) stop();
  }

  /** Stops the watches that have not been read since the last call. */
  stopUnread(): void {
    for (const [key, stop] of this.#stops) {
      if (this.#read.has(key)) continue;
      stop();
      for (const map of [this.#stops, this.#caches, this.#faults]) map.delete(key);
    }
    this.#read.clear();
  }

  /** Makes {@link looks} yield, as a change does. */
  wake(): void {
    this.#changed.abort();
  }

  async list<T extends KubeObject>(resource: ResourceRef, options: ListOptions = {}): Promise<T[]> {
    const key = JSON.stringify([resource.apiVersion, resource.plural, options]);
    this.#read.add(key);
    const cache = this.#caches.get(key) ?? this.#watch(key, resource, options);
    this.#caches.set(key, cache);
    return (await cache).all() as T[];
  }

  async get<T extends KubeObject>(resource: ResourceRef, at: ObjectName): Promise<T | undefined> {
    const fieldSelector = `metadata.name=${at.name.replaceAll(/[\\,=]/g, '\\$&')}`;
    const found = await this.list<T>(resource, { namespace: at.namespace, fieldSelector });
    return found.find(({ metadata }) => nameKey(metadata) === nameKey(at));
  }

  /** Yields now, after each change, and at least every `tickMs`, until the signal aborts. Then stops every watch. */
  async *looks(signal?: AbortSignal, tickMs: number = 1000): AsyncGenerator<void> {
    try {
      do {
        this.#changed = new AbortController();
        yield;
        await sleep(tickMs, AbortSignal.any([this.#changed.signal, ...(signal ? [signal] : [])]));
        await sleep(COALESCE_MS, signal);
      } while (!signal?.aborted);
    } finally {
      this.stop();
    }
  }

  /** Starts a watch. If its first list fails, so does the read. Later failures are retried in the background. */
  #watch(key: string, resource: ResourceRef, options: ListOptions): Promise<Cache> {
    return new Promise((resolve, reject) => {
      const cache = new Cache(this.#client, resource, {
        ...options,
        quickStart: this.#quickStart || options.mayBeStale,
        watchTimeoutSeconds: WATCH_SECONDS,
        onError: (error) => {
          if (!cache.synced) {
            cache.stop();
            // Only a 403 is remembered. After any other failure, the next read starts the watch again.
            if (!isApiError(error, 403)) this.#caches.delete(key);
            return reject(explained(error, resource, this.#client));
          }
          if (error === undefined) this.#faults.delete(key);
          else this.#faults.set(key, error);
          this.wake();
        },
      });
      cache.onChange(() => this.wake());
      this.#stops.set(key, () => cache.stop());
      void cache.whenSynced().then(() => resolve(cache));
    });
  }
}
