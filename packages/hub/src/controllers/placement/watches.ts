import { jsonEqual, nameKey, type KubeObject } from '@skein/kube';
import { usesCapacity } from '../../model/capacity.ts';
import { restartsForConfig } from '../../model/config-restarts.ts';
import { awaitsMembers, sentSnapshot, type Plan } from '../../model/plan.ts';
import { placementOfRecord } from '../../model/records.ts';
import { CAPACITY } from '../../model/timing.ts';
import { changesOf, placementsOfChange, type ObjectChange } from '../../state/cache/change.ts';
import type { Fleet } from '../../state/fleet.ts';
import { PLACEMENT_TABLES } from '../../state/intent-store.ts';
import type { Plans } from '../../state/plans.ts';
import type { ShardStore } from '../../state/revisions/shard-store.ts';
import type { Stores } from '../../state/stores.ts';
import type { Tenants } from '../../state/tenants.ts';
import { watch, type Watch } from '../framework/controller.ts';
import { dependsOnWatches } from './depends-on-watches.ts';

/** The hub's own status writes come back as events too, and need no new plan. */
function isEdit({ current, previous }: ObjectChange): boolean {
  return (
    !current ||
    !previous ||
    !jsonEqual({ ...current.metadata, resourceVersion: '' }, { ...previous.metadata, resourceVersion: '' })
  );
}

function usesSnapshot(plan: Plan, name: string | undefined): boolean {
  return (
    plan.latest?.metadata.name === name ||
    plan.targets.values().some(({ spec }) => [spec.snapshotName, sentSnapshot(spec)].includes(name))
  );
}

/** Every placement, and every key that records are stored under. */
export function allPlacementKeys(stores: Stores): string[] {
  const { bindings, snapshots, works, intents } = stores;
  const records = [bindings, snapshots, works].flatMap((cache): KubeObject[] => cache.all());
  return [
    ...stores.allPlacements().map(({ metadata }) => nameKey(metadata)),
    ...records.flatMap((record) => placementOfRecord(record) ?? []),
    ...PLACEMENT_TABLES.flatMap((kind) => [...intents.owners(kind)]),
  ];
}

/** What makes a placement due for a new plan. */
export function placementWatches(sources: {
  stores: Stores;
  shards: ShardStore;
  fleet: Fleet;
  plans: Plans;
  tenants: Tenants;
}): Watch[] {
  const { stores, shards, fleet, plans, tenants } = sources;
  const keysWhere = (test: (plan: Plan) => unknown): string[] =>
    plans
      .all()
      .filter(test)
      .map(({ key }) => key);
  const owners = (change: ObjectChange, isDue: (plan: Plan) => boolean): string[] =>
    placementsOfChange(change).filter((key) => {
      const plan = plans.get(key);
      return !plan || isDue(plan);
    });
  /** The keys of the placements whose rollout waits for objects that another placement holds. */
  const waitingForSharers = new Set<string>();
  const sharersOn = (cluster: string): string[] =>
    [...waitingForSharers].filter((key) => plans.get(key)?.targets.has(cluster));

  return [
    // The placement's spec, its objects, or any cluster has changed.
    ...[stores.placements, stores.clusterPlacements].map((cache) =>
      watch(changesOf(cache), (change) => isEdit(change) && nameKey(change.object.metadata)),
    ),
    watch(plans.outdated, (key) => key),
    watch(tenants.relabelled, (name) => stores.placementsReaching(name).map(({ metadata }) => nameKey(metadata))),

    // Someone else has changed or deleted one of the placement's records.
    watch(changesOf(stores.bindings), (change) => {
      const { current } = change;
      const isPlanned = (plan: Plan): boolean =>
        !!current &&
        !current.metadata.deletionTimestamp &&
        jsonEqual(plan.targets.get(current.spec.clusterName)?.spec, current.spec);
      return isEdit(change) && owners(change, (plan) => !isPlanned(plan));
    }),
    watch(changesOf(stores.snapshots), (change) =>
      owners(change, (plan) => change.previous !== undefined && usesSnapshot(plan, change.previous.metadata.name)),
    ),
    watch(changesOf(stores.works), (change) => owners(change, () => false)),
    watch(shards.lost, (key) => key),
    ...PLACEMENT_TABLES.map((kind) => watch(stores.intents.lost(kind), (key) => key)),

    // A member has reported something that the next step depends on.
    watch(fleet.placementReported, ({ placement }) => {
      const plan = plans.get(placement);
      return plan && awaitsMembers(plan) && placement;
    }),
    watch(fleet.livenessChanged, ({ member }) =>
      keysWhere((plan) => plan.placement.spec.failover ?? (plan.targets.has(member.name) && awaitsMembers(plan))),
    ),
    // An agent that was too old to restart workloads may have been upgraded.
    watch(fleet.linkReady, ({ name }) =>
      keysWhere((plan) => restartsForConfig(plan.placement) && plan.targets.has(name)),
    ),
    watch(fleet.typesReported, () =>
      keysWhere(({ placement }) => placement.spec.sync?.whenTypeMissing === 'SkipCluster'),
    ),

    // A member's room has changed, or whether it can be asked about that.
    watch(fleet.inquiries.answered, (key) => key, CAPACITY.batchMs),
    watch(fleet.livenessChanged, ({ member }) => [
      ...member.inquiries.keys(),
      ...keysWhere(({ placement }) => usesCapacity(placement)),
    ]),

    ...dependsOnWatches(sources),

    // The rollout waits for a sharer, which has reported on one of its clusters, or has gained or lost a rollout of its
    // own.
    watch(fleet.placementReported, ({ member }) => sharersOn(member.name)),
    watch(plans.published, ({ key, plan, before }) => {
      if (plan?.rollout?.waitsForSharer) waitingForSharers.add(key);
      else waitingForSharers.delete(key);
      return !plan?.placement.spec.rollout !== !before?.placement.spec.rollout && waitingForSharers;
    }),
  ];
}
