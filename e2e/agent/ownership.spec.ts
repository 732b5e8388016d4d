import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { PLACEMENT_BINDINGS } from '@skein/common';
import { PODS } from '@skein/kube';
import {
  apply,
  configMap,
  deployment,
  eventually,
  expectCondition,
  expectGone,
  expectMetric,
  expectObject,
  find,
  helm,
  job,
  memberCluster,
  newNamespace,
  patch,
  placement,
  read,
  remove,
  scratchDirectory,
  useFleet,
  type Reference,
} from '../support/index.ts';
import {
  container,
  expectAgentQuiet,
  expectManifest,
  place,
  removePlacementsAfterEach,
  sharedNamespace,
} from './member-state.ts';

const fleet = useFleet({ members: 1, controllers: 'workloads' });
removePlacementsAfterEach(fleet);

const east = () => fleet.member('east');
const uidOf = async (object: Reference) => (await read(east(), object)).metadata.uid;
const only = (name: string) => ({ resources: [{ kind: 'ConfigMap', name }] });

async function withdraw(placed: Reference) {
  await remove(fleet.hub, placed);
  await expectGone(fleet.hub, placed);
}

test('an object that was there first is refused, adopted only if the same, or adopted, and never deleted', async () => {
  const namespace = await sharedNamespace(fleet);
  const [same, other] = [configMap(namespace, 'same'), configMap(namespace, 'other')];
  await apply(east(), same, configMap(namespace, 'other', { colour: 'red' }));
  const before = await read(east(), other);
  const placed = placement(namespace);
  await apply(fleet.hub, same, other, placed);
  for (const object of [same, other]) await expectManifest(fleet, object, { state: 'AlreadyExists' });

  await patch(fleet.hub, placed, { spec: { sync: { whenAlreadyExists: 'AdoptIfSame' } } });
  await expectManifest(fleet, same, { state: 'Applied' });
  await expectManifest(fleet, other, { state: 'AlreadyExists', drift: [{ path: '/data/colour', found: '"red"' }] });
  expect(await read(east(), other)).toEqual(before);

  await patch(fleet.hub, placed, { spec: { sync: { whenAlreadyExists: 'Adopt' } } });
  await expectObject(east(), other, { data: { colour: 'blue' } });
  await withdraw(placed);
  expect(await uidOf(other)).toBe(before.metadata.uid);
  expect((await read(east(), other)).metadata.labels).not.toHaveProperty(['skein.dev/hub']);
});

test('adopting what Helm installed restarts no pod, and a variable dropped later goes', async () => {
  const namespace = await sharedNamespace(fleet);
  const web = deployment(namespace);
  const kept = { name: 'KEPT', value: '1' };
  web.spec.template.spec.containers[0].env = [kept, { name: 'DROPPED', value: '1' }];
  const chart = scratchDirectory('chart');
  mkdirSync(join(chart, 'templates'));
  writeFileSync(join(chart, 'Chart.yaml'), JSON.stringify({ apiVersion: 'v2', name: 'web', version: '1.0.0' }));
  writeFileSync(join(chart, 'templates/web.yaml'), JSON.stringify(web, undefined, 2));
  await helm(east(), ['install', 'web', chart, '-n', namespace]);
  await expectObject(east(), web, { status: { readyReplicas: 1 } });
  const pods = async () => (await east().client.list(PODS, { namespace })).map(({ metadata }) => metadata.uid);
  const before = await pods();

  await expectCondition(fleet.hub, await place(fleet, [web], { sync: { whenAlreadyExists: 'AdoptIfSame' } }), 'Ready');
  expect(await pods()).toEqual(before);
  await patch(fleet.hub, web, container({ env: [kept] }));
  await expectObject(east(), web, container({ env: [kept] }));
});

test('a dry run reports the differences, and neither writes, adopts nor removes', async () => {
  const namespace = await sharedNamespace(fleet);
  const [existing, absent] = [configMap(namespace, 'existing'), configMap(namespace, 'absent')];
  await apply(east(), configMap(namespace, 'existing', { colour: 'red' }));
  const before = await read(east(), existing);
  const placed = placement(namespace, 'app', { sync: { dryRun: true, whenAlreadyExists: 'Adopt' } });
  await apply(fleet.hub, existing, absent, placed);
  await expectManifest(fleet, existing, {
    state: 'DryRun',
    drift: [{ path: '/data/colour', wanted: '"blue"', found: '"red"' }],
  });
  await expectManifest(fleet, absent, { state: 'DryRun', message: expect.stringContaining('would be created') });
  await withdraw(placed);
  expect([await read(east(), existing), await find(east(), absent)]).toEqual([before, undefined]);
});

test('an immutable field is named; Recreate replaces the object, but never with an invalid one', async () => {
  const task = job(await newNamespace(fleet.hub));
  const placed = await place(fleet, [task]);
  const uid = await uidOf(task);
  const override = (fields: object) => ({ overrides: [{ patch: container(fields) }] });
  await patch(fleet.hub, placed, { spec: override({ image: 'example.com/app:2' }) });
  await expectManifest(fleet, task, { state: 'ImmutableField', message: expect.stringContaining('spec.template') });

  await patch(fleet.hub, placed, { spec: override({ imagePullPolicy: 'Sometimes' }) });
  await eventually(() =>
    expect(
      east()
        .agent.log()
        .match(/spec\.template cannot be changed/g),
    ).toHaveLength(2),
  );
  await patch(fleet.hub, placed, { spec: { sync: { whenImmutable: 'Recreate' } } });
  await expectManifest(fleet, task, { state: 'ApplyFailed', message: expect.stringContaining('imagePullPolicy') });
  expect(await uidOf(task)).toBe(uid);

  await patch(fleet.hub, placed, { spec: override({ image: 'example.com/app:3' }) });
  expect((await expectObject(east(), task, container({ image: 'example.com/app:3' }))).metadata.uid).not.toBe(uid);
});

test('a Job that finished and was cleaned up is still reported, and never runs again', async () => {
  const task = job(await newNamespace(fleet.hub), 'task', { spec: { ttlSecondsAfterFinished: 0 } });
  const placed = await place(fleet, [task]);
  await expectCondition(fleet.hub, task, 'Complete');
  await expectGone(east(), task);
  const expectNoPods = async () =>
    expect(await east().client.list(PODS, { namespace: task.metadata.namespace })).toEqual([]);
  await eventually(expectNoPods);
  await expectAgentQuiet(east());
  await east().agent.restart('kill');
  await patch(fleet.hub, task, { metadata: { labels: { changed: 'yes' } } });
  await apply(fleet.hub, configMap(task.metadata.namespace ?? ''));
  await expectManifest(fleet, configMap(task.metadata.namespace ?? ''), { state: 'Applied' });
  await expectCondition(fleet.hub, placed, 'Ready');
  await expectNoPods();
  await expectMetric(east().agent, /^skein_agent_applies_total/, 1);
});

test('reports the failing pods of a workload', async () => {
  const web = deployment(await newNamespace(fleet.hub), 'web', { replicas: 4, image: 'example.com/missing:1' });
  await place(fleet, [web]);
  const pod = { name: expect.stringMatching(/^web-/), container: 'app', reason: 'ImagePullBackOff' };
  await expectManifest(fleet, web, { state: 'Applied', pods: [pod, pod, pod] });
});

test('a shared object stays until its last placement goes, and the incumbent wins a disagreement', async () => {
  const namespace = await newNamespace(fleet.hub);
  const settings = configMap(namespace);
  const first = await place(fleet, [settings]);
  const uid = await uidOf(settings);
  const second = placement(namespace, 'second', {
    ...only('settings'),
    overrides: [{ patch: { data: { colour: 'red' } } }],
  });
  await apply(fleet.hub, second);
  await expectCondition(fleet.hub, second, 'Synchronized', { status: 'False', reason: 'Conflict' });
  expect((await read(east(), settings)).data.colour).toBe('blue');

  await patch(fleet.hub, second, { spec: { overrides: null } });
  await patch(fleet.hub, settings, { data: { colour: 'green' } });
  await expectObject(east(), settings, { data: { colour: 'green' } });
  await expectCondition(fleet.hub, second, 'Synchronized');
  await withdraw(first);
  expect(await uidOf(settings)).toBe(uid);
  await withdraw(second);
  expect(await find(east(), settings)).toBeUndefined();
});

test('Keep releases objects, which are resumed without recreation and deleted as ours later', async () => {
  const settings = configMap(await newNamespace(fleet.hub), 'settings', { colour: 'blue', size: 'large' });
  await withdraw(await place(fleet, [settings], { sync: { whenRemoved: 'Keep' } }));
  const uid = await uidOf(settings);

  const placed = await place(fleet, [configMap(settings.metadata.namespace ?? '')]);
  const { metadata, data } = await read(east(), settings);
  expect([metadata.uid, Object.keys(metadata.labels ?? {}), data]).toEqual([
    uid,
    ['skein.dev/hub'],
    { colour: 'blue' },
  ]);
  await withdraw(placed);
  expect(await find(east(), settings)).toBeUndefined();
});

test('claims and namespaces outlive their placement unless annotated, and so does what is annotated Keep', async () => {
  const namespace = await newNamespace(fleet.hub);
  const metadata = (name: string, fate?: string) => ({
    namespace,
    name,
    annotations: fate ? { 'skein.dev/when-removed': fate } : {},
  });
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  const claim = (name: string, fate?: string) => ({
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: metadata(name, fate),
    spec,
  });
  const objects = [
    claim('data'),
    claim('cache', 'Delete'),
    { ...configMap(namespace), metadata: metadata('kept', 'Keep') },
  ];
  await withdraw(await place(fleet, objects));
  const remaining = await Promise.all(
    [...objects, { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } }].map((object) =>
      find(east(), object),
    ),
  );
  expect(remaining.map((live) => live !== undefined && !live.metadata.deletionTimestamp)).toEqual([
    true,
    false,
    true,
    true,
  ]);
});

test('Keep counts although the member was away from before the annotation until after the deletion', async () => {
  const namespace = await newNamespace(fleet.hub);
  const [kept, deletedOnHub, plain] = ['kept', 'deleted', 'plain'].map((name) => configMap(namespace, name));
  const placed = await place(fleet, [kept, deletedOnHub, plain]);
  await east().agent.stop();
  for (const object of [kept, deletedOnHub])
    await patch(fleet.hub, object, { metadata: { annotations: { 'skein.dev/when-removed': 'Keep' } } });
  await remove(fleet.hub, deletedOnHub);
  await remove(fleet.hub, placed);
  await east().agent.start();
  await expectGone(fleet.hub, placed);
  const remaining = await Promise.all([kept, deletedOnHub, plain].map((object) => find(east(), object)));
  expect(remaining.map((live) => live?.metadata.name)).toEqual(['kept', 'deleted', undefined]);
});

test('an object that someone recreated before it was pruned is left alone', async () => {
  const settings = configMap(await newNamespace(fleet.hub));
  const placed = await place(fleet, [settings]);
  await east().agent.stop();
  const { labels } = (await read(east(), settings)).metadata;
  await remove(east(), settings);
  await apply(east(), { ...settings, metadata: { ...settings.metadata, labels } });
  const uid = await uidOf(settings);
  await remove(fleet.hub, placed);
  // A hub that had yet to see the deletion would rightly have the agent take the object over.
  await eventually(async () => {
    const bindings = await fleet.hub.client.list(PLACEMENT_BINDINGS, { namespace: settings.metadata.namespace });
    expect(bindings).toMatchObject([{ spec: { removal: 'Delete' } }]);
  });
  await east().agent.start();
  await expectGone(fleet.hub, placed);
  expect(await uidOf(settings)).toBe(uid);
});

test('a cluster that leaves keeping its workloads resumes them when it joins again', async () => {
  const web = deployment(await newNamespace(fleet.hub));
  const placed = await place(fleet, [web]);
  const uid = await uidOf(web);
  await patch(fleet.hub, memberCluster('east'), { spec: { leaving: 'Keep' } });
  await expectObject(east(), web, { metadata: { labels: { 'skein.dev/released-by': expect.any(String) } } });
  await remove(fleet.hub, memberCluster('east'));
  await eventually(() => expect(east().agent.log()).toContain('kubectl skein token create --cluster-name east'));

  writeFileSync(east().tokenFile, await fleet.createToken({ clusterName: 'east' }));
  await expectObject(east(), web, { metadata: { uid, labels: { 'skein.dev/hub': expect.any(String) } } });
  await expectCondition(fleet.hub, placed, 'Ready');
});
