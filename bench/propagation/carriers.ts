import { PLACEMENTS } from '@skein/common';
import { DEPLOYMENTS, NAMESPACES, type KubeClient } from '@skein/kube';
import type { Fleet } from '@skein/sandbox';
import pLimit from 'p-limit';
import { deployment, deploymentStatus, IMAGE, namespace, placement, REPLICAS } from '../measure/objects.ts';

export const NAMESPACE = 'bench';
export const AT_ONCE = 16;

/** What takes a change from where it was made to where it must show. Each step is called once its change is stored. */
export interface Carrier {
  /** Writes to the hub that `place` makes on the user's behalf. They are not counted. */
  readonly userWrites: number;
  place(names: readonly string[]): Promise<unknown>;
  imageChanged(name: string, image: string): Promise<unknown>;
  /** `ready` is the new sum over the members. */
  statusChanged(names: readonly string[], ready: number): Promise<unknown>;
  drifted(member: KubeClient, name: string): Promise<unknown>;
}

export function writeStatus(client: KubeClient, name: string, status: object): Promise<unknown> {
  return client.patch(DEPLOYMENTS, { namespace: NAMESPACE, name }, 'merge', { status }, { subresource: 'status' });
}

/** The least that any system must do: the benchmark's own client writes each change to where it must show. */
export function byHand({ hub, members }: Fleet): Carrier {
  const limit = pLimit(AT_ONCE);
  const apply = (client: KubeClient, name: string, image: string): Promise<unknown> =>
    client.apply(DEPLOYMENTS, deployment(NAMESPACE, name, image), { force: true, fieldManager: 'floor' });
  return {
    userWrites: 0,
    async place(names) {
      await Promise.all(members.map(({ client }) => client.create(NAMESPACES, namespace(NAMESPACE))));
      const copies = names.flatMap((name) => members.map(({ client }) => ({ client, name })));
      await limit.map(copies, ({ client, name }) => apply(client, name, IMAGE));
    },
    imageChanged: (name, image) => limit.map(members, ({ client }) => apply(client, name, image)),
    statusChanged: (names, ready) =>
      limit.map(names, (name) => writeStatus(hub.client, name, deploymentStatus(1, REPLICAS * members.length, ready))),
    drifted: (member, name) => apply(member, name, IMAGE),
  };
}

/** One Placement. The rest is the work of the hub and the agents. */
export function bySkein({ hub }: Fleet): Carrier {
  const nothing = (): Promise<void> => Promise.resolve();
  const resources = [{ apiVersion: 'apps/v1', kind: 'Deployment' }];
  return {
    userWrites: 1,
    place: () => hub.client.create(PLACEMENTS, placement(NAMESPACE, { resources })),
    imageChanged: nothing,
    statusChanged: nothing,
    drifted: nothing,
  };
}
