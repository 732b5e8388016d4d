import { API_VERSION, compareText, RESOURCE_TYPES, type ResourceType } from '@skein/common';
import type { Cache, Discovery, Log } from '@skein/kube';
import { typeName, typesInUse, typeStatus } from '../../decide/status/resource-types.ts';
import type { Member } from '../../model/member.ts';
import type { Plan } from '../../model/plan.ts';
import { changesOf, type Events } from '../../state/cache/change.ts';
import { updateStatus } from '../../state/cache/update-status.ts';
import type { Fleet } from '../../state/fleet.ts';
import type { HubObjects } from '../../state/objects/hub-objects.ts';
import type { Plans } from '../../state/plans.ts';
import type { Stores } from '../../state/stores.ts';
import { Controller, housekeepingRestMs, watch } from '../framework/controller.ts';

interface TypesInput {
  plans: readonly Plan[];
  /** Some placement has no plan yet, so a type that seems unused may not be. */
  partial: boolean;
  discovery: Discovery;
  /** Sorted by name. */
  members: readonly Member[];
}

async function recordTypes(
  cache: Cache<ResourceType>,
  { plans, partial, discovery, members }: TypesInput,
): Promise<void> {
  const wanted = new Map(
    [...typesInUse(plans, discovery, members)].map(([groupKind, versions]) => [
      typeName(groupKind, discovery),
      { groupKind, versions },
    ]),
  );
  for (const [name, { groupKind, versions }] of wanted) {
    // A selector can name a kind that no type could have.
    if (!/^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/.test(name) || name.length > 253) continue;
    const stored =
      cache.get({ name }) ??
      (await cache.create({ apiVersion: API_VERSION, kind: RESOURCE_TYPES.kind, metadata: { name } }));
    const all = partial ? versions.union(new Set(stored.status?.versions)) : versions;
    const status = typeStatus(groupKind, all, discovery, members, stored.status);
    await updateStatus(cache, stored, status);
  }
  for (const stored of partial ? [] : cache.all()) if (!wanted.has(stored.metadata.name)) await cache.delete(stored);
}

export interface TypesControllerOptions {
  log: Log;
  stores: Stores;
  objects: HubObjects;
  fleet: Fleet;
  plans: Plans;
}

/** Keeps one ResourceType for each type in use. */
export function typesController({ log, stores, objects, fleet, plans }: TypesControllerOptions): Controller {
  const always: Events<unknown>[] = [
    changesOf(stores.types),
    stores.clusterEdited,
    objects.watches.typesChanged,
    fleet.typesReported,
  ];
  return new Controller({
    name: 'housekeeping',
    log,
    restMs: housekeepingRestMs,
    initial: ['types'],
    watches: [
      ...always.map((events) => watch(events, () => 'types')),
      watch(plans.published, ({ plan, before }) => plan?.selection !== before?.selection && 'types'),
      watch(fleet.livenessChanged, ({ showsInStatus }) => showsInStatus && 'types'),
    ],
    async reconcile() {
      const { discovery } = objects.watches;
      const members = fleet.all().sort((a, b) => compareText(a.name, b.name));
      const partial = plans.all().length < stores.allPlacements().length;
      if (discovery) await recordTypes(stores.types, { plans: plans.all(), partial, discovery, members });
    },
  });
}
