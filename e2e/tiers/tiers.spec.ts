import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { PODS } from '@skein/kube';
import { parentFlags, startRegion } from '@skein/sandbox';
import {
  apply,
  applyYaml,
  clusterPlacement,
  configMap,
  deployment,
  eventually,
  expectCondition,
  expectGone,
  expectMetric,
  expectObject,
  find,
  job,
  kubectl,
  memberCluster,
  newNamespace,
  patch,
  placement,
  PROGRAMS,
  read,
  remove,
  ROOT,
  skein,
  TcpProxy,
  useFleet,
  type Fleet,
} from '../support/index.ts';

const hubArgs = ['--status-grace', '500ms'];
const top = useFleet({ members: 0, apiProxy: true, hubArgs, hubPlane: { controllers: 'none' } });
const fromParent = clusterPlacement('from-parent', {});
let eu: Fleet;
let uplink: TcpProxy;

beforeAll(async () => {
  uplink = await TcpProxy.start(top.hubProcess.grpcAddress);
  eu = await startRegion(top, {
    name: 'eu',
    parentAddress: uplink.address,
    programs: PROGRAMS,
    proxied: true,
    hubArgs: [...hubArgs, '--parent-pod-access', 'logs'],
    hubPlane: { controllers: 'none' },
    agentArgs: ['--pod-access', 'logs'],
    members: [{ name: 'east', controllers: 'workloads' }, 'west'],
  });
  await applyYaml(eu.hub, readFileSync(join(ROOT, 'examples/region.yaml'), 'utf8'));
  // West runs no pods, so it gets nothing that must become healthy.
  const resources = [
    { kind: 'Job', name: 'migrate' },
    { kind: 'Deployment', name: 'web' },
  ];
  await patch(eu.hub, fromParent, { spec: { overrides: [{ clusters: { names: ['west'] }, resources, omit: true }] } });
}, 240_000);

afterAll(() => Promise.all([eu?.stop(), uplink?.stop()]));

const saying = (text: string) => expect.stringContaining(text);

test('a ConfigMap is done at the top when every leaf has it, and is gone when none has', async () => {
  const namespace = await newNamespace(top.hub);
  const [settings, app, west] = [configMap(namespace), placement(namespace), eu.member('west')];
  west.agent.pause();
  try {
    await apply(top.hub, settings, app);
    await expectObject(eu.member('east'), settings);
    await expectCondition(top.hub, app, 'Synchronized', { message: saying('on eu: eu/west: ') });
  } finally {
    west.agent.resume();
  }
  await expectCondition(top.hub, app, 'Ready');
  expect(await read(west, settings)).toMatchObject({ data: { colour: 'blue' } });

  west.link!.cut();
  try {
    await expectCondition(top.hub, app, 'Synchronized', { status: 'Unknown', reason: 'ClusterUnreachable' });
    await eventually(async () => {
      const answer = await skein(top, `why configmap/settings -n ${namespace} --cluster-name eu/west`);
      expect(answer).toMatch(/^ClusterUnreachable: .* eu\/west: its agent is not connected/);
      expect(answer).toContain(`why configmaps/settings -n ${namespace} --cluster-name west`);
    });
    await expectObject(top.hub, memberCluster('eu'), { status: { leaves: { total: 2, ready: 1 } } });
    await expectMetric(top.hubProcess, 'skein_leaf_clusters{ready="false"}', 1);

    await remove(top.hub, app);
    await expectGone(eu.member('east'), settings);
    await expectCondition(top.hub, app, 'Ready', { reason: 'Withdrawing', message: saying('eu/west: its agent') });
  } finally {
    west.link!.restore();
  }
  await expectGone(top.hub, app);
  expect(await find(west, settings)).toBeUndefined();
});

test('a region works without the top, and the top takes nothing for done without the region', async () => {
  const namespace = await newNamespace(top.hub);
  const settings = configMap(namespace);
  const app = placement(namespace, 'app', { sync: { whenRemoved: 'Keep' } });
  await apply(top.hub, settings, app);
  await expectCondition(top.hub, app, 'Ready');

  uplink.cut();
  try {
    await remove(eu.hub, settings);
    await expectObject(eu.hub, settings);
    await apply(
      eu.hub,
      configMap(namespace, 'local'),
      placement(namespace, 'local', { resources: [{ name: 'local' }] }),
    );
    await expectObject(eu.member('west'), configMap(namespace, 'local'));
  } finally {
    uplink.restore();
  }

  await eu.hubProcess.kill();
  await apply(top.hub, configMap(namespace, 'settings', { colour: 'red' }));
  await expectCondition(top.hub, app, 'Ready', { reason: 'ClusterUnreachable', message: saying("the region's hub") });
  await eu.hubProcess.start();
  await expectCondition(top.hub, app, 'Ready');
  for (const leaf of eu.members) expect(await read(leaf, settings)).toMatchObject({ data: { colour: 'red' } });

  await remove(top.hub, app);
  await expectGone(top.hub, app);
  await expectObject(eu.member('west'), settings, { metadata: { labels: { 'skein.dev/released-by': saying('') } } });
});

test("hooks run on the leaves, a leaf's failure halts the stage, and its logs reach the top", async () => {
  const namespace = await newNamespace(top.hub);
  const east = eu.member('east');
  const hook = job(namespace, 'migrate');
  hook.metadata.annotations = { 'skein.dev/hook': 'Before' };
  east.node.set('Fail', { namespace, labels: { app: 'migrate' } });
  const web = deployment(namespace, 'web', { image: 'example.com/broken:1' });
  const app = placement(namespace, 'app', { rollout: { stages: [{ name: 'europe', clusters: { names: ['eu'] } }] } });
  await apply(top.hub, hook, web, app);
  await expectCondition(top.hub, app, 'Ready', { reason: 'HookFailed', message: saying('the hook failed on eu/east') });
  const stages = expect.arrayContaining([expect.objectContaining({ name: 'europe', phase: 'Halted' })]);
  await expectObject(top.hub, app, { status: { rollout: { stages } } });
  expect(await find(eu.hub, web)).toBeUndefined();

  east.node.set('Run', { namespace, labels: { app: 'migrate' } });
  await patch(top.hub, app, { metadata: { annotations: { 'skein.dev/retry': '1' } } });
  await expectObject(east, web);
  expect(await read(east, hook)).toMatchObject({ status: { succeeded: 1 } });
  await eventually(async () => {
    const answer = await skein(top, `why deploy/web -n ${namespace}`);
    expect(answer).toMatch(/on eu: eu\/east: .*\n {2}Pod web-\S+\.east, container app: CrashLoopBackOff/);
    expect(answer).toContain('| exited with code 1');
  });

  await apply(top.hub, deployment(namespace, 'web'));
  await kubectl(top, `rollout status deploy/web -n ${namespace}`);
  await expectCondition(top.hub, app, 'Ready');
  await eventually(async () =>
    expect(await skein(top, `logs deploy/web -n ${namespace}`)).toMatch(
      /^web-\S+\.east\.eu app started example.com\/app:1/m,
    ),
  );

  expect(await skein(top, `logs deploy/web -n ${namespace} --cluster-name eu/east`)).toContain('.east.eu app started');
  expect((await skein.try(top, `logs deploy/web -n ${namespace} --cluster-name eu/west`)).stdout).not.toContain(
    '.east.eu',
  );

  // A list names the leaf that it lacks, and has the pods of the others.
  const proxy = top.hub.client.at((await top.throughProxy()).server, { ca: (await top.throughProxy()).caPem });
  eu.member('west').link!.cut();
  try {
    await eventually(async () => {
      const response = await proxy.open('GET', `/api/v1/namespaces/${namespace}/pods`);
      expect(response.resume().headers['warning']).toContain('cluster eu/west: its agent is not connected');
      expect((await proxy.list(PODS, { namespace }))[0]?.metadata.name).toMatch(/^web-.*\.east\.eu$/);
    });
  } finally {
    eu.member('west').link!.restore();
    proxy.close();
  }
});

test('one leaf runs a hook that runs once, whoever leads, and the top waits for it to lose the Job', async () => {
  const namespace = await newNamespace(top.hub);
  const [east, west] = [eu.member('east'), eu.member('west')];
  const hook = job(namespace, 'schema');
  hook.metadata.annotations = { 'skein.dev/hook': 'Before' };
  const app = placement(namespace, 'app', { hooks: [{ run: 'Once' }] });
  for (const name of ['east', 'west']) await expectCondition(eu.hub, memberCluster(name), 'Ready');
  const release = east.node.set('Hold', { namespace });
  await apply(top.hub, hook, configMap(namespace), app);
  await expectObject(east, hook);
  const { uid } = (await read(east, hook)).metadata;
  await Promise.all([top.hubProcess.restart(), eu.hubProcess.restart()]);
  release();
  await expectCondition(top.hub, app, 'Ready');
  expect([(await read(east, hook)).metadata.uid, await find(west, hook)]).toEqual([uid, undefined]);

  await patch(east, hook, { metadata: { finalizers: ['example.com/slow'] } });
  await remove(top.hub, app);
  await expectGone(west, configMap(namespace));
  await expectCondition(top.hub, app, 'Ready', {
    reason: 'Withdrawing',
    message: saying('eu/east: it is being deleted'),
  });
  await patch(east, hook, { metadata: { finalizers: null } });
  await expectGone(top.hub, app);
  expect(await find(east, hook)).toBeUndefined();
});

test('a share is divided again in the region, and the top says so where it is not', async () => {
  const namespace = await newNamespace(top.hub);
  const shared = deployment(namespace, 'shared', { replicas: 4 });
  const app = placement(namespace, 'app', { replicas: { mode: 'Divide' } });
  await patch(eu.hub, fromParent, { spec: { replicas: { mode: 'Divide' } } });
  await expectCondition(eu.hub, fromParent, 'Scheduled');
  await apply(top.hub, shared, app);
  await expectCondition(top.hub, app, 'Synchronized');
  for (const leaf of eu.members) await expectObject(leaf, shared, { spec: { replicas: 2 } });
  await expectCondition(top.hub, app, 'Available', { reason: 'Progressing', message: saying('on eu: eu/west: ') });

  await patch(eu.hub, fromParent, { spec: { replicas: { mode: 'Duplicate' } } });
  await expectCondition(top.hub, app, 'Ready', { reason: 'DivisionRefused', message: saying("region's whole share") });
});

test('a loop of hubs is refused', async () => {
  await top.addHub({ args: await parentFlags(eu, 'top') });
  await top.hubProcess.stop();
  await expectCondition(eu.hub, memberCluster('top'), 'Ready', { status: 'False', message: saying('a loop of hubs') });
  await eventually(async () => expect(top.hubs[1]!.log()).toContain('a loop of hubs'));
});
