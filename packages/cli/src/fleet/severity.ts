import type { Reason } from '@skein/common';
import type { Condition } from '@skein/kube';
import type { Line } from '../shell/table.ts';
import { paint, textOf, type Painted, type Tone } from '../shell/terminal.ts';
import type { Freshness } from './freshness.ts';
import type { Severity, StatusView } from './views.ts';

const SEVERITIES: Record<Reason, Severity> = {
  Applied: 'good',
  Scheduled: 'good',
  Available: 'good',
  Ready: 'good',
  Uninstalled: 'good',
  RunningHooks: 'busy',
  WaitingForDependency: 'busy',
  Pending: 'busy',
  Progressing: 'busy',
  Leftover: 'busy',
  Withdrawing: 'busy',
  Soaking: 'idle',
  WaitingForStage: 'idle',
  AwaitingApproval: 'idle',
  Paused: 'idle',
  Frozen: 'idle',
  Held: 'idle',
  DryRun: 'idle',
  Withdrawn: 'idle',
  StatusOwnedElsewhere: 'idle',
  ClusterUnreachable: 'unknown',
  HealthUnknown: 'unknown',
  Drifted: 'bad',
  TypeMissing: 'bad',
  AlreadyExists: 'bad',
  Conflict: 'bad',
  ImmutableField: 'bad',
  Forbidden: 'bad',
  ApplyFailed: 'bad',
  Unhealthy: 'bad',
  NothingSelected: 'bad',
  NoClusterMatches: 'bad',
  NotEnoughClusters: 'bad',
  Unschedulable: 'bad',
  LimitExceeded: 'bad',
  OverrideFailed: 'bad',
  DivisionRefused: 'bad',
  InterpreterFailed: 'bad',
  StatusRejected: 'bad',
  HubBehind: 'bad',
  HookFailed: 'bad',
  AgentTooOld: 'bad',
  ReleaseIncomplete: 'bad',
  DependencyMissing: 'bad',
  DependencyCycle: 'bad',
  ProgressDeadlineExceeded: 'bad',
  CheckFailed: 'bad',
  RolledBack: 'bad',
};

const ORDER: Severity[] = ['bad', 'unknown', 'busy', 'idle', 'good'];
const TONES: Record<Severity, Tone> = { bad: 'bad', unknown: 'bad', busy: 'busy', idle: 'busy', good: 'good' };

/** Gives a reason its severity. An unknown reason, as from a newer hub, never counts as good. */
export function statusView(reason: string, message?: string): StatusView {
  return { reason, severity: SEVERITIES[reason as Reason] ?? 'bad', ...(message ? { message } : {}) };
}

export function conditionStatus(condition: Condition | undefined): StatusView {
  return statusView(condition?.reason ?? 'Pending', condition?.message);
}

/** For sorting: problems first. */
export function bySeverity(a: { severity: Severity }, b: { severity: Severity }): number {
  return ORDER.indexOf(a.severity) - ORDER.indexOf(b.severity);
}

export function painted({ reason, severity }: StatusView, text: string = reason): Painted {
  return paint(TONES[severity], text);
}

/** An old status loses its colours, so that it does not look healthy. */
export function greyedIfOld(lines: Line[], { state }: Freshness): Line[] {
  return state === 'Old' ? lines.map((line) => line.map((part) => paint('faint', textOf(part)))) : lines;
}
