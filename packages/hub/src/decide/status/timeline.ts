// A rollout's steps are the difference between the stored status and the next, and are stored in the same write. So each
// is recorded once, whichever leader sees it.
import {
  claimedApprovers,
  truncate,
  type Placement,
  type PlacementStatus,
  type StageStatus,
  type TimelineEntry,
} from '@skein/common';
import { findCondition, timestamp } from '@skein/kube';
import type { Plan } from '../../model/plan.ts';
import { approvalEntries } from '../rollout/approvals.ts';
import { changeOf } from '../snapshot/same-change.ts';

const MAX_ENTRIES = 50;
const MAX_MESSAGE = 400;

type Step = Pick<TimelineEntry, 'step' | 'stage' | 'message' | 'claimedBy'>;

/** These can happen to a revision again and again. Any other step is recorded the first time only. */
const REPEATING = new Set<Step['step']>(['RolloutHalted', 'RolloutResumed']);

function stageSteps(
  now: StageStatus,
  before: StageStatus | undefined,
  status: PlacementStatus,
  { spec }: Placement,
): Step[] {
  const { name: stage, phase, reason, message, checks } = now;
  const hasChecks = spec.rollout?.stages?.some((each) => each.name === stage && each.checks?.length);
  const entered = (wanted: StageStatus['phase']): boolean => phase === wanted && before?.phase !== wanted;
  const steps: (Step | false | undefined)[] = [
    phase !== 'Waiting' && (before?.phase ?? 'Waiting') === 'Waiting' && { step: 'StageStarted', stage },
    before?.phase === 'Halted' && phase !== 'Halted' && phase !== 'Waiting' && { step: 'RolloutResumed', stage },
    reason === 'Frozen' && before?.reason !== reason && { step: 'StageFrozen', stage, message },
    entered('Soaking') && { step: 'StageSoaking', stage },
    // A finished rollout keeps no rounds, so the last stage's may never be written as passed.
    (checks ? checks.passed : before?.checks && entered('Complete') && hasChecks) &&
      !before?.checks?.passed && { step: 'ChecksPassed', stage },
    entered('AwaitingApproval') && { step: 'StageAwaitingApproval', stage, message },
    entered('Complete') && { step: 'StagePassed', stage },
    entered('Halted') && { step: 'RolloutHalted', stage, message: haltCause(now, status) },
  ];
  return steps.filter((step) => !!step);
}

/** The stage says only that an object has failed. The conditions say which, and how. */
function haltCause({ reason, message }: StageStatus, { conditions }: PlacementStatus): string | undefined {
  const ready = findCondition(conditions, 'Ready');
  return reason === 'Unhealthy' && ready?.reason === reason ? ready.message : message;
}

function approvalSteps({ placement, latest }: Plan): Step[] {
  const approvers = claimedApprovers(placement);
  const stages = new Set(['(rest)', ...(placement.spec.rollout?.stages ?? []).map(({ name }) => name)]);
  return (latest ? approvalEntries(placement, latest) : []).flatMap(({ entry, approval }): Step | [] => {
    const [stage = '', nth] = approval.split('/');
    const user = approvers.get(entry);
    const message = nth && `approval ${truncate(nth, 9)} of this stage`;
    return stages.has(stage) ? { step: 'StageApproved', stage, message, claimedBy: user && truncate(user, 128) } : [];
  });
}

function stepsBetween(
  before: PlacementStatus | undefined,
  status: PlacementStatus,
  plan: Plan,
  change: number,
): Step[] {
  const { rollout } = status;
  const sameChange = (before?.revision ?? 0) >= change;
  const last = sameChange ? before?.rollout : undefined;
  const finished = rollout?.stableSnapshotName === rollout?.snapshotName;
  // A revision that was out before this write, perhaps from before it had a rollout, takes no steps.
  if (!rollout || (sameChange && (last ? last.stableSnapshotName === last.snapshotName : finished))) return [];
  // A rollback takes no stages. It may follow its halt too soon for that to be recorded, so it gives the cause itself.
  const { rollback, undoneTo } = plan.latest?.spec ?? {};
  if (rollback && undoneTo) {
    const { revision, stage, message } = rollback;
    const cause = `revision ${revision} failed in stage ${stage}: ${message}`;
    return [{ step: 'RolloutRolledBack', message: `it has the content of revision ${undoneTo}, since ${cause}` }];
  }
  // Some revisions are stable at once, and their stages read as complete although nothing passed them.
  const ofStages = (finished && !last ? [] : rollout.stages).flatMap((stage) =>
    stageSteps(
      stage,
      last?.stages.find(({ name }) => name === stage.name),
      status,
      plan.placement,
    ),
  );
  return [
    ...(last ? [] : [{ step: 'RolloutStarted' } as const]),
    ...approvalSteps(plan).slice(0, MAX_ENTRIES / 2),
    ...ofStages,
    ...(finished ? [{ step: 'RolloutCompleted' } as const] : []),
  ];
}

/** The timeline to store with `status`, and the entries that are new in it. */
export function extendTimeline(
  stored: Placement,
  status: PlacementStatus,
  plan: Plan | undefined,
  nowMs: number,
): { timeline: TimelineEntry[] | undefined; added: TimelineEntry[] } {
  const earlier = stored.status?.timeline;
  if (!plan?.latest) return { timeline: earlier, added: [] };
  const revision = changeOf(plan.latest);
  const isRecorded = ({ step, stage, message }: Step): boolean =>
    !REPEATING.has(step) &&
    (earlier ?? []).some(
      (each) =>
        each.revision === revision &&
        each.step === step &&
        each.stage === stage &&
        (step !== 'StageApproved' || each.message === message),
    );
  const added = stepsBetween(stored.status, status, plan, revision)
    .filter((step) => !isRecorded(step))
    .map((step) => ({
      time: timestamp(nowMs),
      revision,
      ...step,
      message: step.message && truncate(step.message, MAX_MESSAGE),
    }));
  if (added.length === 0) return { timeline: earlier, added };
  const all = [...(earlier ?? []), ...added];
  // The annotation still has this revision's approvals, so one that was dropped would be recorded again.
  const stays = (each: TimelineEntry, index: number): boolean =>
    index >= all.length - MAX_ENTRIES ||
    (each.revision === revision && each.step === 'StageApproved' && index >= all.length - 2 * MAX_ENTRIES);
  return { timeline: all.filter(stays), added };
}
