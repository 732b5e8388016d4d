// A preview cannot ask agents or read the hub's tables, so it takes estimates and allotments from the bindings' status.
import { keyOfId, type Scheduling } from '@skein/common';
import type { Estimate } from '../../model/capacity.ts';
import type { Entries } from '../../model/records.ts';
import { allotmentId, type Allotment } from './allot.ts';

export interface RecordedRoom {
  /** By cluster. */
  scheduling: ReadonlyMap<string, Scheduling | undefined>;
  /** The fields by which replicas are divided are as they were when that was recorded. */
  sharesHold: boolean;
}

export function recordedEstimates(
  room: RecordedRoom | undefined,
): (cluster: string, key: string) => Estimate | undefined {
  return (cluster, key) => {
    const workload = room?.scheduling.get(cluster)?.workloads?.find((each) => keyOfId(each) === key);
    const { fits, replicas = 0, limitedBy = 'room' } = workload ?? {};
    if (fits === undefined) return undefined;
    return { fits, scheduled: Math.min(fits, replicas), unschedulable: 0, limitedBy, byAdmission: false, pool: '' };
  };
}

export function recordedAllotments(room: RecordedRoom | undefined): Entries {
  const entries = new Map<string, string>();
  for (const [cluster, scheduling] of room?.sharesHold ? room.scheduling : []) {
    for (const { replicas, ...id } of scheduling?.workloads ?? [])
      if (replicas !== undefined)
        entries.set(allotmentId(cluster, keyOfId(id)), JSON.stringify({ replicas } satisfies Allotment));
  }
  return entries;
}
