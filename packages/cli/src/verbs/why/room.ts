import { compareText, counted, describeObject, keyOfId, type Scheduling } from '@skein/common';
import type { Placed } from '../../fleet/placed-object.ts';
import type { Finding } from '../../fleet/views.ts';

const CLUSTERS_SHOWN = 20;

function describeRoom(workload: NonNullable<Scheduling['workloads']>[number]): string {
  const { replicas, fits, limitedBy, unschedulable, message } = workload;
  const object = describeObject(keyOfId(workload));
  const has = replicas === undefined ? object : `${counted(replicas, 'replica')} of ${object}`;
  if (fits === undefined) return `has ${has}, and its room is not known, since ${message}`;
  const limit = limitedBy ? `limited by ${limitedBy}` : 'going by what its scheduler placed';
  return `has ${has} and room for ${fits} in all, ${limit}${unschedulable ? `, so ${unschedulable} cannot be scheduled` : ''}`;
}

/** Each chosen cluster's share and room, where the placement goes by those. `key` narrows that to one object. */
export function roomFindings({ key: placement, copies }: Placed, key: string | undefined): Finding[] {
  const findings = copies
    .toSorted((a, b) => compareText(a.view.cluster, b.view.cluster))
    .flatMap(({ binding, view: { cluster } }): Finding[] => {
      const { preference, message, workloads = [] } = binding.status?.scheduling ?? {};
      const shown = workloads.filter((each) => key === undefined || keyOfId(each) === key);
      const facts = [
        ...shown.map(describeRoom),
        ...(message ? [`was chosen with ${message}`] : []),
        ...(preference ? [`is in group ${preference} of clusters.prefer`] : []),
      ];
      if (facts.length === 0) return [];
      const severity = shown.some(({ unschedulable }) => unschedulable) ? 'idle' : 'good';
      return [
        {
          reason: 'Scheduled',
          severity,
          message: `${cluster} ${facts.join('. It ')}.`,
          placement,
          clusters: [cluster],
        },
      ];
    });
  if (findings.length <= CLUSTERS_SHOWN) return findings;
  const others = counted(findings.length - CLUSTERS_SHOWN, 'more cluster');
  const message = `The figures of ${others} are left out. Ask for one with --cluster-name.`;
  return [
    ...findings.slice(0, CLUSTERS_SHOWN),
    { reason: 'Scheduled', severity: 'good', message, placement, clusters: [] },
  ];
}
