// Whether a node may run a pod, and how many of them it has room for.
import { findCondition, ownField, type Condition, type KubeObject } from '@skein/kube';
import {
  amountsOf,
  HOST_PORT,
  type Amounts,
  type NodeRequirement,
  type NodeSelectorTerm,
  type PodSpec,
  type Quantities,
  type Toleration,
} from './pod-demand.ts';

interface Taint {
  key: string;
  value?: string | undefined;
  effect: string;
}

export interface Node extends KubeObject {
  spec?: { taints?: Taint[]; unschedulable?: boolean };
  status?: { allocatable?: Quantities; conditions?: Condition[] };
}

/** All that is kept of a Node. */
export interface NodeRecord {
  name: string;
  labels: Record<string, string> | undefined;
  /** Those that keep pods away. */
  taints: Taint[];
  ready: boolean;
  allocatable: Amounts;
}

const CORDON: Taint = { key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' };

export function nodeRecord({ metadata: { name, labels }, spec, status }: Node): NodeRecord {
  return {
    name,
    labels,
    taints: [...(spec?.taints ?? []), ...(spec?.unschedulable ? [CORDON] : [])].filter(
      ({ effect }) => effect !== 'PreferNoSchedule',
    ),
    ready: findCondition(status?.conditions, 'Ready')?.status === 'True',
    allocatable: amountsOf(status?.allocatable),
  };
}

export function matchesRequirement(
  { operator, values = [] }: Omit<NodeRequirement, 'key'>,
  value: string | undefined,
): boolean {
  if (value === undefined) return operator === 'DoesNotExist' || operator === 'NotIn';
  if (operator === 'In' || operator === 'NotIn') return values.includes(value) === (operator === 'In');
  if (operator !== 'Gt' && operator !== 'Lt') return operator === 'Exists';
  return /^[-+]?\d+$/.test(value) && Math.sign(Number(value) - Number(values[0])) === (operator === 'Gt' ? 1 : -1);
}

/** An empty term matches no node. */
function matchesTerm({ matchExpressions = [], matchFields = [] }: NodeSelectorTerm, node: NodeRecord): boolean {
  return (
    matchExpressions.length + matchFields.length > 0 &&
    matchExpressions.every((each) => matchesRequirement(each, ownField(node.labels, each.key))) &&
    matchFields.every((each) => matchesRequirement(each, node.name))
  );
}

function isSelected({ nodeName, nodeSelector = {}, affinity }: PodSpec, node: NodeRecord): boolean {
  const required = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
  return (
    (!nodeName || nodeName === node.name) &&
    Object.entries(nodeSelector).every(([key, value]) => ownField(node.labels, key) === value) &&
    (!required || (required.nodeSelectorTerms ?? []).some((term) => matchesTerm(term, node)))
  );
}

function tolerates({ key, operator, value = '', effect }: Toleration, taint: Taint): boolean {
  if ((effect && effect !== taint.effect) || (key && key !== taint.key)) return false;
  return operator === 'Exists' || value === (taint.value ?? '');
}

/** What a pod lacks on a node that it may not use. A later entry is nearer to a node that would do. */
export const EXCLUSIONS = [
  'nodes that match its selector and affinity',
  'nodes that are ready',
  'nodes that are not cordoned',
  'nodes whose taints it tolerates',
] as const;

/** An index of `EXCLUSIONS`, or `undefined` if the pod may use the node. */
export function exclusionOf(spec: PodSpec, node: NodeRecord): number | undefined {
  if (!isSelected(spec, node)) return 0;
  if (!node.ready) return 1;
  const taints = node.taints.filter((taint) => !spec.tolerations?.some((each) => tolerates(each, taint)));
  if (taints.length === 0) return undefined;
  return taints.some(({ key }) => key === CORDON.key) ? 2 : 3;
}

/** How many pods with these requests fit beside what is used, and the resource that runs out first. */
export function roomOn(
  { allocatable }: NodeRecord,
  requests: Amounts,
  used: (resource: string) => number,
): { pods: number; resource: string } {
  const least = { pods: Infinity, resource: '' };
  for (const [resource, each] of requests) {
    if (each <= 0) continue;
    const has = resource.startsWith(HOST_PORT) ? 1 : (allocatable.get(resource) ?? 0);
    const pods = Math.max(0, Math.floor((has - used(resource)) / each));
    if (pods < least.pods) Object.assign(least, { pods, resource });
  }
  return least;
}
