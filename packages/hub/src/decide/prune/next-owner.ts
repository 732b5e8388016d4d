import { matchesCluster, parseObjectKey, Receipt_Outcome, type Placement } from '@skein/common';
import { nameKey } from '@skein/kube';
import type { Heir, Member } from '../../model/member.ts';
import type { Plan, Plans, Target } from '../../model/plan.ts';
import { findRendered } from '../../model/works.ts';
import type { Context } from '../../state/context.ts';
import type { Wish } from '../../state/removal-policies.ts';

/**
 * Whether a placement is about to send a leftover to its cluster. Placements are planned one by one, so two plans may
 * show an object before and after a move. Until each is current the answer is `Maybe`, and waiting is the safe mistake.
 */
export type Prospect = 'Yes' | 'Maybe' | 'No';

function prospectOn(plans: Plans, plan: Plan, target: Target | undefined, key: string): Prospect {
  if (target?.role !== 'Chosen' || !plans.maySelect(plan.key, key)) return 'No';
  if (!plan.selection.manifests.has(key)) return 'Maybe';
  const upToDate = !plan.settling && target.revision && target.spec.snapshotName === plan.latest?.metadata.name;
  // Otherwise it is left out on purpose, as by an override.
  if (!upToDate || findRendered(target.works, key) || target.faults.some((fault) => fault.key === key)) return 'Yes';
  return plans.isStale(plan.key) ? 'Maybe' : 'No';
}

/** Whether the placement that left an object over wants it again. */
export function prospectOfReturn(plans: Plans, plan: Plan, target: Target, key: string): Prospect {
  const prospect = prospectOn(plans, plan, target, key);
  return prospect === 'No' && plans.isOutdated(plan.key) ? 'Maybe' : prospect;
}

/** Whether the agent keeps the object for this placement. It does not for a dry run, until it hears that one has ended. */
function isHeldFor(plan: Plan, member: Member, key: string): boolean {
  const { receipt, reports } = member.placements.get(plan.key) ?? {};
  return (
    (reports?.get(key)?.state ?? 'Leftover') !== 'Leftover' &&
    !plan.placement.spec.sync?.dryRun &&
    receipt?.outcome === Receipt_Outcome.ACCEPTED &&
    receipt.assignmentDigest === plan.targets.get(member.name)?.assignment?.digest
  );
}

/** False when the member is sure to go on having the object: it is kept, another placement holds it, or it is run again. */
export function wouldDelete(plans: Plans, plan: Plan, member: Member, key: string, wish: Wish | undefined): boolean {
  const { whenRemoved, dryRun } = plan.placement.spec.sync ?? {};
  const { removal = whenRemoved, earlierRuns } = plan.targets.get(member.name)?.spec ?? {};
  if (removal === 'Keep' || dryRun || wish?.whenRemoved === 'Keep' || earlierRuns?.includes(key)) return false;
  const holders = member.placements.entries().filter(([other, { reports }]) => other !== plan.key && reports.has(key));
  return !holders.some(([other]) => {
    const otherPlan = plans.get(other);
    return otherPlan !== undefined && isHeldFor(otherPlan, member, key);
  });
}

/** Whether `other` is going to hold this object on the member, and does not yet. */
function prospectOfTaking({ stores }: Context, plans: Plans, other: Placement, member: Member, key: string): Prospect {
  const otherKey = nameKey(other.metadata);
  const plan = plans.get(otherKey);
  if (other.metadata.deletionTimestamp || other.spec.sync?.dryRun || (plan && isHeldFor(plan, member, key)))
    return 'No';
  const prospect = plan ? prospectOn(plans, plan, plan.targets.get(member.name), key) : 'No';
  if (prospect !== 'No' || !plans.isStale(otherKey)) return prospect;
  const cluster = stores.clusters.get({ name: member.name });
  const matches = cluster && matchesCluster(other.spec.clusters, cluster.metadata);
  return matches && plans.maySelect(otherKey, key) ? 'Maybe' : 'No';
}

/** The placement for whose sake a leftover stays, so that an object which changes placement is never recreated. */
export function heirOf(
  context: Context,
  plans: Plans,
  placementKey: string,
  member: Member,
  key: string,
): Heir | undefined {
  let found: Heir | undefined;
  for (const other of context.stores.placementsReaching(parseObjectKey(key).namespace)) {
    const heir = nameKey(other.metadata);
    const prospect = heir === placementKey ? 'No' : prospectOfTaking(context, plans, other, member, key);
    if (prospect === 'Yes') return { heir, sure: true };
    if (prospect === 'Maybe') found ??= { heir, sure: false };
  }
  return found;
}
