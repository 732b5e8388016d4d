import type { BindingSpec } from '@skein/common';
import type { Schedule } from '../../model/schedule.ts';
import type { Selection } from '../../model/selection.ts';
import { scheduleByRoom } from '../capacity/choose.ts';
import { wantedBindings } from '../schedule/bind.ts';
import { candidatesFor } from '../schedule/candidates.ts';
import { endedHooks } from '../tier/hooks.ts';
import type { PlanPass } from './inputs.ts';

const NOWHERE: Schedule = { chosen: [], rejected: new Map(), shortBy: 0 };

export interface ChosenClusters {
  schedule: Schedule;
  /** By cluster: the bindings as they were, and as the schedule calls for. */
  bound: ReadonlyMap<string, BindingSpec>;
  wanted: ReadonlyMap<string, BindingSpec>;
  /** By cluster that it would leave: the placement that depends on this one, and must leave first. */
  keptFor: ReadonlyMap<string, string>;
  /** When the next failover clock runs out. */
  wakeAtMs: number;
}

/** What each cluster is bound to. A chosen cluster whose binding was deleted stays chosen. */
function boundSpecs({ stored, last }: PlanPass): Map<string, BindingSpec> {
  const specs = new Map<string, BindingSpec>();
  for (const [cluster, target] of last?.targets ?? []) if (target.role === 'Chosen') specs.set(cluster, target.spec);
  for (const [cluster, { spec }] of stored.bindings) {
    // Take the revision from the last plan, since the stored binding may not have caught up with it.
    const planned = last?.targets.get(cluster)?.spec;
    specs.set(
      cluster,
      planned
        ? {
            ...spec,
            snapshotName: planned.snapshotName,
            boundAt: planned.boundAt,
            frozenAt: planned.frozenAt,
            waiting: planned.waiting,
          }
        : spec,
    );
  }
  return specs;
}

/** Which clusters run the placement, and which keep it until it is available elsewhere. */
export function chooseClusters(pass: PlanPass, selection: Selection): ChosenClusters {
  const { placement, clusters, members, missingTypes, last, placementHealth, nowMs } = pass;
  const bound = boundSpecs(pass);
  const { candidates, wakeAtMs } = candidatesFor({
    placement,
    selection,
    clusters: [...clusters.values()],
    bound,
    members,
    missingTypes,
    nowMs,
  });
  const scheduled = placement.metadata.deletionTimestamp
    ? NOWHERE
    : scheduleByRoom(pass.capacity, selection, candidates);
  const keptFor = new Map<string, string>();
  const wanted = wantedBindings({
    placement,
    schedule: scheduled,
    bound,
    cluster: (name) => clusters.get(name),
    isFrozen: (name) => pass.freezes.on(name) !== undefined,
    isLive: (name) => placementHealth.isLive(name),
    health: (name) => placementHealth.healthAsSuccessor(name),
    isReleased: (name) => placementHealth.isReleased(name),
    finishedJobs: (name) => placementHealth.finishedJobs(name, selection.manifests.keys()),
    endedHooks: () => endedHooks(selection, pass.objects),
    hasDependent: (name) => {
      const dependent = pass.dependents.on(name);
      if (dependent) keptFor.set(name, dependent);
      return dependent !== undefined;
    },
    mayHoldShares: (name) => {
      const target = last?.targets.get(name);
      if (selection.divided.size === 0) return false;
      if (target?.role !== 'Replaced') return true;
      // Without an assignment the cluster's share is not on record.
      return target.assignment
        ? target.overShare.size > 0
        : scheduled.chosen.some((other) => placementHealth.health(other) !== 'Available');
    },
  });
  return { schedule: scheduled, bound, wanted: pass.freezes.withDeadlines(wanted), keptFor, wakeAtMs };
}
