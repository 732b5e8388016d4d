import { MEMBER_CLUSTERS } from '@skein/common';
import { nameKey, type KubeClient } from '@skein/kube';
import type { Dice } from './dice.ts';
import {
  objectManifest,
  placementManifest,
  placementType,
  TYPES,
  type Intent,
  type WantedObject,
  type WantedPlacement,
} from './intent.ts';

export const NAMESPACES = ['red', 'blue'];
export const ZONES = ['a', 'b'];
const OBJECTS_PER_NAMESPACE = 9;

/** One write to the hub. It can be repeated, since a fault may hide whether it went through. */
export interface Change {
  kind: string;
  next: Intent;
  write(client: KubeClient): Promise<unknown>;
  /** The placement that it writes. */
  placement?: WantedPlacement;
}

export interface Draw {
  dice: Dice;
  intent: Intent;
  step: number;
}

type Place = Pick<WantedPlacement, 'namespace' | 'name'>;

/** Three Placements, and a ClusterPlacement whose label only that namespace uses. */
export function placementsOf(namespace: string): Place[] {
  return [1, 2, 3, 4].map((n) => ({ namespace: n < 4 ? namespace : undefined, name: `${namespace}-${n}` }));
}

export function objectsOf(namespace: string): Pick<WantedObject, 'kind' | 'namespace' | 'name'>[] {
  return Array.from({ length: OBJECTS_PER_NAMESPACE }, (_, i) =>
    i % 3 === 2
      ? { kind: 'ConfigMap', namespace, name: `settings-${i}` }
      : { kind: 'Deployment', namespace, name: `web-${i}` },
  );
}

function withEntry<T>(map: ReadonlyMap<string, T>, key: string, value: T | undefined): Map<string, T> {
  const next = new Map(map);
  if (value === undefined) next.delete(key);
  else next.set(key, value);
  return next;
}

export function changeObject({ dice, intent, step }: Draw, at: ReturnType<typeof objectsOf>[number]): Change {
  const before = intent.objects.get(nameKey(at));
  const names = placementsOf(at.namespace).map(({ name }) => name);
  const groups = [...new Set([dice.pick(names), ...(dice.oneIn(3) ? [dice.pick(names)] : [])])].sort();
  const put = (kind: string, object: WantedObject | undefined): Change => ({
    kind,
    next: { ...intent, objects: withEntry(intent.objects, nameKey(at), object) },
    write: (client) =>
      object
        ? client.apply(TYPES[at.kind], objectManifest(object), { force: true })
        : client.delete(TYPES[at.kind], at),
  });
  if (!before) return put('add an object', { ...at, version: step, groups });
  if (dice.oneIn(8)) return put('delete an object', undefined);
  if (dice.oneIn(2) && String(groups) !== String(before.groups)) return put('move an object', { ...before, groups });
  return put('edit an object', { ...before, version: step });
}

export function changePlacement({ dice, intent, step }: Draw, at: Place): Change {
  const before = intent.placements.get(nameKey(at));
  const clusters = dice.oneIn(3) ? { zone: dice.pick(ZONES) } : { names: dice.some([...intent.zones.keys()]) };
  const put = (kind: string, placement: WantedPlacement | undefined): Change => ({
    kind,
    next: { ...intent, placements: withEntry(intent.placements, nameKey(at), placement) },
    write: (client) =>
      placement
        ? client.apply(placementType(at), placementManifest(placement), { force: true })
        : client.delete(placementType(at), at),
    ...(placement && { placement }),
  });
  if (!before) return put('add a placement', { ...at, step, edits: 0, clusters, staged: dice.oneIn(4) });
  if (dice.oneIn(6)) return put('delete a placement', undefined);
  const edited = { ...before, step, edits: before.edits + 1 };
  return dice.oneIn(3)
    ? put('edit a placement', edited)
    : put("change a placement's clusters", { ...edited, clusters });
}

function relabelCluster({ dice, intent }: Draw): Change {
  const name = dice.pick([...intent.zones.keys()]);
  const zone = dice.pick(ZONES.filter((each) => each !== intent.zones.get(name)));
  return {
    kind: 'relabel a cluster',
    next: { ...intent, zones: withEntry(intent.zones, name, zone) },
    write: (client) => client.patch(MEMBER_CLUSTERS, { name }, 'merge', { metadata: { labels: { zone } } }),
  };
}

export function drawChange(draw: Draw): Change {
  const { dice } = draw;
  const namespace = dice.pick(NAMESPACES);
  if (dice.oneIn(25)) return relabelCluster(draw);
  if (dice.oneIn(4)) return changePlacement(draw, dice.pick(placementsOf(namespace)));
  return changeObject(draw, dice.pick(objectsOf(namespace)));
}
