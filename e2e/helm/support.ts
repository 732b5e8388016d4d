import { join } from 'node:path';
import { Cache, type ResourceRef } from '@skein/kube';
import { ROOT, type AnyObject, type Member } from '../support/index.ts';

export const chart = (name: string) => join(ROOT, 'e2e/helm/charts', name);

const type = (apiVersion: string, kind: string): ResourceRef => ({
  apiVersion,
  kind,
  plural: `${kind.toLowerCase()}s`,
  namespaced: true,
});

/** What happens to the Jobs and Deployments of one member, in the order of its own store. */
export class History {
  readonly #caches: Cache<AnyObject>[];
  readonly #events: { at: number; namespace: string | undefined; what: string }[] = [];

  constructor({ client }: Member) {
    this.#caches = [type('batch/v1', 'Job'), type('apps/v1', 'Deployment')].map((resource) => {
      const cache = new Cache<AnyObject>(client, resource);
      cache.onChange((current, previous) => this.#note(current, previous));
      return cache;
    });
  }

  /** Such as `migrate:2-ok` for a Job that is created, `migrate done`, `app:2` for a Deployment, and `web gone`. */
  of(namespace: string): string[] {
    const own = this.#events.filter((event) => event.namespace === namespace);
    return own.sort((a, b) => a.at - b.at).map(({ what }) => what);
  }

  clear(): void {
    this.#events.length = 0;
  }

  stop(): void {
    for (const cache of this.#caches) cache.stop();
  }

  #note(current: AnyObject | undefined, previous: AnyObject | undefined): void {
    const imageOf = (object?: AnyObject) => object?.spec.template.spec.containers[0].image.split('/')[1];
    const { kind, metadata } = (current ?? previous) as AnyObject;
    const note = (what: string, at = Number(metadata.resourceVersion)) =>
      this.#events.push({ at, namespace: metadata.namespace, what });
    // The cache gives no version for a deletion, so it counts as later than all that has been seen.
    if (!current && kind === 'Deployment')
      note(`${metadata.name} gone`, Math.max(0, ...this.#events.map(({ at }) => at)) + 0.5);
    if (current && (imageOf(current) !== imageOf(previous) || metadata.uid !== previous?.metadata.uid))
      note(imageOf(current));
    if (current?.status?.completionTime && !previous?.status?.completionTime) note(`${metadata.name} done`);
  }
}
