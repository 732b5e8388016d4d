// An object leaves a cluster when a stored plan no longer has it there, no placement holds it or is about to, nothing
// that runs there needs it, the cluster is not frozen, and the read barrier has passed. This decides all but the last.
// Whatever is unknown means wait.
import type { MessageInitShape } from '@bufbuild/protobuf';
import type { RemovalSchema } from '@skein/common';
import { hasReceipt, type Need, type NextOwner } from '../../model/member.ts';
import type { Plan, Target } from '../../model/plan.ts';
import { findRendered } from '../../model/works.ts';
import { freezeOnTarget } from '../freeze/freeze.ts';
import { admitsNamespace } from '../schedule/eligibility.ts';
import type { PruneInputs } from './inputs.ts';
import { departedUsers, needOfLeftover } from './needs.ts';
import { isHeldFor, nextOwnerOf, willTakeBack } from './next-owner.ts';

export interface PruneDecision {
  /** The assignment that the agent holds. A removal is valid only under it. */
  assignmentDigest: string;
  /** The leftovers that may go once the barrier has passed. */
  unwanted: Set<string>;
  /** The leftovers that a plan which is still to be made may want. */
  undecided: Set<string>;
  /** By key: why the other leftovers stay. */
  nextOwners: Map<string, NextOwner>;
  needed: Map<string, Need>;
}

/** False when the member is sure to go on having the object: it is kept, another placement holds it, or it is run again. */
function wouldDelete({ plans, member, policyOf }: PruneInputs, plan: Plan, { spec }: Target, key: string): boolean {
  const { whenRemoved, dryRun } = plan.placement.spec.sync ?? {};
  const kept = (spec.removal ?? whenRemoved) === 'Keep' || policyOf(key)?.whenRemoved === 'Keep';
  if (kept || dryRun || spec.earlierRuns?.includes(key)) return false;
  const holders = member.placements.entries().filter(([other, { reports }]) => other !== plan.key && reports.has(key));
  return !holders.some(([other]) => {
    const otherPlan = plans.get(other);
    return otherPlan !== undefined && isHeldFor(otherPlan, member, key);
  });
}

/**
 * Decides one placement's leftovers on one member, except for those whose removal was sent. `undefined` unless the
 * agent holds the plan's assignment and has reported everything on this stream, since older reports may list what it
 * has lost.
 */
export function decideRemovals(
  inputs: PruneInputs,
  placementKey: string,
  sent: ReadonlySet<string>,
): PruneDecision | undefined {
  const { member, cluster, plans } = inputs;
  const plan = plans.get(placementKey);
  const target = plan?.targets.get(member.name);
  const reported = member.placements.get(placementKey);
  const assignmentDigest = target?.assignment?.digest;
  if (!plan || !target || !admitsNamespace(cluster, plan.placement.metadata.namespace)) return undefined;
  if (!member.complete || assignmentDigest === undefined || !hasReceipt(reported, 'ACCEPTED', assignmentDigest))
    return undefined;

  const decision: PruneDecision = {
    assignmentDigest,
    unwanted: new Set(),
    undecided: new Set(),
    nextOwners: new Map(),
    needed: new Map(),
  };
  const frozen = freezeOnTarget(cluster, inputs.nowMs, placementKey, target) !== undefined;
  for (const key of reported?.leftovers ?? []) {
    if (sent.has(key) || findRendered(target.works, key)) continue;
    const takesBack = willTakeBack(inputs, plan, key);
    if (takesBack === 'yes') continue;
    const nextOwner = nextOwnerOf(inputs, placementKey, key);
    if (nextOwner) decision.nextOwners.set(key, nextOwner);
    if (nextOwner?.sure || frozen) continue;
    const need = wouldDelete(inputs, plan, target, key) ? needOfLeftover(inputs, key) : undefined;
    if (need) decision.needed.set(key, need);
    else (takesBack === 'no' && !nextOwner ? decision.unwanted : decision.undecided).add(key);
  }
  return decision;
}

/** The message that removes these leftovers. */
export function toRemoval(
  inputs: PruneInputs,
  placement: string,
  { assignmentDigest }: PruneDecision,
  keys: string[],
): MessageInitShape<typeof RemovalSchema> {
  const policies = keys.flatMap((key) => inputs.policyOf(key) ?? []);
  const uses = keys.map((key) => ({ key, users: departedUsers(inputs, key) })).filter(({ users }) => users.length > 0);
  const undone = keys.filter((key) => inputs.plans.get(placement)?.pins?.objects.has(key));
  return { placement, assignmentDigest, keys, policies, uses, undone };
}
