import { CLUSTER_PLACEMENTS, PLACEMENTS } from '@skein/common';
import { Cache, nameKey, silentLog, WorkQueue, type KubeClient, type KubeObject, type ResourceRef } from '@skein/kube';
import type { Fleet, Member } from '@skein/sandbox';
import type { Dice } from './dice.ts';
import { TYPES } from './intent.ts';
import { readsAsRolledOut, type Ledger } from './ledger.ts';

/** Watches every API server for the ledger, and stands in for the members' Deployment controllers. */
export class Witness {
  readonly #parts: { stop(): Promise<void> | void }[] = [];
  readonly #ledger: Ledger;
  readonly #dice: Dice;

  constructor({ hub, members }: Fleet, ledger: Ledger, dice: Dice) {
    this.#ledger = ledger;
    this.#dice = dice;
    this.#watch(hub.client, TYPES.Deployment).onChange((object) => object && ledger.sawHubDeployment(object));
    for (const type of [PLACEMENTS, CLUSTER_PLACEMENTS])
      this.#watch(hub.client, type).onChange((object) => object && ledger.sawPlacement(object));
    for (const member of members) {
      this.#watchDeletions(member, TYPES.ConfigMap);
      this.#rollOut(member, this.#watchDeletions(member, TYPES.Deployment));
    }
  }

  /** Resolves once every deletion up to now has reached the ledger. */
  async catchUp(): Promise<void> {
    await Promise.all(this.#parts.filter((part) => part instanceof Cache).map((cache) => cache.relist()));
  }

  async stop(): Promise<void> {
    await Promise.all(this.#parts.map(async (part) => part.stop()));
  }

  #watch(client: KubeClient, type: ResourceRef): Cache {
    const cache = new Cache(client, type);
    this.#parts.push(cache);
    return cache;
  }

  /** By UID, so that an object which was deleted and made again while the watch was down is noticed too. */
  #watchDeletions({ name, client }: Member, type: ResourceRef): Cache {
    const cache = this.#watch(client, type);
    cache.onChange((current, previous) => {
      if (previous && previous.metadata.uid !== current?.metadata.uid) this.#ledger.sawDeletion(name, previous);
    });
    return cache;
  }

  /** A rollout takes a while, and now and then long, which gives a false claim the time to show. */
  #rollOut({ name }: Member, deployments: Cache): void {
    const due = new Map<string, { version: string; atMs: number }>();
    const reconcile = async (key: string) => {
      const object = deployments.get(key);
      if (!object || readsAsRolledOut(object)) return undefined;
      const version = `${object.metadata.uid} ${object.metadata.generation}`;
      if (due.get(key)?.version !== version)
        due.set(key, { version, atMs: Date.now() + this.#dice.below(this.#dice.oneIn(5) ? 2500 : 300) });
      const afterMs = (due.get(key)?.atMs ?? 0) - Date.now();
      if (afterMs > 0) return { afterMs };
      this.#ledger.rolledOut(name, object);
      await deployments.updateStatus(finished(object));
      return undefined;
    };
    const queue = new WorkQueue({ name: 'rollout', reconcile, concurrency: 4, maxDelayMs: 1000, log: silentLog });
    this.#parts.push(queue);
    deployments.onChange((object) => object && queue.add(nameKey(object.metadata)));
  }
}

export function finished(deployment: KubeObject & Record<string, any>): KubeObject {
  const { replicas } = deployment['spec'];
  const counters = { replicas, updatedReplicas: replicas, readyReplicas: replicas, availableReplicas: replicas };
  return { ...deployment, status: { observedGeneration: deployment.metadata.generation, ...counters } };
}
