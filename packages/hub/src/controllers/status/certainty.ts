import { objectKey, parseObjectKey } from '@skein/common';
import { nameKey, type KubeObject } from '@skein/kube';
import { selects } from '../../decide/select/scope.ts';
import type { Plans } from '../../model/plan.ts';
import type { Context } from '../../state/context.ts';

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
    return !this.#editedAt.has(key) && this.#awaited(key).length === 0;
  }

  /** Whether all that is missing are plans that cannot be made. */
  waitsForFailure(key: string): boolean {
    const awaited = this.#awaited(key);
    return awaited.length > 0 && awaited.every((placementKey) => this.#plans.failure(placementKey) !== undefined);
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

  /** The placements whose next plan may name more clusters for the object. */
  #awaited(key: string): string[] {
    const { stores, index } = this.#context;
    const object = index.find(key)?.object;
    if (object?.metadata.generation === undefined) return [];
    const awaited = stores.placementsReaching(object.metadata.namespace).filter((placement) => {
      const placementKey = nameKey(placement.metadata);
      if (placement.metadata.deletionTimestamp || !this.#plans.isStale(placementKey)) return false;
      const selection = this.#plans.get(placementKey)?.selection;
      if (selection?.objects.has(key)) return this.#plans.isOutdated(placementKey);
      return selects(placement, object, selection?.wholeNamespaces ?? new Set());
    });
    return awaited.map(({ metadata }) => nameKey(metadata));
  }
}
