import { describeObject, listSome, truncate, type Reason } from '@skein/common';
import type { Condition } from '@skein/kube';

/** Why a condition does not hold. */
export interface Problem {
  reason: Reason;
  /** Names neither the object in `object` nor the cluster. */
  message: string;
  object?: string | undefined;
  cluster?: string | undefined;
}

/**
 * These reasons do not clear by themselves, or when the rest of a release is applied. Tools that wait give up on them.
 */
const STALLING: readonly Reason[] = [
  'RolledBack',
  'ProgressDeadlineExceeded',
  'CheckFailed',
  'LimitExceeded',
  'OverrideFailed',
  'DivisionRefused',
  'HubBehind',
  'DependencyCycle',
  'AgentTooOld',
  'HookFailed',
  'ReleaseIncomplete',
  'AlreadyExists',
  'Conflict',
  'ImmutableField',
  'Forbidden',
  'ApplyFailed',
  'Unhealthy',
];

/** Most urgent first. */
const ORDER: readonly Reason[] = [
  ...STALLING,
  'InterpreterFailed',
  'TypeMissing',
  'ClusterUnreachable',
  'HealthUnknown',
  'NoClusterMatches',
  'NotEnoughClusters',
  'Unschedulable',
  'NothingSelected',
  'DependencyMissing',
  'Held',
  'Drifted',
  'DryRun',
  'Paused',
  'AwaitingApproval',
  'Soaking',
  'WaitingForDependency',
  'RunningHooks',
  'Pending',
  'Progressing',
  'Frozen',
  'WaitingForStage',
  'Leftover',
  'Withdrawing',
];

export function isStalling(reason: Reason): boolean {
  return STALLING.includes(reason);
}

/** Whether someone should look, rather than wait. */
export function needsAttention(reason: Reason): boolean {
  return ORDER.indexOf(reason) <= ORDER.indexOf('Drifted') && ORDER.includes(reason);
}

export function worstOf<T extends { reason: Reason | undefined }>(problems: readonly (T | undefined)[]): T | undefined {
  const rank = ({ reason }: T): number => (reason ? ORDER.indexOf(reason) : Infinity);
  return problems.reduce((worst, each) => (each && (!worst || rank(each) < rank(worst)) ? each : worst), undefined);
}

/** The worst problem in one sentence, with every cluster that has the same. */
export function describeWorst(
  problems: readonly (Problem | undefined)[],
): { reason: Reason; message: string } | undefined {
  const worst = worstOf(problems);
  if (!worst) return undefined;
  const { reason, object } = worst;
  const alike = problems.filter(
    (each) =>
      each?.reason === reason && each.object === object && (object !== undefined || each.message === worst.message),
  );
  const clusters = listSome([...new Set(alike.flatMap((each) => each?.cluster ?? []))].sort());
  const subject = [object && describeObject(object), clusters].filter(Boolean).join(' on ');
  return { reason, message: truncate(subject ? `${subject}: ${worst.message}` : worst.message, 2048) };
}

/** True, with `good`, unless there is a problem. Nothing is known of an unreachable cluster. */
export function conditionOf(
  type: string,
  problems: readonly (Problem | undefined)[],
  good: { reason: Reason; message: string },
): Condition {
  const worst = describeWorst(problems);
  if (!worst) return { type, status: 'True', ...good };
  return { type, status: worst.reason === 'ClusterUnreachable' && type !== 'Ready' ? 'Unknown' : 'False', ...worst };
}
