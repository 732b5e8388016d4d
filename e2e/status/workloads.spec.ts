// Built-in kinds, with members' real controllers and the real kubectl and Helm on the hub. Pods are simulated.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from '@jest/globals';
import { findCondition, PODS } from '@skein/kube';
import {
  apply,
  configMap,
  deployment,
  eventually,
  expectCondition,
  expectGone,
  expectObject,
  expectUntilSettled,
  helm,
  job,
  kubectl,
  newNamespace,
  patch,
  placement,
  read,
  scratchDirectory,
  useFleet,
  type AnyObject,
} from '../support/index.ts';
import { conditionLike, expectStillWaiting, expectSuccess } from './expectations.ts';

const fleet = useFleet({
  members: [{ name: 'east', exclusive: true }, 'north', 'west'],
  controllers: 'workloads',
  hubArgs: ['--status-grace=3s'],
});
const TWO = { clusters: { names: ['east', 'west'] } };
let namespace: string;

beforeEach(async () => void (namespace = await newNamespace(fleet.hub)));

const nameOf = ({ kind, metadata }: AnyObject) => `${kind}/${metadata.name} -n ${namespace}`;
const rolloutStatus = (object: AnyObject) => kubectl.start(fleet.hub, `rollout status ${nameOf(object)}`);
const waitFor = (condition: string, object: AnyObject) =>
  kubectl.start(fleet.hub, `wait --for=condition=${condition} --timeout=80s ${nameOf(object)}`);
const statefulSet = (): AnyObject => ({ ...deployment(namespace, 'db', { replicas: 2 }), kind: 'StatefulSet' });
const withImage = (image: string) => ({ spec: { template: { spec: { containers: [{ name: 'app', image }] } } } });

function daemonSet(): AnyObject {
  const { spec, ...object } = deployment(namespace, 'logs');
  return { ...object, kind: 'DaemonSet', spec: { selector: spec.selector, template: spec.template } };
}

function install(release: string, ...objects: AnyObject[]) {
  const chart = scratchDirectory('chart');
  mkdirSync(join(chart, 'templates'));
  writeFileSync(join(chart, 'Chart.yaml'), 'apiVersion: v2\nname: app\nversion: 1.0.0\n');
  for (const [i, object] of objects.entries())
    writeFileSync(join(chart, `templates/${i}.yaml`), JSON.stringify(object));
  return helm.start(fleet.hub, ['install', release, chart, '-n', namespace, '--wait', '--timeout=80s']);
}

test('kubectl waits for the last cluster of a Deployment, a StatefulSet and a DaemonSet', async () => {
  const release = fleet.member('west').node.set('Hold', { namespace });
  const [web, db, logs] = [deployment(namespace, 'web', { replicas: 2 }), statefulSet(), daemonSet()];
  await apply(fleet.hub, placement(namespace), web, db, logs);
  const commands = [...[web, db, logs].map(rolloutStatus), waitFor('Available', web)];
  await expectObject(fleet.hub, web, { status: { replicas: 6, readyReplicas: 4 } });
  await expectObject(fleet.hub, db, { status: { readyReplicas: 4 } });
  await expectObject(fleet.hub, logs, { status: { desiredNumberScheduled: 3, numberAvailable: 2 } });
  await expectStillWaiting(...commands);

  release();
  await expectSuccess(...commands);
  expect((await read(fleet.hub, web)).status).toMatchObject({ replicas: 6, updatedReplicas: 6, availableReplicas: 6 });
  expect((await read(fleet.hub, db)).status).toMatchObject({ replicas: 6, readyReplicas: 6 });
});

test("waits for a stopped agent, however far another member's generation has run ahead", async () => {
  const [east, west] = [fleet.member('east'), fleet.member('west')];
  const objects = [deployment(namespace), statefulSet()];
  await apply(fleet.hub, placement(namespace, 'app', TWO), ...objects);
  await expectSuccess(...objects.map(rolloutStatus));
  for (const object of objects)
    for (const revisionHistoryLimit of [3, 4, 5]) await patch(east, object, { spec: { revisionHistoryLimit } });
  await west.agent.stop();
  try {
    for (const object of objects) await patch(fleet.hub, object, withImage('example.com/app:2'));
    const commands = objects.map(rolloutStatus);
    for (const object of objects) await expectObject(east, object, withImage('example.com/app:2'));
    for (const object of objects) await kubectl(east, `rollout status ${nameOf(object)}`);
    await expectStillWaiting(...commands);
    for (const object of objects)
      expect((await read(fleet.hub, object)).status.observedGeneration ?? 0).toBeLessThan(2);

    await west.agent.start();
    await expectSuccess(...commands);
    for (const object of objects) {
      expect((await read(fleet.hub, object)).status.observedGeneration).toBe(2);
      expect(await read(west, object)).toMatchObject(withImage('example.com/app:2'));
    }
  } finally {
    if (!west.agent.running) await west.agent.start();
  }
});

test('a Deployment that no cluster matches never reads as rolled out, even with no replicas', async () => {
  const objects = [deployment(namespace), deployment(namespace, 'idle', { replicas: 0 })];
  await apply(fleet.hub, placement(namespace, 'app', { clusters: { names: ['nowhere'] } }), ...objects);
  const commands = objects.map(rolloutStatus);
  for (const object of objects) await expectCondition(fleet.hub, object, 'Reconciling');
  await expectStillWaiting(...commands);
  await Promise.all(commands.map((command) => command.stop()));
});

test('helm install --wait returns when the third cluster is ready, not before', async () => {
  const release = fleet.member('west').node.set('Hold', { namespace });
  const [web, db] = [deployment(namespace, 'web', { replicas: 2 }), statefulSet()];
  const installing = install('shop', web, db, daemonSet(), placement(namespace));
  for (const object of [web, db])
    await expectCondition(fleet.hub, object, 'CountersScaled', {
      message: expect.stringMatching(/^4 of 6 replicas ready/),
    });
  await expectStillWaiting(installing);

  release();
  await expectSuccess(installing);
  for (const object of [web, db]) expect((await read(fleet.member('west'), object)).status.readyReplicas).toBe(2);
  expect((await read(fleet.hub, web)).status).toMatchObject({ replicas: 2, readyReplicas: 2 });
  expect((await read(fleet.hub, placement(namespace))).status.conditions).toEqual(
    conditionLike({ type: 'Ready', status: 'True' }),
  );
});

test('Helm and kubectl fail when one cluster passes its deadline, and the condition names it', async () => {
  fleet.member('north').node.set('NoImage', { namespace });
  const web = deployment(namespace, 'web', { replicas: 2, spec: { progressDeadlineSeconds: 3 } });
  await apply(fleet.hub, placement(namespace));
  const installing = install('shop', web);
  await expectCondition(fleet.hub, web, 'Progressing', { status: 'False', message: expect.stringMatching(/^north: /) });
  expect(await rolloutStatus(web).result).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('progress deadline'),
  });
  expect(await installing.result).toMatchObject({ code: 1, stderr: expect.stringContaining('status: Failed') });
});

test('7 replicas divided 5:2 are progressing until the pods are ready, then 7/7', async () => {
  const release = fleet.member('west').node.set('Hold', { namespace });
  const web = deployment(namespace, 'web', { replicas: 7 });
  const weights = Object.entries({ east: 5, west: 2 }).map(([name, weight]) => ({
    clusters: { names: [name] },
    weight,
  }));
  const divided = placement(namespace, 'app', { ...TWO, replicas: { mode: 'Divide', weights } });
  await apply(fleet.hub, divided, web);
  const commands = [rolloutStatus(web), waitFor('Ready', divided)];
  await expectObject(fleet.hub, web, { status: { replicas: 7, readyReplicas: 5 } });
  await expectCondition(fleet.hub, divided, 'Available', { status: 'False', reason: 'Progressing' });
  await expectStillWaiting(...commands);

  release();
  await expectSuccess(...commands);
  expect(await kubectl(fleet.hub, `get ${nameOf(web)}`)).toContain('7/7');
});

test('a partition, a surge and a disruption budget are divided with the replicas that they count', async () => {
  const members = [fleet.member('east'), fleet.member('west')];
  const [db, web] = [statefulSet(), deployment(namespace, 'web', { replicas: 4 })];
  const partition = (value: number) => ({ updateStrategy: { rollingUpdate: { partition: value } } });
  Object.assign(db.spec, { replicas: 6, ...partition(4) });
  web.spec.strategy = { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } };
  const selector = { matchExpressions: [{ key: 'app', operator: 'In', values: ['db', 'web'] }] };
  const budget = {
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata: { namespace, name: 'all' },
    spec: { selector, minAvailable: 8 },
  };
  const divided = placement(namespace, 'app', { ...TWO, replicas: { mode: 'Divide' } });
  await apply(fleet.hub, db, web, budget, divided);
  const budgetStatus = { expectedPods: 10, currentHealthy: 10, desiredHealthy: 8, disruptionsAllowed: 2 };
  await expectObject(fleet.hub, budget, { status: budgetStatus });
  for (const member of members) {
    await expectObject(member, budget, { spec: { minAvailable: 4 }, status: { disruptionsAllowed: 1 } });
    await expectObject(member, web, { spec: { replicas: 2, strategy: web.spec.strategy } });
  }

  const updatedPods = async () => {
    const pods = await Promise.all(members.map(({ client }) => client.list<AnyObject>(PODS, { namespace })));
    return pods.flat().flatMap(({ metadata, spec }) => (spec.containers[0].image === 'app:2' ? [metadata.uid] : []));
  };
  await patch(fleet.hub, db, withImage('app:2'));
  await expectSuccess(rolloutStatus(db));
  await expectObject(fleet.hub, db, { status: { readyReplicas: 6, updatedReplicas: 2, currentReplicas: 4 } });
  const first = await updatedPods();
  expect(first).toHaveLength(2);

  await fleet.hubProcess.restart();
  await patch(fleet.hub, db, { spec: partition(3) });
  await expectSuccess(rolloutStatus(db), waitFor('Ready', divided));
  await expectObject(fleet.hub, db, { status: { readyReplicas: 6, updatedReplicas: 3 } });
  expect(await updatedPods()).toHaveLength(3);
  expect(await updatedPods()).toEqual(expect.arrayContaining(first));
});

test('kubectl ends when overrides leave the clusters with fewer replicas than the hub has', async () => {
  const web = deployment(namespace, 'web', { replicas: 5 });
  await apply(
    fleet.hub,
    placement(namespace, 'app', {
      ...TWO,
      overrides: [{ resources: [{ kind: 'Deployment' }], patch: { spec: { replicas: 1 } } }],
    }),
    web,
  );
  await expectSuccess(rolloutStatus(web));
  await expectCondition(fleet.hub, web, 'CountersScaled', { message: expect.stringMatching(/^2 of 2 replicas ready/) });
});

test('a Job that succeeds on one cluster and later fails on another is never Complete', async () => {
  const release = fleet.member('west').node.set('Hold', { namespace });
  const task = job(namespace);
  await apply(fleet.hub, placement(namespace, 'app', TWO), task);
  const failed = waitFor('Failed', task);
  await expectObject(fleet.hub, task, { status: { succeeded: 1, active: 1 } });

  fleet.member('west').node.set('Fail', { namespace });
  release();
  await expectSuccess(failed);
  const { conditions } = (await read(fleet.hub, task)).status;
  expect(conditions).toEqual(conditionLike({ type: 'Failed', message: expect.stringMatching(/^west: /) }));
  expect(findCondition(conditions, 'Complete')).toBeUndefined();
});

test('siblings of a manifest that fails still report', async () => {
  await apply(
    fleet.member('east'),
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } },
    configMap(namespace),
  );
  const [web, app] = [deployment(namespace), placement(namespace, 'app', TWO)];
  await apply(fleet.hub, configMap(namespace), web, app);
  await expectSuccess(rolloutStatus(web));
  await expectCondition(fleet.hub, app, 'Synchronized', { status: 'False', reason: 'AlreadyExists' });
});

test("a CronJob shows its members' running Jobs and latest times", async () => {
  const release = fleet.member('west').node.set('Hold', { namespace });
  const spec = { schedule: '@every 2s', concurrencyPolicy: 'Forbid', jobTemplate: { spec: job(namespace).spec } };
  const cron = { apiVersion: 'batch/v1', kind: 'CronJob', metadata: { namespace, name: 'tick' }, spec };
  await apply(fleet.hub, placement(namespace, 'app', TWO), cron);
  const [{ uid }] = (await expectObject(fleet.member('west'), cron, { status: { active: [{}] } })).status.active;
  await expectObject(fleet.hub, cron, {
    status: {
      active: conditionLike({ uid }),
      lastScheduleTime: expect.any(String),
      lastSuccessfulTime: expect.any(String),
    },
  });
  await patch(fleet.hub, cron, { spec: { suspend: true } });
  release();
  await eventually(async () => expect((await read(fleet.hub, cron)).status.active).toBeUndefined());
});

test('a Job that its member cleans up ran once, and the hub keeps the outcome through restarts', async () => {
  const east = fleet.member('east');
  const task = job(namespace, 'task', { spec: { ttlSecondsAfterFinished: 0 } });
  const app = placement(namespace, 'app', { clusters: { names: ['east'] } });
  await apply(fleet.hub, app, task);
  await expectSuccess(waitFor('Complete', task));
  await expectGone(east, task);
  await eventually(async () => expect(await east.client.list(PODS, { namespace })).toEqual([]));
  const { status } = await read(fleet.hub, task);
  expect(status.succeeded).toBe(1);

  // A second run would stay for the test to see.
  east.node.set('Hold', { namespace });
  await Promise.all([east.agent.restart(), fleet.hubProcess.restart()]);
  await apply(fleet.hub, configMap(namespace));
  await expectObject(east, configMap(namespace));
  await expectCondition(fleet.hub, app, 'Ready');
  await expectUntilSettled(fleet, async () => expect(await east.client.list(PODS, { namespace })).toEqual([]));
  await expectGone(east, task);
  expect((await read(fleet.hub, task)).status).toEqual(status);
});

// Last, since it leaves a member without its API server.
test('a member whose API server stops is not Ready, and its share no longer counts', async () => {
  const [web, app] = [deployment(namespace, 'web', { replicas: 2 }), placement(namespace, 'app', TWO)];
  await apply(fleet.hub, app, web);
  await expectObject(fleet.hub, web, { status: { availableReplicas: 4 } });
  await expectCondition(fleet.hub, app, 'Ready');

  await fleet.member('east').apiServer.kill();
  await expectObject(fleet.hub, web, { status: { replicas: 4, availableReplicas: 2, unavailableReplicas: 2 } });
  await expectCondition(fleet.hub, web, 'Available', { status: 'Unknown', message: 'Unreachable: east' });
  await expectCondition(fleet.hub, app, 'Ready', { status: expect.not.stringMatching('True') });
  await eventually(async () =>
    expect(
      await kubectl(fleet.hub, 'get membercluster east -o jsonpath={.status.conditions[?(@.type=="Ready")].status}'),
    ).toMatch(/False|Unknown/),
  );
  expect(fleet.member('east').agent.running).toBe(true);
});
