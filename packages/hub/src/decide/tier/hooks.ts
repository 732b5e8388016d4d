// Which leaves get the parent's hooks. The region's agent chooses the leaf of one that runs once, and names it in the
// object that it creates. So the choice is stored with the hook, and binds every Placement and every later leader.
import type { HookLeaf } from '@skein/agent';
import {
  ANNOTATIONS,
  compareText,
  groupKindOfKey,
  matchesCluster,
  matchesResource,
  runsOnce,
  type Placement,
} from '@skein/common';
import { groupKindOf, hasFinished, nameKey, type KubeObject } from '@skein/kube';
import type { Members } from '../../model/member.ts';
import type { ObjectSource } from '../../model/object-source.ts';
import type { Plan, PublishedPlans, Target } from '../../model/plan.ts';
import type { Selection } from '../../model/selection.ts';
import { selects } from '../select/scope.ts';

/** The parent's hook Jobs and Pods that have ended. A leaf that comes later would run them outside their step. */
export function endedHooks(selection: Selection, objects: Pick<ObjectSource, 'find'>): string[] {
  return [...selection.objects].flatMap(([key, { source }]) => {
    const object = runsOnce(groupKindOfKey(key)) && source.json.includes(ANNOTATIONS.parentHook) && objects.find(key);
    return object && object.metadata.annotations?.[ANNOTATIONS.parentHook] && hasFinished(groupKindOf(object), object)
      ? key
      : [];
  });
}

export interface LeavesForInput {
  hook: KubeObject;
  /** The placements that could select it. */
  reaching: readonly Placement[];
  plans: PublishedPlans;
  members: Members;
}

function isOmitted({ placement }: Plan, { identity }: Target, hook: KubeObject): boolean {
  return (placement.spec.overrides ?? []).some(
    ({ omit, clusters, resources }) =>
      omit &&
      identity &&
      matchesCluster(clusters, identity) &&
      (resources?.some((each) => matchesResource(each, hook)) ?? true),
  );
}

/** A stage that is not the first would wait for evidence from one that never runs the hook. */
function stageIndex({ placement }: Plan, { identity }: Target): number {
  const stages = placement.spec.rollout?.stages ?? [];
  const index = stages.findIndex(({ clusters }) => identity && matchesCluster(clusters, identity));
  return index < 0 ? stages.length : index;
}

/**
 * The leaves that the region's Placements would send a hook to, in the order in which they should be tried. A leaf that
 * is a region itself would run it on each of its own, so it is never ready. `undefined` while a plan is still to come.
 */
export function leavesFor({ hook, reaching, plans, members }: LeavesForInput): HookLeaf[] | undefined {
  const found: (HookLeaf & { stage: number })[] = [];
  for (const placement of reaching) {
    const key = nameKey(placement.metadata);
    const plan = plans.get(key);
    if (placement.metadata.deletionTimestamp || placement.spec.sync?.dryRun) continue;
    if (!selects(placement, hook, plan?.selection.wholeNamespaces ?? new Set())) continue;
    if (!plan || plans.isOutdated(key)) return undefined;
    for (const target of plan.targets.values()) {
      if (target.role !== 'Chosen' || isOmitted(plan, target, hook)) continue;
      const member = members.get(target.cluster);
      const ready = member?.liveness === 'Live' && member.reachable && !member.isRegion && !target.freeze;
      found.push({ name: target.cluster, ready, stage: stageIndex(plan, target) });
    }
  }
  return found
    .sort((a, b) => a.stage - b.stage || compareText(a.name, b.name))
    .map(({ name, ready }) => ({ name, ready }));
}
