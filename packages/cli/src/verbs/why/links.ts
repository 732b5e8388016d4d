import { describeObject, describePlacement, keyOfId, MANIFEST_STATES, type Placement } from '@skein/common';
import { findCondition } from '@skein/kube';
import { objectViews } from '../../fleet/object-view.ts';
import { isOmitted, leftoverInUse, type Copy, type Placed } from '../../fleet/placed-object.ts';
import { isBehind } from '../../fleet/placement-view.ts';
import { bySeverity, statusView } from '../../fleet/severity.ts';
import type { DriftView, PodView, StatusView } from '../../fleet/views.ts';
import { judgedBy } from './wording.ts';

/** The step at which delivery to one cluster stops. `message` gives only the cause. */
export interface Link extends StatusView {
  subject: string;
  /** What the sentence says of the subject. Default: the reason's entry in `PREDICATES`. */
  predicate?: string;
  judgedBy?: string | undefined;
  drift?: DriftView[];
  pods?: PodView[];
}

/** The reasons that concern a whole binding. They take precedence over the status of its objects. */
const BINDING_REASONS = new Set([
  'ClusterUnreachable',
  'HubBehind',
  'OverrideFailed',
  'HookFailed',
  'AgentTooOld',
  'RunningHooks',
  'WaitingForDependency',
  'DependencyMissing',
  'DependencyCycle',
  'Withdrawing',
  'Withdrawn',
]);
const OF_WORKS = new Set<string>([...MANIFEST_STATES, 'Unhealthy', 'HealthUnknown', 'Progressing']);

const STAGE_STATES: Record<string, string> = {
  Progressing: 'is still being updated',
  Soaking: 'is soaking',
  AwaitingApproval: 'awaits approval',
};

/** Why a cluster has not been given the latest revision. */
function waiting({ spec, status }: Placement, { view }: Copy): StatusView {
  const has = view.revision ? `it has revision ${view.revision}` : 'it has no revision';
  if (spec.paused) return statusView('Paused', `${has}, and the rollout of ${status?.revision} is paused`);
  const open = status?.rollout?.stages.find(({ phase }) => phase !== 'Complete');
  if (!open) return statusView('Pending');
  if (open.phase === 'Halted') return statusView('WaitingForStage', `${has}, and stage ${open.name} has halted`);
  if (open.reason === 'NoEvidence')
    return statusView(
      'WaitingForStage',
      `${has}, and stage ${open.name} awaits approval, since the change did not run there`,
    );
  if (open.reason === 'Frozen' && open.name !== view.stage)
    return statusView('WaitingForStage', `${has}, and stage ${open.name} comes first: ${open.message}`);
  const cause =
    open.name === view.stage || status?.rollout?.stages.length === 1
      ? 'rollout.maxUnavailable lets only some clusters change at once'
      : `stage ${open.name} ${STAGE_STATES[open.phase] ?? 'comes first'}`;
  return statusView('WaitingForStage', `${has}, and ${cause}`);
}

function dataOrigin({ works }: Copy, key: string): string | undefined {
  const name = works.flatMap(({ spec }) => spec.differences ?? []).find((each) => each.key === key)?.dataFrom;
  return name && `its data there is that of ${name}`;
}

/** An override's failure that is no cluster's own keeps the hub from making the next revision. */
function refusal({ status }: Placement, copies: readonly Copy[]): StatusView | undefined {
  const { reason, message } = findCondition(status?.conditions, 'Ready') ?? {};
  const isOfPlacement = reason === 'OverrideFailed' && !copies.some(({ view }) => view.reason === reason);
  return isOfPlacement ? statusView(reason, message) : undefined;
}

/** The first link that fails on one cluster: for the object with `key`, or else for any of the placement's. */
export function firstFailingLink({ key: placementKey, placement, copies }: Placed, copy: Copy, key?: string): Link {
  const { binding, view, works } = copy;
  const subject = key ? describeObject(key) : describePlacement(placementKey);
  if (BINDING_REASONS.has(view.reason)) return { subject, ...statusView(view.reason, view.message) };

  const kept = key && leftoverInUse(binding, key);
  if (kept) return { subject, ...kept };

  const failures = (binding.status?.failures ?? []).filter((failure) => key === undefined || keyOfId(failure) === key);
  const onHub = failures.find(({ reason }) => !OF_WORKS.has(reason));
  if (onHub) return { subject, ...statusView(onHub.reason, onHub.message) };

  const [worst] = objectViews(works, view, key).sort((a, b) => bySeverity(a, b) || b.drift.length - a.drift.length);
  const ofObject = worst && {
    subject: worst.object,
    ...statusView(worst.reason, worst.message),
    judgedBy: worst.reason === 'Pending' ? undefined : judgedBy(worst),
    drift: worst.drift,
    pods: worst.pods,
  };
  if (ofObject?.severity === 'bad') return ofObject;
  if (view.reason === 'Frozen') return { subject, ...statusView(view.reason, view.message) };
  if (isBehind(binding, placement)) return { subject, ...waiting(placement, copy) };
  if (ofObject && ofObject.severity !== 'good') return ofObject;
  if (ofObject && ofObject.drift.length > 0 && view.severity === 'good')
    return { ...ofObject, predicate: 'is available, and differs from the hub' };
  if (key === undefined)
    return { subject, ...statusView(view.reason, view.severity === 'good' ? undefined : view.message) };
  if (isOmitted(copy, key)) {
    const message =
      'an override omits it, nothing there refers to it, it is an autoscaler with no pods to scale there, or it is a Job whose work is done elsewhere';
    return { subject, reason: 'Omitted', severity: 'idle', predicate: 'is left out', message };
  }
  if (ofObject && view.reason !== 'Pending') return { ...ofObject, message: ofObject.message ?? dataOrigin(copy, key) };
  return { subject, ...(refusal(placement, copies) ?? statusView('Pending')) };
}
