import { expect, test } from '@jest/globals';
import { startWebhook } from '../agent/webhook.ts';
import {
  apply,
  configMap,
  crd,
  deployment,
  eventually,
  expectCondition,
  expectGone,
  expectMetric,
  expectObject,
  expectUntilSettled,
  job,
  newNamespace,
  patch,
  placement,
  read,
  remove,
  skein,
  storedIntent,
  storedWhenRemoved,
  useFleet,
} from '../support/index.ts';
import { across, bindingOn, expectOn, expectReason, holders, restartHub, uid } from './support.ts';

const fleet = useFleet({ members: ['east', 'west'], controllers: 'workloads' });
const BOTH = ['east', 'west'];
const DEPLOYMENTS = { resources: [{ kind: 'Deployment' }] };
const KEEP = { metadata: { annotations: { 'skein.dev/when-removed': 'Keep' } } };

const secret = (namespace: string, name: string) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { namespace, name },
});

function using(namespace: string, source: object, image = 'example.com/app:1') {
  const web = deployment(namespace, 'web', { image });
  web.spec.template.spec.containers[0].envFrom = [source];
  return web;
}

const withConfig = (namespace: string, name: string, image?: string) =>
  using(namespace, { configMapRef: { name } }, image);

async function placed() {
  const namespace = await newNamespace(fleet.hub);
  const [old, next] = [configMap(namespace, 'old'), configMap(namespace, 'new')];
  const [web, app] = [withConfig(namespace, 'old'), placement(namespace, 'app', DEPLOYMENTS)];
  await apply(fleet.hub, old, next, web, app);
  await expectCondition(fleet.hub, app, 'Ready');
  return { namespace, old, next, web, app };
}

function expectKept(namespace: string, cluster: string, why: string) {
  return eventually(async () =>
    expect((await bindingOn(fleet, namespace, cluster)).status.failures).toContainEqual(
      expect.objectContaining({ name: 'old', reason: 'Leftover', message: expect.stringContaining(why) }),
    ),
  );
}

test('a dependency stays through a refused update, a new leader and an unfinished rollout, on that cluster alone', async () => {
  const { namespace, old, app } = await placed();
  const east = fleet.member('east');
  const original = uid(await read(east, old));
  const allow = await startWebhook(east, namespace, 'deployments', (object) =>
    JSON.stringify(object.spec).includes('app:2') ? { deny: 'unsigned image' } : {},
  );
  const next = withConfig(namespace, 'new', 'example.com/app:2');
  await eventually(() =>
    expect(
      east.client.apply({ ...next, plural: 'deployments', namespaced: true }, next, { force: true, dryRun: true }),
    ).rejects.toThrow('unsigned'),
  );
  const start = east.node!.set('Hold', { namespace, image: 'example.com/app:2' });
  await apply(fleet.hub, next);
  await expectOn(fleet, old, ['east']);
  await expectKept(namespace, 'east', 'has taken the update of Deployment');
  await eventually(async () =>
    expect((await skein.try(fleet, `why configmap/old -n ${namespace}`)).stdout).toMatch(
      /on east: kept until .* Deployment/,
    ),
  );

  await restartHub(fleet);
  await allow();
  await expectKept(namespace, 'east', 'has no older pods');
  await expectMetric(fleet.hubProcess, 'skein_leftovers_in_use', 1);
  expect(uid(await read(east, old))).toBe(original);

  start();
  await expectOn(fleet, old, []);
  await expectCondition(fleet.hub, app, 'Ready');
});

test('a dependency stays under an object whose new version the cluster does not serve', async () => {
  const namespace = await newNamespace(fleet.hub);
  const group = 'removal.example.com';
  const type = (...versions: string[]) => crd(group, 'Shop', { versions, subresources: {} });
  const shop = (config: string) => ({
    apiVersion: `${group}/v1`,
    kind: 'Shop',
    metadata: { namespace, name: 'web' },
    spec: { config },
  });
  const sending = (version: string) =>
    placement(namespace, 'app', { resources: [{ apiVersion: `${group}/${version}`, kind: 'Shop' }] });
  const interpreter = {
    apiVersion: 'skein.dev/v1alpha1',
    kind: 'ResourceInterpreter',
    metadata: { name: 'shops' },
    spec: {
      target: { apiVersion: `${group}/v1`, kind: 'Shop' },
      rules: { dependencies: [{ apiVersion: 'v1', kind: 'ConfigMap', namePath: '/spec/config' }] },
    },
  };
  const old = configMap(namespace, 'old');
  await apply(fleet.member('east'), type('v1'));
  await apply(fleet.member('west'), type('v1', 'v2'));
  await apply(fleet.hub, type('v1', 'v2'), interpreter, old, configMap(namespace, 'new'), shop('old'), sending('v1'));
  await expectOn(fleet, old, BOTH);
  await expectOn(fleet, shop('old'), BOTH);

  await apply(fleet.hub, sending('v2'));
  await expectReason(fleet, sending('v2'), 'TypeMissing');
  await apply(fleet.hub, shop('new'));
  await expectKept(namespace, 'east', 'has taken the update of Shop');
  await expectOn(fleet, old, ['east']);
  await apply(fleet.member('east'), type('v1', 'v2'));
  await expectOn(fleet, old, []);
});

test('a dependency that is deleted on the hub stays while it is required, and not once it is optional', async () => {
  const { namespace, old, app } = await placed();
  await remove(fleet.hub, old);
  await expectReason(fleet, app, 'Leftover', `kept while Deployment ${namespace}/web refers to it`);
  expect(await holders(fleet, old)).toEqual(BOTH);
  await apply(fleet.hub, using(namespace, { configMapRef: { name: 'old', optional: true } }));
  await expectOn(fleet, old, []);
});

test("a withdrawal waits for another placement's object, and releases what a kept object uses", async () => {
  const namespace = await newNamespace(fleet.hub);
  const [old, web] = [configMap(namespace, 'old'), withConfig(namespace, 'old')];
  const config = placement(namespace, 'config', { resources: [{ kind: 'ConfigMap' }] });
  const app = placement(namespace, 'app', { ...DEPLOYMENTS, includeDependencies: false });
  await apply(fleet.hub, old, web, config, app);
  for (const each of [config, app]) await expectCondition(fleet.hub, each, 'Ready');
  await remove(fleet.hub, config);
  await expectReason(fleet, config, 'Withdrawing', 'refers to it');
  await patch(fleet.hub, app, { spec: { includeDependencies: true } });
  await expectGone(fleet.hub, config);

  await patch(fleet.member('east'), web, KEEP);
  await remove(fleet.hub, app);
  await expectGone(fleet.hub, app);
  expect([await holders(fleet, web), await holders(fleet, old)]).toEqual([['east'], ['east']]);
  expect(await storedIntent(fleet.hub, `references ${namespace}/app`)).toBeUndefined();
});

test('a Secret that gains a controller stays and follows its edits, and one that an override names goes only there', async () => {
  const namespace = await newNamespace(fleet.hub);
  const [password, pull, vault] = [secret(namespace, 'db'), secret(namespace, 'pull'), configMap(namespace, 'vault')];
  const pulling = { spec: { template: { spec: { imagePullSecrets: [{ name: 'pull' }] } } } };
  const overrides = [{ clusters: { names: ['west'] }, ...DEPLOYMENTS, patch: pulling }];
  const app = placement(namespace, 'app', { ...DEPLOYMENTS, overrides });
  await apply(fleet.hub, password, pull, vault, using(namespace, { secretRef: { name: 'db' } }), app);
  await expectCondition(fleet.hub, app, 'Ready');
  expect(await holders(fleet, pull)).toEqual(['west']);

  const before = await across(fleet, password, uid);
  const owner = { apiVersion: 'v1', kind: 'ConfigMap', name: 'vault', uid: uid(await read(fleet.hub, vault)) };
  await patch(fleet.hub, password, { metadata: { ownerReferences: [{ ...owner, controller: true }] } });
  await patch(fleet.hub, password, { data: { key: 'bmV3' } });
  for (const member of fleet.members) await expectObject(member, password, { data: { key: 'bmV3' } });
  expect(await across(fleet, password, uid)).toEqual(before);
  expect(await skein(fleet, 'backup -')).toContain('bmV3');

  await patch(fleet.hub, app, { spec: { overrides: [{ ...overrides[0], clusters: { names: ['east'] } }] } });
  await expectOn(fleet, pull, ['east']);
});

test('what the hub saw before it stopped still counts: a Keep, a Delete taken back, and which run a Job is', async () => {
  const namespace = await newNamespace(fleet.hub);
  const [early, late, plain] = ['early', 'late', 'plain'].map((name) => configMap(namespace, name));
  const claim = {
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { namespace, name: 'data', annotations: { 'skein.dev/when-removed': 'Delete' } },
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
  };
  const [anew, restored, app] = [job(namespace, 'anew'), job(namespace, 'restored'), placement(namespace)];
  await apply(fleet.hub, early, late, plain, claim, anew, restored, app);
  for (const task of [anew, restored]) await expectCondition(fleet.hub, task, 'Complete');
  await expectOn(fleet, claim, BOTH);
  const runs = [await across(fleet, anew, uid), await across(fleet, restored, uid)];
  const backup = await skein(fleet, 'backup -');

  const east = fleet.member('east');
  await east.agent.stop();
  await patch(fleet.hub, claim, { metadata: { annotations: null, finalizers: null } });
  for (const each of [early, late]) await patch(fleet.hub, each, KEEP);
  await expectObject(fleet.member('west'), late, KEEP);
  await remove(fleet.hub, early);
  const stored = () => Promise.all([early, late, claim].map((each) => storedWhenRemoved(fleet.hub, each)));
  await eventually(async () => expect(await stored()).toEqual(['Keep', 'Keep', '']));
  await fleet.hubProcess.stop();
  await remove(fleet.hub, anew, restored);
  await apply(fleet.hub, anew);
  await skein(fleet, 'restore -', { input: backup });
  await remove(fleet.hub, early, late, plain, claim);
  await expectGone(fleet.hub, claim);
  await fleet.hubProcess.start();
  await east.agent.start();

  await expectCondition(fleet.hub, anew, 'Complete');
  for (const [name, run] of Object.entries(await across(fleet, anew, uid))) expect(run).not.toBe(runs[0][name]);
  await expectCondition(fleet.hub, restored, 'Complete');
  await expectOn(fleet, plain, []);
  await expectCondition(fleet.hub, app, 'Ready');
  expect(await across(fleet, restored, uid)).toEqual(runs[1]);
  for (const kept of [early, late, claim])
    expect(await across(fleet, kept, ({ metadata }) => metadata.deletionTimestamp ?? 'kept')).toEqual({
      east: 'kept',
      west: 'kept',
    });
});

test('a Job that is created anew while its earlier run is kept says so, and never reads Complete for it', async () => {
  const namespace = await newNamespace(fleet.hub);
  const east = fleet.member('east');
  const spec = { clusters: { names: ['east'] }, sync: { whenRemoved: 'Keep' } };
  const [task, app] = [job(namespace), placement(namespace, 'app', spec)];
  await apply(fleet.hub, task, app);
  await expectCondition(fleet.hub, task, 'Complete');
  const first = uid(await read(east, task));
  await remove(fleet.hub, app);
  await expectGone(fleet.hub, app);
  await apply(fleet.hub, app);
  await expectCondition(fleet.hub, app, 'Ready');

  await remove(fleet.hub, task);
  await apply(fleet.hub, task);
  await expectReason(fleet, app, 'AlreadyExists', 'an earlier run');
  await expectUntilSettled(fleet, async () =>
    expect((await read(fleet.hub, task)).status.completionTime).toBeUndefined(),
  );
  expect(uid(await read(east, task))).toBe(first);
  await remove(east, task);
  await expectCondition(fleet.hub, task, 'Complete');
});
