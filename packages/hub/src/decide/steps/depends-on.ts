// `spec.dependsOn` orders placements on each cluster: a placement arrives after those that it names, and leaves before them.
import { describePlacement, type Placement } from '@skein/common';
import { nameKey } from '@skein/kube';
import type { Fault } from '../../model/fault.ts';
import type { Member, Members } from '../../model/member.ts';
import type { Plan } from '../../model/plan.ts';
import { assess } from '../health/assess.ts';
import type { TenantInputs } from '../tenancy/rules.ts';

/** Under `precedence`, a Placement holds a ClusterPlacement's removal this long, so that one command can delete both. */
const TENANT_PATIENCE_MS = 30_000;
/** And this long if it is leaving too. Helm gives up after five minutes. */
const LEAVING_TENANT_PATIENCE_MS = 4 * 60_000;

type PlacementLookup = (key: string) => Placement | undefined;

export interface OtherPlacements {
  placement: PlacementLookup;
  plan: (key: string) => Plan | undefined;
  /** The placements that could name one of this namespace, or a ClusterPlacement. */
  mayName: (namespace: string | undefined) => Placement[];
}

/** The keys of the placements that this one names. */
export function dependenciesOf({ metadata, spec }: Placement): string[] {
  return (spec.dependsOn ?? []).map(
    ({ kind, name }) => `${kind === 'ClusterPlacement' ? '' : (metadata.namespace ?? '')}/${name}`,
  );
}

/** A chain of `dependsOn` that leads from one placement to another, without its start. */
function chainTo(goal: string, from: Placement, lookUp: PlacementLookup): string[] | undefined {
  const chains = new Map(dependenciesOf(from).map((key) => [key, [key]]));
  for (const [key, chain] of chains) {
    if (key === goal) return chain;
    const placement = lookUp(key);
    for (const next of placement ? dependenciesOf(placement) : [])
      if (!chains.has(next)) chains.set(next, [...chain, next]);
  }
  return undefined;
}

/** What is wrong with a placement's `dependsOn`, whatever the cluster. */
export function dependencyFault(placement: Placement, lookUp: PlacementLookup): Fault | undefined {
  const key = nameKey(placement.metadata);
  const cycle = chainTo(key, placement, lookUp);
  if (cycle) {
    const chain = [key, ...cycle].map(describePlacement).join(' needs ');
    return { reason: 'DependencyCycle', message: `${chain}; take one of them out of spec.dependsOn` };
  }
  const missing = dependenciesOf(placement).find((other) => !lookUp(other));
  if (missing === undefined) return undefined;
  const message = `spec.dependsOn names ${describePlacement(missing)}, which does not exist; create it, or correct the name`;
  return { reason: 'DependencyMissing', message };
}

/** Why a placement that another one names is not available on a cluster. `undefined` when it is. */
export function whyUnavailable(plan: Plan | undefined, member: Member | undefined): string | undefined {
  if (!plan || !member) return 'is not planned yet';
  const target = plan.targets.get(member.name);
  if (!target || target.role === 'Removing') return 'does not place anything on this cluster';
  const { health, summary } = assess(plan, target, member);
  const { faults, hooks } = plan.selection;
  if (plan.settling) return 'is about to change';
  const isWhole = summary.selected + hooks.size > 0 && !faults.some(({ reason }) => reason === 'ReleaseIncomplete');
  return health === 'Available' && isWhole ? undefined : 'is not available on this cluster';
}

export interface DependentsInput {
  placement: Placement;
  members: Members;
  others?: OtherPlacements | undefined;
  tenancy?: TenantInputs | undefined;
  last?: Pick<Plan, 'leavingSinceMs'> | undefined;
  nowMs: number;
}

/** Whether the placement is on its way off the cluster. */
function isLeaving({ metadata }: Placement, plan: Plan | undefined, cluster: string): boolean {
  const uninstalls = plan?.selection.release?.record?.operation === 'delete' || plan?.latest?.spec.release?.uninstalled;
  return Boolean(metadata.deletionTimestamp || uninstalls || (plan && plan.targets.get(cluster)?.role !== 'Chosen'));
}

/**
 * The placements that must leave a cluster before this one, for one plan. Under the tenant rule `precedence`, a
 * Placement holds a ClusterPlacement only for a while. Even one that is leaving could take for ever, by its hooks.
 */
export class Dependents {
  /** By cluster that was asked about: since when the placement has been due to leave it. */
  readonly leavingSinceMs = new Map<string, number>();
  /** When a Placement's time runs out. */
  wakeAtMs = Infinity;
  readonly #input: DependentsInput;

  constructor(input: DependentsInput) {
    this.#input = input;
  }

  /** The key of one that may still have objects on the cluster. Those in a cycle do not wait for each other. */
  on(cluster: string): string | undefined {
    const { placement, members, others, tenancy, last, nowMs } = this.#input;
    const member = members.get(cluster);
    if (!others || !member) return undefined;
    const sinceMs = last?.leavingSinceMs?.get(cluster) ?? nowMs;
    this.leavingSinceMs.set(cluster, sinceMs);
    const precedes = tenancy?.precedence && !placement.metadata.namespace;
    const own = nameKey(placement.metadata);
    for (const other of others.mayName(placement.metadata.namespace)) {
      if (!dependenciesOf(other).includes(own)) continue;
      const key = nameKey(other.metadata);
      const plan = others.plan(key);
      const hasObjects = !member.complete || Boolean(member.placements.get(key)?.reports.size);
      if (!hasObjects || plan?.targets.has(cluster) === false || chainTo(key, placement, others.placement)) continue;
      const patienceMs = isLeaving(other, plan, cluster) ? LEAVING_TENANT_PATIENCE_MS : TENANT_PATIENCE_MS;
      const untilMs = precedes && other.metadata.namespace ? sinceMs + patienceMs : Infinity;
      if (untilMs <= nowMs) continue;
      this.wakeAtMs = Math.min(this.wakeAtMs, untilMs);
      return key;
    }
    return undefined;
  }
}
