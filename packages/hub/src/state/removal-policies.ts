import { ANNOTATIONS, objectKey, parseObjectKey } from '@skein/common';
import { Topic, type KubeObject } from '@skein/kube';
import type { RemovalPolicy } from '../decide/prune/inputs.ts';
import type { Entries } from '../model/records.ts';
import type { ObjectChange } from './cache/change.ts';
import type { IntentStore } from './intent-store.ts';
import type { HubObjects } from './objects/hub-objects.ts';

function whenRemovedOf({ metadata }: KubeObject): string {
  const annotated = metadata.annotations?.[ANNOTATIONS.whenRemoved];
  return annotated === 'Keep' || annotated === 'Delete' ? annotated : '';
}

/**
 * The `when-removed` annotation of each object that has or had one, from when the hub sees it until the object is gone
 * from the hub and from every member. An entry is `ANNOTATION/DIGEST`, with a digest once the object is deleted.
 */
export class RemovalPolicies {
  /** The entries of this namespace have changed, and must be stored. */
  readonly changed = new Topic<string>();
  readonly #objects: HubObjects;
  /** By namespace, then by object key. The entry that changed last is last. */
  readonly #tables = new Map<string, Map<string, string>>();

  constructor(objects: HubObjects, intents: IntentStore) {
    this.#objects = objects;
    for (const namespace of intents.owners('when-removed'))
      this.#tables.set(namespace, new Map(intents.read('when-removed', namespace)));
    objects.watches.objectChanged.listen((change) => this.#objectChanged(change));
  }

  get(key: string): RemovalPolicy | undefined {
    const object = this.#objects.find(key)?.object;
    if (object)
      return { key, sourceDigest: this.#objects.manifest(object)?.digest ?? '', whenRemoved: whenRemovedOf(object) };
    const entry = this.#tables.get(parseObjectKey(key).namespace ?? '')?.get(key);
    const [whenRemoved = '', sourceDigest = ''] = entry?.split('/') ?? [];
    return entry === undefined ? undefined : { key, sourceDigest, whenRemoved };
  }

  /** A copy of one namespace's entries. */
  entries(namespace: string): Entries {
    return new Map(this.#tables.get(namespace));
  }

  drop(namespace: string, keys: Iterable<string>): void {
    const table = this.#tables.get(namespace);
    for (const key of keys) table?.delete(key);
    if (table?.size === 0) this.#tables.delete(namespace);
  }

  #objectChanged({ object, current }: ObjectChange): void {
    const [key, namespace, whenRemoved] = [objectKey(object), object.metadata.namespace ?? '', whenRemovedOf(object)];
    const before = this.#tables.get(namespace)?.get(key);
    if (whenRemoved === '' && before === undefined) return;
    const entry = `${whenRemoved}/${current ? '' : (this.#objects.manifest(object)?.digest ?? '')}`;
    if (entry === before && current) return;
    const table = this.#tables.get(namespace) ?? new Map<string, string>();
    table.delete(key);
    this.#tables.set(namespace, table.set(key, entry));
    this.changed.emit(namespace);
  }
}
