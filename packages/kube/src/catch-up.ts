import type { Cache } from './cache.ts';
import type { KubeClient } from './client.ts';
import { nameKey, type KubeObject } from './object.ts';
import { isOlder } from './resource-version.ts';

const READS_AT_ONCE = 16;
/** How long a finished read is remembered, for callers to whom it is recent enough. */
const REMEMBER_MS = 60_000;

interface Read {
  startedAt: number;
  done: Promise<void>;
}

/**
 * Brings caches up to the API server's present state. Watches of different types keep no order between them, and one
 * can fall behind without any sign, so a decision that must not rest on a mix of old and new reads first.
 */
export class CatchUp {
  readonly #client: KubeClient;
  /** Each cache's latest read, by namespace. */
  readonly #reads = new WeakMap<object, Map<string | undefined, Read>>();

  constructor(client: KubeClient) {
    this.#client = client;
  }

  /**
   * Resolves when the cache, which must have no selector, holds every write to `namespace` from before `since`, on the
   * clock of `performance.now()`. Callers share reads, so each cache and namespace has one under way at most.
   */
  async of<T extends KubeObject>(cache: Cache<T>, namespace: string | undefined, since: number): Promise<void> {
    const reads = this.#reads.get(cache) ?? new Map<string | undefined, Read>();
    this.#reads.set(cache, reads);
    const earlier = reads.get(namespace);
    if (earlier && earlier.startedAt < since) await earlier.done.catch(() => {});
    const last = reads.get(namespace);
    if (last && last.startedAt >= since) return last.done;

    const read = { startedAt: performance.now(), done: this.#read(cache, namespace) };
    const forget = (): boolean => reads.get(namespace) === read && reads.delete(namespace);
    reads.set(namespace, read);
    read.done.then(() => setTimeout(forget, REMEMBER_MS).unref(), forget);
    return read.done;
  }

  async #read<T extends KubeObject>(cache: Cache<T>, namespace: string | undefined): Promise<void> {
    const listed = await this.#client.list(cache.resource, { namespace, metadataOnly: true });
    const keys = new Set(listed.map(({ metadata }) => nameKey(metadata)));
    const behind = listed.filter((object) => {
      const cached = cache.get(object.metadata);
      return !cached || isOlder(cached.metadata.resourceVersion, object.metadata.resourceVersion);
    });
    for (const object of cache.all()) {
      const { metadata } = object;
      if ((namespace ?? metadata.namespace) === metadata.namespace && !keys.has(nameKey(metadata))) behind.push(object);
    }
    for (let at = 0; at < behind.length; at += READS_AT_ONCE)
      await Promise.all(behind.slice(at, at + READS_AT_ONCE).map(({ metadata }) => cache.refresh(metadata)));
  }
}
