import { describeObject, describePlacement, keyOfId, MANIFEST_STATES, type Placement } from '@skein/common';
import { objectViews } from '../../fleet/object-view.ts';
import { isOmitted, leftoverInUse, type Copy, type Placed } from '../../fleet/placed-object.ts';
import { isBehind } from '../../fleet/placement-view.ts';
import { bySeverity, standing } from '../../fleet/severity.ts';
import type { DriftView, PodView, Standing } from '../../fleet/views.ts';

/** Where the chain ends for one cluster. `message` is the cause alone. */
export interface Link extends Standing {
  subject: string;
  /** Default: that of the reason. */
  predicate?: string;
  drift?: DriftView[];
  pods?: PodView[];
}

/** These are about a whole copy, and come before anything that is said of its objects. */
const OF_THE_COPY = new Set(['ClusterUnreachable', 'HubBehind', 'OverrideFailed', 'Withdrawing', 'Withdrawn']);
const OF_WORKS = new Set<string>([...MANIFEST_STATES, 'Unhealthy', 'Progressing']);

const STAGE_STATES: Record<string, string> = {
  Progressing: 'is still being updated',
  Soaking: 'is soaking',
  AwaitingApproval: 'awaits approval',
};

/** Why a cluster has not been given the latest revision. */
function waiting({ spec, status }: Placement, { view }: Copy): Standing {
  const has = view.revision ? `it has revision ${view.revision}` : 'it has no revision';
  if (spec.paused) return standing('Paused', `${has}, and the rollout of ${status?.revision} is paused`);
  const open = status?.rollout?.stages.find(({ phase }) => phase !== 'Complete');
  if (!open) return standing('Pending');
  if (open.phase === 'Halted') return standing('WaitingForStage', `${has}, and stage ${open.name} has halted`);
  if (open.reason === 'NoEvidence')
    return standing(
      'WaitingForStage',
      `${has}, and stage ${open.name} awaits approval, since the change did not run there`,
    );
  const cause =
    open.name === view.stage || status?.rollout?.stages.length === 1
      ? 'rollout.maxUnavailable lets only some clusters change at once'
      : `stage ${open.name} ${STAGE_STATES[open.phase] ?? 'comes first'}`;
  return standing('WaitingForStage', `${has}, and ${cause}`);
}

/** The first link that fails on one cluster: for the object with `key`, or else for any of the placement's. */
export function firstFailingLink({ key: placementKey, placement }: Placed, copy: Copy, key?: string): Link {
  const { binding, view, works } = copy;
  const subject = key ? describeObject(key) : describePlacement(placementKey);
  if (OF_THE_COPY.has(view.reason)) return { subject, ...standing(view.reason, view.message) };

  const kept = key && leftoverInUse(binding, key);
  if (kept) return { subject, ...kept };

  const failures = (binding.status?.failures ?? []).filter((failure) => key === undefined || keyOfId(failure) === key);
  const onHub = failures.find(({ reason }) => !OF_WORKS.has(reason));
  if (onHub) return { subject, ...standing(onHub.reason, onHub.message) };

  const [worst] = objectViews(works, view, key).sort((a, b) => bySeverity(a, b) || b.drift.length - a.drift.length);
  const ofObject = worst && {
    subject: worst.object,
    ...standing(worst.reason, worst.message),
    drift: worst.drift,
    pods: worst.pods,
  };
  if (ofObject?.severity === 'bad') return ofObject;
  if (isBehind(binding, placement)) return { subject, ...waiting(placement, copy) };
  if (ofObject && ofObject.severity !== 'good') return ofObject;
  if (ofObject && ofObject.drift.length > 0 && view.severity === 'good')
    return { ...ofObject, predicate: 'is available, and differs from the hub' };
  if (key === undefined)
    return { subject, ...standing(view.reason, view.severity === 'good' ? undefined : view.message) };
  if (isOmitted(copy, key)) {
    const message = 'an override omits it, nothing there refers to it, or it is a Job whose work is done elsewhere';
    return { subject, reason: 'Omitted', severity: 'idle', predicate: 'is left out', message };
  }
  return ofObject && view.reason !== 'Pending' ? ofObject : { subject, ...standing('Pending') };
}
