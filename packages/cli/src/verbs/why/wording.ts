import { ANNOTATIONS, type Reason } from '@skein/common';
import { allowance } from '@skein/hub';
import { placementWords } from '../../fleet/records.ts';
import type { ObjectView } from '../../fleet/views.ts';

/** Completes "Deployment shop/web … on east". */
export const PREDICATES: Partial<Record<Reason, string>> = {
  Available: 'is available',
  Pending: 'is not applied yet',
  Progressing: 'is applied, and not available yet',
  Unhealthy: 'is unhealthy',
  HealthUnknown: 'is applied, and its health is unknown',
  Drifted: 'was changed',
  Held: 'is held',
  DryRun: 'is only compared, not applied,',
  TypeMissing: 'lacks its type',
  AlreadyExists: 'already exists',
  Conflict: 'has another owner',
  ImmutableField: 'cannot be updated',
  Forbidden: 'may not be written',
  ApplyFailed: 'was refused',
  Leftover: 'is no longer placed, and waits for its removal',
  ClusterUnreachable: 'is in an unknown state',
  HubBehind: 'is ahead of the hub',
  OverrideFailed: 'cannot have the latest revision',
  WaitingForStage: 'waits for the latest revision',
  Paused: 'is kept from the latest revision',
  Frozen: 'stays as it is',
  RunningHooks: 'runs its hooks',
  HookFailed: 'has a failed hook',
  CheckFailed: 'has failed a check',
  AgentTooOld: 'needs a newer agent',
  WaitingForDependency: 'waits for another placement',
  Withdrawing: 'is being withdrawn',
  Withdrawn: 'is withdrawn',
};

/** The next command or setting. Most messages of the hub and the agent name theirs already. */
export function adviceFor(
  reason: string,
  placement: string,
  cluster: string = 'NAME',
  revision?: number,
): string | undefined {
  const rollout = (verb: string): string => `kubectl skein rollout ${verb} ${placementWords(placement)}`;
  const advice: Partial<Record<Reason, string>> = {
    Paused: `To go on: ${rollout('resume')}`,
    Frozen: `To let one urgent revision through: kubectl annotate --overwrite membercluster ${cluster} ${ANNOTATIONS.allowRevision}=${allowance(placement, revision ?? 'REVISION')}`,
    AwaitingApproval: `To go on: ${rollout('approve')}`,
    WaitingForStage: `To follow it: ${rollout('status')}`,
    ProgressDeadlineExceeded: `Apply a fix, or go back: ${rollout('undo')}`,
    CheckFailed: `To see each check's last value: kubectl skein status ${placementWords(placement)}`,
    OverrideFailed: `To try a fix first: kubectl skein render ${placementWords(placement)} --cluster-name ${cluster} -f FILE`,
    ClusterUnreachable: `Read its agent's log: kubectl --context ${cluster} -n skein-agent logs -l app.kubernetes.io/name=skein-agent`,
    Drifted: 'Make the same change on the hub, set sync.whenDrifted to Repair, or list the field in sync.ignoreFields.',
    DryRun: 'To apply it, set sync.dryRun to false.',
  };
  return advice[reason as Reason];
}

const RULES: Record<string, string> = {
  'built-in': 'the built-in rule',
  catalogue: 'the catalogue',
  general: 'the general rule',
};

export function judgedBy({ healthRule, healthField }: ObjectView): string | undefined {
  return healthRule && `Judged by ${RULES[healthRule] ?? healthRule}${healthField ? `, from ${healthField}` : ''}.`;
}

/** Joins a statement and its cause, from whatever source, into one sentence. */
export function sentence(statement: string, cause?: string): string {
  const text = cause ? `${statement}: ${cause.trim()}` : statement;
  return /[.!?]$/.test(text) ? text : `${text}.`;
}
