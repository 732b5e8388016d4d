import { expect, test } from '@jest/globals';
import { ANNOTATIONS, HELM, Hooks_Step, objectKey } from '@skein/common';
import type { KubeObject } from '@skein/kube';
import { recordSecret, type RecordOptions } from '../helm/record.fixture.ts';
import { outcomeOf } from '../steps/hook-copy.ts';
import { NAMES, sent, web, WEB, World } from './world.fixture.ts';

const annotations = { [HELM.releaseName]: 'shop', [HELM.releaseNamespace]: 'shop' };
const owned = (object: KubeObject) => ({ ...object, metadata: { ...object.metadata, annotations } });
const app = (image: string) => owned(web(image, 1, 'none'));
const settings = (tag: string, name = 'settings') =>
  owned({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace: 'shop', name }, data: { tag } });
const [SETTINGS, EXTRA] = ['/ConfigMap/shop/settings', '/ConfigMap/shop/extra'];

function record(version: number, objects: KubeObject[], more: RecordOptions = {}) {
  return recordSecret({ version, manifest: objects.map((each) => JSON.stringify(each)).join('\n---\n'), ...more });
}

function installed(spec: object = {}, more: RecordOptions = {}) {
  const world = new World({ resources: [{ helmRelease: { name: 'shop' } }], ...spec });
  const objects = [app('v1'), settings('1')];
  world.objects = [...objects, record(1, objects, more)];
  world.settle();
  return world;
}

function write(world: World, object: KubeObject) {
  world.objects = [...world.objects.filter((each) => objectKey(each) !== objectKey(object)), object];
  world.edited.add(objectKey(object));
  return world.step();
}

test('a Helm revision becomes a revision with its last object, under any leader', () => {
  const world = installed();
  write(world, record(2, [app('v2'), settings('2')], { status: 'pending-upgrade' }));
  write(world, settings('2'));
  world.newLeader();
  expect([world.step(), world.step()].map(({ latest }) => latest?.spec.revision)).toEqual([1, 1]);
  expect(write(world, app('v2')).latest?.spec).toMatchObject({ revision: 2, release: { version: 2 } });
});

test('a lost record, or a misspelt name, takes nothing off clusters', () => {
  const [lost, misspelt] = [installed(), installed()];
  lost.objects.pop();
  lost.newLeader();
  misspelt.placement.spec.resources = [{ helmRelease: { name: 'shpo' } }];
  misspelt.newLeader();
  const plans = [lost.settle(), misspelt.settle()];
  expect(plans.map((made) => WEB in sent(made).east)).toEqual([true, true]);
  expect(plans.map(({ steps }) => steps?.faults[0]?.reason)).toEqual(['ReleaseIncomplete', 'NothingSelected']);
});

test("a Placement runs a hook that grants rights only under a service account, since anyone may write Helm's record", () => {
  const hookType = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'RoleBinding' };
  const withGrant: RecordOptions = { hookType, hooks: { grant: ['pre-install', 'Succeeded'] } };
  const [refused, allowed] = [{}, { sync: { serviceAccountName: 'deployer' } }].map((spec) =>
    installed(spec, withGrant).step(),
  );
  expect(refused.selection.faults).toMatchObject([
    { reason: 'ReleaseIncomplete', message: expect.stringContaining('RoleBinding shop/grant') },
  ]);
  expect([refused, allowed].map(({ targets }) => targets.get('east')?.steps?.message?.hooks?.length)).toEqual([0, 1]);
});

test('a data source that is a hook goes to no cluster', () => {
  const hookType = { apiVersion: 'v1', kind: 'Secret' };
  const hooks: RecordOptions['hooks'] = {
    'db-west': ['pre-install', 'Succeeded'],
    other: ['pre-install', 'Succeeded'],
  };
  const overrides = [{ resources: [{ kind: 'Secret', name: 'db' }], dataFrom: { name: 'db-${cluster.name}' } }];
  const { message } = installed({ overrides }, { hookType, hooks }).step().targets.get('east')!.steps!;
  expect(message?.hooks?.map(({ key }) => key)).toEqual(['/Secret/shop/other']);
});

/** Revision 2 has added an object, and then its record is deleted. */
function withoutLatestRecord(earlierStatus: string) {
  const world = installed();
  const objects = [app('v2'), settings('1'), settings('1', 'extra')];
  world.objects = [...objects, record(1, [app('v1'), settings('1')], { status: earlierStatus }), record(2, objects)];
  world.newLeader();
  world.settle();
  world.objects.pop();
  world.newLeader();
  return world;
}

test.each(['deployed', 'superseded'])('a lost record does not bring back the %s one before it', (status) => {
  const made = withoutLatestRecord(status).settle();
  expect(Object.keys(sent(made).east)).toContain(EXTRA);
  expect(made.steps?.hold?.reason).toBe('ReleaseIncomplete');
});

test('a revision that takes the number of a deleted one has its own hooks', () => {
  const world = withoutLatestRecord('deployed');
  const hooks: RecordOptions['hooks'] = { migrate: ['pre-upgrade', 'Succeeded'] };
  write(world, record(2, [app('v3'), settings('1')], { begun: 3, hooks }));
  write(world, app('v3'));
  const made = world.settle();
  expect(made.targets.get('east')?.steps?.message?.hooks).toHaveLength(1);
  expect(sent(made).east[WEB].spec.template.spec.containers[0].image).toBe('v2');
});

test('a failed upgrade removes nothing that Helm has not deleted', () => {
  const world = installed();
  write(world, record(2, [app('v1')], { status: 'failed' }));
  const made = world.settle();
  expect(Object.keys(sent(made).east)).toContain(SETTINGS);
  expect(made.steps?.hold?.reason).toBe('ReleaseIncomplete');
});

test('an upgrade that stops before it has created an object is not sent, however long it is quiet', () => {
  const world = installed();
  write(world, record(2, [app('v2'), settings('1', 'extra')], { status: 'pending-upgrade' }));
  write(world, app('v2'));
  world.settle();
  world.newLeader();
  const made = world.settle();
  expect(Object.keys(sent(made).east)).toContain(SETTINGS);
  expect([made.latest?.spec.revision, made.steps?.hold?.reason]).toEqual([1, 'Progressing']);
});

test('an uninstallation has no stages, but later changes to the other objects do', () => {
  const world = installed({
    resources: [{ helmRelease: { name: 'shop' } }, { kind: 'Deployment' }],
    rollout: { stages: [{ name: 'canary', clusters: { names: ['east'] } }] },
  });
  world.objects = [web('v1', 1, 'none')];
  world.newLeader();
  expect(Object.values(sent(world.settle())).map(Object.keys)).toEqual([[WEB], [WEB], [WEB]]);
  write(world, web('broken', 1, 'none'));
  const clusters = sent(world.settle());
  expect(NAMES.map((name) => clusters[name][WEB].spec.template.spec.containers[0].image)).toEqual([
    'broken',
    'v1',
    'v1',
  ]);
});

test('a lost record keeps what only hooks use, until that is deleted', () => {
  const hookBody = 'spec: {template: {spec: {containers: [{name: a, envFrom: [{secretRef: {name: login}}]}]}}}';
  const world = installed({}, { hooks: { drain: ['pre-delete'] }, hookBody });
  const login = { apiVersion: 'v1', kind: 'Secret', metadata: { namespace: 'shop', name: 'login' } };
  const keys = () => {
    world.newLeader();
    return Object.keys(sent(world.settle()).east).sort();
  };
  world.objects.unshift(login);
  expect(keys()).toEqual([SETTINGS, objectKey(login), WEB]);
  world.objects.pop();
  expect(keys()).toEqual([SETTINGS, objectKey(login), WEB]);
  world.objects.shift();
  expect(keys()).toEqual([SETTINGS, WEB]);
});

test('an object that is deleted on the hub leaves clusters, and the release is incomplete until it is back', () => {
  const world = installed();
  world.objects.splice(1, 1);
  world.newLeader();
  expect(world.step().steps?.faults).toMatchObject([{ reason: 'Progressing' }]);
  const made = world.settle();
  expect(Object.keys(sent(made).east)).toEqual([WEB]);
  expect(made.steps?.faults).toMatchObject([
    { reason: 'ReleaseIncomplete', message: expect.stringContaining('ConfigMap shop/settings') },
  ]);
  world.objects.push(settings('1'));
  world.newLeader();
  expect(world.settle().steps?.faults).toEqual([]);
});

test('a frozen cluster runs no hook that Helm waits for and does not answer for it, unless that revision is let through', () => {
  const world = installed();
  world.objects.push({
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { namespace: 'shop', name: 'migrate', uid: 'uid' },
  });
  const hooks: RecordOptions['hooks'] = { migrate: ['pre-upgrade', 'Running'] };
  world.objects.push(record(2, [app('v2'), settings('1')], { status: 'pending-upgrade', hooks }));
  const allowing = (revision: string) => {
    const east = {
      metadata: { name: 'east', annotations: { [ANNOTATIONS.allowRevision]: revision } },
      spec: { frozen: true },
    };
    world.more = { clusters: new Map([...world.inputs().clusters, ['east', east]]) };
    world.newLeader();
    const { targets, steps } = world.settle();
    const running = NAMES.filter((name) => targets.get(name)?.steps?.message?.step === Hooks_Step.BEFORE);
    return { running, ...steps?.copies[0] };
  };
  expect(allowing('shop/app/1')).toMatchObject({
    running: ['north', 'west'],
    clusters: ['north', 'west'],
    frozen: ['east'],
  });
  expect(allowing('shop/app/2')).toMatchObject({ running: NAMES, clusters: NAMES });
});

test('a release is whole without a Job that has gone', () => {
  const world = installed();
  const job = { apiVersion: 'batch/v1', kind: 'Job', metadata: { name: 'seed' } };
  write(world, record(1, [app('v1'), settings('1'), job]));
  const { selection, steps } = world.settle();
  expect([selection.release?.absent, steps?.faults]).toEqual([['batch/Job/shop/seed'], []]);
});

test.each<[string, number, RecordOptions, string]>([
  ['looks past 100 failed records without parsing their YAML', 100, { manifest: '[' }, 'no hold'],
  ['looks past no more failed records', 101, {}, 'more than 100'],
  ['looks past no more than 64 MiB of failed records', 3, { chart: { pad: 'x'.repeat(22 << 20) } }, '64 MiB of them'],
])('%s', (_, count, more, cause) => {
  const world = installed();
  const failed: RecordOptions = { status: 'failed', begun: 2, hooks: { migrate: ['pre-upgrade', 'Failed'] }, ...more };
  for (let index = 0; index < count; index++) world.objects.push(recordSecret({ version: index + 2, ...failed }));
  world.newLeader();
  const made = world.settle();
  expect(made.steps?.hold?.message ?? 'no hold').toContain(cause);
  expect(Object.keys(sent(made).east).sort()).toEqual([SETTINGS, WEB]);
});

test.each([
  [
    'uninstalling',
    'pre-delete',
    { succeeded: true, message: 'Done on no cluster, and still to be run on east, north, west' },
  ],
  ['pending-upgrade', 'pre-upgrade', undefined],
])('with no cluster reachable, Helm waits for a hook unless it uninstalls: %s', (status, event, outcome) => {
  const world = installed();
  world.objects.push({
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { namespace: 'shop', name: 'drain', uid: 'uid' },
  });
  world.objects.push(record(2, [app('v1'), settings('1')], { status, hooks: { drain: [event, 'Running'] } }));
  for (const member of world.members.values()) member.liveness = 'Silent';
  world.newLeader();
  const { key, steps } = world.settle();
  expect(steps?.copies.map((copy) => outcomeOf(key, copy, world.inputs().members))).toEqual([outcome]);
});
