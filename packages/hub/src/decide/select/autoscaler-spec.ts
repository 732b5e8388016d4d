// What the hub reads of a HorizontalPodAutoscaler.
import { ANNOTATIONS, objectKey } from '@skein/common';
import type { KubeObject } from '@skein/kube';
import type { FleetAutoscaler } from '../../model/autoscaling.ts';

export const HORIZONTAL_POD_AUTOSCALER = 'autoscaling/HorizontalPodAutoscaler';
export const BOUND_PATHS = ['/spec/minReplicas', '/spec/maxReplicas'] as const;

interface Rules {
  stabilizationWindowSeconds?: number;
  selectPolicy?: string;
  policies?: FleetAutoscaler['scaleUpPolicies'];
}

interface Spec {
  minReplicas?: number;
  maxReplicas: number;
  behavior?: { scaleUp?: Rules; scaleDown?: Rules };
}

/** Kubernetes' own defaults. */
const SCALE_DOWN_SECONDS = 300;
const SCALE_UP = [
  { type: 'Pods', value: 4 },
  { type: 'Percent', value: 100 },
];

export function readAutoscaler(object: KubeObject): FleetAutoscaler {
  const { minReplicas = 1, maxReplicas, behavior: { scaleUp, scaleDown } = {} } = object['spec'] as Spec;
  const scaleDownSeconds = scaleDown?.stabilizationWindowSeconds ?? SCALE_DOWN_SECONDS;
  return {
    key: objectKey(object),
    min: Math.max(1, minReplicas),
    max: maxReplicas,
    scaleDownAfterMs: scaleDown?.selectPolicy === 'Disabled' ? Infinity : scaleDownSeconds * 1000,
    scaleUpPolicies: scaleUp?.policies ?? SCALE_UP,
    selectPolicy: scaleUp?.selectPolicy ?? 'Max',
    kept: object.metadata.annotations?.[ANNOTATIONS.whenRemoved] === 'Keep',
  };
}
