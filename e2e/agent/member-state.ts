import { afterEach, expect } from '@jest/globals';
import { CLUSTER_PLACEMENTS, PLACEMENTS, WORKS, type ManifestStatus, type Work } from '@skein/common';
import { sleep } from '@skein/kube';
import {
  apply,
  eventually,
  expectCondition,
  metric,
  newNamespace,
  placement,
  type AnyObject,
  type Fleet,
  type Member,
  type Reference,
} from '../support/index.ts';

/** Waits until the hub's Work says this of the object on a member. */
export function expectManifest(fleet: Fleet, object: Reference, expected: Record<string, unknown>, cluster = 'east') {
  const { namespace, name } = object.metadata;
  return eventually(async () => {
    const works = await fleet.hub.client.list<Work>(WORKS, {
      namespace,
      labelSelector: `skein.dev/cluster=${cluster}`,
    });
    const found = works
      .flatMap((work) => work.status?.manifests ?? [])
      .filter((manifest) => manifest.kind === object.kind && manifest.name === name);
    expect(found).toMatchObject([expected]);
    return found[0] as ManifestStatus;
  });
}

/** Applies the objects and a Placement of their namespace, and waits until members have them. */
export async function place(fleet: Fleet, objects: Reference[], spec: object = {}): Promise<AnyObject> {
  const placed = placement(objects.find(({ metadata }) => metadata.namespace)?.metadata.namespace ?? '', 'app', spec);
  await apply(fleet.hub, ...objects, placed);
  await expectCondition(fleet.hub, placed, 'Synchronized');
  return placed;
}

/** A new namespace that members have already, for objects that are there before Skein. */
export async function sharedNamespace(fleet: Fleet): Promise<string> {
  const name = await newNamespace(fleet.hub);
  for (const member of fleet.members) await apply(member, { apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
  return name;
}

const AGENT_WRITES = /^rest_client_requests_total\{method="(POST|PUT|PATCH|DELETE)"/;

/** Waits until the agent sends nothing but reads, whatever the member's controllers do. A loop never gets there. */
export async function expectAgentQuiet(member: Member): Promise<void> {
  await eventually(async () => {
    const before = await metric(member.agent, AGENT_WRITES);
    await sleep(1000);
    expect(await metric(member.agent, AGENT_WRITES)).toBe(before);
  });
}

/** So that one test's failing objects, which the agent keeps trying, do not disturb the next. */
export function removePlacementsAfterEach(fleet: Fleet): void {
  afterEach(async () => {
    const { client } = fleet.hub;
    for (const resource of [PLACEMENTS, CLUSTER_PLACEMENTS]) {
      for (const { metadata } of await client.list(resource)) await client.delete(resource, metadata);
      await eventually(async () => expect(await client.list(resource)).toEqual([]));
    }
  });
}

/** A change to the first container of a workload, for a merge patch. */
export function container(fields: object): object {
  return { spec: { template: { spec: { containers: [{ name: 'app', image: 'example.com/app:1', ...fields }] } } } };
}
