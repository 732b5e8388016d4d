import type { CheckResults } from '@skein/common';
import { jsonEqual } from '@skein/kube';
import type { Member } from '../../model/member.ts';
import type { Plan } from '../../model/plan.ts';
import { progressWith } from '../rollout/checks.ts';

function withoutDetails({ results, ...rest }: CheckResults): unknown {
  return [rest, results.map(({ name, state }) => [name, state])];
}

/** The results for a cluster's binding. They outlast their round and this leader, so that a failure can still be read. */
export function checkResultsOf(plan: Plan, member: Member, stored: CheckResults | undefined): CheckResults | undefined {
  if (!plan.placement.spec.rollout?.stages?.some(({ checks }) => checks?.length)) return undefined;
  const asked = plan.rollout?.checks?.get(member.name);
  const progress = asked ? progressWith(asked, member) : member.placements.get(plan.key)?.checks;
  if (!progress) return stored;
  const latest = { revision: progress.revision, stage: progress.stage, results: progress.results };
  // A halt may last for days, and its checks go on. Only a change of state is written then.
  const halted = plan.rollout?.status.stages.some(({ phase }) => phase === 'Halted');
  return asked && halted && stored && jsonEqual(withoutDetails(stored), withoutDetails(latest)) ? stored : latest;
}
