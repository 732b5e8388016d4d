// `spec.dependsOn` orders placements on each cluster: a placement arrives after those that it names, and leaves before them.
import { describePlacement, type Placement } from '@skein/common';
import { nameKey } from '@skein/kube';
import type { Fault } from '../../model/fault.ts';
import type { Member } from '../../model/member.ts';
import type { Plan } from '../../model/plan.ts';
import { assess } from '../health/assess.ts';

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

/** A placement that names this one, and may still have objects on the member. Those in a cycle do not wait for each other. */
export function dependentOn(
  member: Member | undefined,
  placement: Placement,
  others: OtherPlacements,
): string | undefined {
  const key = nameKey(placement.metadata);
  const mayBeThere = (other: string, { name, complete, placements }: Member): boolean =>
    (others.plan(other)?.targets.has(name) ?? true) && (!complete || Boolean(placements.get(other)?.reports.size));
  return others
    .mayName(placement.metadata.namespace)
    .filter((each) => dependenciesOf(each).includes(key))
    .map(({ metadata }) => nameKey(metadata))
    .find((other) => member && mayBeThere(other, member) && !chainTo(other, placement, others.placement));
}
