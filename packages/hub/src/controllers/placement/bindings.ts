import { FINALIZER, PLACEMENT_BINDINGS, type BindingSpec, type Placement, type PlacementBinding } from '@skein/common';
import { jsonEqual, nameKey, NAMESPACES } from '@skein/kube';
import type { Plan, Target } from '../../model/plan.ts';
import { bindingName, newRecord } from '../../model/records.ts';
import type { Context } from '../../state/context.ts';
import { writeAll } from '../../state/write-all.ts';
import { deleteRecord } from './finalizer.ts';

/**
 * What each cluster is bound to. Deleting a binding removes nothing from its cluster: a chosen one is made again, and
 * any other is given up. Only while its namespace or placement is being deleted does it stay, to finish the withdrawal.
 */
export async function readBindings(
  { client, stores }: Context,
  placement: Placement,
  plan: Plan | undefined,
): Promise<Map<string, BindingSpec>> {
  const { namespace, deletionTimestamp } = placement.metadata;
  const stored = stores.bindingsOf(nameKey(placement.metadata));
  const deleted = deletionTimestamp ? [] : [...stored.values()].filter(({ metadata }) => metadata.deletionTimestamp);
  if (
    deleted.length > 0 &&
    !(namespace && (await client.get(NAMESPACES, { name: namespace }))?.metadata.deletionTimestamp)
  ) {
    await writeAll(deleted, (binding) => deleteRecord(stores.bindings, binding));
    for (const { spec } of deleted) if (spec.removal ?? spec.replacedBy) stored.delete(spec.clusterName);
  }
  const specs = new Map<string, BindingSpec>();
  for (const [cluster, target] of plan?.targets ?? []) if (target.role === 'Chosen') specs.set(cluster, target.spec);
  for (const [cluster, { spec }] of stored) {
    // The revision is the hub's to choose, and the stored one may not have caught up.
    const planned = plan?.targets.get(cluster)?.spec;
    specs.set(cluster, planned ? { ...spec, snapshotName: planned.snapshotName, boundAt: planned.boundAt } : spec);
  }
  return specs;
}

/** A move to the latest revision, outside a rollout, follows from the stored snapshot and so can be recorded later. */
function mustStoreFirst(stored: PlacementBinding | undefined, spec: BindingSpec): boolean {
  if (!stored || stored.spec.snapshotName === undefined || spec.boundAt) return !jsonEqual(stored?.spec, spec);
  return !jsonEqual({ ...stored.spec, snapshotName: spec.snapshotName }, spec);
}

/** Stores every decision that must outlive this leader before an agent hears of it. */
export async function storeBindings(
  { stores }: Context,
  key: string,
  targets: ReadonlyMap<string, Target>,
  read: ReadonlyMap<string, PlacementBinding>,
): Promise<void> {
  const write = async ({ cluster, spec }: Target): Promise<void> => {
    const stored = stores.binding(key, cluster);
    if (
      !mustStoreFirst(stored, spec) &&
      (stored?.metadata.finalizers?.includes(FINALIZER) || stored?.metadata.deletionTimestamp)
    )
      return;
    const { metadata, ...fresh } = newRecord(PLACEMENT_BINDINGS, key, bindingName(key, cluster), cluster);
    if (!stored) {
      await stores.bindings.create({ ...fresh, metadata: { ...metadata, finalizers: [FINALIZER] }, spec });
      return;
    }
    // A user's edit since the binding was read is not ours to overwrite; its event starts another pass.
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
  // First those that step down, so that a crash never leaves more clusters chosen than `count`.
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
