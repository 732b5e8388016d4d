import { matchesCluster, parseObjectKey, type Placement } from '@skein/common';
import { nameKey } from '@skein/kube';
import type { Member } from '../fleet/member.ts';
import { findRendered } from '../generate/work-content.ts';
import type { Context } from '../placement/context.ts';
import type { Plan, Plans, Target } from '../placement/plan.ts';

function isUpToDate({ settling, latest }: Plan, { revision, spec }: Target): boolean {
  return !settling && revision !== undefined && spec.snapshotName === latest?.metadata.name;
}

/** Whether the placement that left an object over may want it again: its next plan or revision is still to come. */
export function isAboutToReturn(plans: Plans, placementKey: string, target: Target, key: string): boolean {
  const plan = plans.get(placementKey);
  if (!plan || plans.isOutdated(placementKey)) return true;
  return target.role === 'Chosen' && plan.selection.manifests.has(key) && !isUpToDate(plan, target);
}

/** Whether `other` is going to hold this object on the member, and does not yet. */
function isAboutToTake(
  { stores, index }: Context,
  plans: Plans,
  other: Placement,
  member: Member,
  key: string,
): boolean {
  const otherKey = nameKey(other.metadata);
  const state = member.report(otherKey, key)?.state;
  if (other.metadata.deletionTimestamp || other.spec.sync?.dryRun || (state && state !== 'Leftover')) return false;
  const plan = plans.get(otherKey);
  const target = plan?.targets.get(member.name);
  // Until its plan is current we cannot know, and waiting is the safe mistake.
  if (plans.isStale(otherKey)) {
    const cluster = stores.clusters.get({ name: member.name });
    return (
      cluster !== undefined &&
      matchesCluster(other.spec.clusters, cluster.metadata) &&
      plans.maySelect(otherKey, key) &&
      (!plan || index.find(key) !== undefined)
    );
  }
  if (!plan?.selection.manifests.has(key) || target?.role !== 'Chosen') return false;
  return !isUpToDate(plan, target) || findRendered(target.works, key) !== undefined;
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
