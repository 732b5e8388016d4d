// `helm uninstall --wait` waits for the hub's objects to go. So one object of each release carries a finalizer, which the
// hub lifts when the members' copies have gone too.
import {
  groupKindOfKey,
  isKeptByHelm,
  isSameRelease,
  objectKey,
  owningRelease,
  releaseOf,
  type Placement,
} from '@skein/common';
import type { KubeObject } from '@skein/kube';
import { hasReceipt, type Members } from '../../model/member.ts';
import type { ObjectSource } from '../../model/object-source.ts';
import { sentSnapshot, type Plan } from '../../model/plan.ts';

/** In order of preference. They are built in, so their type outlives any release. */
export const HELD_KINDS = [
  '/ServiceAccount',
  '/ConfigMap',
  '/Service',
  'apps/Deployment',
  'apps/StatefulSet',
  'apps/DaemonSet',
];

/** The key of the object that should carry the finalizer. */
export function objectToHold({ placement, selection }: Plan, objects: Pick<ObjectSource, 'find'>): string | undefined {
  if (placement.metadata.deletionTimestamp || placement.spec.sync?.dryRun) return undefined;
  const candidates = (selection.release?.present ?? []).filter((key) => {
    const object = objects.find(key);
    return object !== undefined && !isKeptByHelm(object);
  });
  return HELD_KINDS.flatMap((kind) => candidates.filter((key) => groupKindOfKey(key) === kind).sort())[0];
}

/** Whether every cluster that can be reached has let go of the release's objects. */
export function isUninstalled({ key, latest, targets }: Plan, members: Members): boolean {
  return targets.values().every(({ cluster, role, spec, assignment }) => {
    const member = members.get(cluster);
    const reported = member?.placements.get(key);
    if (!member?.reachable || !assignment) return true;
    if (role !== 'Chosen') return member.complete && !reported?.reports.size;
    const isSent = latest?.spec.release?.uninstalled && sentSnapshot(spec) === latest.metadata.name;
    return (
      isSent && member.complete && hasReceipt(reported, 'ACCEPTED', assignment.digest) && !reported?.leftovers.size
    );
  });
}

/** The policy for an object that Helm has left on the hub, if one of these placements names its release. */
export function keptByHelm(
  object: KubeObject | undefined,
  placements: () => readonly Placement[],
): { key: string; sourceDigest: string; whenRemoved: 'Keep' } | undefined {
  if (!object || !isKeptByHelm(object)) return undefined;
  const isNamed = placements().some((each) => isSameRelease(releaseOf(each), owningRelease(object)));
  // Without a digest, the agent does not go by its own copy, which lacks Skein's annotation.
  return isNamed ? { key: objectKey(object), sourceDigest: '', whenRemoved: 'Keep' } : undefined;
}
