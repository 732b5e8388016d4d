// The states in which a built-in object does nothing, because its owner or Kubernetes means it to. Such an object holds
// up no rollout, and proves nothing about its content. A wait for something that should come is never among them.
import { getAt, jsonEqual, type KubeObject } from '@skein/kube';
import { conditionOf, holds, numberOf, recordsOf } from '../model/fields.ts';
import type { Rest } from '../model/interpretation.ts';
import { wantedReplicas } from './workload.ts';

const NO_REPLICAS = 'it has no replicas';
const ON_DELETE = 'its pods are replaced only when they are deleted';

function counter(object: KubeObject, field: string): number {
  return numberOf(getAt(object, `/status/${field}`));
}

function isSet(object: KubeObject, field: string): boolean {
  return getAt(object, `/spec/${field}`) === true;
}

function isOnDelete(object: KubeObject): boolean {
  return getAt(object, '/spec/updateStrategy/type') === 'OnDelete';
}

function agreeAt(object: KubeObject, present: KubeObject, ...pointers: string[]): boolean {
  return pointers.every((pointer) => jsonEqual(getAt(object, pointer), getAt(present, pointer)));
}

function replacesTemplate(object: KubeObject, present: KubeObject | undefined): boolean {
  return present !== undefined && !agreeAt(object, present, '/spec/template');
}

function isGated(pod: KubeObject): boolean {
  return recordsOf(getAt(pod, '/spec/schedulingGates')).length > 0;
}

const deployment: Rest = {
  why(object, { health }) {
    if (health === 'Healthy') return wantedReplicas(object) === 0 ? NO_REPLICAS : undefined;
    // A pause does not excuse a pod that is down.
    const podsAreWell = counter(object, 'availableReplicas') >= counter(object, 'replicas');
    const paused = isSet(object, 'paused') && !holds(object['status'], 'ReplicaFailure');
    return paused && podsAreWell ? 'it is paused' : undefined;
  },
  expected: (object, present) =>
    wantedReplicas(object) === 0 || (isSet(object, 'paused') && (!present || replacesTemplate(object, present))),
};

const replicaSet: Rest = {
  why: (object, { health }) => (health === 'Healthy' && wantedReplicas(object) === 0 ? NO_REPLICAS : undefined),
  expected: (object) => wantedReplicas(object) === 0,
};

const statefulSet: Rest = {
  why(object, { health }) {
    if (health !== 'Healthy') return undefined;
    if (wantedReplicas(object) === 0) return NO_REPLICAS;
    if (counter(object, 'updatedReplicas') > 0) return undefined;
    return isOnDelete(object) ? ON_DELETE : 'its partition leaves every pod as it was';
  },
  expected(object, present) {
    const wanted = wantedReplicas(object);
    const partition = numberOf(getAt(object, '/spec/updateStrategy/rollingUpdate/partition'));
    if (wanted === 0) return true;
    if (!present || !replacesTemplate(object, present)) return false;
    return isOnDelete(object) ? wanted <= wantedReplicas(present) : partition >= wanted;
  },
};

const NODE_CHOICE = ['nodeName', 'nodeSelector', 'affinity', 'tolerations'].map(
  (each) => `/spec/template/spec/${each}`,
);

const daemonSet: Rest = {
  why(object, { health }) {
    if (health !== 'Healthy') return undefined;
    if (counter(object, 'desiredNumberScheduled') === 0) return 'it matches no node';
    return counter(object, 'updatedNumberScheduled') === 0 ? ON_DELETE : undefined;
  },
  expected(object, present) {
    if (!present || !agreeAt(object, present, ...NODE_CHOICE)) return false;
    const noNodes = getAt(present, '/status/desiredNumberScheduled') === 0;
    return noNodes || (isOnDelete(object) && replacesTemplate(object, present));
  },
};

const job: Rest = {
  why(object, { health }) {
    if (health === 'Healthy' || counter(object, 'active') > 0) return undefined;
    // A Job that only the member suspends, as a queue does, is waiting to run.
    if (isSet(object, 'suspend')) return holds(object['status'], 'Suspended') ? 'it is suspended' : undefined;
    return getAt(object, '/spec/parallelism') === 0 ? 'its parallelism is 0' : undefined;
  },
  expected: (object) => isSet(object, 'suspend') || getAt(object, '/spec/parallelism') === 0,
};

const cronJob: Rest = {
  why: (object) => (isSet(object, 'suspend') ? 'it is suspended' : undefined),
  expected: (object) => isSet(object, 'suspend'),
};

const pod: Rest = {
  why: (object) =>
    isGated(object) && conditionOf(object['status'], 'PodScheduled')?.reason === 'SchedulingGated'
      ? 'it has scheduling gates'
      : undefined,
  expected: isGated,
};

const persistentVolumeClaim: Rest = {
  why: (_, { health }, { awaitsConsumer }) =>
    health !== 'Healthy' && awaitsConsumer ? 'no pod uses it, and its StorageClass binds at the first use' : undefined,
};

const persistentVolume: Rest = {
  why(object) {
    const phase = getAt(object, '/status/phase');
    if (phase === 'Available') return 'no claim is bound to it';
    const retained = (getAt(object, '/spec/persistentVolumeReclaimPolicy') ?? 'Retain') === 'Retain';
    return phase === 'Released' && retained ? 'its claim is gone, and it is retained' : undefined;
  },
};

const horizontalPodAutoscaler: Rest = {
  why: ({ status }) =>
    conditionOf(status, 'ScalingActive')?.reason === 'ScalingDisabled' ? 'its target has no replicas' : undefined,
};

const podDisruptionBudget: Rest = {
  why(object, { health }) {
    // After a failed sync, its counters say nothing.
    if (conditionOf(object['status'], 'DisruptionAllowed')?.reason === 'SyncFailed') return undefined;
    const expected = counter(object, 'expectedPods');
    if (expected === 0) return 'it selects no pod';
    const allHealthy = counter(object, 'currentHealthy') >= expected;
    return health !== 'Healthy' && allHealthy ? 'it asks for more pods than there are' : undefined;
  },
};

const resourceClaim: Rest = {
  why: (object) => (getAt(object, '/status/allocation') === undefined ? 'no pod has been given it' : undefined),
};

/** By `group/Kind`. */
export const RESTS: ReadonlyMap<string, Rest> = new Map([
  ['apps/Deployment', deployment],
  ['apps/ReplicaSet', replicaSet],
  ['/ReplicationController', replicaSet],
  ['apps/StatefulSet', statefulSet],
  ['apps/DaemonSet', daemonSet],
  ['batch/Job', job],
  ['batch/CronJob', cronJob],
  ['/Pod', pod],
  ['/PersistentVolumeClaim', persistentVolumeClaim],
  ['/PersistentVolume', persistentVolume],
  ['autoscaling/HorizontalPodAutoscaler', horizontalPodAutoscaler],
  ['policy/PodDisruptionBudget', podDisruptionBudget],
  ['resource.k8s.io/ResourceClaim', resourceClaim],
]);
