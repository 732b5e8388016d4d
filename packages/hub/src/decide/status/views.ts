import { compareText, type PlacementSpec } from '@skein/common';
import type { MemberView } from '@skein/interpreter';
import { getAt, parseJson, type KubeObject } from '@skein/kube';
import type { Manifest } from '../../model/manifest.ts';
import type { Member, Members } from '../../model/member.ts';
import { memoize } from '../../model/memoize.ts';
import type { Plan, Target } from '../../model/plan.ts';
import { isWritten, observedOf, type Report } from '../../model/report.ts';
import type { Selection } from '../../model/selection.ts';
import { inBucket, keyBits } from '../../model/shard.ts';
import type { Rendered } from '../../model/works.ts';
import { healthOf } from '../health/object-health.ts';
import { isStalling } from '../health/problem.ts';
import { haltOfChecks } from '../rollout/checks.ts';
import { rolledBackFailure } from './rolled-back.ts';

/** One object on one cluster, for one placement. */
export interface Copy {
  plan: Plan;
  target: Target;
  member: Member;
  /** Absent when the cluster's revision does not have the object yet. */
  rendered: Rendered | undefined;
  report: Report | undefined;
  /** The share was worked out from this total. */
  shareOf: number | undefined;
  /** Lazy, and shared between copies with the same content. */
  desired: () => KubeObject | undefined;
  /** Lazy. The member's object: what it was sent, under what it reported. */
  observed: () => KubeObject | undefined;
}

/** One copy for every cluster that has the object or is to get it. A cluster whose overrides omit it has none. */
export function copiesOf(key: string, plans: readonly Plan[], members: Members): Copy[] {
  const bits = keyBits(key);
  const parsed = new Map<string, KubeObject>();
  const copies: Copy[] = [];
  for (const plan of plans) {
    const selected = plan.selection.objects.has(key);
    for (const target of plan.targets.values()) {
      const work = inBucket(target.works, bits);
      const rendered = work?.manifests.get(key);
      const difference = work?.differences.get(key);
      const member =
        rendered || (selected && !(difference?.omit && difference.basis) && target.role === 'Chosen')
          ? members.get(target.cluster)
          : undefined;
      if (!member) continue;
      const desired = (): KubeObject | undefined => {
        if (rendered && !parsed.has(rendered.digest)) parsed.set(rendered.digest, parseJson(rendered.json));
        return rendered && parsed.get(rendered.digest);
      };
      const report = member.report(plan.key, key);
      let merged: KubeObject | undefined;
      const observed = (): KubeObject | undefined => (merged ??= observedOf(desired(), report));
      copies.push({ plan, target, member, rendered, report, shareOf: difference?.of, desired, observed });
    }
  }
  return copies;
}

/** Whether the hub has other content for a ConfigMap or Secret, so that the workload may still have to restart. */
function usesOldConfig({ manifests, dataSources }: Selection, { config = [] }: Rendered): boolean {
  const isOld = (sent: Manifest | undefined, held: Selection['manifests']): boolean =>
    sent !== undefined && (held.get(sent.key) ?? sent).digest !== sent.digest;
  return config.some(({ source, dataSource }) => isOld(source, manifests) || isOld(dataSource, dataSources));
}

/** Whether the cluster was sent the content that the hub object has now, with its final share. */
function wasSent({ plan, target, rendered, shareOf }: Copy, key: string, liveDigest: string | undefined): boolean {
  const source = plan.selection.objects.get(key)?.source;
  if (!rendered || !source || source.digest !== liveDigest || usesOldConfig(plan.selection, rendered)) return false;
  const divided = plan.selection.divided.get(key);
  if (!divided) return rendered.source.digest === source.digest && !rendered.source.divided;
  return (
    rendered.source.digest === divided.manifest.digest && shareOf === divided.replicas && !target.overShare.has(key)
  );
}

/** A failing hook gives every object of its kind a fault, so they are not searched for each. */
const faultsByKey = memoize(({ faults }: Selection) => Map.groupBy(faults, (fault) => fault.key));

function failureOf(
  { plan, target, rendered, report }: Copy,
  key: string,
  sent: boolean,
  live: boolean,
): MemberView['failure'] {
  const fault = live
    ? [...(faultsByKey(plan.selection).get(key) ?? []), ...(sent ? [] : target.faults)].find(
        (each) => (each.key ?? key) === key && isStalling(each.reason),
      )
    : undefined;
  if (fault) return fault;
  const ofRevision = plan.refusals?.find((refusal) => refusal.key === undefined);
  if (ofRevision && !sent && live) return ofRevision;
  // A cluster may still have the failed revision, and be healthy with it, while a freeze or a hook delays the rollback.
  const rolledBack = live ? rolledBackFailure(plan, key) : undefined;
  if (rolledBack) return rolledBack;
  // The objects are healthy where a check has failed. This reason is the only one that makes `kubectl rollout status` fail.
  const ofChecks = live && !plan.settling ? haltOfChecks(plan) : undefined;
  if (ofChecks && (!sent || ofChecks.clusters.includes(target.cluster)))
    return { ...ofChecks.failure, reason: 'ProgressDeadlineExceeded' };
  // The cluster that failed may have left, so the clusters that wait report the halt.
  if (!sent && live && plan.rollout?.halt?.approval && !plan.settling)
    return { reason: 'ProgressDeadlineExceeded', message: "the placement's rollout has halted before this cluster" };
  if (!sent && live && plan.steps?.failure && !plan.settling) return plan.steps.failure;
  if (!sent) return undefined;
  if (report?.digest === rendered?.digest && report && isStalling(report.state))
    return { reason: report.state, message: report.message };
  const healthResult = healthOf(report);
  // While some cluster of a region lacks the object, its status is not read, so it cannot show another's failure.
  const failsOnLeaf = report?.leaves?.reason === 'Unhealthy' && !report.leaves.retried;
  if (failsOnLeaf && report.digest === rendered?.digest && !isWritten(report))
    return { reason: 'Unhealthy', message: report.message };
  if (!plan.rollout?.overdue.includes(target.cluster) || healthResult?.health === 'Healthy' || healthResult?.resting)
    return undefined;
  return {
    reason: 'ProgressDeadlineExceeded',
    message: `not available within the placement's progressDeadline of ${plan.placement.spec.rollout?.progressDeadline}`,
  };
}

/** One view per cluster. `liveDigest` gives the digest of the hub object's present content, in a plan's API version. */
export function memberViews(
  key: string,
  copies: readonly Copy[],
  liveDigest: (plan: Plan) => string | undefined,
  healthResultOf: (copy: Copy) => MemberView['healthResult'] | undefined,
): MemberView[] {
  const views = new Map<string, MemberView>();
  for (const copy of copies) {
    const { plan, member, rendered, report } = copy;
    const sent = wasSent(copy, key, liveDigest(plan));
    const view = {
      clusterName: member.name,
      desired: copy.desired(),
      observed: copy.observed(),
      current: sent && isWritten(report) && report?.digest === rendered?.digest,
      reachable: member.reachable,
      failure: member.reachable
        ? failureOf(copy, key, sent, plan.selection.objects.get(key)?.source.digest === liveDigest(plan))
        : undefined,
      healthResult: healthResultOf(copy) ?? { health: 'Unknown' as const },
      autoscaled: report?.autoscaled ?? false,
    };
    // Placements that share an object share one copy of it.
    if (!views.get(member.name)?.current) views.set(member.name, view);
  }
  return [...views.values()].sort((a, b) => compareText(a.clusterName, b.clusterName));
}

function appliedByTool({ metadata: { labels = {}, annotations = {} } }: KubeObject): boolean {
  return (
    labels['app.kubernetes.io/managed-by'] === 'Helm' ||
    'meta.helm.sh/release-name' in annotations ||
    Object.keys(labels).some((label) => label.endsWith('.toolkit.fluxcd.io/name'))
  );
}

function replicasOf(copy: KubeObject | undefined): number {
  return Number(getAt(copy, '/spec/replicas'));
}

function totalReplicas(views: readonly MemberView[]): number {
  return views.reduce((sum, { observed }) => sum + replicasOf(observed), 0);
}

/**
 * Whether overrides or ignored fields leave the clusters with fewer replicas in all than `spec.replicas`, which kubectl
 * waits for.
 */
function fallsShort(object: KubeObject, views: readonly MemberView[]): boolean {
  return views.length > 0 && views.every(({ current }) => current) && totalReplicas(views) < replicasOf(object);
}

/** Helm and Flux wait for counters that equal `spec.replicas`, which sums over clusters never do. */
export function resolveReplicaCounts(
  policies: readonly PlacementSpec['statusReporting'][],
  object: KubeObject,
  views: readonly MemberView[],
  divided: boolean,
): 'Total' | 'Scaled' {
  const asked = policies.map((policy) => policy?.replicaCounts);
  if (asked.includes('Scaled')) return 'Scaled';
  if (asked.includes('Total')) return 'Total';
  // The fleet's autoscaler keeps `spec.replicas` at the sum, a moment after the members have scaled.
  const isSum = divided && totalReplicas(views) === replicasOf(object);
  const autoscaled = !isSum && views.some((view) => view.autoscaled);
  const scaled = appliedByTool(object) || autoscaled || fallsShort(object, views);
  return scaled ? 'Scaled' : 'Total';
}
