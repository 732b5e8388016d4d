import { parseObjectKey } from '@skein/common';
import { backoffMs, getAt, groupKindOf, ignoreCodes, isApiError, PODS, WorkQueue } from '@skein/kube';
import type { KubeClient, KubeObject, Log, Outcome, ResourceRef } from '@skein/kube';
import type { Inventory } from '../inventory/inventory.ts';
import type { Entry } from '../inventory/model.ts';

const STORAGE_CLASSES: ResourceRef = {
  apiVersion: 'storage.k8s.io/v1',
  kind: 'StorageClass',
  plural: 'storageclasses',
  namespaced: false,
};
/** The wait before the first check. PersistentVolumeClaims come in batches, and most of them bind at once. */
const FIRST_LOOK_MS = 250;
const LONGEST_WAIT_MS = 30_000;

/** The StorageClass of a PersistentVolumeClaim that is pending, and for which no volume or node has been picked. */
export function unboundClass(object: KubeObject): string | undefined {
  if (groupKindOf(object) !== '/PersistentVolumeClaim' || getAt(object, '/status/phase') !== 'Pending')
    return undefined;
  const { annotations = {} } = object.metadata;
  if (getAt(object, '/spec/volumeName') || annotations['volume.kubernetes.io/selected-node']) return undefined;
  const name = annotations['volume.beta.kubernetes.io/storage-class'] ?? getAt(object, '/spec/storageClassName');
  return typeof name === 'string' && name !== '' ? name : undefined;
}

/**
 * Finds the PersistentVolumeClaims that are pending only because no pod uses them yet. Their status looks the same as that
 * of one whose class is missing, or whose pod cannot be scheduled, so it reads the class and the namespace's pending pods.
 */
export class VolumeClaimInspector {
  readonly #client: KubeClient;
  readonly #inventory: Inventory;
  readonly #queue: WorkQueue;
  /** By namespace: the keys of its unbound PersistentVolumeClaims, and the number of checks since one last changed. */
  readonly #unbound = new Map<string, { keys: Set<string>; looks: number }>();

  constructor(client: KubeClient, inventory: Inventory, log: Log) {
    this.#client = client;
    this.#inventory = inventory;
    const reconcile = (namespace: string): Promise<Outcome> => this.#look(namespace);
    this.#queue = new WorkQueue({ name: 'volume-claims', reconcile, baseDelayMs: 2000, log });
  }

  /** Called with each new view of an object, and the class that the last view waited on. */
  consider(entry: Entry, classBefore: string | undefined): void {
    const className = entry.live?.unboundClass;
    if (className !== undefined && className === classBefore) return;
    this.#set(entry, false);
    if (className === undefined) return;
    const { namespace = '' } = parseObjectKey(entry.key);
    const keys = this.#unbound.get(namespace)?.keys ?? new Set<string>();
    this.#unbound.set(namespace, { keys: keys.add(entry.key), looks: 0 });
    this.#queue.addAfter(namespace, FIRST_LOOK_MS);
  }

  stop(): void {
    void this.#queue.stop();
  }

  #set(entry: Entry, awaitsConsumer: boolean): void {
    if ((entry.awaitsConsumer ?? false) === awaitsConsumer) return;
    entry.awaitsConsumer = awaitsConsumer;
    this.#inventory.reportChanged.emit(entry.key);
  }

  async #look(namespace: string): Promise<Outcome> {
    const unbound = this.#unbound.get(namespace);
    const pvcs = [...(unbound?.keys ?? [])].flatMap((key) => {
      const entry = this.#inventory.entries.get(key);
      const className = entry?.live?.unboundClass;
      if (className === undefined) unbound?.keys.delete(key);
      return entry && className !== undefined ? { entry, className } : [];
    });
    if (!unbound || pvcs.length === 0) return void this.#unbound.delete(namespace);
    const bindLate = new Set<string>();
    for (const name of new Set(pvcs.map(({ className }) => className))) {
      const storageClass = await this.#client.get(STORAGE_CLASSES, { name }).catch(ignoreCodes(403));
      if (storageClass?.['volumeBindingMode'] === 'WaitForFirstConsumer') bindLate.add(name);
    }
    const wanted = bindLate.size > 0 ? await this.#pvcsOfPendingPods(namespace) : undefined;
    for (const { entry, className } of pvcs) {
      const unused = wanted !== undefined && !wanted.has(parseObjectKey(entry.key).name);
      this.#set(entry, unused && bindLate.has(className) && entry.live?.unboundClass === className);
    }
    return { afterMs: backoffMs(++unbound.looks, 1000, LONGEST_WAIT_MS) };
  }

  /** `undefined` when the agent may not list pods. */
  async #pvcsOfPendingPods(namespace: string): Promise<Set<unknown> | undefined> {
    const names = new Set<unknown>();
    try {
      for await (const { items } of this.#client.pages(PODS, { namespace, fieldSelector: 'status.phase=Pending' })) {
        for (const volume of items.flatMap((pod) => (getAt(pod, '/spec/volumes') ?? []) as unknown[]))
          names.add(getAt(volume, '/persistentVolumeClaim/claimName'));
      }
    } catch (error) {
      if (isApiError(error, 403)) return undefined;
      throw error;
    }
    return names;
  }
}
