// What the metrics of a HorizontalPodAutoscaler mean when its workload is divided among clusters.
import { ANNOTATIONS } from '@skein/common';
import {
  canonicalJson,
  formatQuantity,
  getAt,
  parseQuantity,
  quantityOrZero,
  setAt,
  type KubeObject,
} from '@skein/kube';
import { conditionOf, fieldsOf, numberOf, type Fields } from '../model/fields.ts';

const SOURCES: Record<string, string> = {
  Resource: 'resource',
  ContainerResource: 'containerResource',
  Pods: 'pods',
  Object: 'object',
  External: 'external',
};
const FIELDS = ['averageUtilization', 'averageValue', 'value'] as const;
const MILLI = 1_000_000n;

interface Metric {
  type: string;
  /** The name of the field that holds `source`. */
  field: string;
  /** What is measured, with its `target` or its `current` value. */
  source: Fields;
  /** The same for a metric's spec and its status. */
  id: string;
}

function metricsAt(autoscaler: KubeObject, path: string): Metric[] {
  const list = getAt(autoscaler, path);
  return (Array.isArray(list) ? list : []).map((entry) => {
    const type = String(fieldsOf(entry)['type']);
    const field = Object.hasOwn(SOURCES, type) ? (SOURCES[type] as string) : '';
    const source = fieldsOf(fieldsOf(entry)[field]);
    const { name, container, metric, describedObject } = source;
    return {
      type,
      field,
      source,
      id: canonicalJson([type, name, container, metric, fieldsOf(describedObject)['name']]),
    };
  });
}

/** The field of the target that the autoscaler goes by. */
function targetField({ source }: Metric): (typeof FIELDS)[number] {
  return FIELDS.find((field) => fieldsOf(source['target'])[field] !== undefined) ?? 'value';
}

/**
 * `PerPod` is measured on each pod. Otherwise each cluster reads one figure: the same as every other (`Shared`), or its
 * own part of the fleet's (`Local`).
 */
function scopeOf({ metadata }: KubeObject, { type, source }: Metric): 'PerPod' | 'Shared' | 'Local' {
  if (type !== 'Object' && type !== 'External') return 'PerPod';
  const lists = (annotation: string): boolean =>
    metadata.annotations?.[annotation]?.split(',').some((name) => name.trim() === getAt(source, '/metric/name')) ??
    false;
  if (lists(ANNOTATIONS.sharedMetrics)) return 'Shared';
  return lists(ANNOTATIONS.localMetrics) || type === 'Object' ? 'Local' : 'Shared';
}

/** A member's reading of one metric, if it has one. */
function currentOf(member: KubeObject, { id }: Metric): Fields | undefined {
  if (conditionOf(fieldsOf(member['status']), 'ScalingActive')?.status !== 'True') return undefined;
  const found = metricsAt(member, '/status/currentMetrics').find((each) => each.id === id);
  return found && fieldsOf(found.source['current']);
}

function replicasOf(member: KubeObject): number {
  return numberOf(getAt(member, '/status/currentReplicas'));
}

/**
 * Gives a cluster that runs `replicas` of the fleet's `of` pods its part of each target, in place. Each cluster then
 * scales by the ratio that one autoscaler would find for the whole fleet. Targets that are per pod need no change.
 */
export function divideTargets(autoscaler: KubeObject, replicas: number, of: number): void {
  for (const [index, metric] of metricsAt(autoscaler, '/spec/metrics').entries()) {
    const [scope, field] = [scopeOf(autoscaler, metric), targetField(metric)];
    // A total that the clusters add up to is split. A total that all of them read is served by all of their pods.
    const [times, over] =
      scope === 'Local' && field === 'value'
        ? [replicas, of]
        : scope === 'Shared' && field === 'averageValue'
          ? [of, replicas]
          : [1, 1];
    const path = `/spec/metrics/${index}/${metric.field}/target/${field}`;
    if (times === over || quantityOrZero(getAt(autoscaler, path)) <= 0) continue;
    // The autoscaler reads thousandths.
    const millis = (parseQuantity(getAt(autoscaler, path)).nanos * BigInt(times)) / BigInt(over) / MILLI;
    setAt(autoscaler, path, formatQuantity({ nanos: (millis > 0n ? millis : 1n) * MILLI, format: 'decimal' }));
  }
}

export interface AutoscalerLoad {
  /** How many pods its metrics ask for, before rounding, bounds and policies. Unset while it has no metric. */
  need: number | undefined;
  /** It would have more pods but for its maximum. */
  capped: boolean;
  /** How many pods there were when it last read its metrics. */
  measured: number;
}

/** What a member's autoscaler last saw. `available` of its target's pods are running, and only those have a load. */
export function autoscalerLoad(member: KubeObject, available: number): AutoscalerLoad {
  const measured = replicasOf(member);
  const needs = metricsAt(member, '/spec/metrics').map((metric) => {
    const field = targetField(metric);
    const [current, target] = [currentOf(member, metric)?.[field], getAt(metric.source, `/target/${field}`)];
    if (current === undefined || quantityOrZero(target) <= 0) return undefined;
    const isTotal = field === 'averageValue' && scopeOf(member, metric) !== 'PerPod';
    const pods = isTotal ? measured : Math.min(measured, available || measured);
    return (pods * Math.max(0, quantityOrZero(current))) / quantityOrZero(target);
  });
  // As in Kubernetes, a metric that cannot be read stops the others from scaling down.
  const need = needs.some((each) => each !== undefined)
    ? Math.max(...needs.map((each) => each ?? measured))
    : undefined;
  const limited = conditionOf(fieldsOf(member['status']), 'ScalingLimited');
  // The condition outlasts the load, for as long as the window for scaling down remembers it.
  const capped = limited?.status === 'True' && limited.reason === 'TooManyReplicas' && (need ?? 0) > measured;
  return { need: Number.isFinite(need) ? need : undefined, capped, measured };
}

function toQuantity(value: number, target: unknown): string {
  const binary = typeof target === 'string' && target.endsWith('i') && value >= 1024;
  const millis = binary ? Math.round(value / 1024) * 1024_000 : Math.round(value * 1000);
  return formatQuantity({ nanos: BigInt(millis) * MILLI, format: binary ? 'binary' : 'decimal' });
}

/** The `currentMetrics` of the hub's autoscaler, in the order of its spec: the load as the fleet's targets mean it. */
export function fleetMetrics(autoscaler: KubeObject, members: readonly KubeObject[]): Fields[] {
  const allPods = members.reduce((all, member) => all + replicasOf(member), 0);
  return metricsAt(autoscaler, '/spec/metrics').map((metric) => {
    const { target, ...source } = metric.source;
    const shared = scopeOf(autoscaler, metric) === 'Shared';
    const read = members.map((member) => ({ current: currentOf(member, metric), pods: replicasOf(member) }));
    const current: Record<string, unknown> = {};
    for (const field of FIELDS) {
      const readings = read.filter(({ current, pods }) => current?.[field] !== undefined && pods > 0);
      const totals = readings.map(
        ({ current, pods }) => quantityOrZero(current?.[field]) * (field === 'value' ? 1 : pods),
      );
      const total = shared ? Math.max(...totals) : totals.reduce((all, each) => all + each, 0);
      const pods = shared ? allPods : readings.reduce((all, each) => all + each.pods, 0);
      const value = field === 'value' ? total : total / pods;
      if (readings.length === 0 || !(Math.abs(value) < 1e30)) continue;
      current[field] =
        field === 'averageUtilization'
          ? Math.min(Math.round(value), 2 ** 31 - 1)
          : toQuantity(value, fieldsOf(target)[field]);
    }
    // This is how Kubernetes lists a metric that it cannot read.
    return targetField(metric) in current
      ? { type: metric.type, [metric.field]: { ...source, current } }
      : { type: '' };
  });
}
