import { objectKey, type Placement } from '@skein/common';
import { nameKey, type KubeObject } from '@skein/kube';
import type { PublishedPlans } from '../../model/plan.ts';
import { selects } from '../select/scope.ts';

export interface AwaitedInput {
  /** The placements that could select the object. */
  reaching: readonly Placement[];
  plans: PublishedPlans;
}

/**
 * The placements that may hold an object without a plan that shows it: one has none yet, or made its plan while the
 * object could not be read. The object's status must cover their clusters, so it is not written before they are planned.
 */
export function unplannedHolders(key: string, { reaching, plans }: AwaitedInput): string[] {
  return reaching.flatMap(({ metadata }) => {
    const placementKey = nameKey(metadata);
    if (metadata.deletionTimestamp || plans.failure(placementKey)) return [];
    const selection = plans.get(placementKey)?.selection;
    const mayHold = selection
      ? selection.manifests.has(key) && !selection.objects.has(key) && plans.isStale(placementKey)
      : plans.maySelect(placementKey, key);
    return mayHold ? placementKey : [];
  });
}

/** The placements whose next plan may name more clusters for an object. Until they have it, its edit is not called rolled out. */
export function outdatedHolders(object: KubeObject | undefined, { reaching, plans }: AwaitedInput): string[] {
  if (object?.metadata.generation === undefined) return [];
  return reaching.flatMap((placement) => {
    const placementKey = nameKey(placement.metadata);
    if (placement.metadata.deletionTimestamp || !plans.isStale(placementKey)) return [];
    const selection = plans.get(placementKey)?.selection;
    const mayGrow = selection?.objects.has(objectKey(object))
      ? plans.isOutdated(placementKey)
      : selects(placement, object, selection?.wholeNamespaces ?? new Set());
    return mayGrow ? placementKey : [];
  });
}
