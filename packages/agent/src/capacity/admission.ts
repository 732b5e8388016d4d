// What the member's API server would make of a template's pod, and how many of them its quotas allow.
import { quantityOrZero, type KubeObject } from '@skein/kube';
import { matchesRequirement } from './node-fit.ts';
import {
  amountOf,
  amountsOf,
  containersOf,
  demandOf,
  type Container,
  type Demand,
  type PodSpec,
  type Quantities,
  type Toleration,
} from './pod-demand.ts';

type Bounds = Partial<Record<'default' | 'defaultRequest' | 'min' | 'max' | 'maxLimitRequestRatio', Quantities>>;
type Usage = Pick<Demand, 'requests' | 'limits'>;

export interface LimitRange extends KubeObject {
  spec?: { limits?: ({ type: string } & Bounds)[] };
}

export interface RuntimeClass extends KubeObject {
  overhead?: { podFixed?: Quantities };
  scheduling?: { nodeSelector?: Record<string, string>; tolerations?: Toleration[] };
}

export interface ResourceQuota extends KubeObject {
  spec?: {
    hard?: Quantities;
    scopes?: string[];
    scopeSelector?: { matchExpressions?: { scopeName: string; operator: string; values?: string[] }[] };
  };
}

function boundsOf(range: LimitRange, of: 'Container' | 'Pod'): Bounds[] {
  return range.spec?.limits?.filter(({ type }) => type === of) ?? [];
}

/** The pod's spec once it has its defaults. A limit without a request stands for one, before any LimitRange is asked. */
export function admit(spec: PodSpec, ranges: readonly LimitRange[], runtime: RuntimeClass | undefined): PodSpec {
  const defaults = (field: 'default' | 'defaultRequest'): Quantities =>
    Object.fromEntries(
      ranges.flatMap((range) => boundsOf(range, 'Container')).flatMap((each) => Object.entries(each[field] ?? {})),
    );
  const withDefaults = ({ resources: { requests, limits } = {}, ...container }: Container): Container => ({
    ...container,
    resources: {
      requests: { ...defaults('defaultRequest'), ...limits, ...requests },
      limits: { ...defaults('default'), ...limits },
    },
  });
  const ofContainers = containersOf(spec).flatMap(({ resources }) =>
    Object.keys({ ...resources?.requests, ...resources?.limits }),
  );
  const podLimitsAlone = Object.entries(spec.resources?.limits ?? {}).filter(([name]) => !ofContainers.includes(name));
  return {
    ...spec,
    containers: spec.containers?.map(withDefaults),
    initContainers: spec.initContainers?.map(withDefaults),
    resources: spec.resources && {
      ...spec.resources,
      requests: { ...Object.fromEntries(podLimitsAlone), ...spec.resources.requests },
    },
    overhead: runtime?.overhead?.podFixed ?? spec.overhead,
    nodeSelector: { ...spec.nodeSelector, ...runtime?.scheduling?.nodeSelector },
    tolerations: [...(spec.tolerations ?? []), ...(runtime?.scheduling?.tolerations ?? [])],
  };
}

function outOfBounds({ min, max, maxLimitRequestRatio }: Bounds, { requests, limits }: Usage): string[] {
  const ratioOf = (name: string): number => (limits.get(name) || Infinity) / (requests.get(name) ?? 0);
  return [
    ...[...amountsOf(min)].filter(([name, least]) => (requests.get(name) ?? 0) < least),
    ...[...amountsOf(max)].filter(([name, most]) => (limits.get(name) ?? Infinity) > most),
    ...Object.entries(maxLimitRequestRatio ?? {}).filter(([name, most]) => ratioOf(name) > quantityOrZero(most)),
  ].map(([name]) => name);
}

/** The resource for which a LimitRange refuses an admitted pod, by its bounds or by a default limit below a request. */
export function refusedBy(range: LimitRange, spec: PodSpec): string | undefined {
  const containers = containersOf(spec).map(({ resources }) => ({
    requests: amountsOf(resources?.requests),
    limits: amountsOf(resources?.limits),
  }));
  const aboveLimit = ({ requests, limits }: Usage): string[] =>
    [...requests].filter(([name, request]) => request > (limits.get(name) ?? Infinity)).map(([name]) => name);
  return [
    ...boundsOf(range, 'Container').flatMap((bounds) =>
      containers.flatMap((each) => [...outOfBounds(bounds, each), ...aboveLimit(each)]),
    ),
    ...boundsOf(range, 'Pod').flatMap((bounds) => outOfBounds(bounds, demandOf({ ...spec, overhead: undefined }))),
  ][0];
}

function isInScope({ spec }: ResourceQuota, { bestEffort, terminating, priorityClass }: Demand): boolean {
  const holds: Record<string, boolean> = {
    BestEffort: bestEffort,
    NotBestEffort: !bestEffort,
    Terminating: terminating,
    NotTerminating: !terminating,
  };
  return [
    ...(spec?.scopes ?? []).map((scopeName) => ({ scopeName, operator: 'Exists' })),
    ...(spec?.scopeSelector?.matchExpressions ?? []),
  ].every((each) =>
    each.scopeName === 'PriorityClass' ? matchesRequirement(each, priorityClass) : holds[each.scopeName],
  );
}

/** A quota counts an extended resource only under `requests.`. */
const COUNTED = /^(requests\..*|count\/pods|[^/]*)$/;

/** The side and the resource of a pod that one of a quota's names counts. */
function countedBy(name: string): [side: 'requests' | 'limits', resource: string] {
  if (name.startsWith('limits.')) return ['limits', name.slice('limits.'.length)];
  return ['requests', name.replace(/^requests\.|^count\/(?=pods$)/, '')];
}

/**
 * How many such pods the quota allows beside the `others` of its namespace, and by which of its names. It counts those
 * pods itself, since the quota's status trails them.
 */
export function allowedBy(
  quota: ResourceQuota,
  spec: PodSpec,
  demand: Demand,
  others: ReadonlyMap<Demand, number>,
): { pods: number; name: string } {
  let least = { pods: Infinity, name: '' };
  if (!isInScope(quota, demand)) return least;
  const counted = [...others].filter(([other]) => isInScope(quota, other));
  for (const [name, hard] of Object.entries(quota.spec?.hard ?? {})) {
    if (!COUNTED.test(name)) continue;
    const [side, resource] = countedBy(name);
    // A quota of CPU or memory refuses a container that does not state its own.
    const isUnstated =
      ['cpu', 'memory'].includes(resource) &&
      !spec.resources &&
      containersOf(spec).some(({ resources }) => resources?.[side]?.[resource] === undefined);
    const each = demand[side].get(resource);
    if (!each && !isUnstated) continue;
    const used = counted.reduce((all, [other, count]) => all + count * (other[side].get(resource) ?? 0), 0);
    const pods = each && !isUnstated ? Math.max(0, Math.floor((amountOf(name, hard) - used) / each)) : 0;
    if (pods < least.pods) least = { pods, name };
  }
  return least;
}
