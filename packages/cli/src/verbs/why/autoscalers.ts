import { counted, describeObject, type PlacementStatus } from '@skein/common';
import type { Placed } from '../../fleet/placed-object.ts';
import type { Finding } from '../../fleet/views.ts';

type Autoscaler = NonNullable<PlacementStatus['autoscalers']>[number];

function describePart({ name, replicas, minReplicas, maxReplicas }: Autoscaler['clusters'][number]): string {
  return `${name} runs ${replicas} (${maxReplicas > 0 ? `${minReplicas} to ${maxReplicas}` : 'moving away'})`;
}

function describeClusters({ clusters, runningClusters }: Autoscaler, cluster: string | undefined): string {
  const unlisted = runningClusters - clusters.length;
  if (cluster === undefined)
    return [
      ...clusters.map(describePart),
      ...(unlisted > 0 ? [`${counted(unlisted, 'more cluster')} run fewer`] : []),
    ].join(', ');
  const own = clusters.find(({ name }) => name === cluster);
  if (own) return describePart(own);
  return unlisted > 0
    ? `${cluster} is not among the ${clusters.length} that run the most`
    : `${cluster} runs none, since the fleet needs none there`;
}

/** How the pods and bounds of each autoscaler are shared out: of all of them, or of the one that is or scales `key`. */
export function autoscalerFindings(placed: Placed, key: string | undefined, cluster: string | undefined): Finding[] {
  const all = placed.placement.status?.autoscalers ?? [];
  return all
    .filter((each) => key === undefined || key === each.key || key === each.target)
    .map((each) => {
      const { replicas, minReplicas, maxReplicas, limit } = each;
      const fleet = `${describeObject(each.key)} keeps ${describeObject(each.target)} at ${counted(replicas, 'replica')} (${minReplicas} to ${maxReplicas})`;
      const parts = describeClusters(each, cluster);
      return {
        reason: 'Autoscaled',
        severity: 'good',
        message: `${fleet}${parts && `: ${parts}`}.${limit ? ` It is limited, since ${limit}.` : ''}`,
        placement: placed.key,
        clusters: each.clusters.map(({ name }) => name).filter((name) => name === (cluster ?? name)),
      };
    });
}
