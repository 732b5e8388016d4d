import { objectKey, parseObjectKey } from '@skein/common';
import { nameKey, type KubeObject } from '@skein/kube';
import type { Context } from '../placement/context.ts';
import type { Plans } from '../placement/plan.ts';
import { selects } from '../select/scope.ts';

/**
 * Whether the plans name every cluster that an object was meant for when it was last edited. Until they do, its status
 * must not say that the edit is rolled out.
 */
export class Certainty {
  readonly #context: Context;
  readonly #plans: Plans;
  /** When each edit was seen, until the placements have been read since. */
  readonly #editedAt = new Map<string, number>();

  constructor(context: Context, plans: Plans) {
    this.#context = context;
    this.#plans = plans;
  }

  objectChanged(current: KubeObject | undefined, previous: KubeObject | undefined): void {
    const { uid, generation } = previous?.metadata ?? {};
    if (!current && previous) this.#editedAt.delete(objectKey(previous));
    if (current?.metadata.generation === undefined) return;
    if (current.metadata.uid !== uid || current.metadata.generation !== generation)
      this.#editedAt.set(objectKey(current), performance.now());
  }

  isCertain(key: string): boolean {
    const { stores, index } = this.#context;
    const object = index.find(key)?.object;
    if (this.#editedAt.has(key)) return false;
    if (object?.metadata.generation === undefined) return true;
    return stores.placementsReaching(object.metadata.namespace).every((placement) => {
      const placementKey = nameKey(placement.metadata);
      if (placement.metadata.deletionTimestamp || !this.#plans.isStale(placementKey)) return true;
      const selection = this.#plans.get(placementKey)?.selection;
      if (selection?.objects.has(key)) return !this.#plans.isOutdated(placementKey);
      return !selects(placement, object, selection?.wholeNamespaces ?? new Set());
    });
  }

  /** Reads the placements and clusters, if that is what is missing. Returns whether it was. */
  async catchUp(key: string): Promise<boolean> {
    const { stores } = this.#context;
    const since = this.#editedAt.get(key);
    if (since === undefined) return false;
    await Promise.all([stores.catchUpPlacements(parseObjectKey(key).namespace, since), stores.catchUpClusters(since)]);
    if (this.#editedAt.get(key) === since) this.#editedAt.delete(key);
    return true;
  }
}
