import type { Discovery } from '@skein/kube';
import type { ClusterIdentity } from '../../model/cluster-override.ts';
import type { Plan, Target } from '../../model/plan.ts';
import type { Entries } from '../../model/records.ts';
import type { ClusterReferences, References } from '../../model/references.ts';
import { findRendered } from '../../model/works.ts';
import type { PlacementHealth } from '../health/placement-health.ts';
import { overridesFor } from '../overrides/overrides.ts';
import type { DependencyReader } from '../select/dependency-reader.ts';
import { needOf } from './needs.ts';
import { readReferences } from './reference-reader.ts';
import { trackReferences } from './references.ts';

export interface UpdateReferencesInput {
  targets: ReadonlyMap<string, Target>;
  /** The last plan, and how clusters do with it. */
  plan: Plan | undefined;
  placementHealth: PlacementHealth;
  /** What the last leader stored, for when there is no last plan. */
  stored: Entries;
  /** The next plan has a new revision. */
  revised: boolean;
  identityOf: (cluster: string) => ClusterIdentity;
  dependencies: DependencyReader;
  discovery: Discovery;
}

/** Whether every cluster of the plan is known to have stopped using a reference that it is no longer sent. */
function hasEnded(plan: Plan, placementHealth: PlacementHealth, user: string, dependency: string): boolean {
  return plan.targets.values().every(({ cluster, works }) => {
    // The dependency's removal will name the objects that used it.
    if (placementHealth.hasLeftover(cluster, dependency)) return false;
    if (!placementHealth.mayHold(cluster, user)) return true;
    const [rendered, report] = [findRendered(works, user), placementHealth.report(cluster, user)];
    return (
      placementHealth.isLive(cluster) &&
      !!rendered &&
      !needOf({ key: user, rendered, report, reference: undefined, types: placementHealth.servedTypes(cluster) })
    );
  });
}

/**
 * The references of the next plan. Former ones are dropped only along with a new revision, so that an idle hub writes
 * nothing.
 */
export function updateReferences(input: UpdateReferencesInput): References {
  const { targets, plan, placementHealth, stored, revised, identityOf, dependencies, discovery } = input;
  const current = new Map<string, ClusterReferences>();
  for (const { cluster, revision } of targets.values()) {
    if (!revision) continue;
    const overrides = overridesFor(revision.overrides, identityOf(cluster));
    current.set(cluster, readReferences(revision.shards, overrides, dependencies, discovery));
  }
  return trackReferences({
    current,
    before: plan?.references ?? { entries: stored },
    hasEnded: (user, dependency) => revised && plan !== undefined && hasEnded(plan, placementHealth, user, dependency),
  });
}
