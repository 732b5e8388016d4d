import { nameKey, Reflector, type KubeClient, type KubeObject, type ResourceRef } from '@skein/kube';

const DEADLINE_MS = 600_000;

/** A watch that tells when objects are first seen in a wanted state. Every timing ends here, never at a poll. */
export class Sightings<T> {
  readonly #kind: string;
  readonly #reflector: Reflector<KubeObject, [string, T]>;
  readonly #latest = new Map<string, T>();
  readonly #listeners = new Set<(key: string, seen: T) => void>();
  readonly #listed = Promise.withResolvers<void>();

  private constructor(client: KubeClient, resource: ResourceRef, keep: (object: KubeObject) => T, namespace?: string) {
    const put = ([key, seen]: [string, T]): void => {
      this.#latest.set(key, seen);
      for (const listener of this.#listeners) listener(key, seen);
    };
    this.#kind = resource.kind;
    this.#reflector = new Reflector(client, resource, {
      namespace,
      keep: (object) => [nameKey(object.metadata), keep(object)],
      onList: (items) => {
        items.forEach(put);
        this.#listed.resolve();
      },
      onPut: put,
      onDelete: ([key]) => this.#latest.delete(key),
    });
  }

  /** `keep` picks the part of an object that conditions look at. */
  static async of<T>(
    client: KubeClient,
    type: ResourceRef,
    keep: (object: KubeObject) => T,
    namespace?: string,
  ): Promise<Sightings<T>> {
    const sightings = new Sightings(client, type, keep, namespace);
    await sightings.#listed.promise;
    return sightings;
  }

  /** Resolves once each object, named `namespace/name`, has been seen to meet the condition. */
  all(keys: Iterable<string>, condition: (seen: T) => boolean): Promise<void> {
    const open = new Set(keys);
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        const [first = ''] = open;
        const last = JSON.stringify(this.#latest.get(first));
        reject(new Error(`gave up waiting for ${open.size} of kind ${this.#kind}; ${first} was last seen as ${last}`));
      }, DEADLINE_MS).unref();
      const listener = (key: string, seen: T | undefined): void => {
        if (seen !== undefined && open.has(key) && condition(seen)) open.delete(key);
        if (open.size > 0) return;
        this.#listeners.delete(listener);
        clearTimeout(timer);
        resolve();
      };
      this.#listeners.add(listener);
      for (const key of open) listener(key, this.#latest.get(key));
    });
  }

  stop(): void {
    this.#reflector.stop();
  }
}
