// What a backup keeps of each object. Revisions are not kept: a restored hub makes new ones, numbered from 1.
import { ANNOTATIONS, type PlacementBinding } from '@skein/common';
import { hasUnwrittenFields, homeNamespace, prepareManifest, whyNeverSent } from '@skein/hub';
import { groupKindOf, LAST_APPLIED, type KubeObject } from '@skein/kube';

/**
 * Annotations that are not saved. Each names a revision or a set of orphans, and would mean another one after a
 * restore.
 */
const MOMENTARY: readonly string[] = [
  ANNOTATIONS.approved,
  ANNOTATIONS.approvedBy,
  ANNOTATIONS.allowRevision,
  ANNOTATIONS.undo,
  ANNOTATIONS.unpin,
  ANNOTATIONS.prune,
];

function isHelmRecord(object: KubeObject): boolean {
  return ['/Secret', '/ConfigMap'].includes(groupKindOf(object)) && object.metadata.labels?.['owner'] === 'helm';
}

/**
 * Whether a backup keeps this object: anything placeable, and Helm's release records, so that `helm upgrade` still
 * works.
 */
export function isUsersObject(object: KubeObject, namespacesWithPlacements: ReadonlySet<string | undefined>): boolean {
  const home = homeNamespace(object);
  if (home?.startsWith('kube-') && !namespacesWithPlacements.has(home)) return false;
  // Test a stub with only the record's name, so that only its namespace or a deletion can exclude it.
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

/** The saved form of a user's object. Restoring it gives members exactly the manifest that they already have. */
export function savedObject(object: KubeObject): KubeObject {
  return withAppliers(prepareManifest(object, []), object);
}

/** The saved form of an object of one of Skein's own kinds. */
export function savedRecord(object: KubeObject): KubeObject {
  const saved = savedObject(object);
  for (const annotation of MOMENTARY) delete saved.metadata.annotations?.[annotation];
  return saved;
}

/**
 * Saves only which cluster was chosen. A binding that is being withdrawn is not saved, so its objects become orphans.
 */
export function savedBinding(binding: PlacementBinding): KubeObject[] {
  const { snapshotName: _snapshot, boundAt: _boundAt, rewindFrom: _rewind, removal, ...spec } = binding.spec;
  return removal && !spec.withdrawn ? [] : [{ ...savedRecord(binding), spec }];
}
