import { describePlacement } from '@skein/common';
import { nameKey } from '@skein/kube';
import { hasReceipt } from '../../model/member.ts';
import type { Plan, Target } from '../../model/plan.ts';
import { findRendered } from '../../model/works.ts';
import { mayHold } from '../health/placement-health.ts';
import { couldHold } from '../select/could-hold.ts';
import { onLeaves, whyAhead, type RegionInput } from './leaves.ts';

export interface RemainsInput extends RegionInput {
  mayHaveDependencies: (groupKind: string) => boolean;
}

/** `possible`: the placement could have selected the object, so a leaf that has not answered may have it. */
function whyOnLeaf({ key, members }: RegionInput, plan: Plan, target: Target, possible: boolean): string | undefined {
  const member = members.get(target.cluster);
  const reported = member?.placements.get(plan.key);
  if (!member || hasReceipt(reported, 'RELEASED', target.assignment?.digest)) return undefined;
  const [isSent, report] = [findRendered(target.works, key), reported?.reports.get(key)];
  if (!isSent && !report && !(possible && mayHold(plan, target, members, key))) return undefined;
  if (member.liveness !== 'Live') return member.silence();
  if (isSent) return `the region's ${describePlacement(plan.key)} still places it there`;
  return (
    whyAhead(member, plan) ?? ((report?.state === 'Leftover' && report.message) || 'waiting for its removal there')
  );
}

/** Why some leaf may still have an object that was deleted from the region's API server, or `undefined` if none has. */
export function whyRemains(input: RemainsInput): string | undefined {
  const { region, key, reaching, plans, objects } = input;
  if (objects.find(key)) return "the region's hub still has it";
  for (const placement of reaching) {
    const placementKey = nameKey(placement.metadata);
    const plan = plans.get(placementKey);
    const possible = couldHold({ ...input, placement }, key);
    if (plan ? plans.maySelect(placementKey, key) : possible)
      return `waiting for the next plan of the region's ${describePlacement(placementKey)}`;
    const holders = (plan?.targets.values() ?? [].values()).flatMap((target) => {
      const cause = plan && whyOnLeaf(input, plan, target, possible);
      return cause ? [{ cluster: target.cluster, cause }] : [];
    });
    const [first] = Map.groupBy(holders, ({ cause }) => cause);
    if (first) return onLeaves(region, first[1].map(({ cluster }) => cluster).sort(), first[0]);
  }
  return undefined;
}
