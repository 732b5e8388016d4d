import { matchesCluster, parseObjectKey, type Placement } from '@skein/common';
import { nameKey } from '@skein/kube';
import { hasReceipt, type Member, type NextOwner } from '../../model/member.ts';
import { sentSnapshot, type Plan } from '../../model/plan.ts';
import { findRendered } from '../../model/works.ts';
import { manifestsOf } from '../select/cluster-dependencies.ts';
import type { PruneInputs } from './inputs.ts';

/**
 * Whether a placement is about to send a leftover to its cluster. Placements are planned one by one, so two plans may
 * show an object before and after a move. Until each is current the answer is `maybe`, and waiting is the safe mistake.
 */
export type WillOwn = 'yes' | 'maybe' | 'no';

function willOwn({ plans, member }: PruneInputs, plan: Plan, key: string): WillOwn {
  const target = plan.targets.get(member.name);
  if (target?.role !== 'Chosen' || !plans.maySelect(plan.key, key)) return 'no';
  if (!plan.selection.manifests.has(key)) return 'maybe';
  const upToDate = !plan.settling && target.revision && sentSnapshot(target.spec) === plan.latest?.metadata.name;
  if (!upToDate || findRendered(target.works, key) || target.faults.some((fault) => fault.key === key)) return 'yes';
  // The cluster has the latest revision, and the object is left out of it on purpose, as by an override.
  return plans.isStale(plan.key) ? 'maybe' : 'no';
}

/** Whether the placement that left an object over wants it again. */
export function willTakeBack(inputs: PruneInputs, plan: Plan, key: string): WillOwn {
  const answer = willOwn(inputs, plan, key);
  return answer === 'no' && inputs.plans.isOutdated(plan.key) ? 'maybe' : answer;
}

/** Whether the agent keeps the object for this placement. It does not for a dry run, until it hears that one has ended. */
export function isHeldFor(plan: Plan, member: Member, key: string): boolean {
  const reported = member.placements.get(plan.key);
  return (
    (reported?.reports.get(key)?.state ?? 'Leftover') !== 'Leftover' &&
    !plan.placement.spec.sync?.dryRun &&
    hasReceipt(reported, 'ACCEPTED', plan.targets.get(member.name)?.assignment?.digest)
  );
}

function selectsFor(plan: Plan | undefined, { name }: Member, key: string): boolean {
  return plan?.targets.get(name)?.role === 'Chosen' && plan.selection.manifests.has(key);
}

/** Whether a rollback has taken the object from this placement's revision, or still may. */
function losesToRollback({ trial, latest, held }: Plan, key: string): boolean {
  const revision = held.revisions.get(trial?.stableSnapshotName ?? (latest?.spec.rollback ? latest.metadata.name : ''));
  return revision !== undefined && !manifestsOf(revision.shards).has(key);
}

/** Whether `other` is going to hold this object on the member for good, and does not yet. `from` has it left over. */
function willTakeOver(inputs: PruneInputs, from: string, other: Placement, key: string): WillOwn {
  const { plans, member, cluster } = inputs;
  const otherKey = nameKey(other.metadata);
  const plan = plans.get(otherKey);
  if (other.metadata.deletionTimestamp || other.spec.sync?.dryRun) return 'no';
  // A move is not over while a rollback could delete the object, which ran before the revision that brought it.
  const mayLose = plan && selectsFor(plan, member, key) && losesToRollback(plan, key);
  if (mayLose && !selectsFor(plans.get(from), member, key)) return 'yes';
  if (plan && isHeldFor(plan, member, key)) return 'no';
  const answer = plan ? willOwn(inputs, plan, key) : 'no';
  if (answer !== 'no' || !plans.isStale(otherKey)) return answer;
  return matchesCluster(other.spec.clusters, cluster.metadata) && plans.maySelect(otherKey, key) ? 'maybe' : 'no';
}

/** The placement for whose sake a leftover stays, so that an object which changes placement is never recreated. */
export function nextOwnerOf(inputs: PruneInputs, placementKey: string, key: string): NextOwner | undefined {
  let found: NextOwner | undefined;
  for (const other of inputs.placementsReaching(parseObjectKey(key).namespace)) {
    const placement = nameKey(other.metadata);
    const answer = placement === placementKey ? 'no' : willTakeOver(inputs, placementKey, other, key);
    if (answer === 'yes') return { placement, sure: true };
    if (answer === 'maybe') found ??= { placement, sure: false };
  }
  return found;
}
