import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { CONFIG_MAPS, ensureNamespace, NAMESPACES } from '@skein/kube';
import { eventually } from '../eventually.ts';
import { startControlPlane, type ControlPlane } from '../plane/control-plane.ts';
import { testFile } from '../process/test-file.ts';
import { ApiServerPool } from './pool.ts';

const type = (apiVersion: string, kind: string) => ({
  apiVersion,
  kind,
  plural: `${kind.toLowerCase()}s`,
  namespaced: false,
});
const CRDS = type('apiextensions.k8s.io/v1', 'CustomResourceDefinition');
const WEBHOOKS = type('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration');
const ROLES = type('rbac.authorization.k8s.io/v1', 'ClusterRole');
const WIDGETS = type('example.com/v1', 'Widget');

const file = testFile()!;
const pool = new ApiServerPool((client) => defineWidgets({ client }));
const planes: ControlPlane[] = [];

// A pool of its own, since other files borrow from that of the run.
beforeAll(async () => void Object.assign(file, { pool: await pool.listen() }));
afterAll(() => Promise.all([pool.close(), ...planes.map((plane) => plane.stop())]));

/** `giveBack` does what the end of a file would. */
async function borrow(options = {}) {
  const plane = await startControlPlane(options);
  planes.push(plane);
  return { ...plane, giveBack: file.afterwards.at(-1)! };
}

async function defineWidgets({ client }) {
  const schema = { openAPIV3Schema: { type: 'object' } };
  const versions = [{ name: 'v1', served: true, storage: true, schema }];
  const spec = { group: 'example.com', scope: 'Cluster', names: { kind: 'Widget', plural: 'widgets' }, versions };
  await client.create(CRDS, { ...CRDS, metadata: { name: 'widgets.example.com' }, spec });
  return eventually(() => client.list(WIDGETS));
}

test('lends a server again with nothing left of its last borrower, and never to two at once', async () => {
  const first = await borrow();
  const { client } = first;
  const admin = await client.get(ROLES, { name: 'cluster-admin' });
  await ensureNamespace(client, 'left');
  const stuck = { namespace: 'left', name: 'stuck', finalizers: ['example.com/never'] };
  await client.create(CONFIG_MAPS, { apiVersion: 'v1', kind: 'ConfigMap', metadata: stuck });
  await defineWidgets(first);
  await client.apply(WIDGETS, { apiVersion: WIDGETS.apiVersion, kind: 'Widget', metadata: { name: 'one' } });
  await client.patch(ROLES, { name: 'cluster-admin' }, 'merge', { rules: [] });
  await client.delete(ROLES, { name: 'view' });
  const broken = {
    name: 'broken.example.com',
    clientConfig: { url: 'https://127.0.0.1:1/' },
    rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['namespaces'], operations: ['*'] }],
    sideEffects: 'None',
    admissionReviewVersions: ['v1'],
  };
  await client.create(WEBHOOKS, { ...WEBHOOKS, metadata: { name: 'broken' }, webhooks: [broken] });

  const other = await borrow();
  expect(other.port).not.toBe(first.port);
  first.giveBack();

  const second = await borrow();
  expect(second.port).toBe(first.port);
  expect(await second.client.get(NAMESPACES, { name: 'left' })).toBeUndefined();
  expect(await second.client.get(CONFIG_MAPS, stuck)).toBeUndefined();
  expect((await second.client.get(ROLES, { name: 'cluster-admin' }))?.['rules']).toEqual(admin?.['rules']);
  expect(await second.client.get(ROLES, { name: 'view' })).toBeDefined();
  await ensureNamespace(second.client, 'left');
  expect(await defineWidgets(second)).toEqual([]);
  expect(() => second.apiServer.kill()).toThrow('"exclusive: true"');
});

test("keeps a hub's CRDs without their objects, and puts back one that was deleted", async () => {
  const widget = { apiVersion: WIDGETS.apiVersion, kind: 'Widget', metadata: { name: 'one' } };
  const name = 'widgets.example.com';
  const first = await borrow({ forHub: true });
  const { uid } = (await first.client.get(CRDS, { name }))!.metadata;
  await first.client.create(WIDGETS, widget);
  first.giveBack();

  const second = await borrow({ forHub: true });
  expect(second.port).toBe(first.port);
  expect(await second.client.list(WIDGETS)).toEqual([]);
  await second.client.delete(CRDS, { name });
  await eventually(async () => !(await second.client.get(CRDS, { name })));
  await defineWidgets(second);
  second.giveBack();

  const third = await borrow({ forHub: true });
  expect(third.port).toBe(first.port);
  expect((await third.client.get(CRDS, { name }))?.metadata.uid).toBe(uid);
  await eventually(() => third.client.apply(WIDGETS, widget));
});
