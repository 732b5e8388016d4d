// How many replicas of one workload the member can run. The workload's own pods count as free room, so the answer does
// not change as they come and go, and the hub can compare it with a share at any moment.
import type { CapacityAnswer, CapacityQuestion } from '@skein/common';
import { ownField } from '@skein/kube';
import { admit, allowedBy, refusedBy, type LimitRange, type ResourceQuota, type RuntimeClass } from './admission.ts';
import { exclusionOf, EXCLUSIONS, roomOn, type NodeRecord } from './node-fit.ts';
import { addAmounts, demandOf, type Demand, type PodSpec } from './pod-demand.ts';
import type { PodRecord, PodTable } from './pod-table.ts';

export interface Workload extends Pick<CapacityQuestion, 'namespace' | 'kind' | 'name' | 'onePer'> {
  spec: PodSpec;
}

export interface ClusterView {
  nodes: ReadonlyMap<string, NodeRecord>;
  pods: PodTable;
  quotas: ReadonlyMap<string, ResourceQuota>;
  limitRanges: ReadonlyMap<string, LimitRange>;
  /** By name. */
  runtimeClasses: ReadonlyMap<string, RuntimeClass>;
}

export type Estimate = Pick<
  CapacityAnswer,
  'fits' | 'scheduled' | 'unschedulable' | 'limitedBy' | 'byAdmission' | 'updating' | 'pool'
>;
type Limit = Pick<Estimate, 'fits' | 'limitedBy' | 'pool'>;

/** Every pod takes CPU, memory and the like, so those are one pool. An extended resource or a host port is its own. */
const COMMON_POOL = 'common';

function mostCommon(words: readonly string[]): string | undefined {
  const counts = [...Map.groupBy(words, (word) => word)];
  return counts.sort(([a, x], [b, y]) => y.length - x.length || (a < b ? -1 : 1))[0]?.[0];
}

/** The nodes' room, and then that under each rule that allows one pod for each value of a label. */
function nodeLimits({ onePer }: Workload, spec: PodSpec, own: readonly PodRecord[], view: ClusterView): Limit[] {
  const { requests } = demandOf(spec);
  const ownByNode = Map.groupBy(own, ({ node }) => node);
  const room = new Map<NodeRecord, number>();
  // What runs out on the nodes that could hold the pod at all says more than what the others never had.
  const [runsOut, neverHad]: [string[], string[]] = [[], []];
  let nearest = -1;
  for (const node of view.nodes.values()) {
    const here = ownByNode.get(node.name) ?? [];
    const exclusion = exclusionOf(spec, node);
    if (exclusion !== undefined) {
      nearest = Math.max(nearest, exclusion);
      // A cordon or a taint takes no running pod away.
      if (node.ready) room.set(node, here.filter(({ state }) => state === 'Scheduled').length);
      continue;
    }
    const freed = here.reduce((all, pod) => addAmounts(all, pod.template.demand.requests), new Map<string, number>());
    const used = view.pods.usedOn(node.name);
    const { pods, resource } = roomOn(node, requests, (name) => (used?.get(name) ?? 0) - (freed.get(name) ?? 0));
    room.set(node, pods);
    (pods > 0 || roomOn(node, requests, () => 0).pods > 0 ? runsOut : neverHad).push(resource);
  }
  const limitedBy = mostCommon(runsOut) ?? mostCommon(neverHad) ?? EXCLUSIONS[nearest] ?? 'nodes';
  const total = (nodes: Iterable<NodeRecord>): number =>
    [...nodes].reduce((all, node) => all + (room.get(node) ?? 0), 0);
  const apart = onePer.map((label): Limit => {
    const domains = [...Map.groupBy(room.keys(), ({ labels }) => ownField(labels, label))];
    const fits = domains.reduce(
      (all, [value, nodes]) => all + Math.min(total(nodes), value === undefined ? Infinity : 1),
      0,
    );
    return { fits, limitedBy: `values of ${label}, for its pod anti-affinity`, pool: '' };
  });
  return [{ fits: total(room.keys()), limitedBy, pool: limitedBy.includes('/') ? limitedBy : COMMON_POOL }, ...apart];
}

export function estimate(workload: Workload, view: ClusterView): Estimate {
  const { namespace, kind, name, spec: written } = workload;
  const own: PodRecord[] = [];
  const others = new Map<Demand, number>();
  for (const pod of view.pods.inNamespace(namespace)) {
    const { ownerKind, ownerName, demand } = pod.template;
    if (ownerName === name && (kind === '' || ownerKind === kind)) own.push(pod);
    else others.set(demand, (others.get(demand) ?? 0) + 1);
  }

  const ranges = [...view.limitRanges.values()].filter(({ metadata }) => metadata.namespace === namespace);
  const quotas = [...view.quotas.values()].filter(({ metadata }) => metadata.namespace === namespace);
  const runtime = view.runtimeClasses.get(written.runtimeClassName ?? '');
  const spec = admit(written, ranges, runtime);
  const ofAdmission = [
    ...(written.runtimeClassName && !runtime
      ? [{ fits: 0, limitedBy: `the RuntimeClass ${written.runtimeClassName}` }]
      : []),
    ...ranges.flatMap((range) => {
      const resource = refusedBy(range, spec);
      return resource ? [{ fits: 0, limitedBy: `${resource} under the LimitRange ${range.metadata.name}` }] : [];
    }),
    ...quotas.map((quota) => {
      const allowed = allowedBy(quota, spec, demandOf(spec), others);
      return { fits: allowed.pods, limitedBy: `${allowed.name} under the ResourceQuota ${quota.metadata.name}` };
    }),
  ].map((limit): Limit => ({ ...limit, pool: COMMON_POOL }));
  const least = [...ofAdmission, ...nodeLimits(workload, spec, own, view)].reduce((a, b) => (b.fits < a.fits ? b : a));
  const count = (state: PodRecord['state']): number => own.filter((pod) => pod.state === state).length;
  return {
    ...least,
    byAdmission: ofAdmission.includes(least),
    updating:
      new Set(own.flatMap(({ state, template }) => (state === 'Terminating' ? [] : template.controller))).size > 1,
    scheduled: count('Scheduled'),
    unschedulable: count('Unschedulable'),
  };
}
