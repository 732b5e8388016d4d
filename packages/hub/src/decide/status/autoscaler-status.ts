import { compareText, type PlacementStatus } from '@skein/common';
import type { Autoscaling } from '../../model/autoscaling.ts';

const AUTOSCALERS_LISTED = 100;
const CLUSTERS_LISTED = 20;

/** Each autoscaler's figures, for a placement's status. */
export function autoscalerStatuses(autoscaling: Autoscaling | undefined): PlacementStatus['autoscalers'] {
  const statuses = [...(autoscaling?.workloads ?? [])].flatMap(([target, { autoscaler, parts, replicas, limit }]) => {
    if (!autoscaler) return [];
    const running = [...parts]
      .filter(([, part]) => part.replicas > 0)
      .map(([name, part]) => ({ name, replicas: part.replicas, minReplicas: part.min, maxReplicas: part.max }))
      .sort((a, b) => b.replicas - a.replicas || compareText(a.name, b.name));
    return {
      key: autoscaler.key,
      target,
      replicas,
      minReplicas: autoscaler.min,
      maxReplicas: autoscaler.max,
      limit: limit?.message,
      clusters: running.slice(0, CLUSTERS_LISTED),
      runningClusters: running.length,
    };
  });
  statuses.sort((a, b) => compareText(a.key, b.key));
  return statuses.length > 0 ? statuses.slice(0, AUTOSCALERS_LISTED) : undefined;
}
