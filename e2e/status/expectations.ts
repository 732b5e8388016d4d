import { expect } from '@jest/globals';
import { API_VERSION, RESOURCE_SNAPSHOTS } from '@skein/common';
import {
  consistently,
  expectObject,
  patch,
  read,
  type AnyObject,
  type Cluster,
  type Running,
} from '../support/index.ts';

/** The commands have looked at the hub, and have not ended. */
export async function expectStillWaiting(...commands: Running[]): Promise<void> {
  await consistently(() => expect(commands.filter(({ running }) => !running)).toEqual([]), { forMs: 1500 });
}

export async function expectSuccess(...commands: Running[]): Promise<void> {
  for (const { result } of commands) expect(await result).toMatchObject({ code: 0 });
}

export function conditionLike(fields: object) {
  return expect.arrayContaining([expect.objectContaining(fields)]);
}

export async function revisionsIn(hub: Cluster, namespace: string): Promise<number> {
  return (await hub.client.list(RESOURCE_SNAPSHOTS, { namespace })).length;
}

/** Plays a member's controller, once the object has arrived. `status` is given the member's generation. */
export async function report(member: Cluster, object: AnyObject, status: object | ((generation: number) => object)) {
  await expectObject(member, object);
  const { generation = 0 } = (await read(member, object)).metadata;
  await patch(member, object, { status: typeof status === 'function' ? status(generation) : status }, 'status');
}

export function interpreterNamed(name: string, spec?: object): AnyObject {
  return { apiVersion: API_VERSION, kind: 'ResourceInterpreter', metadata: { name }, spec };
}
