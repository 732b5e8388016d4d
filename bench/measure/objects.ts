import { API_VERSION, type PlacementSpec } from '@skein/common';
import { findCondition, getAt, type Condition, type KubeObject } from '@skein/kube';

export const REPLICAS = 2;
export const IMAGE = 'example.com/app:1';

export function namespace(name: string): KubeObject {
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name } };
}

export function placement(namespace: string, spec: PlacementSpec): KubeObject {
  return { apiVersion: API_VERSION, kind: 'Placement', metadata: { namespace, name: 'app' }, spec };
}

export function deployment(namespace: string, name: string, image: string = IMAGE): KubeObject {
  const labels = { app: name };
  const container = {
    name: 'app',
    image,
    ports: [{ containerPort: 8080 }],
    env: [{ name: 'LOG_LEVEL', value: 'info' }],
    resources: { requests: { cpu: '100m', memory: '64Mi' } },
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { namespace, name, labels },
    spec: {
      replicas: REPLICAS,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [container] } },
    },
  };
}

/** What the Deployment controller writes when a rollout is done. `ready` may be lower, for pods that failed since. */
export function deploymentStatus(
  observedGeneration: number,
  replicas: number,
  ready: number = replicas,
  since: string = '2025-01-01T00:00:00Z',
): object {
  const times = { lastUpdateTime: since, lastTransitionTime: since };
  const available =
    ready === replicas
      ? { status: 'True', reason: 'MinimumReplicasAvailable', message: 'Deployment has minimum availability.' }
      : { status: 'False', reason: 'MinimumReplicasUnavailable', message: 'Deployment lacks minimum availability.' };
  return {
    observedGeneration,
    replicas,
    updatedReplicas: replicas,
    readyReplicas: ready,
    availableReplicas: ready,
    unavailableReplicas: replicas - ready,
    conditions: [
      { type: 'Available', ...available, ...times },
      { type: 'Progressing', status: 'True', reason: 'NewReplicaSetAvailable', message: 'Rolled out.', ...times },
    ],
  };
}

export interface DeploymentView {
  generation: number | undefined;
  image: unknown;
  ready: unknown;
}

export function viewDeployment(object: KubeObject): DeploymentView {
  return {
    generation: object.metadata.generation,
    image: getAt(object, '/spec/template/spec/containers/0/image'),
    ready: getAt(object, '/status/readyReplicas'),
  };
}

export function isReady(object: KubeObject): boolean {
  return findCondition(getAt(object, '/status/conditions') as Condition[] | undefined, 'Ready')?.status === 'True';
}
