import { keyOfId } from '@skein/common';
import { groupKindOf, groupOf, ignoreCodes, resourcePath } from '@skein/kube';
import type { Discovery, KubeClient, KubeObject, ObjectMeta, OwnerReference, ResourceRef } from '@skein/kube';
import type { Inventory } from '../inventory/inventory.ts';
import type { Entry } from '../inventory/model.ts';

/** The most owners, and owners of owners, that are looked at for one object. */
const MAX_OWNERS = 16;
const METADATA = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json';
/** Once this many objects of one type and namespace have been asked for, the rest come from one list. */
const READS_BEFORE_LIST = 5;

export type Reference = Pick<OwnerReference, 'apiVersion' | 'kind' | 'name' | 'uid'>;
type Owners = readonly OwnerReference[];

export interface AncestrySources {
  client: KubeClient;
  inventory: Inventory;
  types: { readonly discovery: Discovery | undefined };
}

/**
 * Finds the placed object from which another descends. Each step goes by UID, so an object of the member's that only
 * shares a name with a placed one is no ancestor. It remembers the owners that it reads, so it serves one call.
 */
export class Ancestry {
  readonly #sources: AncestrySources;
  readonly #signal: AbortSignal;
  readonly #owners = new Map<string, Promise<Owners>>();
  readonly #reads = new Map<string, { count: number; listed?: Promise<Map<string | undefined, Owners>> }>();

  constructor(sources: AncestrySources, signal: AbortSignal) {
    this.#sources = sources;
    this.#signal = signal;
  }

  /** The entry of this very object, if the agent has written it. */
  placed({ apiVersion, kind, name, uid }: Reference, namespace: string | undefined): Entry | undefined {
    const { entries } = this.#sources.inventory;
    const id = { group: groupOf(apiVersion), kind, name };
    const entry = entries.get(keyOfId({ ...id, namespace })) ?? entries.get(keyOfId(id));
    return uid && entry?.record?.uid === uid ? entry : undefined;
  }

  /** The nearest placed object, which may be this one. `owners` spares a read where the object is at hand. */
  async rootOf(reference: Reference, namespace: string | undefined, owners?: Owners): Promise<Entry | undefined> {
    // A map's loop takes in what is added during it, and each UID once, so a cycle of owners ends.
    const found = new Map([[reference.uid, reference]]);
    for (const each of found.values()) {
      const placed = this.placed(each, namespace);
      if (placed || !each.uid) return placed;
      for (const owner of (each === reference && owners) || (await this.#ownersOf(each, namespace)))
        if (found.size <= MAX_OWNERS && !found.has(owner.uid)) found.set(owner.uid, owner);
    }
    return undefined;
  }

  rootOfPod({ metadata }: { metadata: ObjectMeta }): Promise<Entry | undefined> {
    const { name, namespace, uid = '', ownerReferences = [] } = metadata;
    return this.rootOf({ apiVersion: 'v1', kind: 'Pod', name, uid }, namespace, ownerReferences);
  }

  #ownersOf(reference: Reference, namespace: string | undefined): Promise<Owners> {
    const owners = this.#owners.get(reference.uid) ?? this.#read(reference, namespace);
    this.#owners.set(reference.uid, owners);
    return owners;
  }

  /** An object that is gone, or that the agent may not read, has no owners. */
  async #read(reference: Reference, namespace: string | undefined): Promise<Owners> {
    const { client, types } = this.#sources;
    if (!types.discovery) throw new Error('the agent has yet to learn which types the member serves');
    const [type] = types.discovery.versions(groupKindOf(reference));
    if (!type || !reference.name || /^\.\.?$/.test(reference.name)) return [];
    const listed = (await this.#listed(type, namespace))?.get(reference.uid);
    if (listed) return listed;
    const path = resourcePath(type, { namespace, name: reference.name });
    const object = await client
      .request<KubeObject>('GET', path, { accept: METADATA, signal: this.#signal })
      .catch(ignoreCodes(400, 403, 404, 405));
    return (object?.metadata.uid === reference.uid && object.metadata.ownerReferences) || [];
  }

  #listed(type: ResourceRef, namespace: string | undefined): Promise<Map<string | undefined, Owners>> | undefined {
    const path = resourcePath(type, { namespace });
    const reads = this.#reads.get(path) ?? { count: 0 };
    this.#reads.set(path, reads);
    if (++reads.count <= READS_BEFORE_LIST) return undefined;
    return (reads.listed ??= this.#sources.client
      .list(type, { namespace, metadataOnly: true, signal: this.#signal })
      .catch(ignoreCodes(403, 404, 405))
      .then((all = []) => new Map(all.map(({ metadata }) => [metadata.uid, metadata.ownerReferences ?? []]))));
  }
}
