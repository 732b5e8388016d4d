// What a plan says of clusters' room: each binding's figures, and the replicas that cannot be scheduled.
import { counted, describeObject, listSome, parseObjectKey, type Scheduling } from '@skein/common';
import { usesCapacity, type PlanCapacity } from '../../model/capacity.ts';
import type { Fault } from '../../model/fault.ts';
import type { Target } from '../../model/plan.ts';
import type { Selection } from '../../model/selection.ts';
import { preferenceOf } from '../schedule/preference.ts';
import { allotmentId, type Allotment } from './allot.ts';
import type { Capacity } from './capacity.ts';
import { choiceId } from './choose.ts';

/** A binding must stay small, and few placements have more. */
const WORKLOADS_LISTED = 200;

interface Shortage {
  key: string;
  cluster: string;
  replicas: number;
  cause: string;
}

function shortageFault({ input: { placement } }: Capacity, shortages: readonly Shortage[]): Fault | undefined {
  const byKey = [...Map.groupBy(shortages, ({ key }) => key)];
  if (byKey.length === 0) return undefined;
  const sentences = byKey.map(([key, all]) => {
    const total = counted(
      all.reduce((sum, { replicas }) => sum + replicas, 0),
      'replica',
    );
    const places = all.map(({ cluster, replicas, cause }) => `${replicas} on ${cluster} ${cause}`);
    return `${describeObject(key)} is ${total} short (${listSome(places, 3)})`;
  });
  const next =
    placement.spec.replicas?.whenUnschedulable === 'Move'
      ? 'they move after replicas.moveAfter if another cluster has room; otherwise add room, or scale down'
      : 'add room, scale down, or set replicas.whenUnschedulable to Move';
  return { reason: 'Unschedulable', message: `${listSome(sentences, 3)}; ${next}` };
}

/** Keeps the allotments of a workload that this plan did not divide, as when its revision cannot be read. */
function keepAllotments({ earlier, entries }: Capacity, selection: Selection): void {
  const keyOf = (id: string): string => id.slice(id.indexOf(' ', 'share '.length) + 1);
  const allotted = new Set(
    entries
      .keys()
      .filter((id) => id.startsWith('share '))
      .map(keyOf),
  );
  const others = new Set(selection.divided.keys().filter((key) => !allotted.has(key)));
  for (const [id, entry] of others.size > 0 ? earlier : [])
    if (id.startsWith('share ') && others.has(keyOf(id))) entries.set(id, entry);
}

/** `undefined` for a placement that has never gone by room. */
export function concludeCapacity(
  capacity: Capacity,
  selection: Selection,
  targets: ReadonlyMap<string, Target>,
): PlanCapacity | undefined {
  const { placement, identityOf } = capacity.input;
  const isStanding = usesCapacity(placement) && !placement.metadata.deletionTimestamp;
  if (!isStanding && capacity.entries.size === 0 && !capacity.guessed) return undefined;
  if (isStanding) {
    capacity.keepOverrated();
    keepAllotments(capacity, selection);
  }

  const scheduling = new Map<string, Scheduling>();
  const pending = new Set<string>();
  const shortages: Shortage[] = [];
  for (const { cluster, role } of targets.values()) {
    if (role !== 'Chosen') continue;
    if (isStanding && capacity.isPending(cluster)) pending.add(cluster);
    const workloads = (isStanding ? capacity.workloadsOn(cluster) : []).map(
      ({ question: { key }, replicas: whole }) => {
        const replicas = selection.divided.has(key)
          ? capacity.recall<Allotment>(allotmentId(cluster, key))?.replicas
          : whole;
        const [estimate, fits] = [capacity.estimate(cluster, key), capacity.fits(cluster, key)];
        const short = capacity.shortOn(cluster, key, replicas);
        const limitedBy = estimate && (fits === estimate.fits ? estimate.limitedBy : undefined);
        const lacks = estimate && estimate.fits < estimate.scheduled + short ? estimate.limitedBy : undefined;
        const cause = lacks ? `for lack of ${lacks}` : "for a cause that the pods' Events give";
        if (short > 0) shortages.push({ key, cluster, replicas: short, cause });
        const message = estimate ? undefined : capacity.whyUnknown(cluster, key);
        return { ...parseObjectKey(key), replicas, fits, limitedBy, unschedulable: short || undefined, message };
      },
    );
    const status = {
      preference: placement.spec.clusters?.prefer && preferenceOf(placement, identityOf(cluster)) + 1,
      message: capacity.entries.has(choiceId(cluster))
        ? capacity.recall<Scheduling>(choiceId(cluster))?.message
        : undefined,
      workloads: workloads.length > 0 ? workloads.slice(0, WORKLOADS_LISTED) : undefined,
    };
    if (status.preference ?? status.message ?? status.workloads) scheduling.set(cluster, status);
  }
  const { entries, clocks, moved, awaitsHealth, guessed } = capacity;
  return {
    questions: isStanding ? capacity.questions : new Map(),
    entries,
    clocks,
    scheduling,
    pending,
    short: shortages.reduce((all, { replicas }) => all + replicas, 0),
    shortage: shortageFault(capacity, shortages),
    moved,
    awaitsHealth,
    guessed,
  };
}
