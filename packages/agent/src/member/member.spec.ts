// The agent's work on a real API server, with the spec as its hub, for states that a real hub cannot be steered into.
import { randomBytes } from 'node:crypto';
import { create } from '@bufbuild/protobuf';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, jest, test } from '@jest/globals';
import { AGENT_MANAGER, objectKey, RemovalSchema } from '@skein/common';
import { CONFIG_MAPS, CRDS, ensureNamespace, KubeClient, SECRETS, silentLog, type KubeObject } from '@skein/kube';
import { consistently, countWrites, eventually, startControlPlane, type ControlPlane } from '@skein/sandbox';
import { configMap, offer, type OfferOptions } from '../inventory/assignments.fixture.ts';
import { reportOf } from '../link/report.ts';
import { Member } from './member.ts';

let plane: ControlPlane;
let client: KubeClient;
let namespace: string;
let home: string;
const running = new Set<Member>();

beforeAll(async () => {
  plane = await startControlPlane();
  client = await KubeClient.connect({ kubeconfig: plane.kubeconfig, fieldManager: AGENT_MANAGER });
});
afterAll(async () => {
  client.close();
  await plane.stop();
});
beforeEach(async () => {
  namespace = `shop-${randomBytes(3).toString('hex')}`;
  home = `${namespace}-agent`;
  await ensureNamespace(client, home);
});
afterEach(() => Promise.all([...running].map(stop)));

async function start(hubId = 'hub-1', as = client) {
  const member = await Member.load({ client: as, namespace: home, hubId, log: silentLog });
  running.add(member);
  return member;
}

async function stop(member: Member) {
  running.delete(member);
  await member.stop();
}

const settings = (value?: string, name = 'settings') => configMap(name, value, namespace);
const live = (object: KubeObject) => plane.client.get<any>(CONFIG_MAPS, object.metadata);
const edit = (object: KubeObject, change: object) => plane.client.patch(CONFIG_MAPS, object.metadata, 'merge', change);
const stateSecrets = () => plane.client.list(SECRETS, { namespace: home });

async function expectState(member: Member, object: KubeObject, state: string) {
  await eventually(() =>
    expect(member.inventory.ownerOf(objectKey(object), 'shop/app')?.result).toMatchObject({ state }),
  );
}

async function place(member: Member, objects: KubeObject[], options?: OfferOptions) {
  member.assignments.assign(...offer(objects, options));
  for (const object of objects) await expectState(member, object, 'Applied');
  await member.inventory.flush();
}

/** Returns the way to put the stored state back as it is now, which is what a crash before the next batch leaves. */
async function rememberState() {
  const secrets = await stateSecrets();
  return async () => {
    for (const secret of secrets) {
      await plane.client.update(SECRETS, { ...secret, metadata: { ...secret.metadata, resourceVersion: undefined } });
    }
  };
}

test('creates, changes and repairs an object with one request each', async () => {
  await ensureNamespace(client, namespace);
  const member = await start();
  const writes = await countWrites(plane.client);
  await place(member, [settings('a')]);
  await place(member, [settings('b')], { number: 2 });
  await edit(settings(), { data: { value: 'edited' } });
  await eventually(async () => (await live(settings())).data.value === 'b');
  const appliedThrice = async () => expect((await writes())['APPLY configmaps']).toBe(3);
  await eventually(appliedThrice);
  await consistently(appliedThrice, { forMs: 500 });
});

test('never writes over an object that was there first', async () => {
  await ensureNamespace(client, namespace);
  const theirs = await plane.client.create(CONFIG_MAPS, settings('theirs'));
  const member = await start();
  member.assignments.assign(...offer([settings('ours')]));
  await expectState(member, settings(), 'AlreadyExists');
  expect(await live(settings())).toEqual(theirs);
});

test('does not roll back a write that a crash kept from being stored', async () => {
  const first = await start();
  await place(first, [settings('old')]);
  const crash = await rememberState();
  await place(first, [settings('new')], { number: 2 });
  await stop(first);
  await crash();

  const writes = await countWrites(plane.client);
  const second = await start();
  await expectState(second, settings(), 'Pending');
  await place(second, [settings('new')], { number: 2 });
  expect((await live(settings())).data.value).toBe('new');
  expect((await writes())['APPLY configmaps']).toBeUndefined();
});

test('does not take over a recreated object for an owner that the hub withdrew while the agent was reading', async () => {
  const first = await start();
  await place(first, [settings()], { podSecurity: { [namespace]: {} } });
  await stop(first);
  const { labels } = (await live(settings())).metadata;
  await plane.client.delete(CONFIG_MAPS, settings().metadata);
  const theirs = await plane.client.create(CONFIG_MAPS, {
    ...settings(),
    metadata: { ...settings().metadata, labels },
  });

  const [reading, withdrawn] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  const get = client.get.bind(client);
  const slowRead = jest.spyOn(client, 'get').mockImplementation(async (type, at) => {
    if (type.kind === 'Namespace') await (reading.resolve(), withdrawn.promise);
    return get(type, at);
  });
  const second = await start();
  await reading.promise;
  slowRead.mockRestore();
  const [withdrawal, staged] = offer([], { withdrawn: true });
  second.assignments.assign(withdrawal, staged);
  withdrawn.resolve();
  const keys = [objectKey(settings())];
  second.assignments.remove(
    create(RemovalSchema, { placement: 'shop/app', assignmentDigest: withdrawal.digest, keys }),
  );

  await eventually(() => !second.inventory.ownerOf(objectKey(settings()), 'shop/app'));
  expect(await live(settings())).toEqual(theirs);
});

test.each([
  ['by a rollback', true, { 'skein.dev/released-by': 'hub-1' }],
  ['for any other reason', false, undefined],
])('removes a released object that was placed again %s, after a restart', async (_, isUndone, labels) => {
  const [released, added] = [settings('old'), settings('new', 'added')];
  await ensureNamespace(client, namespace);
  const metadata = { ...released.metadata, labels: { 'skein.dev/released-by': 'hub-1' } };
  await plane.client.create(CONFIG_MAPS, { ...released, metadata });
  const first = await start();
  await place(first, [released, added]);
  await stop(first);

  const second = await start();
  await place(second, [settings('new'), added], { number: 2 });
  const [assignment, staged] = offer([], { number: 3 });
  second.assignments.assign(assignment, staged);
  const keys = [released, added].map(objectKey);
  const removal = { placement: 'shop/app', assignmentDigest: assignment.digest, keys, undone: isUndone ? keys : [] };
  second.assignments.remove(create(RemovalSchema, removal));
  await eventually(() => keys.every((key) => !second.inventory.ownerOf(key, 'shop/app')));
  expect([(await live(released))?.metadata.labels, await live(added)]).toEqual([labels, undefined]);
});

test('a process that another has overtaken neither undoes its change nor brings back what it removed', async () => {
  const [changed, removed] = [settings('old'), settings('old', 'removed')];
  const older = await start();
  await place(older, [changed, removed]);
  older.assignments.setHubInStep(false);
  const newer = await start();
  await place(newer, [settings('new')], { number: 2 });
  await expectState(older, changed, 'Pending');
  const assignmentDigest = newer.assignments.held()[0]?.digest;
  newer.assignments.remove(
    create(RemovalSchema, { placement: 'shop/app', assignmentDigest, keys: [objectKey(removed)] }),
  );

  await eventually(() => older.superseded.aborted);
  expect(await live(removed)).toBeUndefined();
  expect((await live(changed)).data.value).toBe('new');
  expect(newer.superseded.aborted).toBe(false);
});

test('stores state that is larger than a Secret, and cleans up its parts', async () => {
  const large = (text: string) => ({ ...settings(), data: { value: text } });
  const first = await start();
  await place(first, [large(Buffer.from(randomBytes(1_000_000).map((byte) => 35 + (byte % 90))).toString())]);
  expect((await stateSecrets()).length).toBeGreaterThan(2);
  const held = first.assignments.held();
  await stop(first);

  const second = await start();
  expect(second.assignments.held()).toEqual(held);
  await place(second, [large('small')], { number: 2 });
  expect((await stateSecrets()).filter(({ metadata }) => !/-\d{1,3}$/.test(metadata.name))).toEqual([]);
});

test('takes its objects up again after its state is damaged', async () => {
  const first = await start();
  await place(first, [settings()]);
  const before = await live(settings());
  await stop(first);
  for (const secret of await stateSecrets()) await plane.client.update(SECRETS, { ...secret, data: { page: 'AAAA' } });

  const second = await start();
  expect(second.assignments.held()).toEqual([]);
  await place(second, [settings()]);
  expect(await live(settings())).toEqual(before);
});

test("keeps each hub's state and objects apart", async () => {
  const first = await start('hub-1');
  await place(first, [settings('first')]);
  await stop(first);
  const second = await start('hub-2');
  expect(second.inventory.entries.size).toBe(0);
  second.assignments.assign(...offer([settings('second')], { sync: { whenAlreadyExists: 'Adopt' } }));
  await expectState(second, settings(), 'Conflict');
  expect((await live(settings())).data.value).toBe('first');
});

test('refuses its own namespace, and a namespaced manifest of a cluster-wide type', async () => {
  const inHome = configMap('settings', 'a', home);
  const role = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', metadata: { namespace, name: 'x' } };
  const member = await start();
  member.assignments.assign(...offer([inHome, role]));
  await expectState(member, inHome, 'Forbidden');
  await expectState(member, role, 'ApplyFailed');
  expect(await live(inHome)).toBeUndefined();
});

test("yields a custom resource's replicas by its scale path, also across a restart, and reports a held one's status", async () => {
  const group = `${namespace}.example.com`;
  const resource = { apiVersion: `${group}/v1`, kind: 'Pool', plural: 'pools', namespaced: true };
  const pool = (size: number, image: string) => ({
    apiVersion: resource.apiVersion,
    kind: 'Pool',
    metadata: { namespace, name: 'a' },
    spec: { size, image },
  });
  let member = await start();
  member.assignments.assign(...offer([pool(2, 'old')]));
  await expectState(member, pool(2, 'old'), 'TypeMissing');
  const version = {
    name: 'v1',
    served: true,
    storage: true,
    subresources: { scale: { specReplicasPath: '.spec.size', statusReplicasPath: '.status.size' } },
    schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
  };
  const spec = { group, scope: 'Namespaced', names: { kind: 'Pool', plural: 'pools' }, versions: [version] };
  await plane.client.create(CRDS, {
    apiVersion: CRDS.apiVersion,
    kind: CRDS.kind,
    metadata: { name: `pools.${group}` },
    spec,
  });
  await expectState(member, pool(2, 'old'), 'Applied');

  const report = () => {
    const entry = member.inventory.entries.get(objectKey(pool(2, 'old')))!;
    const { state, autoscaled, observedJson } = reportOf(entry, entry.owners[0]!);
    return { state, autoscaled, observed: JSON.parse(Buffer.from(observedJson ?? []).toString() || '{}') };
  };
  const scalers = {
    apiVersion: 'autoscaling/v2',
    kind: 'HorizontalPodAutoscaler',
    plural: 'horizontalpodautoscalers',
    namespaced: true,
  };
  const scaleTargetRef = { apiVersion: resource.apiVersion, kind: 'Pool', name: 'a' };
  await plane.client.create(scalers, {
    apiVersion: scalers.apiVersion,
    kind: scalers.kind,
    metadata: { namespace, name: 'a' },
    spec: { scaleTargetRef, maxReplicas: 9 },
  });
  await eventually(() => report().autoscaled);
  const change = (patch: object) => plane.client.patch(resource, { namespace, name: 'a' }, 'merge', patch);
  await change({ spec: { size: 5 } });
  await place(member, [pool(3, 'new')], { number: 2 });
  expect(await plane.client.get(resource, { namespace, name: 'a' })).toMatchObject({ spec: { size: 5, image: 'new' } });

  await stop(member);
  const writes = await countWrites(plane.client);
  member = await start();
  await expectState(member, pool(3, 'new'), 'Applied');
  await member.inventory.flush();
  expect(Object.keys(await writes()).filter((write) => /secrets|pools/.test(write))).toEqual([]);

  await change({ metadata: { annotations: { 'skein.dev/hold': 'true' } }, status: { size: 4 } });
  await eventually(() =>
    expect(report()).toMatchObject({ state: 'Held', observed: { spec: { size: 5 }, status: { size: 4 } } }),
  );
});

test('repairs by polling a type that it may write but not watch', async () => {
  const group = 'rbac.authorization.k8s.io';
  const grant = (kind: string, fields: object) =>
    plane.client.create(
      { apiVersion: `${group}/v1`, kind, plural: `${kind.toLowerCase()}s`, namespaced: false },
      { apiVersion: `${group}/v1`, kind, metadata: { name: 'unavailable' }, ...fields },
    );
  const rule = (resource: string, verbs: string[]) => ({ apiGroups: [''], resources: [resource], verbs });
  await grant('ClusterRole', { rules: [rule('secrets', ['*']), rule('configmaps', ['get', 'create', 'patch'])] });
  await grant('ClusterRoleBinding', {
    roleRef: { kind: 'ClusterRole', name: 'unavailable' },
    subjects: [{ kind: 'User', name: 'unavailable' }],
  });
  await ensureNamespace(client, namespace);
  const restricted = await KubeClient.connect({
    kubeconfig: await plane.kubeconfigFor('unavailable'),
    fieldManager: AGENT_MANAGER,
  });
  const member = await eventually(() => start('hub-1', restricted));
  await place(member, [settings('a')]);
  await edit(settings(), { data: { value: 'edited' } });
  await eventually(async () => expect((await live(settings())).data.value).toBe('a'));
  await stop(member);
  restricted.close();
});

test('repairs with the last good manifest while a newer one is refused, also after a restart', async () => {
  const first = await start();
  await place(first, [settings('good')]);
  first.assignments.assign(...offer([{ ...settings(), data: { 'not a key': '' } }], { number: 2 }));
  await expectState(first, settings(), 'ApplyFailed');
  await edit(settings(), { data: { value: 'edited' } });
  await eventually(async () => expect((await live(settings())).data).toEqual({ value: 'good' }));
  await stop(first);

  await plane.client.delete(CONFIG_MAPS, settings().metadata);
  const second = await start();
  await eventually(async () => expect((await live(settings())).data).toEqual({ value: 'good' }));
  await expectState(second, settings(), 'ApplyFailed');
  await place(second, [settings('fixed')], { number: 3 });
  expect(second.inventory.entries.get(objectKey(settings()))?.record?.json).toBeUndefined();
});

test('keeps the time at which drift was first seen across a restart', async () => {
  const driftOf = (member: Member) => member.inventory.ownerOf(objectKey(settings()), 'shop/app')?.result?.drift;
  const first = await start();
  await place(first, [settings()], { sync: { whenDrifted: 'Report' } });
  await edit(settings(), { data: { value: 'edited' } });
  await expectState(first, settings(), 'Drifted');
  const seen = driftOf(first);
  await stop(first);
  await eventually(() => Date.now() > Date.parse(seen![0].firstSeen) + 1000);
  const second = await start();
  await expectState(second, settings(), 'Drifted');
  expect(driftOf(second)).toEqual(seen);
});

test('Recreate never deletes for a change that was made on the member', async () => {
  const member = await start();
  await place(member, [settings()], { sync: { whenImmutable: 'Recreate' } });
  const edited = await edit(settings(), { data: { value: 'edited' }, immutable: true });
  const result = () => member.inventory.ownerOf(objectKey(settings()), 'shop/app')?.result;
  await eventually(() => expect(result()).toMatchObject({ state: 'Applied', drift: [{ path: '/data/value' }] }));
  expect(await live(settings())).toMatchObject({ data: edited['data'], metadata: { uid: edited.metadata.uid } });
});

describe('a Job does not run twice', () => {
  const JOBS = { apiVersion: 'batch/v1', kind: 'Job', plural: 'jobs', namespaced: true };
  const recreate = { sync: { whenImmutable: 'Recreate' } } as const;
  const task = (image = 'task:1', labels = {}) => ({
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { namespace, name: 'task' },
    spec: {
      ttlSecondsAfterFinished: 0,
      template: { metadata: { labels }, spec: { restartPolicy: 'Never', containers: [{ name: 'app', image }] } },
    },
  });
  const finish = async (member: Member) => {
    const now = new Date().toISOString();
    const conditions = ['SuccessCriteriaMet', 'Complete'].map((type) => ({ type, status: 'True' }));
    const status = { conditions, startTime: now, completionTime: now, succeeded: 1 };
    await plane.client.patch(JOBS, task().metadata, 'merge', { status }, { subresource: 'status' });
    await eventually(() => member.inventory.entries.get(objectKey(task()))?.record?.finished !== undefined);
  };
  const liveTask = () => plane.client.get(JOBS, task().metadata);

  test('when its refused replacement is undone after a restart', async () => {
    const first = await start();
    await place(first, [task()], recreate);
    await finish(first);
    await plane.client.delete(JOBS, task().metadata);
    first.assignments.assign(...offer([task('')], { ...recreate, number: 2 }));
    await expectState(first, task(), 'ApplyFailed');
    await stop(first);
    await place(await start(), [task()], { ...recreate, number: 3 });
    expect(await liveTask()).toBeUndefined();
  });

  test("when only its pod's labels have changed while the agent's state was lost", async () => {
    const first = await start();
    await place(first, [task()], recreate);
    await finish(first);
    await stop(first);
    const before = await liveTask();
    for (const { metadata } of await stateSecrets()) await plane.client.delete(SECRETS, metadata);
    const second = await start();
    second.assignments.assign(...offer([task('task:1', { chart: '2' })], recreate));
    await expectState(second, task(), 'ImmutableField');
    expect(await liveTask()).toEqual(before);
  });

  test('when the agent is killed as it creates it, and the member cleans it up meanwhile', async () => {
    await ensureNamespace(client, namespace);
    let crash: (() => Promise<void>) | undefined;
    const apply = client.apply.bind(client);
    const spy = jest.spyOn(client, 'apply').mockImplementation(async (...args) => {
      if (args[0].kind === 'Job') crash = await rememberState();
      return apply(...args);
    });
    const first = await start();
    await place(first, [task()]).finally(() => spy.mockRestore());
    await stop(first);
    await crash!();
    await plane.client.delete(JOBS, task().metadata);
    const second = await start();
    second.assignments.assign(...offer([task()]));
    await expectState(second, task(), 'ApplyFailed');
    expect(await liveTask()).toBeUndefined();
  });
});
