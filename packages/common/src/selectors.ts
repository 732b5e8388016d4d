import { groupOf, matchesLabels, type KubeObject } from '@skein/kube';
import type { ClusterSelector, ResourceSelector } from './api/selectors.ts';

/** A selector's `apiVersion` matches the whole group: an object is the same in every version. */
export function matchesType(selector: ResourceSelector, type: { apiVersion: string; kind: string }): boolean {
  return (
    (selector.kind === undefined || selector.kind === type.kind) &&
    (selector.apiVersion === undefined || groupOf(selector.apiVersion) === groupOf(type.apiVersion))
  );
}

export function matchesResource(selector: ResourceSelector, object: KubeObject): boolean {
  return (
    matchesType(selector, object) &&
    (selector.name === undefined || selector.name === object.metadata.name) &&
    matchesLabels(selector.labelSelector, object.metadata.labels)
  );
}

/** Both parts must match. An absent selector matches every cluster. */
export function matchesCluster(
  selector: ClusterSelector | undefined,
  cluster: { name: string; labels?: Record<string, string> },
): boolean {
  return (selector?.names?.includes(cluster.name) ?? true) && matchesLabels(selector?.selector, cluster.labels);
}
