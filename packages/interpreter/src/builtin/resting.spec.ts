import { expect, test } from '@jest/globals';
import { conditionOf } from '../model/fields.ts';
import { aggregateOf, HUB_GENERATION, hubObject, MEMBER_GENERATION } from '../fleets.fixture.ts';
import { Interpreters } from '../interpreters.ts';

const interpreters = new Interpreters();
const VERSIONS: Record<string, string> = {
  Deployment: 'apps/v1',
  ReplicaSet: 'apps/v1',
  StatefulSet: 'apps/v1',
  DaemonSet: 'apps/v1',
  Job: 'batch/v1',
  CronJob: 'batch/v1',
  HorizontalPodAutoscaler: 'autoscaling/v2',
  PodDisruptionBudget: 'policy/v1',
  ResourceClaim: 'resource.k8s.io/v1',
  Ingress: 'networking.k8s.io/v1',
};
const live = (kind: string, spec: object, status: object = {}) =>
  hubObject(VERSIONS[kind] ?? 'v1', kind, { spec, status: { observedGeneration: HUB_GENERATION, ...status } });
const condition = (type: string, status: string, reason = '') => ({ conditions: [{ type, status, reason }] });
const pods = (replicas: number, updatedReplicas: number, availableReplicas = replicas) => ({
  replicas,
  updatedReplicas,
  availableReplicas,
  readyReplicas: availableReplicas,
});
const nodes = (count: number, updatedNumberScheduled: number, numberAvailable = count) => ({
  desiredNumberScheduled: count,
  updatedNumberScheduled,
  numberAvailable,
});
const budget = (expectedPods: number, currentHealthy: number, desiredHealthy: number) => ({
  expectedPods,
  currentHealthy,
  desiredHealthy,
});
const ON_DELETE = { updateStrategy: { type: 'OnDelete' } };
const partition = (at: number) => ({ replicas: 2, updateStrategy: { rollingUpdate: { partition: at } } });
const GATED = { schedulingGates: [{ name: 'quota' }] };

test.each<[string, object, object, 'rests' | 'runs' | 'waits' | 'fails']>([
  ['Deployment', { replicas: 0 }, {}, 'rests'],
  ['Deployment', { replicas: 0 }, pods(1, 0), 'waits'],
  ['Deployment', { paused: true }, pods(1, 0), 'rests'],
  ['Deployment', { paused: true }, {}, 'rests'],
  ['Deployment', { paused: true }, pods(1, 1), 'runs'],
  ['Deployment', { paused: true }, pods(2, 1, 1), 'waits'],
  ['Deployment', { paused: true }, { ...pods(1, 0), observedGeneration: 1 }, 'waits'],
  ['Deployment', { paused: true }, condition('Progressing', 'False', 'ProgressDeadlineExceeded'), 'fails'],
  ['ReplicaSet', { replicas: 0 }, {}, 'rests'],
  ['ReplicationController', { replicas: 0 }, {}, 'rests'],
  ['StatefulSet', { replicas: 0 }, {}, 'rests'],
  ['StatefulSet', ON_DELETE, pods(1, 0), 'rests'],
  ['StatefulSet', ON_DELETE, pods(1, 1), 'runs'],
  ['StatefulSet', ON_DELETE, pods(1, 0, 0), 'waits'],
  ['StatefulSet', partition(2), pods(2, 0), 'rests'],
  ['StatefulSet', partition(1), pods(2, 0), 'waits'],
  ['StatefulSet', partition(1), pods(2, 1), 'runs'],
  ['DaemonSet', {}, nodes(0, 0), 'rests'],
  ['DaemonSet', {}, { observedGeneration: undefined }, 'waits'],
  ['DaemonSet', ON_DELETE, nodes(2, 0), 'rests'],
  ['DaemonSet', ON_DELETE, nodes(2, 1), 'runs'],
  ['DaemonSet', ON_DELETE, nodes(2, 0, 1), 'waits'],
  ['Job', { suspend: true }, condition('Suspended', 'True'), 'rests'],
  ['Job', { suspend: true }, { active: 1 }, 'waits'],
  ['Job', {}, condition('Suspended', 'True'), 'waits'],
  ['Job', { parallelism: 0 }, {}, 'rests'],
  ['Job', { suspend: true }, condition('Complete', 'True'), 'runs'],
  ['Job', { parallelism: 0 }, condition('Failed', 'True'), 'fails'],
  ['CronJob', { suspend: true }, {}, 'rests'],
  ['CronJob', {}, {}, 'runs'],
  ['Pod', GATED, condition('PodScheduled', 'False', 'SchedulingGated'), 'rests'],
  ['Pod', {}, condition('PodScheduled', 'False', 'SchedulingGated'), 'waits'],
  ['Pod', GATED, condition('PodScheduled', 'False', 'Unschedulable'), 'waits'],
  ['PersistentVolumeClaim', {}, { phase: 'Pending' }, 'waits'],
  ['PersistentVolume', {}, { phase: 'Available' }, 'rests'],
  ['PersistentVolume', { persistentVolumeReclaimPolicy: 'Retain' }, { phase: 'Released' }, 'rests'],
  ['PersistentVolume', { persistentVolumeReclaimPolicy: 'Delete' }, { phase: 'Released' }, 'waits'],
  ['PersistentVolume', {}, { phase: 'Failed' }, 'fails'],
  ['HorizontalPodAutoscaler', {}, condition('ScalingActive', 'False', 'ScalingDisabled'), 'rests'],
  ['HorizontalPodAutoscaler', {}, condition('ScalingActive', 'True'), 'runs'],
  ['PodDisruptionBudget', {}, budget(0, 0, 1), 'rests'],
  ['PodDisruptionBudget', {}, budget(1, 1, 2), 'rests'],
  ['PodDisruptionBudget', {}, budget(2, 1, 2), 'waits'],
  ['PodDisruptionBudget', {}, budget(2, 2, 1), 'runs'],
  [
    'PodDisruptionBudget',
    {},
    { ...budget(0, 0, 1), ...condition('DisruptionAllowed', 'False', 'SyncFailed') },
    'waits',
  ],
  ['ResourceClaim', {}, {}, 'rests'],
  ['ResourceClaim', {}, { allocation: {} }, 'runs'],
  ['Service', { type: 'LoadBalancer' }, {}, 'waits'],
  ['Ingress', {}, {}, 'waits'],
])('a %s with %j and the status %j %s', async (kind, spec, status, expected) => {
  const { health, resting } = await interpreters.health(live(kind, spec, status));
  const state = { Healthy: 'runs', Progressing: 'waits', Unhealthy: 'fails', Unknown: 'unknown' }[health];
  expect(resting ? 'rests' : state).toBe(expected);
});

test("a claim rests on its agent's word, and only while it is pending", async () => {
  const restingIn = async (phase: string) =>
    (await interpreters.health(live('PersistentVolumeClaim', {}, { phase }), { awaitsConsumer: true })).resting;
  expect([await restingIn('Pending'), await restingIn('Bound'), await restingIn('Lost')]).toEqual([
    expect.stringContaining('no pod uses it'),
    undefined,
    undefined,
  ]);
});

test("a user's health rule is not overruled, and a custom kind rests when scaled to zero", async () => {
  const own = new Interpreters();
  const rules = { health: { condition: 'Complete' } };
  own.setDefinition('jobs', { target: { apiVersion: 'batch/v1', kind: 'Job' }, rules });
  own.setScale('example.com/Pool', { specReplicasPath: '/spec/size', statusReplicasPath: '/status/size' });
  expect((await own.health(live('Job', { suspend: true }, condition('Suspended', 'True')))).resting).toBeUndefined();
  const pool = (size: number) => hubObject('example.com/v1', 'Pool', { spec: { size }, status: { size } });
  expect([(await own.health(pool(0))).resting, (await own.health(pool(1))).resting]).toEqual([
    'it has no replicas',
    undefined,
  ]);
});

test('a paused Deployment does not read as rolled out on the hub', async () => {
  const report = { status: { observedGeneration: MEMBER_GENERATION, ...pods(1, 0) } };
  const { status } = await aggregateOf(interpreters, live('Deployment', { paused: true, replicas: 1 }), [report]);
  expect(status).not.toHaveProperty('updatedReplicas');
  expect(conditionOf(status, 'Progressing')?.reason).not.toBe('NewReplicaSetAvailable');
});

const template = (image: string, more = {}) => ({ template: { spec: { containers: [{ image }], ...more } } });

test.each<[string, object, object | undefined, boolean | undefined]>([
  ['Deployment', { replicas: 0 }, undefined, true],
  ['Deployment', { paused: true, ...template('b') }, {}, true],
  ['Deployment', { paused: true, ...template('a') }, {}, false],
  ['StatefulSet', { ...ON_DELETE, ...template('b') }, {}, true],
  ['StatefulSet', { ...ON_DELETE, ...template('b'), replicas: 2 }, {}, false],
  ['StatefulSet', { ...ON_DELETE, ...template('b') }, undefined, false],
  ['StatefulSet', { ...partition(2), ...template('b') }, {}, true],
  ['StatefulSet', { ...partition(1), ...template('b') }, {}, false],
  ['DaemonSet', template('b'), nodes(0, 0), true],
  ['DaemonSet', template('b', { nodeSelector: { gpu: 'yes' } }), nodes(0, 0), false],
  ['DaemonSet', template('b'), nodes(1, 1), false],
  ['DaemonSet', template('b'), undefined, false],
  ['Job', { suspend: true }, undefined, true],
  ['PersistentVolumeClaim', {}, undefined, undefined],
])('a %s with %j, where the present copy has the status %j, would rest: %s', (kind, spec, status, expected) => {
  const present = status && live(kind, template('a'), status);
  expect(interpreters.activity(live(kind, spec), present).wouldRest).toBe(expected);
});
