import { getAt } from '@skein/kube';
import { fieldsOf, recordsOf, textOf } from '../model/fields.ts';
import { replicasAt } from './generic.ts';
import type { Interpretation } from '../model/interpretation.ts';
import { named, podDependencies } from '../pods/dependencies.ts';
import { cronJob } from './cron-job.ts';
import { daemonSet } from './daemon-set.ts';
import { deployment } from './deployment.ts';
import { apiService, customResourceDefinition } from './extensions.ts';
import { job } from './job.ts';
import { ingress, service } from './load-balancers.ts';
import { persistentVolume, persistentVolumeClaim, pod } from './phases.ts';
import { horizontalPodAutoscaler, podDisruptionBudget } from './policies.ts';
import { replicaSet } from './replica-set.ts';
import { statefulSet } from './stateful-set.ts';

/** A kind with a pod template at `templatePath`, and perhaps a number of copies of it. */
function runsPods(templatePath: string, replicasPath?: string): Partial<Interpretation> {
  return {
    dependencies: (object) => podDependencies(fieldsOf(getAt(object, templatePath)), object.metadata.namespace),
    ...(replicasPath ? replicasAt(replicasPath, 1) : {}),
  };
}

const replicated = runsPods('/spec/template', '/spec/replicas');

const serviceAccount: Partial<Interpretation> = {
  dependencies(object) {
    const secrets = recordsOf(object['imagePullSecrets']).map(({ name }) => textOf(name));
    return named('Secret', object.metadata.namespace, secrets);
  },
};

/** By `group/Kind`. What a kind leaves out is generic. */
export const BUILT_IN: ReadonlyMap<string, Partial<Interpretation>> = new Map([
  ['apps/Deployment', { ...deployment, ...replicated }],
  ['apps/ReplicaSet', { ...replicaSet, ...replicated }],
  ['/ReplicationController', { ...replicaSet, ...replicated }],
  ['apps/StatefulSet', { ...statefulSet, ...replicated }],
  ['apps/DaemonSet', { ...daemonSet, ...runsPods('/spec/template') }],
  ['batch/Job', { ...job, ...runsPods('/spec/template', '/spec/parallelism') }],
  ['batch/CronJob', { ...cronJob, ...runsPods('/spec/jobTemplate/spec/template') }],
  ['/Pod', { ...pod, ...runsPods('') }],
  ['/Service', service],
  ['/ServiceAccount', serviceAccount],
  ['networking.k8s.io/Ingress', ingress],
  ['/PersistentVolumeClaim', persistentVolumeClaim],
  ['/PersistentVolume', persistentVolume],
  ['autoscaling/HorizontalPodAutoscaler', horizontalPodAutoscaler],
  ['policy/PodDisruptionBudget', podDisruptionBudget],
  ['apiextensions.k8s.io/CustomResourceDefinition', customResourceDefinition],
  ['apiregistration.k8s.io/APIService', apiService],
]);
