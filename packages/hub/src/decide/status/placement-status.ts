import { counted, listSome, type Placement, type PlacementStatus, type Reason } from '@skein/common';
import { stampConditions, type Condition } from '@skein/kube';
import type { Fault } from '../../model/fault.ts';
import { memoize } from '../../model/memoize.ts';
import type { Plan, Target } from '../../model/plan.ts';
import type { Schedule } from '../../model/schedule.ts';
import { replacedProblem, type Assessment } from '../health/assess.ts';
import { conditionOf, describeWorst, isStalling, type Problem } from '../health/problem.ts';
import { autoscalerStatuses } from './autoscaler-status.ts';
import { pinnedStatus, rolledBackProblem } from './rolled-back.ts';

const CAUSES_LISTED = 20;
const CLUSTERS_LISTED = 1000;

export interface PlacementStatusInput {
  /** As stored now; the plan may be for an earlier generation. */
  placement: Placement;
  plan: Plan;
  assessed: readonly (readonly [Target, Assessment])[];
  /** Objects whose status cannot be written on the hub. */
  statusFaults: readonly Fault[];
  /** Why the next plan cannot be made. */
  failure: Problem | undefined;
}

const rejectionsOf = memoize(({ rejected }: Schedule): Pick<PlacementStatus, 'rejections' | 'rejectionsTruncated'> => {
  const groups = [...Map.groupBy(rejected, ([, { reason, message }]) => `${reason} ${message}`)].sort(([a], [b]) =>
    a < b ? -1 : 1,
  );
  const rejections = groups.slice(0, CAUSES_LISTED).flatMap(([, group]) => {
    const clusters = group.map(([name]) => name).sort();
    return group
      .slice(0, 1)
      .map(([, cause]) => ({ ...cause, count: clusters.length, clusters: clusters.slice(0, CLUSTERS_LISTED) }));
  });
  const cut = groups.length > CAUSES_LISTED || rejections.some(({ count }) => count > CLUSTERS_LISTED);
  return { rejections: rejections.length > 0 ? rejections : undefined, rejectionsTruncated: cut || undefined };
});

export function schedulingProblem({ chosen, shortBy, rejected }: Schedule): Problem | undefined {
  if (chosen.length > 0 && shortBy === 0) return undefined;
  const see =
    rejected.size > 0
      ? 'status.rejections says why each cluster was passed over'
      : 'join one with "kubectl skein token create"';
  if (chosen.length === 0) return { reason: 'NoClusterMatches', message: `no cluster can be chosen; ${see}` };
  return {
    reason: 'NotEnoughClusters',
    message: `only ${chosen.length} of ${chosen.length + shortBy} clusters can be chosen; ${see}`,
  };
}

/** What holds the latest revision back as a whole. */
function revisionProblems(
  { selection, refusals = [], latest, settling, rollout, steps }: Plan,
  assessed: PlacementStatusInput['assessed'],
): Problem[] {
  const problems: Problem[] = [...selection.faults, ...refusals, ...(steps?.faults ?? [])].map(
    ({ reason, message }) => ({ reason, message }),
  );
  const add = (reason: Reason, message: string): number => problems.push({ reason, message });
  if (selection.manifests.size + selection.hooks.size === 0 && !selection.release)
    add('NothingSelected', 'no object on the hub matches spec.resources; apply one, or correct the selectors');
  if (steps?.hold) add(steps.hold.reason, steps.hold.message);
  else if (settling || !latest) add('Progressing', 'waiting for changes to settle before making a revision');
  if (selection.incomplete) add('Progressing', 'waiting for an interpreter hook');
  const { name, phase, reason, message } = rollout?.status.stages.find((stage) => stage.phase !== 'Complete') ?? {};
  const revision = `revision ${latest?.spec.revision}`;
  const approve = 'run "kubectl skein rollout approve" to let it go on';
  if (phase === 'Soaking')
    add('Soaking', `${revision} is soaking in stage ${name}${message ? `, where ${message}` : ''}`);
  if (phase === 'AwaitingApproval') {
    const where =
      reason === 'NoEvidence' ? `has no evidence from stage ${name}: ${message}` : `has passed stage ${name}`;
    add('AwaitingApproval', `${revision} ${where}; ${approve}`);
  }
  if (phase === 'Halted') {
    const undo = 'run "kubectl skein rollout undo"';
    const retry = reason === 'CheckFailed' ? 'run "kubectl skein rollout retry" to check again' : undefined;
    const third = rollout?.halt?.approval ? approve : retry;
    const waysOn = third ? `publish a fix, ${undo}, or ${third}` : `publish a fix, or ${undo}`;
    const failed = assessed.flatMap(([{ spec }, { unavailable }]) =>
      reason === 'Unhealthy' &&
      (unavailable?.reason === reason || unavailable?.reason === 'HookFailed') &&
      spec.snapshotName === latest?.metadata.name
        ? unavailable
        : [],
    );
    const worst = describeWorst(failed);
    const cause = worst?.message ?? message;
    add(
      reason === 'Unhealthy' || reason === 'CheckFailed' ? (worst?.reason ?? reason) : 'ProgressDeadlineExceeded',
      `${revision} is halted in stage ${name}${cause ? `: ${cause}` : ''}${worst?.reason === 'HookFailed' ? '' : `; ${waysOn}`}`,
    );
  }
  return problems;
}

/** Reports can show a stage as available before the next plan has begun its soak, its checks or its wait for approval. */
function openStageProblem({ rollout, latest }: Plan): Problem | undefined {
  const open = rollout?.status.stages.find(({ phase }) => phase !== 'Complete');
  return (
    open && { reason: 'Progressing', message: `revision ${latest?.spec.revision} has yet to pass stage ${open.name}` }
  );
}

function behindProblem({ placement, latest }: Plan, { cluster, spec, deferred }: Target): Problem | undefined {
  if (spec.snapshotName === latest?.metadata.name) return undefined;
  if (placement.spec.paused)
    return {
      reason: 'Paused',
      cluster,
      message: `paused before revision ${latest?.spec.revision}; run "kubectl skein rollout resume"`,
    };
  if (deferred) return { ...deferred, cluster };
  return {
    reason: 'WaitingForStage',
    cluster,
    message: `waiting for its turn to get revision ${latest?.spec.revision}`,
  };
}

/** Ready, and the two conditions by which kstatus tells waiting from failure. */
export function readiness(
  problems: readonly (Problem | undefined)[],
  message: string,
  reason: Reason = 'Ready',
): Condition[] {
  const ready = conditionOf('Ready', problems, { reason, message });
  const stalled = isStalling(ready.reason as Reason);
  const flag = (type: string, set: boolean): Condition =>
    set ? { ...ready, type, status: 'True' } : { type, status: 'False', reason: ready.reason };
  return [ready, flag('Reconciling', ready.status !== 'True' && !stalled), flag('Stalled', stalled)];
}

export function withConditions(
  placement: Placement,
  observedGeneration: number | undefined,
  conditions: Condition[],
): PlacementStatus {
  return {
    observedGeneration,
    conditions: stampConditions(
      conditions.map((condition) => ({ ...condition, observedGeneration })),
      placement.status?.conditions,
    ),
  };
}

export function placementStatus({
  placement,
  plan,
  assessed,
  statusFaults,
  failure,
}: PlacementStatusInput): PlacementStatus {
  const { latest, schedule } = plan;
  const shortage = plan.capacity?.shortage;
  const chosen = assessed.filter(([{ role }]) => role === 'Chosen');
  const deleting = plan.placement.metadata.deletionTimestamp !== undefined;
  // A cluster that is no longer chosen delays Ready only while it is reachable, or while the placement is being
  // deleted.
  const leaving = assessed
    .filter(
      ([{ role }, { health, unsynchronized }]) =>
        role !== 'Chosen' && unsynchronized?.reason !== 'Withdrawn' && (deleting || health !== 'Unreachable'),
    )
    .map(([target, { unsynchronized }]) => replacedProblem(plan, target) ?? unsynchronized);
  const unscheduled = deleting
    ? { reason: 'Withdrawing' as const, message: 'the placement is being deleted' }
    : schedulingProblem(schedule);
  const general = deleting ? [...leaving, unscheduled] : [failure, unscheduled, ...revisionProblems(plan, assessed)];
  const unsynchronized = chosen.map(([target, assessment]) => [assessment.unsynchronized, behindProblem(plan, target)]);
  const unavailable = chosen.map(([target, assessment]) => [assessment.unavailable, behindProblem(plan, target)]);
  const without = (problems: (Problem | undefined)[][]): number =>
    problems.filter((each) => !each.some(Boolean)).length;

  const clusters = counted(chosen.length, 'cluster');
  const revision = `revision ${latest?.spec.revision}`;
  const release = latest?.spec.release;
  const unready = [...general, shortage, ...unsynchronized.flat(), ...unavailable.flat(), ...leaving];
  if (!unready.some(Boolean)) unready.push(openStageProblem(plan));
  const conditions = [
    conditionOf('Scheduled', [unscheduled, shortage], {
      reason: 'Scheduled',
      message: `chose ${listSome(schedule.chosen)}`,
    }),
    conditionOf('Synchronized', [...general, ...unsynchronized.flat()], {
      reason: 'Applied',
      message: `${revision} is applied on ${clusters}`,
    }),
    conditionOf('Available', [...general, shortage, ...unavailable.flat()], {
      reason: 'Available',
      message: `${revision} is healthy on ${clusters}`,
    }),
    conditionOf('StatusReported', statusFaults, {
      reason: 'Ready',
      message: 'status is reported as statusReporting asks',
    }),
    ...readiness(
      [...unready, deleting ? undefined : rolledBackProblem(plan, unready)],
      release?.uninstalled
        ? `the Helm release ${release.name} is uninstalled from ${clusters}`
        : `${revision} is applied and healthy on ${clusters}`,
      release?.uninstalled ? 'Uninstalled' : 'Ready',
    ),
  ];
  return {
    ...withConditions(placement, (failure ? placement : plan.placement).metadata.generation, conditions),
    revision: latest?.spec.revision,
    snapshotName: latest?.metadata.name,
    objects: latest?.spec.objects,
    scheduledClusters: chosen.length,
    synchronizedClusters: without(unsynchronized),
    availableClusters: without(unavailable),
    ...rejectionsOf(schedule),
    autoscalers: autoscalerStatuses(plan.autoscaling),
    rollout: plan.rollout?.status,
    pinned: pinnedStatus(plan),
    rollback: latest?.spec.rollback,
  };
}
