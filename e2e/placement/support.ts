import { expect } from '@jest/globals';
import { PLACEMENT_BINDINGS, RESOURCE_SNAPSHOTS, WORKS } from '@skein/common';
import {
  eventually,
  expectCondition,
  expectMetric,
  find,
  kubectl,
  type AnyObject,
  type Fleet,
  type Reference,
} from '../support/index.ts';

export const MEMBERS = [
  { name: 'east', labels: { env: 'prod', region: 'us' } },
  { name: 'west', labels: { env: 'prod', region: 'us' } },
  { name: 'north', labels: { env: 'staging', region: 'eu' } },
];

export const works = (fleet: Fleet, namespace: string) => fleet.hub.client.list<AnyObject>(WORKS, { namespace });
export const snapshots = (fleet: Fleet, namespace: string) =>
  fleet.hub.client.list<AnyObject>(RESOURCE_SNAPSHOTS, { namespace });
export const bindings = (fleet: Fleet, namespace: string) =>
  fleet.hub.client.list<AnyObject>(PLACEMENT_BINDINGS, { namespace });

export function bindingOn(fleet: Fleet, namespace: string, cluster: string) {
  return eventually(async () => {
    const binding = (await bindings(fleet, namespace)).find(({ spec }) => spec.clusterName === cluster);
    if (!binding) throw new Error(`no binding on ${cluster}`);
    return binding;
  });
}

export function applyExamples(fleet: Fleet, namespace: string, ...names: string[]) {
  return kubectl(fleet.hub, [
    'apply',
    '-n',
    namespace,
    ...names.flatMap((name) => ['-f', `examples/placements/${name}.yaml`]),
  ]);
}

/** What `pick` reads of the object on each member that has it. */
export async function across<T>(fleet: Fleet, object: Reference, pick: (live: AnyObject) => T) {
  const found: Record<string, T> = {};
  for (const member of fleet.members) {
    const live = await find(member, object);
    if (live) found[member.name] = pick(live);
  }
  return found;
}

export const holders = async (fleet: Fleet, object: Reference) =>
  Object.keys(await across(fleet, object, () => true)).sort();

export function expectOn(fleet: Fleet, object: Reference, clusters: string[]) {
  return eventually(async () => expect(await holders(fleet, object)).toEqual(clusters.toSorted()));
}

export function expectAcross<T>(
  fleet: Fleet,
  object: Reference,
  pick: (live: AnyObject) => T,
  expected: Record<string, T>,
) {
  return eventually(async () => expect(await across(fleet, object, pick)).toEqual(expected));
}

export function expectReason(fleet: Fleet, placement: Reference, reason: string, message = '') {
  return expectCondition(fleet.hub, placement, 'Ready', { reason, message: expect.stringContaining(message) });
}

export const uid = (live: AnyObject) => live.metadata.uid;
export const replicas = (live: AnyObject): number => live.spec.replicas;
export const image = (live: AnyObject): string => live.spec.template.spec.containers[0].image;

/** Waits until the hub has the streams of this many agents. */
export function expectConnected(fleet: Fleet, count: number) {
  return expectMetric(fleet.hubProcess, 'skein_connected_clusters', count);
}

/** Resolves once every agent is connected to the new process. */
export async function restartHub(fleet: Fleet) {
  await fleet.hubProcess.restart();
  await expectConnected(fleet, fleet.members.length);
}
