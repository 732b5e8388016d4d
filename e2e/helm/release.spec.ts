import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { PLACEMENT_BINDINGS, PLACEMENTS, RESOURCE_SNAPSHOTS, UNINSTALL_FINALIZER, WORKS } from '@skein/common';
import { discover } from '@skein/kube';
import { parse } from 'yaml';
import { across, bindingOn, expectAcross, expectOn, expectReason, image, snapshots } from '../placement/support.ts';
import {
  apply,
  clusterPlacement,
  configMap,
  deployment,
  eventually,
  expectCondition,
  expectGone,
  expectObject,
  expectUntilSettled,
  find,
  helm,
  job,
  newNamespace,
  patch,
  placement,
  read,
  remove,
  skein,
  useFleet,
  type AnyObject,
} from '../support/index.ts';
import { chart, History } from './support.ts';

const fleet = useFleet({ members: 2, controllers: 'workloads', hubArgs: ['--status-grace', '2s'] });

let east: History;
let west: History;

beforeAll(() => {
  [east, west] = [new History(fleet.member('east')), new History(fleet.member('west'))];
});
afterAll(() => [east, west].forEach((history) => history?.stop()));

const object = (apiVersion: string, kind: string, name: string, namespace?: string): AnyObject => ({
  apiVersion,
  kind,
  metadata: { name, namespace },
});

/** Waits until exactly this has happened on each cluster since the last call. */
async function expectHistory(namespace: string, onEast: string[], onWest: string[] = onEast) {
  await eventually(() =>
    expect({ east: east.of(namespace), west: west.of(namespace) }).toEqual({ east: onEast, west: onWest }),
  );
  for (const history of [east, west]) history.clear();
}

describe('a release with hooks, under a canary', () => {
  let namespace: string;
  let app: AnyObject;
  const run = (words: string) => helm.try(fleet.hub, `${words} -n ${namespace} --timeout 80s`);
  const succeed = async (words: string) => expect(await run(words)).toMatchObject({ code: 0 });
  const upgrade = (values: string) => `upgrade shop ${chart('shop')} --set ${values}`;
  const plugin = (words: string) => skein(fleet.hub, `${words} -n ${namespace}`);
  const revision = async () => (await read(fleet.hub, app)).status.revision;
  const upgraded = (tag: string) => [
    `migrate:${tag}-ok`,
    'migrate done',
    `app:${tag}`,
    `smoke:${tag}-ok`,
    'smoke done',
  ];
  const installed = (tag: string) => [`migrate:${tag}-ok`, 'migrate done', `app:${tag}`, `seed:${tag}`, 'seed done'];
  const approve = async (number: number) => {
    await expectReason(fleet, app, 'AwaitingApproval', `revision ${number} `);
    await plugin('rollout approve shop');
  };

  beforeAll(async () => {
    namespace = await newNamespace(fleet.hub);
    app = placement(namespace, 'shop');
  });

  test('is one revision, with its hooks around its objects', async () => {
    await plugin('place --helm-release shop --kind Placement --clusters east --canary east');
    await expectReason(fleet, app, 'NothingSelected', 'Helm has no release shop');
    await succeed(`install shop ${chart('shop')} --wait`);
    await expectHistory(namespace, installed('1'), []);
    await approve(1);
    await expectReason(fleet, app, 'Ready', 'revision 1 ');
    // Delete policies and the TTL hold on the member, and what a hook makes for the application stays.
    await expectGone(fleet.member('east'), object('v1', 'ServiceAccount', 'migrator', namespace));
    await expectGone(fleet.member('east'), job(namespace, 'seed'));
    await expectOn(fleet, object('v1', 'Secret', 'certificate', namespace), ['east']);
  });

  test('runs the install hooks on a cluster that joins later', async () => {
    await succeed(upgrade('tag=2'));
    await approve(2);
    await expectHistory(namespace, upgraded('2'), []);
    await patch(fleet.hub, app, { spec: { clusters: null } });
    await expectReason(fleet, app, 'Ready', 'revision 2 is applied and healthy on 2 clusters');
    await expectHistory(namespace, [], installed('2'));
    await expectOn(fleet, object('v1', 'Secret', 'certificate', namespace), ['east', 'west']);
  });

  test('migrates each cluster when its stage comes, after one approval, while Helm waits', async () => {
    const upgrading = run(`${upgrade('tag=3,legacy=false')} --wait`);
    await expectReason(fleet, app, 'AwaitingApproval', 'revision 3 ');
    await expectHistory(namespace, upgraded('3'), []);
    await approve(3);
    expect(await upgrading).toMatchObject({ code: 0 });
    await expectReason(fleet, app, 'Ready', 'revision 3 ');
    await expectHistory(namespace, [], upgraded('3'));
    await expectOn(fleet, configMap(namespace, 'legacy'), []);
    await expectOn(fleet, configMap(namespace, 'archive'), ['east', 'west']);
    expect(await plugin('rollout history shop')).toMatch(/^3 .* Helm revision 3/m);
  });

  test('fails Helm when a hook fails in the first stage, and changes nothing', async () => {
    expect(await run(upgrade('tag=4,legacy=false,migration=broken'))).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('pre-upgrade hooks failed'),
    });
    await expectReason(fleet, app, 'HookFailed', `Job ${namespace}/migrate on east`);
    await eventually(async () => expect(await plugin('why placement/shop')).toMatch(/on east: Job \S+migrate/));
    await expectHistory(namespace, ['migrate:4-broken'], []);
    expect(await revision()).toBe(3);
  });

  test('keeps a later cluster at its revision while its hook fails, until a retry', async () => {
    const mend = fleet.member('west').node?.set('Fail', { namespace, image: 'example.com/migrate:5-ok' });
    await succeed(upgrade('tag=5,legacy=false'));
    await approve(4);
    await expectReason(fleet, app, 'HookFailed', `Job ${namespace}/migrate on west`);
    await expectHistory(namespace, upgraded('5'), ['migrate:5-ok']);
    mend?.();
    await plugin('rollout retry shop');
    await expectReason(fleet, app, 'Ready');
    await expectHistory(namespace, [], upgraded('5'));
  });

  test('comes back whole with --rollback-on-failure, and only where it had gone', async () => {
    expect(await run(`${upgrade('tag=6,legacy=false,smoke=broken')} --rollback-on-failure`)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('has been rolled back'),
    });
    await expectHistory(
      namespace,
      ['migrate:6-ok', 'migrate done', 'app:6', 'smoke:6-broken', 'revert:5', 'revert done', 'app:5'],
      [],
    );
    await approve(6);
    await expectReason(fleet, app, 'Ready', 'revision 6 ');
    await expectHistory(namespace, []);
  });

  test('comes back whole with rollout undo', async () => {
    await succeed(upgrade('tag=8,legacy=true'));
    await expectReason(fleet, app, 'AwaitingApproval', 'revision 7 ');
    await expectHistory(namespace, upgraded('8'), []);
    await plugin('rollout undo shop --yes');
    await expectHistory(namespace, ['revert:5', 'revert done', 'app:5'], []);
    await expectOn(fleet, configMap(namespace, 'legacy'), []);
  });

  test('is rolled back by onFailure, which fails Helm', async () => {
    fleet.member('east').node?.set('Fail', { namespace, image: 'example.com/app:81' });
    await patch(fleet.hub, app, { spec: { rollout: { onFailure: 'Rollback' } } });
    expect(await run(`${upgrade('tag=81')} --wait`)).toMatchObject({
      code: 1,
      stderr: expect.not.stringContaining('deadline exceeded'),
    });
    await expectReason(fleet, app, 'RolledBack', 'Pinned: the Helm release shop');
    await expectHistory(namespace, ['migrate:81-ok', 'migrate done', 'app:81', 'revert:5', 'revert done', 'app:5'], []);
  });

  test('runs helm test on every cluster, and scales without a hook', async () => {
    await patch(fleet.hub, app, { spec: { rollout: null } });
    await succeed(upgrade('tag=9'));
    await expectHistory(namespace, upgraded('9'));
    await succeed('test shop');
    await expectAcross(fleet, object('v1', 'Pod', 'probe', namespace), (pod) => pod.status.phase, {
      east: 'Succeeded',
      west: 'Succeeded',
    });
    const mend = fleet.member('west').node?.set('Fail', { namespace, image: 'example.com/probe:ok' });
    expect(await run('test shop')).toMatchObject({ code: 1 });
    mend?.();
    await patch(fleet.hub, deployment(namespace), { spec: { replicas: 2 } });
    await expectObject(fleet.hub, deployment(namespace), { status: { readyReplicas: 2 } });
    await expectReason(fleet, app, 'Ready');
    await expectHistory(namespace, []);
  });

  test('is uninstalled when reachable clusters are clean, and from the other when it returns', async () => {
    const removed = ['drain:9', 'drain done', 'web gone', 'sweep:9', 'sweep done'];
    const held = { metadata: { finalizers: ['example.com/slow'] } };
    const settings = configMap(namespace, 'settings');
    await expectObject(fleet.hub, configMap(namespace, 'legacy'), { metadata: { finalizers: [UNINSTALL_FINALIZER] } });
    await patch(fleet.member('east'), settings, held);
    fleet.member('west').link?.cut();
    const uninstalling = helm.start(fleet.hub, `uninstall shop -n ${namespace} --wait --timeout 80s`);
    await expectObject(fleet.member('east'), settings, { metadata: { deletionTimestamp: expect.any(String) } });
    await expectUntilSettled(
      fleet,
      async () => !(await find(fleet.hub, job(namespace, 'sweep'))) && uninstalling.running,
      ['east'],
    );
    await patch(fleet.member('east'), settings, { metadata: { finalizers: null } });
    expect(await uninstalling.result).toMatchObject({ code: 0 });
    await expectHistory(namespace, removed, []);
    fleet.member('west').link?.restore();
    await expectHistory(namespace, [], removed);
    await expectCondition(fleet.hub, app, 'Ready', { status: 'True', reason: 'Uninstalled' });
    await expectOn(fleet, configMap(namespace, 'archive'), ['east', 'west']);
  });
});

test('runs the upgrade hooks once on a cluster that missed upgrades, and takes over a placed release without any', async () => {
  const namespace = await newNamespace(fleet.hub);
  const app = placement(namespace, 'shop', { resources: [{ kind: 'Deployment' }, { kind: 'Service' }] });
  const run = (words: string) => helm(fleet.hub, `${words} ${chart('shop')} -n ${namespace} --timeout 80s`);
  await run('install shop --no-hooks');
  await apply(fleet.hub, app);
  await expectHistory(namespace, ['app:1']);
  expect((await skein.try(fleet.hub, 'check')).stdout).toContain(
    `No Placement names the Helm release ${namespace}/shop`,
  );
  // The override gives each release the same node port, which the hub could give to only one of them.
  const overrides = [
    { resources: [{ kind: 'Service' }], patch: { spec: { ports: [{ port: 80, nodePort: 30_080 }] } } },
  ];
  await apply(fleet.hub, placement(namespace, 'shop', { resources: [{ helmRelease: { name: 'shop' } }], overrides }));
  await expectReason(fleet, app, 'Ready');
  await expectAcross(fleet, object('v1', 'Service', 'web', namespace), ({ spec }) => spec.ports[0].nodePort, {
    east: 30_080,
    west: 30_080,
  });

  await fleet.member('west').agent.stop();
  for (const tag of [2, 3]) await run(`upgrade shop --set tag=${tag}`);
  await fleet.member('west').agent.start();
  await expectReason(fleet, app, 'Ready');
  const upgraded = (tag: number) => [
    `migrate:${tag}-ok`,
    'migrate done',
    `app:${tag}`,
    `smoke:${tag}-ok`,
    'smoke done',
  ];
  await expectHistory(namespace, [...upgraded(2), ...upgraded(3)], upgraded(3));

  await remove(fleet.hub, app);
  await expectOn(fleet, job(namespace, 'migrate'), []);
  await eventually(async () =>
    expect((await read(fleet.hub, configMap(namespace, 'legacy'))).metadata.finalizers).toBeUndefined(),
  );
});

test('orders plain manifests by hooks, and placements by dependsOn', async () => {
  const namespace = await newNamespace(fleet.hub);
  const hook = (name: string, when: string) => {
    const { metadata, spec, ...rest } = job(namespace, name, { image: `example.com/${name}:1` });
    spec.template.spec.containers[0].envFrom = [{ configMapRef: { name: 'script' } }];
    return { ...rest, spec, metadata: { ...metadata, annotations: { 'skein.dev/hook': when } } };
  };
  const db = (spec: object = {}) => placement(namespace, 'db', { resources: [{ name: 'db' }], ...spec });
  const app = placement(namespace, 'app', {
    resources: [{ kind: 'Job' }, { name: 'web' }],
    dependsOn: [{ name: 'db' }],
    hooks: [
      { resources: [{ name: 'schema' }], run: 'Once' },
      { resources: [{ name: 'notify' }], run: 'Never' },
    ],
  });
  const database = deployment(namespace, 'db', { image: 'example.com/db:1' });
  const hooks = [hook('schema', 'Before'), hook('warm', 'After'), hook('notify', 'After')];
  await apply(fleet.hub, configMap(namespace, 'script'), ...hooks, deployment(namespace), database, app);
  await expectReason(fleet, app, 'DependencyMissing', `Placement ${namespace}/db`);
  await apply(fleet.hub, db({ dependsOn: [{ name: 'app' }] }));
  await expectReason(fleet, app, 'DependencyCycle');

  const mend = fleet.member('west').node?.set('Hold', { namespace, image: 'example.com/db:1' });
  await apply(fleet.hub, db());
  await expectHistory(namespace, ['db:1', 'schema:1', 'schema done', 'app:1', 'warm:1', 'warm done'], ['db:1']);
  await expectReason(fleet, app, 'WaitingForDependency', 'west');
  mend?.();
  await expectReason(fleet, app, 'Ready');
  await expectHistory(namespace, [], ['app:1', 'warm:1', 'warm done']);
  await expectCondition(fleet.hub, job(namespace, 'warm'), 'Complete');
  expect(await snapshots(fleet, namespace)).toHaveLength(2);

  await remove(fleet.hub, db());
  await expectReason(fleet, db(), 'Withdrawing', `Placement ${namespace}/app, which depends on it`);
  expect(await across(fleet, database, image)).toEqual({ east: 'example.com/db:1', west: 'example.com/db:1' });
  await remove(fleet.hub, app);
  await expectHistory(namespace, ['web gone', 'db gone']);
});

test('runs the hooks of a rewind on a cluster that is ahead of a restored hub, and none before it', async () => {
  const namespace = await newNamespace(fleet.hub);
  const hooks = Object.entries({ schema: 'Before', warm: 'After' }).map(([name, when]) => {
    const { metadata, ...rest } = job(namespace, name, { image: `example.com/${name}:1` });
    return { ...rest, metadata: { ...metadata, annotations: { 'skein.dev/hook': when } } };
  });
  const app = placement(namespace, 'app', {
    resources: [{ kind: 'Job' }, { name: 'web' }],
    hooks: [{ resources: [{ name: 'schema' }], run: 'Once' }],
  });
  const web = (tag: number) => deployment(namespace, 'web', { image: `example.com/app:${tag}` });
  const own = (tag: number) => [`app:${tag}`, 'warm:1', 'warm done'];
  await apply(fleet.hub, ...hooks, web(2), app);
  await expectHistory(namespace, ['schema:1', 'schema done', ...own(2)], own(2));
  await expectReason(fleet, app, 'Ready');

  await fleet.hubProcess.stop();
  for (const type of [PLACEMENTS, PLACEMENT_BINDINGS, WORKS, RESOURCE_SNAPSHOTS]) {
    for (const record of await fleet.hub.client.list<AnyObject>(type, { namespace })) {
      await patch(fleet.hub, record, { metadata: { finalizers: null } });
      await remove(fleet.hub, record);
    }
  }
  await apply(fleet.hub, web(1), app);
  await fleet.hubProcess.start();
  await expectReason(fleet, app, 'HubBehind', 'east, west');
  await expectHistory(namespace, []);
  const rewind = async (cluster: string) => {
    await eventually(async () =>
      expect((await bindingOn(fleet, namespace, cluster)).status.memberRevision).toBeDefined(),
    );
    await skein(fleet.hub, `rewind placement/app -n ${namespace} --cluster-name ${cluster} --yes`);
  };
  await rewind('west');
  await expectHistory(namespace, [], ['schema:1', 'schema done', ...own(1)]);
  await rewind('east');
  await expectHistory(namespace, own(1), []);
  await expectReason(fleet, app, 'Ready');
});

test('places what a release has outside its namespace, or names it, and keeps the hub whole', async () => {
  const namespace = await newNamespace(fleet.hub);
  const outside = [
    object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'gadgets.platform.example.com'),
    object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'platform-operator'),
    object('rbac.authorization.k8s.io/v1', 'Role', 'platform-leader', 'kube-system'),
  ];
  const run = (words: string) => helm(fleet.hub, `${words} -n ${namespace} --timeout 80s`);
  const narrow = placement(namespace, 'narrow', { resources: [{ helmRelease: { name: 'platform' } }] });
  await run(`install platform ${chart('platform')}`);
  await apply(fleet.hub, narrow);
  const { message } = await expectReason(fleet, narrow, 'ReleaseIncomplete', 'ClusterPlacement');
  for (const { metadata } of outside) expect(message).toContain(metadata.name);
  await remove(fleet.hub, narrow);

  const whole = clusterPlacement('platform', { resources: [{ helmRelease: { name: 'platform', namespace } }] });
  expect(parse(await skein(fleet.hub, `place --helm-release platform -n ${namespace} --dry-run -o yaml`))).toEqual(
    whole,
  );
  await apply(fleet.hub, whole);
  await expectReason(fleet, whole, 'Ready');
  for (const each of outside) await expectOn(fleet, each, ['east', 'west']);

  const rbac = 'rbac.authorization.k8s.io';
  const grant = (user: string, name: string, where?: string) => ({
    ...object(`${rbac}/v1`, where ? 'RoleBinding' : 'ClusterRoleBinding', user, where),
    roleRef: { apiGroup: rbac, kind: 'ClusterRole', name },
    subjects: [{ apiGroup: rbac, kind: 'User', name: user }],
  });
  await apply(
    fleet.hub,
    grant('writer', 'cluster-admin', namespace),
    grant('reader', 'view', namespace),
    grant('root', 'cluster-admin'),
  );
  await eventually(async () => {
    const { checks } = JSON.parse((await skein.try(fleet.hub, 'check -o json')).stdout);
    const { result, message: found } = checks.find(({ check }: AnyObject) => check === 'helm-records');
    expect([result, found.match(/(?<=User )\w+/g)]).toEqual(['warn', ['writer']]);
  });

  const apiService = object('apiregistration.k8s.io/v1', 'APIService', 'v1.usage.example.com');
  for (const name of ['first', 'second']) {
    await run(`upgrade platform ${chart('platform')} --set apiService=${name}`);
    const backend = { service: { name, namespace }, insecureSkipTLSVerify: true };
    await expectObject(fleet.member('west'), apiService, { spec: backend });
    await eventually(async () => expect((await read(fleet.hub, apiService)).spec.service).toBeUndefined());
  }
  await eventually(async () => expect((await discover(fleet.hub.client)).failed).toEqual([]));
  const spare = object('v1', 'Namespace', await newNamespace(fleet.hub));
  await remove(fleet.hub, spare);
  await expectGone(fleet.hub, spare);
  await expectObject(fleet.hub, whole, { status: { revision: 3 } });

  await run('uninstall platform --wait');
  expect(await across(fleet, apiService, () => true)).toEqual({});
  await expectOn(fleet, outside[0] as AnyObject, ['east', 'west']);
});

test('lifts a finalizer that an earlier leader left on a type which no placement reads', async () => {
  const { metadata, spec } = deployment(await newNamespace(fleet.hub));
  const marks = { labels: { 'app.kubernetes.io/managed-by': 'Helm' }, finalizers: [UNINSTALL_FINALIZER] };
  const left = { apiVersion: 'apps/v1', kind: 'StatefulSet', metadata: { ...metadata, ...marks }, spec };
  await apply(fleet.hub, left);
  await remove(fleet.hub, left);
  await fleet.hubProcess.restart();
  await expectGone(fleet.hub, left);
});
