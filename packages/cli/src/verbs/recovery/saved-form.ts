// What a backup keeps of each object. Revisions are not kept: a restored hub makes new ones, numbered from 1.
import { ANNOTATIONS, type PlacementBinding } from '@skein/common';
import { hasUnwrittenFields, homeNamespace, prepareManifest, whyNeverSent } from '@skein/hub';
import { groupKindOf, LAST_APPLIED, type KubeObject } from '@skein/kube';

/** Each is about one revision or one set of orphans, and would mean another after a restore. */
const MOMENTARY: readonly string[] = [ANNOTATIONS.approved, ANNOTATIONS.undo, ANNOTATIONS.prune];

function isHelmRecord(object: KubeObject): boolean {
  return ['/Secret', '/ConfigMap'].includes(groupKindOf(object)) && object.metadata.labels?.['owner'] === 'helm';
}

/** What can be placed, and Helm's records, so that `helm upgrade` goes on working. */
export function isUsersObject(object: KubeObject, namespacesWithPlacements: ReadonlySet<string | undefined>): boolean {
  const home = homeNamespace(object);
  if (home?.startsWith('kube-') && !namespacesWithPlacements.has(home)) return false;
  // Asked of the bare name, so that only the namespace or a deletion can rule a record out.
  const { name, namespace, deletionTimestamp } = object.metadata;
  const bare = { apiVersion: 'v1', kind: 'Secret', metadata: { name, namespace, deletionTimestamp } };
  return whyNeverSent(isHelmRecord(object) ? bare : object) === undefined;
}

/**
 * Adds what `kubectl apply`, client-side or server-side, needs in order to remove fields later, and what the hub needs
 * in order to tell the fields that nobody wrote.
 */
function withAppliers(saved: KubeObject, object: KubeObject): KubeObject {
  const { metadata } = object;
  const lastApplied = metadata.annotations?.[LAST_APPLIED];
  const managers = metadata.managedFields?.filter(({ subresource }) => subresource !== 'status');
  if (lastApplied) saved.metadata.annotations = { ...saved.metadata.annotations, [LAST_APPLIED]: lastApplied };
  if (managers?.some(({ operation }) => operation === 'Apply') || hasUnwrittenFields(object, saved))
    saved.metadata.managedFields = managers;
  return saved;
}

/** Created from this, an object gives members exactly the manifest that they have. */
export function savedObject(object: KubeObject): KubeObject {
  return withAppliers(prepareManifest(object, []), object);
}

/** For Skein's kinds. */
export function savedRecord(object: KubeObject): KubeObject {
  const saved = savedObject(object);
  for (const annotation of MOMENTARY) delete saved.metadata.annotations?.[annotation];
  return saved;
}

/** Only the choice of the cluster. A binding on its way out is not kept, so its objects become orphans. */
export function savedBinding(binding: PlacementBinding): KubeObject[] {
  const { snapshotName: _snapshot, boundAt: _boundAt, rewindFrom: _rewind, removal, ...spec } = binding.spec;
  return removal && !spec.withdrawn ? [] : [{ ...savedRecord(binding), spec }];
}
