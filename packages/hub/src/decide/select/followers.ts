// Autoscalers and disruption budgets refer to a workload, and not the workload to them. `includeRelated` has them follow it.
import { groupKindOfKey, objectKey, type Placement } from '@skein/common';
import type { Interpreter } from '@skein/interpreter';
import { getAt, groupKindOf, isRecord, matchesLabels, type KubeObject, type LabelSelector } from '@skein/kube';
import { HORIZONTAL_POD_AUTOSCALER } from './autoscaler-spec.ts';
import { autoscalerTarget } from './divisible.ts';

export const BUDGET = 'policy/PodDisruptionBudget';
const KINDS = { HorizontalPodAutoscaler: HORIZONTAL_POD_AUTOSCALER, PodDisruptionBudget: BUDGET };

/** Each `group/Kind` that follows a placement's workloads. */
export function followerKinds({ spec }: Placement): string[] {
  return spec.includeRelated?.map((kind) => KINDS[kind]) ?? [];
}

export function isFollower(key: string): boolean {
  return Object.values(KINDS).includes(groupKindOfKey(key));
}

/** The labels of an object's pods, if it has a pod template. */
export function podLabelsOf(
  object: KubeObject,
  kinds: Pick<Interpreter, 'podTemplatePath'>,
): Record<string, string> | undefined {
  const template = getAt(object, kinds.podTemplatePath(groupKindOf(object)));
  if (!isRecord(template)) return undefined;
  const { name } = object.metadata;
  // Each member's API server adds these.
  const added = groupKindOf(object) === 'batch/Job' && { 'job-name': name, 'batch.kubernetes.io/job-name': name };
  return { ...added, ...(getAt(template, '/metadata/labels') as Record<string, string> | undefined) };
}

/** Whether an autoscaler scales this workload, or a budget selects its pods. */
export function follows(
  follower: KubeObject,
  workload: KubeObject,
  kinds: Pick<Interpreter, 'podTemplatePath'>,
): boolean {
  if (follower.metadata.namespace !== workload.metadata.namespace) return false;
  if (groupKindOf(follower) !== BUDGET) return autoscalerTarget(follower) === objectKey(workload);
  const selector = getAt(follower, '/spec/selector') as LabelSelector | undefined;
  const labels = podLabelsOf(workload, kinds);
  return Boolean(selector && labels && matchesLabels(selector, labels));
}
