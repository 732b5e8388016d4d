import { GROUP } from '@skein/common';
import { groupKindOf, groupOf, type KubeObject } from '@skein/kube';

const OTHERS = '*';

/**
 * The order for users' objects: first the kinds that others depend on, and last those that could refuse or mutate
 * others.
 */
const USERS_ORDER: readonly (readonly string[])[] = [
  ['/Namespace', 'apiextensions.k8s.io/CustomResourceDefinition'],
  ['/ServiceAccount', 'scheduling.k8s.io/PriorityClass', 'node.k8s.io/RuntimeClass'],
  [OTHERS],
  ['/LimitRange', '/ResourceQuota', 'storage.k8s.io/StorageClass', 'networking.k8s.io/IngressClass'],
  ['apiregistration.k8s.io', 'admissionregistration.k8s.io'],
];

/**
 * The order for Skein's kinds. Placements come last, so that their first revision is complete and keeps the same
 * clusters.
 */
const SKEIN_ORDER: readonly (readonly string[])[] = [
  [OTHERS],
  [`${GROUP}/PlacementBinding`],
  [`${GROUP}/Placement`, `${GROUP}/ClusterPlacement`],
];

function inSteps(objects: readonly KubeObject[], order: typeof USERS_ORDER): KubeObject[][] {
  const stepOf = (name: string): (typeof order)[number] | undefined => order.find((step) => step.includes(name));
  const steps = Map.groupBy(objects, (o) => stepOf(groupKindOf(o)) ?? stepOf(groupOf(o.apiVersion)) ?? stepOf(OTHERS));
  return order.map((step) => steps.get(step) ?? []);
}

/** The objects of one step can be created in any order. */
export function restoreSteps(objects: readonly KubeObject[]): { users: KubeObject[][]; skein: KubeObject[][] } {
  const { users = [], skein = [] } = Object.groupBy(objects, (o) =>
    groupOf(o.apiVersion) === GROUP ? 'skein' : 'users',
  );
  return { users: inSteps(users, USERS_ORDER), skein: inSteps(skein, SKEIN_ORDER) };
}
