// Which pods to look at for a workload that is not ready, and which of them run its present template.
import { getAt, groupKindOf, type KubeObject, type LabelSelector } from '@skein/kube';
import type { UnreadyPods } from '../inventory/observed.ts';
import { podProblem } from './pod-problems.ts';

function selectorText({ matchLabels = {}, matchExpressions = [] }: LabelSelector): string {
  const tests = matchExpressions.map(({ key, operator, values = [] }) => {
    if (operator === 'Exists' || operator === 'DoesNotExist') return operator === 'Exists' ? key : `!${key}`;
    return `${key} ${operator.toLowerCase()} (${values.join(',')})`;
  });
  return [...Object.entries(matchLabels).map(([key, value]) => `${key}=${value}`), ...tests].join(',');
}

function hasUnreadyPods(object: KubeObject): boolean {
  const count = (name: string): number => Number(getAt(object, `/status/${name}`) ?? 0);
  switch (groupKindOf(object)) {
    case 'apps/Deployment':
    case 'apps/ReplicaSet':
    case 'apps/StatefulSet':
      return count('readyReplicas') < count('replicas');
    case 'apps/DaemonSet':
      return count('numberReady') < count('desiredNumberScheduled');
    case 'batch/Job':
      return !getAt(object, '/status/completionTime') && (count('failed') > 0 || count('ready') < count('active'));
    case '/Pod':
      return getAt(object, '/status/phase') === 'Pending' || podProblem(object) !== undefined;
    default:
      return false;
  }
}

/** The label by which a controller marks the pods of the present template, unless it replaces no pod by itself. */
function revisionOf(object: KubeObject): UnreadyPods['revision'] {
  if (getAt(object, '/spec/updateStrategy/type') === 'OnDelete') return undefined;
  if (object.kind === 'DaemonSet') {
    const value = object.metadata.annotations?.['deprecated.daemonset.template.generation'];
    return { label: 'pod-template-generation', value, partition: 0 };
  }
  if (object.kind !== 'StatefulSet') return undefined;
  return {
    label: 'controller-revision-hash',
    value: getAt(object, '/status/updateRevision') as string | undefined,
    partition: Number(getAt(object, '/spec/updateStrategy/rollingUpdate/partition') ?? 0),
  };
}

/** How to find a workload's pods, when its status shows some that are not ready. */
export function unreadyPods(object: KubeObject): UnreadyPods | undefined {
  if (!hasUnreadyPods(object)) return undefined;
  const { name, generation = 0 } = object.metadata;
  const labelSelector = selectorText((getAt(object, '/spec/selector') as LabelSelector | undefined) ?? {});
  if (object.kind !== 'Pod' && !labelSelector) return undefined;
  return {
    query: object.kind === 'Pod' ? { fieldSelector: `metadata.name=${name}` } : { labelSelector },
    generation,
    // A Job reports no generation, and nor does a Pod on an older cluster.
    observed: Number(getAt(object, '/status/observedGeneration') ?? generation) >= generation,
    revision: revisionOf(object),
  };
}

function isOwnedBy({ metadata }: KubeObject, uid: string | undefined): boolean {
  return metadata.ownerReferences?.some((owner) => owner.uid === uid) ?? false;
}

/** The uid of the ReplicaSet that has a Deployment's present template. */
export function newestReplicaSet(replicaSets: readonly KubeObject[], deploymentUid: string): string | undefined {
  const revision = ({ metadata }: KubeObject): number =>
    Number(metadata.annotations?.['deployment.kubernetes.io/revision'] ?? 0);
  const own = replicaSets.filter((each) => isOwnedBy(each, deploymentUid));
  return own.sort((a, b) => revision(b) - revision(a))[0]?.metadata.uid;
}

/**
 * Whether a pod is as its workload's present spec wants it. The pods that a fix replaces may go on failing, and say
 * nothing about the fix. `ownerUid` is that of the pods' controller, or of the Pod itself.
 */
export function isCurrentPod(
  pod: KubeObject,
  { observed, revision }: UnreadyPods,
  ownerUid: string | undefined,
): boolean {
  const { uid, name, labels } = pod.metadata;
  if (!observed || ownerUid === undefined || (uid !== ownerUid && !isOwnedBy(pod, ownerUid))) return false;
  if (!revision) return true;
  const ordinal = Number(name.slice(name.lastIndexOf('-') + 1));
  return labels?.[revision.label] === revision.value || ordinal < revision.partition;
}
