import { HUB_MANAGER } from '@skein/common';
import { getAt, groupOf, joinPointer, splitPointer, type KubeObject, type ManagedFieldsEntry } from '@skein/kube';

/** Kinds whose status describes the hub itself. */
const HUB_OWN_STATUS = new Set([
  '/Namespace',
  '/ResourceQuota',
  'apiextensions.k8s.io/CustomResourceDefinition',
  'apiregistration.k8s.io/APIService',
  'admissionregistration.k8s.io/ValidatingAdmissionPolicy',
  'flowcontrol.apiserver.k8s.io/FlowSchema',
  'flowcontrol.apiserver.k8s.io/PriorityLevelConfiguration',
]);

/** `allowed` holds `Kind` or `Kind.group`. */
export function mayGetStatus(
  type: { apiVersion: string; kind: string },
  allowed: readonly string[] | undefined,
): boolean {
  const group = groupOf(type.apiVersion);
  if (HUB_OWN_STATUS.has(`${group}/${type.kind}`)) return false;
  return (
    allowed?.some((entry) =>
      [type.kind, `${type.kind}.${group}`].some((name) => name.toLowerCase() === entry.toLowerCase()),
    ) ?? true
  );
}

function writesStatus({ subresource, fieldsV1 }: ManagedFieldsEntry, statusPaths: readonly string[]): boolean {
  if (subresource) return subresource === 'status';
  // An entry without fields has been through slimManagers.
  return (
    !fieldsV1 ||
    statusPaths.some(
      (path) => getAt(fieldsV1, joinPointer(splitPointer(path).map((step) => `f:${step}`))) !== undefined,
    )
  );
}

/** Keeps of `managedFields`, which is most of an object, only who writes its status. */
export function slimManagers(object: KubeObject, statusPaths: readonly string[]): KubeObject {
  const entries = object.metadata.managedFields?.filter((entry) => writesStatus(entry, statusPaths));
  object.metadata.managedFields = entries?.map(({ manager, subresource, time }) => ({ manager, subresource, time }));
  return object;
}

export function wroteStatus(object: KubeObject): boolean {
  return object.metadata.managedFields?.some(({ manager }) => manager === HUB_MANAGER) ?? false;
}

/** The controller that writes this object's status on the hub, if there is one. A person's kubectl is none. */
export function otherStatusOwner(object: KubeObject, statusPaths: readonly string[]): string | undefined {
  const entries = object.metadata.managedFields?.filter((entry) => writesStatus(entry, statusPaths)) ?? [];
  const createdAt = object.metadata.creationTimestamp ?? '';
  return entries.find(({ manager = '', subresource, time = '' }) => {
    if (manager === HUB_MANAGER || /^(kubectl|helm$)/.test(manager)) return false;
    // Without a subresource, whoever made the object may have given it a first status.
    return subresource === 'status' || time > createdAt;
  })?.manager;
}
