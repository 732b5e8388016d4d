import { randomUUID } from 'node:crypto';
import type { DeleteOptions, KubeClient, ListOptions, WriteOptions } from './client.ts';
import { isApiError, messageOf } from './errors.ts';
import type { Log } from './log.ts';
import { nameKey, type KubeObject, type ObjectName, type ResourceRef } from './object.ts';
import { Reflector } from './reflector.ts';
import { isOlder } from './resource-version.ts';
import { sleep } from './timing.ts';

const MARK_PATIENCE_MS = 3000;
/** The longer a list would take, the longer the watch is worth waiting for. */
const MARK_PATIENCE_EACH_MS = 0.2;

export interface CacheOptions<T extends KubeObject> extends Omit<ListOptions, 'signal' | 'mayBeStale'> {
  /**
   * Start from a cheap list that may be stale. Call {@link Cache.relist} before concluding that an object is absent.
   */
  quickStart?: boolean;
  /** Reduces an object before it is stored. Default: drops `managedFields`. */
  keep?: (object: T) => T;
  /** Groups objects for {@link Cache.indexed}. */
  index?: (object: T) => string | undefined;
  onError?: (error: unknown) => void;
  watchTimeoutSeconds?: number;
  log?: Log;
}

/** `current` is undefined after a deletion, `previous` for a new object. */
export type CacheListener<T> = (current: T | undefined, previous: T | undefined) => void;

function withoutManagedFields<T extends KubeObject>(object: T): T {
  delete object.metadata.managedFields;
  return object;
}

/**
 * The watched objects of one type. Writes made through it show at once, without waiting for their watch event.
 * Objects are shared: never change one.
 */
export class Cache<T extends KubeObject = KubeObject> {
  readonly resource: ResourceRef;
  readonly #client: KubeClient;
  readonly #keep: (object: T) => T;
  readonly #indexOf: (object: T) => string | undefined;
  readonly #reflector: Reflector<T>;
  readonly #objects = new Map<string, T>();
  readonly #index = new Map<string, Map<string, T>>();
  readonly #listeners = new Set<CacheListener<T>>();
  /** Listeners for every watch event, including those that a write through the cache has already applied. */
  readonly #watchers = new Set<(object: T) => void>();
  /** Keys written since the last list began, which that list may not know. */
  readonly #writtenDuringList = new Set<string>();
  /** Recently deleted UIDs, so that a late answer or event does not bring one back. */
  readonly #deleted = new Set<string | undefined>();
  readonly #filtered: boolean;
  readonly #log: Log | undefined;
  #listing = false;
  #listed = Promise.withResolvers<void>();
  #synced = false;

  constructor(client: KubeClient, resource: ResourceRef, options: CacheOptions<T> = {}) {
    this.resource = resource;
    this.#client = client;
    this.#log = options.log;
    this.#filtered = Boolean(options.labelSelector ?? options.fieldSelector);
    this.#keep = options.keep ?? withoutManagedFields;
    this.#indexOf = options.index ?? (() => undefined);
    this.#reflector = new Reflector<T>(client, resource, {
      ...options,
      keep: this.#keep,
      onListing: () => {
        this.#listing = true;
        this.#writtenDuringList.clear();
      },
      onList: (items) => this.#replace(items),
      onPut: (object) => {
        // An object that left a selector may match it again. If it is really gone, its deletion event follows.
        if (this.#filtered) this.#deleted.delete(object.metadata.uid);
        this.#put(object);
        for (const watcher of this.#watchers) watcher(object);
      },
      onDelete: (object) => this.#remove(object),
    });
  }

  /** Whether a complete list has arrived. Until then, absence means nothing. */
  get synced(): boolean {
    return this.#synced;
  }

  whenSynced(): Promise<void> {
    return this.#synced ? Promise.resolve() : this.#listed.promise;
  }

  /** Resolves when a list that began after this call has been applied. */
  relist(): Promise<void> {
    this.#reflector.relist();
    return this.#listed.promise;
  }

  /**
   * A cheaper {@link relist}. It sets this annotation on one object and waits for the watch to deliver that write,
   * which proves that every earlier one has arrived. It falls back to a list if the write fails or the watch is slow.
   */
  async catchUpByMarking(annotation: string): Promise<void> {
    const [object] = this.#objects.values();
    const [mark, watched] = [randomUUID(), new AbortController()];
    const watcher = ({ metadata }: T): void => {
      if (metadata.annotations?.[annotation] === mark) watched.abort();
    };
    this.#watchers.add(watcher);
    const patch = { metadata: { annotations: { [annotation]: mark } } };
    if (object && (await this.mergePatch(object.metadata, patch).catch(() => undefined)))
      await sleep(MARK_PATIENCE_MS + this.#objects.size * MARK_PATIENCE_EACH_MS, watched.signal);
    this.#watchers.delete(watcher);
    if (!watched.signal.aborted) await this.relist();
  }

  get(at: ObjectName | string): T | undefined {
    return this.#objects.get(typeof at === 'string' ? at : nameKey(at));
  }

  all(): T[] {
    return [...this.#objects.values()];
  }

  indexed(value: string): T[] {
    return [...(this.#index.get(value)?.values() ?? [])];
  }

  /** Returns the function that unsubscribes. */
  onChange(listener: CacheListener<T>): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  create(object: T): Promise<T> {
    return this.#through(object.metadata, this.#client.create(this.resource, object));
  }

  update(object: T, options?: WriteOptions): Promise<T> {
    return this.#through(object.metadata, this.#client.update(this.resource, object, options));
  }

  updateStatus(object: T): Promise<T> {
    return this.update(object, { subresource: 'status' });
  }

  mergePatch(at: ObjectName, patch: object, options?: WriteOptions): Promise<T> {
    return this.#through(at, this.#client.patch<T>(this.resource, at, 'merge', patch, options));
  }

  /** Deletes exactly this object, not a later one of the same name. */
  async delete(object: T, options: DeleteOptions = {}): Promise<void> {
    const preconditions = { uid: object.metadata.uid, ...options.preconditions };
    try {
      const outcome = await this.#client.requestDeletion(this.resource, object.metadata, { ...options, preconditions });
      if (outcome !== 'terminating') return this.#remove(object);
    } catch (error) {
      if (!isApiError(error, 409)) throw error;
    }
    await this.refresh(object.metadata);
  }

  /** Reads one object from the server into the cache. */
  async refresh(at: ObjectName): Promise<T | undefined> {
    const cached = this.get(at);
    const live = await this.#client.get<T>(this.resource, at);
    if (live) this.#put(this.#keep(live));
    else if (cached) this.#remove(cached);
    return this.get(at);
  }

  stop(): void {
    this.#reflector.stop();
  }

  /** Stores the result of a write. On a conflict it reads the object again, so that the caller's retry succeeds. */
  async #through(at: ObjectName, write: Promise<T>): Promise<T> {
    try {
      const object = this.#keep(await write);
      const { deletionTimestamp, finalizers } = object.metadata;
      if (deletionTimestamp && !finalizers?.length) await this.refresh(at);
      else this.#put(object);
      return object;
    } catch (error) {
      if (isApiError(error, 404, 409)) await this.refresh(at).catch(() => {});
      throw error;
    }
  }

  #replace(items: T[]): void {
    const listed = new Map(items.map((item) => [nameKey(item.metadata), item]));
    const changes: [T | undefined, T | undefined][] = [];
    for (const key of new Set([...this.#objects.keys(), ...listed.keys()])) {
      const [current, previous] = [listed.get(key), this.#objects.get(key)];
      // Otherwise the list wins even when it is older: the server may have been restored from a backup.
      if (
        this.#writtenDuringList.has(key) &&
        (!current || !previous || isOlder(current.metadata.resourceVersion, previous.metadata.resourceVersion))
      )
        continue;
      this.#deleted.delete(current?.metadata.uid);
      if (current?.metadata.resourceVersion === previous?.metadata.resourceVersion) continue;
      this.#store(key, current);
      changes.push([current, previous]);
    }
    this.#listing = false;
    this.#synced = true;
    for (const [current, previous] of changes) this.#notify(current, previous);
    this.#listed.resolve();
    this.#listed = Promise.withResolvers();
  }

  #put(object: T): void {
    const key = nameKey(object.metadata);
    const previous = this.#objects.get(key);
    if (this.#deleted.has(object.metadata.uid)) return;
    if (
      previous &&
      (isOlder(object.metadata.resourceVersion, previous.metadata.resourceVersion) ||
        object.metadata.resourceVersion === previous.metadata.resourceVersion)
    )
      return;
    this.#store(key, object);
    this.#notify(object, previous);
  }

  #remove(object: T): void {
    const key = nameKey(object.metadata);
    const previous = this.#objects.get(key);
    if (object.metadata.uid) this.#deleted.add(object.metadata.uid);
    if (this.#deleted.size > 1000) this.#deleted.delete(this.#deleted.values().next().value);
    if (!previous || previous.metadata.uid !== object.metadata.uid) return;
    this.#store(key, undefined);
    this.#notify(undefined, previous);
  }

  #store(key: string, object: T | undefined): void {
    if (this.#listing) this.#writtenDuringList.add(key);
    const previous = this.#objects.get(key);
    const before = previous && this.#indexOf(previous);
    if (before !== undefined) {
      this.#index.get(before)?.delete(key);
      if (this.#index.get(before)?.size === 0) this.#index.delete(before);
    }
    if (!object) return void this.#objects.delete(key);
    this.#objects.set(key, object);
    const after = this.#indexOf(object);
    if (after !== undefined) this.#index.set(after, (this.#index.get(after) ?? new Map<string, T>()).set(key, object));
  }

  #notify(current: T | undefined, previous: T | undefined): void {
    for (const listener of this.#listeners) {
      try {
        listener(current, previous);
      } catch (error) {
        // Log a listener's error and go on. The change is already in the cache, so a new list would not deliver it
        // again.
        const object = nameKey((current ?? previous)?.metadata ?? { name: '' });
        this.#log?.error('cannot handle a change', { kind: this.resource.kind, object, error: messageOf(error) });
      }
    }
  }
}
