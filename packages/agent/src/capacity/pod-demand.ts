// What a pod takes of a node and of a quota, counted as the scheduler and the quota admission count it.
import { quantityOrZero } from '@skein/kube';

/** By resource: CPU in thousandths, and all else in whole units. */
export type Amounts = ReadonlyMap<string, number>;
export type Quantities = Record<string, unknown>;

export interface Resources {
  requests?: Quantities | undefined;
  limits?: Quantities | undefined;
}

export interface Container {
  resources?: Resources | undefined;
  restartPolicy?: string | undefined;
  ports?: { hostPort?: number; containerPort?: number; protocol?: string }[] | undefined;
}

export interface NodeRequirement {
  key: string;
  operator: string;
  values?: string[];
}

export interface NodeSelectorTerm {
  matchExpressions?: NodeRequirement[];
  matchFields?: NodeRequirement[];
}

export interface Toleration {
  key?: string;
  operator?: string;
  value?: string;
  effect?: string;
}

/** The fields of a pod's spec that decide where it can run. */
export interface PodSpec {
  containers?: Container[] | undefined;
  initContainers?: Container[] | undefined;
  resources?: Resources | undefined;
  overhead?: Quantities | undefined;
  hostNetwork?: boolean | undefined;
  nodeName?: string | undefined;
  nodeSelector?: Record<string, string> | undefined;
  affinity?: {
    nodeAffinity?: { requiredDuringSchedulingIgnoredDuringExecution?: { nodeSelectorTerms?: NodeSelectorTerm[] } };
  };
  tolerations?: Toleration[] | undefined;
  runtimeClassName?: string | undefined;
  priorityClassName?: string | undefined;
  activeDeadlineSeconds?: number | undefined;
}

export interface Demand {
  /** With `pods`, and with each host port as a resource of which a node has one. */
  requests: Amounts;
  limits: Amounts;
  /** These three say which scopes of a quota the pod is in. */
  bestEffort: boolean;
  terminating: boolean;
  priorityClass: string | undefined;
}

export const HOST_PORT = 'host port ';

export function amountOf(resource: string, quantity: unknown): number {
  const value = quantityOrZero(quantity);
  // A thousandth is not exact in binary, so its error is rounded away before rounding up.
  return Math.ceil(/(^|^requests\.|^limits\.)cpu$/.test(resource) ? Math.round(value * 1e9) / 1e6 : value);
}

export function amountsOf(quantities: Quantities | undefined): Map<string, number> {
  return new Map(Object.entries(quantities ?? {}).map(([name, quantity]) => [name, amountOf(name, quantity)]));
}

/** Adds in place, or subtracts with a `sign` of -1. */
export function addAmounts(to: Map<string, number>, amounts: Amounts, sign: 1 | -1 = 1): Map<string, number> {
  for (const [name, amount] of amounts) to.set(name, (to.get(name) ?? 0) + sign * amount);
  return to;
}

export function containersOf({ containers = [], initContainers = [] }: PodSpec): Container[] {
  return [...initContainers, ...containers];
}

/** Containers and sidecars add up. Another init container runs alone, beside the sidecars that came before it. */
function totalOf(spec: PodSpec, side: keyof Resources): Map<string, number> {
  const [running, peak] = [new Map<string, number>(), new Map<string, number>()];
  for (const { resources, restartPolicy } of spec.initContainers ?? []) {
    const into = restartPolicy === 'Always' ? running : new Map(running);
    for (const [name, amount] of addAmounts(into, amountsOf(resources?.[side])))
      peak.set(name, Math.max(amount, peak.get(name) ?? 0));
  }
  for (const { resources } of spec.containers ?? []) addAmounts(running, amountsOf(resources?.[side]));
  for (const [name, amount] of peak) running.set(name, Math.max(amount, running.get(name) ?? 0));
  // The pod's own resources take the place of its containers'.
  return new Map([...running, ...amountsOf(spec.resources?.[side])]);
}

function hostPortsOf({ containers = [], initContainers = [], hostNetwork }: PodSpec): [string, number][] {
  return [...containers, ...initContainers.filter(({ restartPolicy }) => restartPolicy === 'Always')]
    .flatMap(({ ports = [] }) => ports)
    .flatMap(({ containerPort, hostPort = hostNetwork ? containerPort : 0, protocol = 'TCP' }): [string, number][] =>
      hostPort ? [[`${HOST_PORT}${hostPort}/${protocol}`, 1]] : [],
    );
}

/** For a pod that the API server has admitted. */
export function demandOf(spec: PodSpec): Demand {
  const [requests, limits, overhead] = [totalOf(spec, 'requests'), totalOf(spec, 'limits'), amountsOf(spec.overhead)];
  const bestEffort = ['cpu', 'memory'].every((name) => !requests.get(name) && !limits.get(name));
  return {
    requests: new Map([...addAmounts(requests, overhead), ['pods', 1], ...hostPortsOf(spec)]),
    limits: addAmounts(limits, new Map([...overhead].filter(([name]) => limits.get(name)))),
    bestEffort,
    terminating: spec.activeDeadlineSeconds !== undefined,
    priorityClass: spec.priorityClassName,
  };
}
