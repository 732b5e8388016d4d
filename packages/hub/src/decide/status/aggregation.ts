import type { Aggregation, MemberView } from '@skein/interpreter';
import type { KubeObject } from '@skein/kube';
import type { ObjectSource } from '../../model/object-source.ts';
import type { Plan } from '../../model/plan.ts';
import type { HealthCheck } from '../../model/report.ts';
import { schedulingProblem } from './placement-status.ts';
import { whyOnTrial } from './rolled-back.ts';
import { memberViews, resolveReplicaCounts, type Copy } from './views.ts';

/** Whether every cluster has the object's present content, and is healthy with it. */
export function isDone(members: readonly MemberView[]): boolean {
  return (
    members.length > 0 &&
    members.every(({ current, reachable, healthResult }) => current && reachable && healthResult.health === 'Healthy')
  );
}

/** Whether the object is on no cluster, or some cluster fails with it or is unreachable. */
export function isFailing(members: readonly MemberView[]): boolean {
  return (
    members.length === 0 ||
    members.some(
      ({ failure, reachable, healthResult }) =>
        failure !== undefined || !reachable || healthResult.health === 'Unhealthy',
    )
  );
}

export interface AggregationInput {
  key: string;
  object: KubeObject;
  /** The plans that report status to the object, and their copies on chosen clusters. */
  reporting: readonly Plan[];
  copies: readonly Copy[];
  healthChecks: ReadonlyMap<Copy, HealthCheck | undefined>;
  objects: Pick<ObjectSource, 'find' | 'manifest'>;
}

function scalingOf(plan: Plan | undefined, key: string): Aggregation['scaling'] {
  return plan?.autoscaling?.workloads.values().find(({ autoscaler }) => autoscaler?.key === key);
}

/** What the interpreter makes one hub object's status from. */
export function aggregationOf({
  key,
  object,
  reporting,
  copies,
  healthChecks,
  objects,
}: AggregationInput): Aggregation {
  const liveDigests = new Map(
    reporting.map((plan) => {
      const live = objects.find(key, plan.selection.objects.get(key)?.source.apiVersion);
      // Watches of two versions of one type may be at different points.
      return [
        plan,
        live && live.metadata.generation === object.metadata.generation ? objects.manifest(live)?.digest : undefined,
      ];
    }),
  );
  const members = memberViews(
    key,
    copies,
    (plan) => liveDigests.get(plan),
    (copy) => healthChecks.get(copy)?.healthResult,
  );
  const policies = reporting.map(({ placement }) => placement.spec.statusReporting);
  const divided = reporting.some(({ selection }) => selection.divided.has(key));
  const onTrial = isDone(members) ? reporting.map((plan) => whyOnTrial(plan, key)) : [];
  return {
    object,
    members,
    incomplete: [...reporting.map(({ schedule }) => schedulingProblem(schedule)?.message), ...onTrial].find(Boolean),
    mode: members.length <= 1 && policies.some((policy) => policy?.toOriginal === 'Mirror') ? 'Mirror' : 'Aggregate',
    replicaCounts: resolveReplicaCounts(policies, object, members, divided),
    divided,
    scaling: reporting.length === 1 ? scalingOf(reporting[0], key) : undefined,
  };
}
