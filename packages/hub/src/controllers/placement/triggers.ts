import { jsonEqual, nameKey, type KubeObject } from '@skein/kube';
import { placementOfRecord } from '../../model/records.ts';
import { PLACEMENT_TABLES } from '../../state/intent-store.ts';
import type { Stores } from '../../state/stores.ts';
import type { PlacementController } from './controller.ts';

function ownersOf(...records: (KubeObject | undefined)[]): string[] {
  return records.flatMap((record) => (record && placementOfRecord(record)) ?? []);
}

/** Our own status writes come back as events too, and need no new plan. */
function isEdit(current: KubeObject | undefined, previous: KubeObject | undefined): boolean {
  return (
    !current ||
    !previous ||
    !jsonEqual({ ...current.metadata, resourceVersion: '' }, { ...previous.metadata, resourceVersion: '' })
  );
}

/**
 * Has each placement planned now, and again when it or one of its records changes. A change that only the records must
 * answer goes to `record`. Returns the functions that unsubscribe.
 */
export function followPlacements(
  stores: Stores,
  plans: PlacementController,
  record: (key: string) => void,
): (() => void)[] {
  for (const { metadata } of stores.allPlacements()) plans.replan(nameKey(metadata));
  for (const cache of [stores.bindings, stores.snapshots, stores.works]) {
    for (const stored of cache.all()) for (const key of ownersOf(stored)) plans.replan(key);
  }
  for (const kind of PLACEMENT_TABLES) for (const key of stores.intents.owners(kind)) plans.replan(key);
  const onPlacement = (current: KubeObject | undefined, previous: KubeObject | undefined): void => {
    const placement = current ?? previous;
    if (placement && isEdit(current, previous)) plans.replan(nameKey(placement.metadata));
    else if (placement) record(nameKey(placement.metadata));
  };
  return [
    ...PLACEMENT_TABLES.map((kind) => stores.intents.onLost(kind, (key) => plans.replan(key))),
    stores.placements.onChange(onPlacement),
    stores.clusterPlacements.onChange(onPlacement),
    stores.bindings.onChange((current, previous) => {
      for (const key of ownersOf(current, previous)) {
        const planned = current && plans.get(key)?.targets.get(current.spec.clusterName)?.spec;
        const expected = planned && jsonEqual(planned, current.spec) && !current.metadata.deletionTimestamp;
        if (!expected && isEdit(current, previous)) plans.replan(key);
        record(key);
      }
    }),
    stores.snapshots.onChange((current, previous) => {
      for (const key of ownersOf(current, previous)) {
        if (!plans.get(key) || (previous && plans.uses(key, previous.metadata.name))) plans.replan(key);
      }
    }),
    stores.works.onChange((current, previous) => {
      for (const key of ownersOf(current, previous)) {
        if (plans.get(key)) record(key);
        else plans.replan(key);
      }
    }),
  ];
}
