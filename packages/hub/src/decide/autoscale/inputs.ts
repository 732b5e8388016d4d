import type { FleetAutoscaler, Part } from '../../model/autoscaling.ts';

/** One cluster, as the sharing of one autoscaler's bounds sees it. */
export interface ScaledCluster {
  name: string;
  /** What it was last sent, with the replicas that it has reported since. */
  part: Part;
  /** 0 for a cluster that is to run none of the workload. */
  weight: number;
  /** Its place in `clusters.prefer`. */
  group: number;
  /** How many replicas it has room for in all. `Infinity` where room does not matter, and unset if it is not known. */
  fits: number | undefined;
  /** The part of that room which pods that run elsewhere may move into. The rest is only for new pods. */
  trusted: number | undefined;
  /** Its pods that cannot be scheduled are to go to a cluster that has room. */
  sheds: boolean;
  /** It is silent, or does not apply what it is sent. Its part stays as it is, and its maximum stays taken. */
  fixed: boolean;
  /** It is silent and no longer chosen. The others take its place, whatever it may still run. */
  lost: boolean;
  /** Its autoscaler would not be deleted there, so it must not be stopped for a low load. */
  keepsAutoscaler: boolean;
  available: number;
  /** How many pods its metrics ask for. Unset without metrics. */
  need: number | undefined;
  /** Its autoscaler would have more pods but for its maximum. */
  capped: boolean;
  /** All of its pods are available, and its metrics are of those. */
  steady: boolean;
}

export interface ScalingInput {
  autoscaler: FleetAutoscaler;
  clusters: readonly ScaledCluster[];
  /** The count to begin with, where no cluster runs any. */
  start: number;
  /** Whether every plan of the last `ms` has asked this. */
  hasLasted: (condition: string, ms: number) => boolean;
  seed: string;
}

/** Whether the cluster has an autoscaler, or may still have one. */
export function isScaled({ autoscaler, pending }: Part): boolean {
  return (autoscaler ?? pending) !== undefined;
}

export function isUnstarted(part: Part): boolean {
  return part.replicas === 0 && !isScaled(part);
}

export function clamp(value: number, least: number, most: number): number {
  return Math.min(most, Math.max(least, value));
}
