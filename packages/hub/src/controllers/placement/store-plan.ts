// Whatever a new leader could not work out again is stored before it is sent to an agent. The order matters: a crash
// between any two writes must leave a state from which the next plan can continue.
import { FINALIZER, PLACEMENT_BINDINGS, type PlacementBinding } from '@skein/common';
import { jsonEqual } from '@skein/kube';
import { runEntries } from '../../decide/plan/reruns.ts';
import { shareEntries } from '../../decide/plan/sent-shares.ts';
import { partEntries } from '../../model/autoscaling.ts';
import { mustStoreFirst, type Plan, type Target } from '../../model/plan.ts';
import { bindingName, newRecord } from '../../model/records.ts';
import { updateStatus } from '../../state/cache/update-status.ts';
import { writeAll } from '../../state/cache/write-all.ts';
import type { SnapshotStore } from '../../state/revisions/snapshot-store.ts';
import type { Stores } from '../../state/stores.ts';
import { deleteRecord } from './finalizer.ts';

/** `read` has the bindings that the plan was made from. */
async function storeBindings(
  stores: Stores,
  key: string,
  targets: ReadonlyMap<string, Target>,
  read: ReadonlyMap<string, PlacementBinding>,
): Promise<void> {
  const write = async (target: Target): Promise<void> => {
    const { cluster, spec } = target;
    const stored = stores.binding(key, cluster);
    if (
      !mustStoreFirst(stored, target) &&
      (stored?.metadata.finalizers?.includes(FINALIZER) || stored?.metadata.deletionTimestamp)
    )
      return;
    const { metadata, ...fresh } = newRecord(PLACEMENT_BINDINGS, key, bindingName(key, cluster), cluster);
    if (!stored) {
      await stores.bindings.create({ ...fresh, metadata: { ...metadata, finalizers: [FINALIZER] }, spec });
      return;
    }
    // Keep what a user has changed since the binding was read. The event for that edit starts another plan.
    const { withdrawn, rewindFrom } =
      stored.metadata.generation === read.get(cluster)?.metadata.generation ? spec : stored.spec;
    const finalizers = stored.metadata.deletionTimestamp
      ? stored.metadata.finalizers
      : [...new Set([...(stored.metadata.finalizers ?? []), FINALIZER])];
    await stores.bindings.update({
      ...stored,
      metadata: { ...stored.metadata, finalizers },
      spec: { ...spec, withdrawn, rewindFrom },
    });
  };
  // Write the bindings that are not chosen first, so that a crash never leaves more clusters chosen than `count`.
  const { before = [], after = [] } = Object.groupBy(targets.values(), ({ role }) =>
    role === 'Chosen' ? 'after' : 'before',
  );
  await writeAll(before, write);
  await writeAll(after, write);
  await writeAll(
    stores
      .bindingsOf(key)
      .values()
      .filter(({ spec }) => !targets.has(spec.clusterName)),
    (binding) => deleteRecord(stores.bindings, binding),
  );
}

/**
 * Writes `status.halt`, which must be stored before the failing clusters' bindings change. Nothing else writes this
 * field: the records controller writes the rest of the status later, and leaves it unchanged.
 */
async function storeHalt(stores: Stores, { key, placement, rollout }: Plan): Promise<void> {
  const stored = stores.placement(key);
  if (!stored || stored.metadata.uid !== placement.metadata.uid || jsonEqual(stored.status?.halt, rollout?.halt))
    return;
  await updateStatus(stores.cacheOf(key), stored, { ...stored.status, halt: rollout?.halt });
}

/** Stores all of a plan but a new revision, which must be stored already. */
export async function storePlan(
  { stores, snapshots }: { stores: Stores; snapshots: SnapshotStore },
  plan: Plan,
  bindings: { read: ReadonlyMap<string, PlacementBinding>; deleted: readonly PlacementBinding[] },
): Promise<void> {
  const { key, placement } = plan;
  if (!placement.metadata.deletionTimestamp) {
    await snapshots.repair(key, plan.held);
    await storeHalt(stores, plan);
  }
  await writeAll(bindings.deleted, (binding) => deleteRecord(stores.bindings, binding));
  await storeBindings(stores, key, plan.targets, bindings.read);
  // The bindings say that a cluster is to drop an earlier run of a Job. Only after that may the run be forgotten.
  await stores.intents.write('runs', key, runEntries(placement, plan.runs));
  await stores.intents.write('frozen', key, plan.frozen ?? new Map());
  await stores.intents.write('once', key, plan.steps?.once ?? new Map());
  await stores.intents.write('parts', key, partEntries(plan.autoscaling));
  await stores.intents.write('capacity', key, plan.capacity?.entries ?? new Map());
  await stores.intents.write('shares', key, shareEntries(plan));
  await stores.intents.write('references', key, plan.references.entries);
}
