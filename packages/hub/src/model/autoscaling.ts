import type { Entries } from './records.ts';

/** The hub's HorizontalPodAutoscaler of a divided workload. */
export interface FleetAutoscaler {
  key: string;
  /** At least 1. */
  min: number;
  max: number;
  /** How long the load must stay low before pods go. `Infinity` when scaling down is disabled. */
  scaleDownAfterMs: number;
  scaleUpPolicies: readonly { type: string; value: number }[];
  /** Which of those policies holds: `Max` for the one that allows the most, `Min` or `Disabled`. */
  selectPolicy: string;
  /** It is annotated to stay on a member that it is taken from. */
  kept: boolean;
}

/** One cluster's part of an autoscaled workload. It is stored before it is sent. */
export interface Part {
  /** Its share: what its autoscaler last chose or, without one, what the hub tells it to run. */
  replicas: number;
  /** Both are 0 on a cluster that is to run none. */
  min: number;
  max: number;
  /** The highest maximum that may be in force there. It falls to `max` once the cluster is seen to obey that. */
  held: number;
  /** The key of the autoscaler that it is sent. */
  autoscaler?: string | undefined;
  /** The key of the autoscaler that was last changed or taken away there, until that is seen to be applied. */
  pending?: string | undefined;
  /** On a cluster whose pods are moving away: how many the others must have available before these go. */
  until?: number | undefined;
  /** Its minimum holds pods that take the place of another cluster's. */
  raised?: true | undefined;
}

export const NO_PART: Part = { replicas: 0, min: 0, max: 0, held: 0 };

/** Why an autoscaler has fewer or more pods than its load asks for. */
export type ScalingLimit = 'TooManyReplicas' | 'TooFewReplicas' | 'NoRoom' | 'HeldElsewhere';

export interface AutoscaledWorkload {
  /** Unset once it has left the hub, while some cluster may still have it. */
  autoscaler: FleetAutoscaler | undefined;
  /** By cluster. */
  parts: ReadonlyMap<string, Part>;
  /** The fleet's count. It leaves out the pods that are moving away. */
  replicas: number;
  limit: { reason: ScalingLimit; message: string } | undefined;
}

/** What a plan has decided for its autoscaled workloads. */
export interface Autoscaling {
  /** By the workload's key. */
  workloads: ReadonlyMap<string, AutoscaledWorkload>;
  /** When each condition that must last for a time began. A new leader starts these clocks again. */
  sinceMs: ReadonlyMap<string, number>;
  wakeAtMs: number;
}

/** By `CLUSTER WORKLOAD`: each part, as JSON. */
export function partEntries(autoscaling: Autoscaling | undefined): Entries {
  const entries = new Map<string, string>();
  for (const [key, { parts }] of autoscaling?.workloads ?? [])
    for (const [cluster, part] of parts) entries.set(`${cluster} ${key}`, JSON.stringify(part));
  return entries;
}

/** By workload, then by cluster. */
export function storedParts(entries: Entries | undefined): Map<string, Map<string, Part>> {
  const parts = new Map<string, Map<string, Part>>();
  for (const [id, json] of entries ?? []) {
    const [cluster = '', key = ''] = id.split(' ');
    parts.set(key, (parts.get(key) ?? new Map<string, Part>()).set(cluster, JSON.parse(json) as Part));
  }
  return parts;
}
