// What an autoscaled workload's parts make of each cluster's objects.
import { objectKey, type AgentPolicy, type AutoscalerBounds } from '@skein/common';
import { divideTargets } from '@skein/interpreter';
import { cloneJson, parseJson, setAt, type KubeObject } from '@skein/kube';
import type { AutoscaledWorkload, Autoscaling, FleetAutoscaler } from '../../model/autoscaling.ts';
import { memoize } from '../../model/memoize.ts';
import type { Selection } from '../../model/selection.ts';
import type { Shard } from '../../model/shard.ts';
import { overridesFor, overridesOf } from '../overrides/overrides.ts';
import { BOUND_PATHS, HORIZONTAL_POD_AUTOSCALER } from '../select/autoscaler-spec.ts';
import { manifestsOf } from '../select/cluster-dependencies.ts';
import { autoscalerTarget } from '../select/divisible.ts';
import type { Division, DivisionCluster } from './division.ts';

/** By the key of their target: the HorizontalPodAutoscalers in a revision. */
export const autoscalersIn = memoize((shards: readonly Shard[]): ReadonlyMap<string | undefined, KubeObject[]> => {
  const manifests = shards.flatMap((shard) => shard.manifests);
  const autoscalers = manifests.filter(({ key }) => key.startsWith(`${HORIZONTAL_POD_AUTOSCALER}/`));
  return Map.groupBy(
    autoscalers.map(({ json }) => parseJson<KubeObject>(json)),
    autoscalerTarget,
  );
});

/** The keys of the autoscalers that a cluster's revision has for a workload. */
export function offeredAutoscalers({ revision, cluster }: DivisionCluster, key: string): string[] {
  if (!revision) return [];
  const omits = overridesFor(revision.overrides, cluster).filter(({ omit }) => omit);
  const all = autoscalersIn(revision.shards).get(key) ?? [];
  return all.filter((object) => overridesOf(omits, object).length === 0).map(objectKey);
}

/** The autoscaler whose bounds decide a workload's shares. As in Kubernetes, to scale the workload to 0 turns it off. */
export function fleetAutoscaler(
  { autoscalers, divided }: Selection,
  clusters: readonly DivisionCluster[],
  key: string,
): FleetAutoscaler | undefined {
  const autoscaler = divided.get(key)?.replicas ? autoscalers.get(key) : undefined;
  return autoscaler && clusters.some((each) => offeredAutoscalers(each, key).length > 0) ? autoscaler : undefined;
}

/** The division with each autoscaled workload's shares as its parts have them. */
export function withParts(division: Division, autoscaling: Autoscaling | undefined): Division {
  const [shares, weights] = [new Map(division.shares), new Map(division.weights)];
  for (const [key, { parts }] of autoscaling?.workloads ?? []) {
    const plain = shares.get(key);
    if (!plain) continue;
    const byCluster = new Map(plain.byCluster);
    const overShare = new Set<string>();
    for (const [cluster, share] of plain.byCluster) {
      const { replicas = 0, max = 0 } = parts.get(cluster) ?? {};
      byCluster.set(cluster, { replicas, of: share.of });
      if (replicas > 0 && max === 0) overShare.add(cluster);
    }
    if (division.unallotted.has(key))
      weights.set(key, new Map(parts.entries().map(([cluster, { max, replicas }]) => [cluster, max && replicas])));
    const isPinned = !autoscaling?.workloads.get(key)?.autoscaler;
    shares.set(key, { ...plain, byCluster, overShare: isPinned ? overShare.union(plain.overShare) : overShare });
  }
  return { ...division, shares, weights };
}

const podsOf = memoize(({ parts }: AutoscaledWorkload): number =>
  parts.values().reduce((all, { max, replicas }) => all + (max > 0 ? replicas : 0), 0),
);

/** By key: the bounds of the autoscalers that a cluster is sent, and the keys of those that it is not. */
export function boundsOn(
  autoscaling: Autoscaling | undefined,
  cluster: string,
  shards: readonly Shard[],
): { bounds: Map<string, AutoscalerBounds>; unsent: string[] } {
  const [bounds, unsent] = [new Map<string, AutoscalerBounds>(), [] as string[]];
  for (const [target, workload] of autoscaling?.workloads ?? []) {
    // A cluster that has gone over to Duplicate gets the whole autoscaler.
    if (!workload.autoscaler && !manifestsOf(shards).get(target)?.divided) continue;
    const part = workload.parts.get(cluster);
    for (const { metadata } of autoscalersIn(shards).get(target) ?? []) {
      const key = `${HORIZONTAL_POD_AUTOSCALER}/${metadata.namespace}/${metadata.name}`;
      if (part?.autoscaler !== key) unsent.push(key);
      else
        bounds.set(key, {
          minReplicas: part.min,
          maxReplicas: part.max,
          replicas: part.replicas,
          of: podsOf(workload),
        });
    }
  }
  return { bounds, unsent };
}

/** One cluster's copy of an autoscaler. */
export function withBounds(
  object: KubeObject,
  { minReplicas, maxReplicas, replicas, of }: AutoscalerBounds,
): KubeObject {
  const result = cloneJson(object);
  setAt(result, BOUND_PATHS[0], minReplicas);
  setAt(result, BOUND_PATHS[1], maxReplicas);
  divideTargets(result, replicas, of);
  return result;
}

/** Has agents report the bounds that are in force, which every release of the agent can. */
export function reportingBounds(policy: AgentPolicy, autoscaling: Autoscaling | undefined): AgentPolicy {
  if (!autoscaling) return policy;
  const paths = [...(policy.statusPaths[HORIZONTAL_POD_AUTOSCALER] ?? []), ...BOUND_PATHS];
  return { ...policy, statusPaths: { ...policy.statusPaths, [HORIZONTAL_POD_AUTOSCALER]: paths } };
}
