import { nameKey, type Log } from '@skein/kube';
import { mayHold } from '../../decide/health/placement-health.ts';
import { PRUNING } from '../../model/timing.ts';
import type { Fleet } from '../../state/fleet.ts';
import type { HubObjects } from '../../state/objects/hub-objects.ts';
import type { Plans } from '../../state/plans.ts';
import type { RemovalPolicies } from '../../state/removal-policies.ts';
import type { Stores } from '../../state/stores.ts';
import { Controller, watch } from '../framework/controller.ts';

/** The most deleted objects whose annotation is kept, for each namespace. */
const MOST_DELETED = 20_000;

export interface StorePoliciesOptions {
  log: Log;
  stores: Stores;
  objects: HubObjects;
  fleet: Fleet;
  plans: Plans;
  policies: RemovalPolicies;
}

/** Stores each namespace's `when-removed` annotations, and drops those of objects that are gone everywhere. */
export function storePoliciesController({
  log,
  stores,
  objects,
  fleet,
  plans,
  policies,
}: StorePoliciesOptions): Controller {
  const controller = new Controller({
    name: 'when-removed',
    log,
    concurrency: 4,
    watches: [policies.changed, stores.intents.lost('when-removed')].map((events) =>
      watch(events, (namespace) => namespace),
    ),
    async reconcile(namespace) {
      const reaching = stores
        .placementsReaching(namespace || undefined)
        .map(({ metadata }) => plans.get(nameKey(metadata)));
      const mayBeOnMember = (key: string): boolean =>
        reaching.some(
          (plan) =>
            !plan ||
            plan.selection.manifests.has(key) ||
            plan.targets.values().some((target) => mayHold(plan, target, fleet, key)),
        );
      const deleted = [...policies.entries(namespace).keys()].filter((key) => !objects.find(key));
      policies.drop(
        namespace,
        new Set(deleted).difference(new Set(deleted.filter(mayBeOnMember).slice(-MOST_DELETED))),
      );
      await policies.store(namespace);
      return policies.entries(namespace).size > 0 ? { afterMs: PRUNING.collectPoliciesMs } : undefined;
    },
  });
  for (const namespace of stores.intents.owners('when-removed')) controller.add(namespace, PRUNING.collectPoliciesMs);
  return controller;
}
