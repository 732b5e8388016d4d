import { ANNOTATIONS, objectKey, parseObjectKey } from '@skein/common';
import { Topic, type KubeObject } from '@skein/kube';
import type { RemovalPolicy } from '../decide/prune/inputs.ts';
import type { Entries } from '../model/records.ts';
import type { ObjectChange } from './cache/change.ts';
import { writeAll } from './cache/write-all.ts';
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
  readonly #intents: IntentStore;
  /** By namespace, then by object key. The entry that changed last is last. */
  readonly #tables = new Map<string, Map<string, string>>();
  /** By namespace: the keys whose entries have changed since they were stored. */
  readonly #unstored = new Map<string, Set<string>>();
  /** By namespace: the write that is under way. */
  readonly #writes = new Map<string, Promise<void>>();

  constructor(objects: HubObjects, intents: IntentStore) {
    this.#objects = objects;
    this.#intents = intents;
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

  /** Stores a namespace's entries as they are now, or later. */
  async store(namespace: string): Promise<void> {
    while (this.#writes.has(namespace)) await this.#writes.get(namespace)?.catch(() => {});
    const write = this.#write(namespace).finally(() => this.#writes.delete(namespace));
    this.#writes.set(namespace, write);
    await write;
  }

  /** Stores what is not yet stored about some objects. It waits for no other namespace. */
  async storeFor(concerns: (key: string) => boolean): Promise<void> {
    const due = [...this.#unstored].filter(([, keys]) => keys.values().some(concerns));
    await writeAll(due, ([namespace]) => this.store(namespace));
  }

  async #write(namespace: string): Promise<void> {
    const entries = this.entries(namespace);
    await this.#intents.write('when-removed', namespace, entries);
    const [now, unstored] = [this.#tables.get(namespace), this.#unstored.get(namespace)];
    for (const key of unstored ?? []) if (now?.get(key) === entries.get(key)) unstored?.delete(key);
    if (unstored?.size === 0) this.#unstored.delete(namespace);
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
    this.#unstored.set(namespace, (this.#unstored.get(namespace) ?? new Set<string>()).add(key));
    this.changed.emit(namespace);
  }
}
