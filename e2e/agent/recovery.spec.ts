import { expect, test } from '@jest/globals';
import { CONFIG_MAPS } from '@skein/kube';
import {
  apply,
  configMap,
  deployment,
  eventually,
  expectCondition,
  expectGone,
  expectNoWrites,
  expectObject,
  find,
  metric,
  newNamespace,
  patch,
  placement,
  remove,
  useFleet,
  type AnyObject,
} from '../support/index.ts';
import { expectAgentQuiet, expectManifest, place } from './member-state.ts';

const fleet = useFleet({ members: 1 });
const east = () => fleet.member('east');
const names = async (namespace: string) =>
  (await east().client.list(CONFIG_MAPS, { namespace })).map(({ metadata }) => metadata.name);

async function createMany(namespace: string, count: number): Promise<AnyObject[]> {
  const objects = Array.from({ length: count }, (_, i) => configMap(namespace, `item-${i}`));
  for (let at = 0; at < count; at += 20) {
    await Promise.all(objects.slice(at, at + 20).map((object) => fleet.hub.client.create(CONFIG_MAPS, object)));
  }
  return objects;
}

test('objects dropped while the agent is killed in the middle of applying them are not stranded', async () => {
  const namespace = await newNamespace(fleet.hub);
  await createMany(namespace, 200);
  const placed = placement(namespace);
  await apply(fleet.hub, configMap(namespace, 'kept'), placed);
  await eventually(async () => (await names(namespace)).length > 0, { intervalMs: 5 });
  await east().agent.kill();
  await patch(fleet.hub, placed, { spec: { resources: [{ kind: 'ConfigMap', name: 'kept' }] } });

  await east().agent.start();
  await expectCondition(fleet.hub, placed, 'Synchronized');
  await eventually(async () => expect(await names(namespace)).toEqual(['kept']));
});

test('a placement deleted while a member is offline names it, and is cleaned up on its return', async () => {
  const settings = configMap(await newNamespace(fleet.hub));
  const placed = await place(fleet, [settings]);
  east().link?.cut();
  await remove(fleet.hub, placed);
  await expectCondition(fleet.hub, placed, 'Ready', { status: 'False', message: expect.stringContaining('east') });
  await expectObject(east(), settings);
  east().link?.restore();
  await expectGone(fleet.hub, placed);
  expect(await find(east(), settings)).toBeUndefined();
});

test('with narrowed RBAC it watches each namespace, and reports what it is forbidden', async () => {
  const [allowed, denied] = [await newNamespace(fleet.hub), await newNamespace(fleet.hub)];
  const apiVersion = 'rbac.authorization.k8s.io/v1';
  const grant = (namespace: string, resource: string) => [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } },
    {
      apiVersion,
      kind: 'Role',
      metadata: { namespace, name: 'agent' },
      rules: [{ apiGroups: ['', 'apps'], resources: [resource], verbs: ['*'] }],
    },
    {
      apiVersion,
      kind: 'RoleBinding',
      metadata: { namespace, name: 'agent' },
      roleRef: { kind: 'Role', name: 'agent' },
      subjects: [{ kind: 'User', name: 'narrow' }],
    },
  ];
  await apply(east(), ...grant('skein-agent', 'secrets'), ...grant(allowed, '*'));
  east().agent.args.push('--kubeconfig', await east().kubeconfigFor('narrow'));
  await east().agent.restart();
  try {
    const web = deployment(allowed);
    await place(fleet, [web]);
    await patch(east(), web, { spec: { replicas: 7 } });
    await expectObject(east(), web, { spec: { replicas: 1 } });

    await apply(fleet.hub, configMap(denied), placement(denied));
    await expectManifest(fleet, configMap(denied), { state: 'Forbidden', message: expect.stringContaining('RBAC') });
    await remove(fleet.hub, placement(denied));
    await expectGone(fleet.hub, placement(denied));
  } finally {
    east().agent.args.splice(-2);
    await east().agent.restart();
  }
});

test('killing the hub and the agent in every order writes nothing to a member with 1,000 synced objects', async () => {
  const namespace = await newNamespace(fleet.hub);
  await createMany(namespace, 1000);
  const marker = configMap(namespace, 'marker');
  const placed = await place(fleet, [marker]);
  const versions = async () =>
    (await east().client.list(CONFIG_MAPS, { namespace })).map(
      ({ metadata }) => `${metadata.uid} ${metadata.resourceVersion}`,
    );
  await eventually(async () => expect(await versions()).toHaveLength(1001));
  await expectAgentQuiet(east());
  const before = await versions();

  const [{ agent }, hub] = [east(), fleet.hubProcess];
  const connections = () => agent.log().split('connected to the hub').length;
  await expectNoWrites(
    east(),
    async () => {
      for (const order of [[agent], [hub], [hub, agent], [agent, hub]]) {
        const earlier = connections();
        for (const each of order) await each.kill();
        for (const each of order) await each.start();
        await eventually(() => connections() > earlier);
        await fleet.waitUntilReady('east');
        await expectCondition(fleet.hub, placed, 'Ready');
      }
    },
    { forMs: 1500 },
  );
  expect(await versions()).toEqual(before);
  // It listed them, and read none by itself.
  expect(await metric(east().agent, /^rest_client_requests_total/)).toBeLessThan(500);
  await patch(fleet.hub, marker, { data: { colour: 'green' } });
  await expectObject(east(), marker, { data: { colour: 'green' } });
}, 240_000);
