import type { Plan } from '../../model/plan.ts';
import type { Fleet } from '../../state/fleet.ts';
import type { Plans } from '../../state/plans.ts';
import { watch, type Watch } from '../framework/controller.ts';

function awaitedBy(plan: Plan | undefined): Set<string> {
  return new Set([...(plan?.steps?.waitsFor ?? []), ...(plan?.keptFor?.values() ?? [])]);
}

/** What makes a placement due that waits for another one, under `dependsOn`. */
export function dependsOnWatches({ fleet, plans }: { fleet: Fleet; plans: Plans }): Watch[] {
  /** The keys of the placements that name others, or wait for one to leave. */
  const ordered = new Set<string>();
  const waitingFor = (other: string): string[] => [...ordered].filter((key) => awaitedBy(plans.get(key)).has(other));
  return [
    watch(fleet.placementReported, ({ placement }) => ordered.size > 0 && waitingFor(placement)),
    watch(fleet.livenessChanged, () => [...ordered].filter((key) => awaitedBy(plans.get(key)).size > 0)),
    watch(plans.published, ({ key, plan, before }) => {
      const awaited = awaitedBy(plan);
      if (plan?.placement.spec.dependsOn || awaited.size > 0) ordered.add(key);
      else ordered.delete(key);
      // Any new, edited or deleted placement may make or break a cycle.
      if (plan?.placement.metadata.generation !== before?.placement.metadata.generation) return ordered;
      // What was reported while this plan was being stored woke nobody, if the last plan was not waiting for it.
      const beganWaiting = awaited.values().some((other) => !awaitedBy(before).has(other));
      return [...waitingFor(key), ...(beganWaiting ? [key] : [])];
    }),
  ];
}
