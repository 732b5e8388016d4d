import { GROUP } from '@skein/common';
import { groupKindOf, groupOf, type KubeObject } from '@skein/kube';

const OTHERS = '*';

/** What others need comes first. What could refuse or change the rest comes last. */
const USERS_ORDER: readonly (readonly string[])[] = [
  ['/Namespace', 'apiextensions.k8s.io/CustomResourceDefinition'],
  ['/ServiceAccount', 'scheduling.k8s.io/PriorityClass', 'node.k8s.io/RuntimeClass'],
  [OTHERS],
  ['/LimitRange', '/ResourceQuota', 'storage.k8s.io/StorageClass', 'networking.k8s.io/IngressClass'],
  ['apiregistration.k8s.io', 'admissionregistration.k8s.io'],
];

/** A Placement is last, so that its first revision is whole and its clusters are the ones that it had. */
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
