import { CLUSTER_PLACEMENTS, PLACEMENTS } from '@skein/common';
import { Cache, nameKey, SECRETS, type KubeClient, type ResourceRef } from '@skein/kube';
import type { Fleet, Member } from '@skein/sandbox';
import type { AnyObject } from '../support/objects.ts';
import { startController } from './controllers.ts';
import type { Dice } from './dice.ts';
import { isMoved, TYPES } from './intent.ts';
import type { Ledger } from './ledger.ts';

function type(apiVersion: string, kind: string): ResourceRef {
  return { apiVersion, kind, plural: `${kind.toLowerCase()}s`, namespaced: true };
}

/** Every kind that a run places. */
export const PLACED_TYPES: ResourceRef[] = [
  ...Object.values(TYPES),
  SECRETS,
  type('v1', 'Service'),
  type('v1', 'PersistentVolumeClaim'),
  type('apps/v1', 'StatefulSet'),
  type('batch/v1', 'Job'),
  type('policy/v1', 'PodDisruptionBudget'),
];

export const HUB = 'hub';

function copyKey(cluster: string, { kind, metadata }: AnyObject): string {
  return `${cluster} ${kind} ${nameKey(metadata)}`;
}

/**
 * Watches every API server, and stands in for the members' controllers. What it sees may be late, but what it finishes
 * is recorded before Skein can know of it. So a check that compares the two may miss a fault, but cannot invent one.
 */
export class Witness {
  /** Called after each change that a watch brings. */
  readonly listeners = new Set<() => void>();
  /** While one of these holds for a workload, its new pods do not become ready. */
  readonly stalls = new Set<(cluster: string, workload: AnyObject) => boolean>();
  readonly #caches = new Map<string, Cache<AnyObject>>();
  readonly #controllers: { stop(): Promise<void> | void }[] = [];
  /** By copy: the last form in which each UID was finished, oldest first. */
  readonly #finished = new Map<string, Map<string | undefined, AnyObject>>();

  constructor({ hub, members }: Pick<Fleet, 'hub' | 'members'>, ledger: Ledger, dice: Dice) {
    const onHub = (resource: ResourceRef) => this.#watch(HUB, hub.client, resource);
    onHub(TYPES.Deployment).onChange((object) => object && isMoved(object) && ledger.sawHubDeployment(object));
    for (const resource of [PLACEMENTS, CLUSTER_PLACEMENTS])
      onHub(resource).onChange((object) => object && isMoved(object) && ledger.sawPlacement(object));
    onHub(type('batch/v1', 'Job'));
    for (const member of members)
      for (const resource of PLACED_TYPES) this.#watchMember(member, resource, ledger, dice);
  }

  /** Of a member, or of {@link HUB}. */
  cache(cluster: string, kind: string): Cache<AnyObject> {
    const cache = this.#caches.get(`${cluster} ${kind}`);
    if (!cache) throw new Error(`${kind} is not watched on ${cluster}`);
    return cache;
  }

  /** Each run of a Job, or each workload of this name, as the member last finished it. Oldest first. */
  finished(cluster: string, object: AnyObject): AnyObject[] {
    return [...(this.#finished.get(copyKey(cluster, object))?.values() ?? [])];
  }

  /** Resolves once every change up to now has been seen. */
  async catchUp(): Promise<void> {
    await Promise.all(this.#caches.values().map((cache) => cache.relist()));
  }

  async stop(): Promise<void> {
    for (const cache of this.#caches.values()) cache.stop();
    await Promise.all(this.#controllers.map(async (controller) => controller.stop()));
  }

  #watch(cluster: string, client: KubeClient, resource: ResourceRef): Cache<AnyObject> {
    const options = resource === SECRETS ? { fieldSelector: 'metadata.namespace!=skein-agent' } : {};
    const cache = new Cache<AnyObject>(client, resource, options);
    cache.onChange(() => this.listeners.forEach((listener) => listener()));
    this.#caches.set(`${cluster} ${resource.kind}`, cache);
    return cache;
  }

  #watchMember({ name, client }: Member, resource: ResourceRef, ledger: Ledger, dice: Dice): void {
    const cache = this.#watch(name, client, resource);
    // By UID, so that an object which was deleted and made again while the watch was down is noticed too.
    cache.onChange((current, previous) => {
      if (previous && isMoved(previous) && previous.metadata.uid !== current?.metadata.uid)
        ledger.sawDeletion(name, previous);
    });
    const controller = startController(cache, {
      dice,
      isStalled: (object) => this.stalls.values().some((stalls) => stalls(name, object)),
      onFinish: (object) => {
        if (isMoved(object)) return ledger.rolledOut(name, object);
        const key = copyKey(name, object);
        this.#finished.set(key, new Map(this.#finished.get(key)).set(object.metadata.uid, object));
      },
    });
    if (controller) this.#controllers.push(controller);
  }
}
