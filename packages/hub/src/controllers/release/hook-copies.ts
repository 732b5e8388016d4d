import { groupKindOfKey } from '@skein/common';
import { hasFinished, ignoreCodes, jsonEqual, type Log } from '@skein/kube';
import { finalStatus, outcomeOf } from '../../decide/steps/hook-copy.ts';
import type { Plan } from '../../model/plan.ts';
import { putObjectStatus } from '../../state/cache/put-object-status.ts';
import type { Fleet } from '../../state/fleet.ts';
import type { HubObjects } from '../../state/objects/hub-objects.ts';
import type { Plans } from '../../state/plans.ts';
import type { ReadBarrier } from '../../state/read-barrier.ts';
import { Controller, watch } from '../framework/controller.ts';

export interface HookCopiesOptions {
  log: Log;
  objects: HubObjects;
  fleet: Fleet;
  plans: Plans;
  barrier: ReadBarrier;
}

/** Finishes the hub's copy of each hook Job or Pod once clusters have run it. Its keys are placement keys. */
export function hookCopiesController({ log, objects, fleet, plans, barrier }: HookCopiesOptions): Controller {
  const ifWaiting = (plan: Plan | undefined): string | false =>
    Boolean(plan?.steps?.copies.length) && (plan?.key ?? false);
  return new Controller({
    name: 'hook-copies',
    log,
    concurrency: 4,
    watches: [
      watch(plans.published, ({ plan }) => ifWaiting(plan)),
      watch(fleet.placementReported, ({ placement }) => ifWaiting(plans.get(placement))),
      watch(fleet.livenessChanged, () => plans.all().flatMap((plan) => ifWaiting(plan) || [])),
    ],
    async reconcile(key) {
      const plan = plans.get(key);
      for (const copy of plan?.steps?.copies ?? []) {
        const seen = objects.find(copy.key)?.object;
        if (seen?.metadata.uid !== copy.uid || hasFinished(groupKindOfKey(copy.key), seen)) continue;
        // Placements may send one release to different clusters, and its hook answers for all of them.
        const outcomes = plans.all().flatMap(({ key: other, steps }) => {
          const own = steps?.copies.find(({ uid }) => uid === copy.uid);
          return own && (own.uninstalls || own.clusters?.length !== 0) ? [outcomeOf(other, own, fleet)] : [];
        });
        const outcome =
          outcomes.find((each) => each?.succeeded === false) ??
          (outcomes.includes(undefined) ? undefined : outcomes[0]);
        if (!outcome) continue;
        // Only Helm's record says which run the copy belongs to, and its watch may be behind.
        const namespace = plan?.selection.release?.namespace;
        if (namespace) await barrier.wait({ namespace, requiredTypes: ['/Secret'] });
        const found = objects.find(copy.key);
        const stands = plans.get(key)?.steps?.copies.some((each) => jsonEqual(each, copy));
        if (plans.isStale(key) || !stands || found?.object.metadata.uid !== copy.uid) continue;
        const { object, cache } = found;
        const metadata = { ...object.metadata, managedFields: undefined };
        const status = finalStatus(object, outcome, Date.now());
        await putObjectStatus(cache, { ...object, metadata, status }).catch(ignoreCodes(404));
      }
    },
  });
}
