import { groupKindOfKey, parseObjectKey } from '@skein/common';
import { CRDS, getAt, groupKindOf, groupOf, ignoreCodes, nameKey } from '@skein/kube';
import type { KubeClient, KubeObject, Log, ResourceRef } from '@skein/kube';
import type { Inventory } from '../inventory/inventory.ts';
import type { ServedTypes } from './served-types.ts';
import { TypeWatch } from './type-watch.ts';

const AUTOSCALERS: ResourceRef = {
  apiVersion: 'autoscaling/v2',
  kind: 'HorizontalPodAutoscaler',
  plural: 'horizontalpodautoscalers',
  namespaced: true,
};
const USUAL_PATH = '/spec/replicas';

interface Scaler {
  name: string;
  /** The object key of what it scales. */
  target: string;
}

function toScaler(object: KubeObject): Scaler {
  const { apiVersion = '', kind = '', name = '' } = getAt(object, '/spec/scaleTargetRef') as Record<string, string>;
  const target = `${groupKindOf({ apiVersion, kind })}/${object.metadata.namespace}/${name}`;
  return { name: nameKey(object.metadata), target };
}

/** Knows which objects an autoscaler on the member targets. It watches only while a scalable object is held. */
export class Autoscalers {
  readonly #client: KubeClient;
  readonly #inventory: Inventory;
  readonly #types: ServedTypes;
  readonly #watch: TypeWatch<Scaler>;
  readonly #targetOf = new Map<string, string>();
  /** Object key to the number of its autoscalers. */
  readonly #targeted = new Map<string, number>();
  /** Keys that were told to wait for the watch. */
  readonly #waiting = new Set<string>();
  readonly #paths = new Map<string, string>();
  #stopped = false;

  constructor(client: KubeClient, inventory: Inventory, types: ServedTypes, log: Log) {
    this.#client = client;
    this.#inventory = inventory;
    this.#types = types;
    this.#watch = new TypeWatch(
      client,
      AUTOSCALERS,
      {
        // Wait out errors. Treating an autoscaled object as a plain one would reset its replicas.
        waitsOutErrors: true,
        keep: toScaler,
        onPut: ({ name, target }) => this.#set(name, target),
        onDelete: ({ name }) => this.#set(name, undefined),
        onListing: (namespace) => (scalers) => this.#listed(namespace, scalers),
        onUnavailable: () => this.#wake(),
      },
      log,
    );
  }

  /** Whether the watch of autoscalers has an answer yet. If it has none, the object is requeued when it does. */
  knows(key: string, resource: ResourceRef): boolean {
    const scalable = this.#types.discovery?.find(resource)?.subresources.includes('scale');
    if (!scalable || !resource.namespaced || this.#stopped) return true;
    if (this.#watch.need(parseObjectKey(key).namespace ?? '', key) !== 'syncing') return true;
    this.#waiting.add(key);
    return false;
  }

  /** The pointer to the object's replicas, while an autoscaler targets it. */
  async replicasPath(key: string, resource: ResourceRef): Promise<string | undefined> {
    if (!this.#targeted.has(key)) return undefined;
    const group = groupOf(resource.apiVersion);
    if (!group.includes('.')) return USUAL_PATH;
    const type = `${groupKindOfKey(key)}/${resource.apiVersion}`;
    if (!this.#paths.has(type)) {
      const crd = await this.#client.get(CRDS, { name: `${resource.plural}.${group}` }).catch(ignoreCodes(403));
      const versions = (getAt(crd, '/spec/versions') ?? []) as { name: string }[];
      const version = versions.find(({ name }) => `${group}/${name}` === resource.apiVersion);
      const path = getAt(version, '/subresources/scale/specReplicasPath');
      this.#paths.set(type, typeof path === 'string' ? path.replaceAll('.', '/') : USUAL_PATH);
    }
    return this.#paths.get(type);
  }

  release(key: string): void {
    this.#waiting.delete(key);
    this.#watch.release(parseObjectKey(key).namespace ?? '', key);
  }

  stop(): void {
    this.#stopped = true;
    this.#watch.stop();
  }

  #listed(namespace: string | undefined, scalers: Scaler[]): void {
    const present = new Set(scalers.map(({ name }) => name));
    for (const name of this.#targetOf.keys()) {
      if (!present.has(name) && (namespace === undefined || name.startsWith(`${namespace}/`)))
        this.#set(name, undefined);
    }
    for (const { name, target } of scalers) this.#set(name, target);
    this.#wake();
  }

  #wake(): void {
    for (const key of this.#waiting) this.#inventory.due.emit(key);
    this.#waiting.clear();
  }

  #set(name: string, target: string | undefined): void {
    const before = this.#targetOf.get(name);
    if (before === target) return;
    if (target === undefined) this.#targetOf.delete(name);
    else this.#targetOf.set(name, target);
    if (before !== undefined) this.#count(before, -1);
    if (target !== undefined) this.#count(target, 1);
  }

  #count(key: string, change: number): void {
    const count = (this.#targeted.get(key) ?? 0) + change;
    if (count > 0) this.#targeted.set(key, count);
    else this.#targeted.delete(key);
    if (this.#inventory.entries.has(key)) this.#inventory.due.emit(key);
  }
}
