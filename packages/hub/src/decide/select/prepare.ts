import { ANNOTATIONS, GROUP } from '@skein/common';
import {
  cloneJson,
  getAt,
  groupKindOf,
  isRecord,
  joinPointer,
  LAST_APPLIED,
  setAt,
  type KubeObject,
} from '@skein/kube';
import { API_SERVICE, reattach } from '../helm/api-service.ts';

const HUB_ANNOTATIONS = new Set([
  LAST_APPLIED,
  'deployment.kubernetes.io/revision',
  'deployment.kubernetes.io/desired-replicas',
  'deployment.kubernetes.io/max-replicas',
  'deprecated.daemonset.template.generation',
  'batch.kubernetes.io/job-tracking',
  'kubernetes.io/service-account.uid',
  'pv.kubernetes.io/bind-completed',
  'pv.kubernetes.io/bound-by-controller',
  'volume.kubernetes.io/selected-node',
  'volume.kubernetes.io/storage-provisioner',
  'volume.beta.kubernetes.io/storage-provisioner',
  ANNOTATIONS.restored,
  ANNOTATIONS.backend,
  // These come with an object that is copied from a member. If `hold` were sent back, it would hold the object on every
  // cluster.
  ANNOTATIONS.hold,
  `${GROUP}/adopted`,
  `${GROUP}/digest`,
  `${GROUP}/run`,
]);

const JOB_LABELS = ['controller-uid', 'batch.kubernetes.io/controller-uid', 'job-name', 'batch.kubernetes.io/job-name'];

/** Changes `manifest`. `original` still has its annotations and field managers. */
type Strip = (manifest: KubeObject, original: KubeObject) => void;

function remove(manifest: object, ...pointers: string[]): void {
  for (const pointer of pointers) setAt(manifest, pointer, undefined);
}

function removeItems(manifest: object, pointer: string, unwanted: (name: string) => boolean): void {
  const items = getAt(manifest, pointer);
  if (!Array.isArray(items)) return;
  const kept = items.filter((item) => !unwanted(String(getAt(item, '/name'))));
  setAt(manifest, pointer, kept.length > 0 ? kept : undefined);
}

/** A field that someone set has a manager. One that the API server allocated has none. */
function chosen(original: KubeObject, ...steps: string[]): boolean {
  const { managedFields } = original.metadata;
  // An object from a file has no managers, and holds only what its author wrote.
  return !managedFields || managedFields.some(({ fieldsV1 }) => getAt(fieldsV1, joinPointer(steps)) !== undefined);
}

const stripService: Strip = (manifest, original) => {
  if (getAt(manifest, '/spec/clusterIP') !== 'None') remove(manifest, '/spec/clusterIP');
  remove(manifest, '/spec/clusterIPs');
  for (const field of ['ipFamilies', 'healthCheckNodePort']) {
    if (!chosen(original, 'f:spec', `f:${field}`)) remove(manifest, `/spec/${field}`);
  }
  for (const port of (getAt(manifest, '/spec/ports') ?? []) as { port: number; protocol?: string }[]) {
    const item = `k:${JSON.stringify({ port: port.port, protocol: port.protocol ?? 'TCP' })}`;
    if (!chosen(original, 'f:spec', 'f:ports', item, 'f:nodePort')) remove(port, '/nodePort');
  }
};

const stripJob: Strip = (manifest) => {
  if (getAt(manifest, '/spec/manualSelector') === true) return;
  remove(manifest, '/spec/selector');
  for (const parent of ['/metadata/labels', '/spec/template/metadata/labels']) {
    remove(manifest, ...JOB_LABELS.map((label) => parent + joinPointer([label])));
  }
};

const stripPod: Strip = (manifest, original) => {
  const injected = (name: string): boolean => name.startsWith('kube-api-access-');
  // Admission derives these from the cluster's own classes, and refuses values that differ.
  remove(manifest, '/spec/priority', '/spec/preemptionPolicy', '/spec/overhead', '/spec/ephemeralContainers');
  if (!chosen(original, 'f:spec', 'f:nodeName')) remove(manifest, '/spec/nodeName');
  removeItems(manifest, '/spec/volumes', injected);
  for (const list of ['/spec/containers', '/spec/initContainers']) {
    for (const container of (getAt(manifest, list) ?? []) as object[])
      removeItems(container, '/volumeMounts', injected);
  }
};

const STRIPS: Record<string, Strip> = {
  '/Service': stripService,
  'batch/Job': stripJob,
  '/Pod': stripPod,
  [API_SERVICE]: reattach,
  '/Namespace': (manifest) => remove(manifest, '/spec', '/metadata/labels/kubernetes.io~1metadata.name'),
  '/PersistentVolumeClaim': (manifest, { metadata }) => {
    if (metadata.annotations?.['pv.kubernetes.io/bound-by-controller']) remove(manifest, '/spec/volumeName');
  },
  '/PersistentVolume': (manifest, { metadata }) => {
    if (metadata.annotations?.['pv.kubernetes.io/bound-by-controller']) remove(manifest, '/spec/claimRef');
    else remove(manifest, '/spec/claimRef/uid', '/spec/claimRef/resourceVersion');
  },
  '/ServiceAccount': (manifest) =>
    removeItems(manifest, '/secrets', (name) => name.startsWith(`${manifest.metadata.name}-token-`)),
  '/Secret': (manifest) => {
    if (manifest['type'] === 'kubernetes.io/service-account-token') remove(manifest, '/data');
  },
  'rbac.authorization.k8s.io/ClusterRole': (manifest) => {
    if (isRecord(manifest['aggregationRule'])) remove(manifest, '/rules');
  },
};

/** Kinds whose preparation reads `managedFields`. */
export const NEEDS_FIELD_MANAGERS: ReadonlySet<string> = new Set(['/Service', '/Pod']);

/** A hub object as members get it: without status, and without what means something only on the hub. */
export function prepareManifest(object: KubeObject, statusPaths: readonly string[]): KubeObject {
  const { status: _status, metadata, ...content } = object;
  const { name, namespace, labels } = metadata;
  const annotations = Object.fromEntries(
    Object.entries(metadata.annotations ?? {}).filter(([key]) => !HUB_ANNOTATIONS.has(key)),
  );
  const manifest = cloneJson({
    ...content,
    metadata: { name, ...(namespace ? { namespace } : {}), labels, annotations },
  }) as KubeObject;
  for (const path of statusPaths) removeStatus(manifest, path);
  STRIPS[groupKindOf(object)]?.(manifest, object);
  for (const field of ['labels', 'annotations'] as const) {
    if (Object.keys(manifest.metadata[field] ?? {}).length === 0) delete manifest.metadata[field];
  }
  return manifest;
}

/** Also removes parents that held nothing else, which a status write may have made. */
function removeStatus(manifest: KubeObject, pointer: string): void {
  remove(manifest, pointer);
  const parent = pointer.slice(0, pointer.lastIndexOf('/'));
  const rest = parent === '' ? undefined : getAt(manifest, parent);
  if (isRecord(rest) && Object.keys(rest).length === 0) removeStatus(manifest, parent);
}
