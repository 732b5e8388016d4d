import { join } from 'node:path';
import { Reflector, type ResourceRef } from '@skein/kube';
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
  readonly #watches: Reflector<AnyObject>[];
  /** By UID, each object as it was last seen. */
  readonly #seen = new Map<string | undefined, AnyObject>();
  readonly #events: { at: number; namespace: string | undefined; what: string }[] = [];

  constructor({ client }: Member) {
    this.#watches = [type('batch/v1', 'Job'), type('apps/v1', 'Deployment')].map(
      (resource) =>
        new Reflector<AnyObject>(client, resource, {
          keep: (object) => object,
          onList: (objects) => objects.forEach((object) => this.#changed(object)),
          onPut: (object) => this.#changed(object),
          onDelete: (object) => object.kind === 'Deployment' && this.#note(object, `${object.metadata.name} gone`),
        }),
    );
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
    for (const watch of this.#watches) watch.stop();
  }

  #changed(current: AnyObject): void {
    const imageOf = (object?: AnyObject) => object?.spec.template.spec.containers[0].image.split('/')[1];
    const { uid, name } = current.metadata;
    const previous = this.#seen.get(uid);
    this.#seen.set(uid, current);
    if (!previous || imageOf(current) !== imageOf(previous)) this.#note(current, imageOf(current));
    if (current.status?.completionTime && !previous?.status?.completionTime) this.#note(current, `${name} done`);
  }

  /** The two watches arrive in any order. Each event has its resource version, and a deletion has one of its own. */
  #note({ metadata }: AnyObject, what: string): void {
    this.#events.push({ at: Number(metadata.resourceVersion), namespace: metadata.namespace, what });
  }
}
