import { API_VERSION } from '@skein/common';
import type { AnyObject } from './objects.ts';

export interface PodOptions {
  /** The simulated node crashes an image with `broken` in its name, and cannot pull one with `missing`. */
  image?: string;
  /** Merged into the object's `spec`. */
  spec?: object;
}

function podTemplate(name: string, image = 'example.com/app:1', podSpec: object = {}) {
  return { metadata: { labels: { app: name } }, spec: { containers: [{ name: 'app', image }], ...podSpec } };
}

export function deployment(
  namespace: string,
  name = 'web',
  options: PodOptions & { replicas?: number } = {},
): AnyObject {
  const { replicas = 1, image, spec } = options;
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { namespace, name, labels: { app: name } },
    spec: { replicas, selector: { matchLabels: { app: name } }, template: podTemplate(name, image), ...spec },
  };
}

/** Fails at its first failed pod. */
export function job(namespace: string, name = 'task', { image, spec }: PodOptions = {}): AnyObject {
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { namespace, name },
    spec: { backoffLimit: 0, template: podTemplate(name, image, { restartPolicy: 'Never' }), ...spec },
  };
}

export function configMap(namespace: string, name = 'settings', data: object = { colour: 'blue' }): AnyObject {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace, name }, data };
}

/** With the empty spec: the whole namespace, on every cluster. */
export function placement(namespace: string, name = 'app', spec: object = {}): AnyObject {
  return { apiVersion: API_VERSION, kind: 'Placement', metadata: { namespace, name }, spec };
}

export function clusterPlacement(name: string, spec: object): AnyObject {
  return { apiVersion: API_VERSION, kind: 'ClusterPlacement', metadata: { name }, spec };
}

export function memberCluster(name: string): AnyObject {
  return { apiVersion: API_VERSION, kind: 'MemberCluster', metadata: { name } };
}

export interface CrdOptions {
  /** The first is stored. Default `v1`. */
  versions?: string[];
  scope?: 'Namespaced' | 'Cluster';
  /** Default: anything goes. */
  schema?: object;
  /** Default: `status`. */
  subresources?: object;
}

/** The plural is the kind in lower case, with an `s`. */
export function crd(group: string, kind: string, options: CrdOptions = {}): AnyObject {
  const { versions = ['v1'], scope = 'Namespaced', subresources = { status: {} } } = options;
  const openAPIV3Schema = options.schema ?? { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  const plural = `${kind.toLowerCase()}s`;
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope,
      names: { kind, plural },
      versions: versions.map((name, i) => ({
        name,
        served: true,
        storage: i === 0,
        subresources,
        schema: { openAPIV3Schema },
      })),
    },
  };
}
