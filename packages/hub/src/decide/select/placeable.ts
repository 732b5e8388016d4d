import { ANNOTATIONS, GROUP, HUB_NAMESPACE } from '@skein/common';
import { groupKindOf, groupOf, type KubeObject, type OwnerReference, type ServedResource } from '@skein/kube';

/** Types that describe one cluster's own state. */
const LOCAL_TYPES = new Set([
  '/Event',
  '/Node',
  '/Endpoints',
  '/ComponentStatus',
  'events.k8s.io/Event',
  'coordination.k8s.io/Lease',
  'coordination.k8s.io/LeaseCandidate',
  'certificates.k8s.io/CertificateSigningRequest',
  'certificates.k8s.io/PodCertificateRequest',
  'networking.k8s.io/IPAddress',
  'networking.k8s.io/ServiceCIDR',
  'resource.k8s.io/ResourceSlice',
  'storage.k8s.io/CSINode',
  'storage.k8s.io/CSIStorageCapacity',
  'storage.k8s.io/VolumeAttachment',
  'multicluster.x-k8s.io/ClusterProfile',
]);

export function isPlaceableType(type: ServedResource): boolean {
  const watchable = ['list', 'watch', 'create'].every((verb) => type.verbs.includes(verb));
  return watchable && groupOf(type.apiVersion) !== GROUP && !LOCAL_TYPES.has(groupKindOf(type));
}

function madeByControlPlane(object: KubeObject): boolean {
  const { name, namespace, labels = {}, annotations = {} } = object.metadata;
  if (labels['kubernetes.io/bootstrapping'] || labels['kube-aggregator.kubernetes.io/automanaged']) return true;
  if (annotations['apf.kubernetes.io/autoupdate-spec']) return true;
  switch (groupKindOf(object)) {
    case '/ConfigMap':
      return (
        name === 'kube-root-ca.crt' ||
        (namespace === 'kube-system' &&
          ['extension-apiserver-authentication', 'kube-apiserver-legacy-service-account-token-tracking'].includes(name))
      );
    case '/ServiceAccount':
      return name === 'default';
    case '/Service':
      return name === 'kubernetes' && namespace === 'default';
    case '/Secret':
      return object['type'] === 'bootstrap.kubernetes.io/token';
    case 'scheduling.k8s.io/PriorityClass':
      return name.startsWith('system-');
    case 'discovery.k8s.io/EndpointSlice':
      return (
        (name === 'kubernetes' && namespace === 'default') ||
        (labels['endpointslice.kubernetes.io/managed-by'] ?? '').endsWith('-controller.k8s.io')
      );
    default:
      return false;
  }
}

/** The namespace that an object is in, or is. */
export function homeNamespace(object: KubeObject): string | undefined {
  return groupKindOf(object) === '/Namespace' ? object.metadata.name : object.metadata.namespace;
}

/** An object that has a controller is placed only as a dependency, or if it was placed before it had one. */
export function controllerOf({ metadata }: KubeObject): OwnerReference | undefined {
  return metadata.ownerReferences?.find(({ controller }) => controller);
}

/** Such a Job runs in a step of its own, before or after the other objects. */
export function isHookJob(object: KubeObject): boolean {
  return groupKindOf(object) === 'batch/Job' && object.metadata.annotations?.[ANNOTATIONS.hook] !== undefined;
}

/** Why no placement can newly select this object, or `undefined` when one can. */
export function whyNeverPlaced(object: KubeObject): string | undefined {
  const owner = controllerOf(object);
  return (
    whyNeverSent(object) ??
    (owner && `${owner.kind} ${owner.name} controls it, and nothing that is placed refers to it`)
  );
}

/** Why this object cannot go to members at all, not even as a dependency. */
export function whyNeverSent(object: KubeObject): string | undefined {
  const { name, deletionTimestamp } = object.metadata;
  const groupKind = groupKindOf(object);
  if (deletionTimestamp) return 'it is being deleted';
  if (LOCAL_TYPES.has(groupKind)) return `a ${object.kind} describes one cluster's own state`;
  const skeinCrd =
    groupKind === 'apiextensions.k8s.io/CustomResourceDefinition' && name.slice(name.indexOf('.') + 1) === GROUP;
  if (skeinCrd || groupOf(object.apiVersion) === GROUP || homeNamespace(object) === HUB_NAMESPACE)
    return "it is Skein's own";
  if (groupKind === '/Secret' && object['type'] === 'helm.sh/release.v1') return "it is Helm's record of a release";
  if (groupKind === '/ConfigMap' && object.metadata.labels?.['owner'] === 'helm')
    return "it is Helm's record of a release";
  return madeByControlPlane(object) ? 'every control plane makes its own' : undefined;
}
