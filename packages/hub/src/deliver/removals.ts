import { matchesCluster, parseObjectKey, type Placement } from '@skein/common';
import { nameKey } from '@skein/kube';
import type { Member } from '../fleet/member.ts';
import { findRendered } from '../generate/work-content.ts';
import type { Context } from '../placement/context.ts';
import type { Plan, Plans, Target } from '../placement/plan.ts';

/**
 * Whether a placement that has this cluster is going to send it the object. Placements are planned one by one, so two
 * plans may show an object before and after a move. Until each is current, waiting is the safe mistake.
 */
function isAboutToSend(plans: Plans, plan: Plan, target: Target, key: string): boolean {
  if (target.role !== 'Chosen' || !plans.maySelect(plan.key, key)) return false;
  if (plans.isStale(plan.key) || plan.selection.incomplete) return true;
  const upToDate = !plan.settling && target.revision && target.spec.snapshotName === plan.latest?.metadata.name;
  return plan.selection.manifests.has(key) && (!upToDate || findRendered(target.works, key) !== undefined);
}

/** Whether the placement that left an object over may want it again: its next plan or revision is still to come. */
export function isAboutToReturn(plans: Plans, placementKey: string, target: Target, key: string): boolean {
  const plan = plans.get(placementKey);
  return !plan || plans.isOutdated(placementKey) || isAboutToSend(plans, plan, target, key);
}

/** Whether `other` is going to hold this object on the member, and does not yet. */
function isAboutToTake({ stores }: Context, plans: Plans, other: Placement, member: Member, key: string): boolean {
  const otherKey = nameKey(other.metadata);
  const state = member.report(otherKey, key)?.state;
  if (other.metadata.deletionTimestamp || other.spec.sync?.dryRun || (state && state !== 'Leftover')) return false;
  const plan = plans.get(otherKey);
  const target = plan?.targets.get(member.name);
  if (plan && !plans.isStale(otherKey)) return target !== undefined && isAboutToSend(plans, plan, target, key);
  const cluster = stores.clusters.get({ name: member.name });
  return (
    cluster !== undefined && matchesCluster(other.spec.clusters, cluster.metadata) && plans.maySelect(otherKey, key)
  );
}

/** The placement for whose sake a leftover stays, so that an object which changes placement is never recreated. */
export function heirOf(
  context: Context,
  plans: Plans,
  placementKey: string,
  member: Member,
  key: string,
): string | undefined {
  const heir = context.stores
    .placementsReaching(parseObjectKey(key).namespace)
    .find((other) => nameKey(other.metadata) !== placementKey && isAboutToTake(context, plans, other, member, key));
  return heir && nameKey(heir.metadata);
}
