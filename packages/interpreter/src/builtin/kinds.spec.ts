import { describe, expect, test } from '@jest/globals';
import { conditionOf, conditionsOf } from '../model/fields.ts';
import { aggregateOf, hubObject, type Report } from '../fleets.fixture.ts';
import { Interpreters } from '../interpreters.ts';
import { indexesIn } from './job-indexes.ts';

const interpreters = new Interpreters();
const at = (minute: number) => `2030-01-01T00:0${minute}:00Z`;
const is = (type: string) => ({ type, status: 'True', reason: 'Because', message: 'why' });
const typesOf = (object: any) => conditionsOf(object.status).map(({ type }) => type);

describe('a Job', () => {
  const job = hubObject('batch/v1', 'Job', { spec: {} });
  const running = { status: { startTime: at(2), active: 1 } };
  const complete = (minute: number) => ({
    status: { startTime: at(1), completionTime: at(minute), succeeded: 1, conditions: [is('Complete')] },
  });
  const failed = { status: { startTime: at(2), failed: 1, conditions: [is('FailureTarget'), is('Failed')] } };

  test.each<[string, Report[], string[]]>([
    ['waits for a cluster that has not started it', [complete(3), undefined], ['Reconciling']],
    ['runs while one cluster does', [complete(3), running], []],
    ['completes with the last cluster', [complete(3), complete(4)], ['SuccessCriteriaMet', 'Complete']],
    ['announces a failure while another cluster runs', [running, failed], ['FailureTarget']],
    ['fails once none runs', [complete(3), failed], ['FailureTarget', 'Failed']],
    ['ignores the outcome of an earlier Job of that name', [{ ...failed, current: false }], ['Reconciling']],
  ])('%s', async (_, reports, types) => {
    expect(typesOf(await aggregateOf(interpreters, job, reports))).toEqual(types);
  });

  test('keeps its outcome, times and counters when the clusters go', async () => {
    const done = await aggregateOf(interpreters, job, [complete(3), complete(4)]);
    expect(done.status).toMatchObject({ succeeded: 2, startTime: at(1), completionTime: at(4) });
    expect(await aggregateOf(interpreters, done, [])).toEqual(done);
  });

  test('names the cluster that failed', async () => {
    const { status } = await aggregateOf(interpreters, job, [complete(3), failed]);
    expect(conditionOf(status, 'Failed')?.message).toBe('north: why');
  });

  test.each([
    [['0-4', '2,3,5'], 2, 9, '2-3'],
    [['0,2', '1', undefined], 1, 9, '0-2'],
    [['0-4', ''], 2, 9, ''],
    [['0,3-9'], 1, 4, '0,3'],
  ])('merges the indexes %j', (lists, needed, limit, expected) => {
    expect(indexesIn(lists, needed, limit)).toBe(expected);
  });
});

const addresses = (...ips: string[]) => ({ loadBalancer: { ingress: ips.map((ip) => ({ ip })) } });

test.each<[string, string, object, object[], object]>([
  [
    'v1',
    'Service',
    { type: 'LoadBalancer' },
    [addresses('2.0.0.0'), addresses('1.0.0.0', '2.0.0.0')],
    addresses('1.0.0.0', '2.0.0.0'),
  ],
  ['networking.k8s.io/v1', 'Ingress', {}, [addresses('2.0.0.0'), {}], addresses('2.0.0.0')],
  ['v1', 'Pod', {}, [{ phase: 'Succeeded' }, { phase: 'Running' }], { phase: 'Running' }],
  [
    'v1',
    'Pod',
    {},
    [{ phase: 'Pending' }, { phase: 'Failed', message: 'evicted' }],
    { phase: 'Failed', message: 'north: evicted' },
  ],
  ['v1', 'PersistentVolumeClaim', {}, [{ phase: 'Bound' }, { phase: 'Lost' }], { phase: 'Lost' }],
  ['v1', 'PersistentVolume', {}, [{ phase: 'Bound' }, { phase: 'Available' }], { phase: 'Available' }],
  [
    'batch/v1',
    'CronJob',
    {},
    [
      { active: [{ name: 'a' }], lastScheduleTime: at(2) },
      { active: [{ name: 'b' }], lastScheduleTime: at(1) },
    ],
    { active: [{ name: 'a' }, { name: 'b' }], lastScheduleTime: at(2) },
  ],
  [
    'autoscaling/v2',
    'HorizontalPodAutoscaler',
    {},
    [
      { currentReplicas: 1, desiredReplicas: 2 },
      { currentReplicas: 3, desiredReplicas: 3 },
    ],
    { currentReplicas: 4, desiredReplicas: 5 },
  ],
  [
    'policy/v1',
    'PodDisruptionBudget',
    {},
    [1, 2].map((n) => ({
      observedGeneration: 70,
      currentHealthy: n,
      desiredHealthy: 1,
      expectedPods: 2,
      disruptionsAllowed: n - 1,
    })),
    { observedGeneration: 3, currentHealthy: 3, desiredHealthy: 2, expectedPods: 4, disruptionsAllowed: 1 },
  ],
])('aggregates a %s %s', async (apiVersion, kind, spec, statuses, expected) => {
  const reports = statuses.map((status) => ({ status }));
  expect((await aggregateOf(interpreters, hubObject(apiVersion, kind, { spec }), reports)).status).toEqual(expected);
});

const three = { observedGeneration: 3, replicas: 3, readyReplicas: 3, availableReplicas: 3 };

test.each<[string, string, object, object | undefined, string]>([
  ['apps/v1', 'Deployment', { replicas: 0 }, {}, 'Progressing'],
  ['apps/v1', 'Deployment', { replicas: 0 }, { observedGeneration: 3 }, 'Healthy'],
  ['apps/v1', 'Deployment', { replicas: 2 }, { ...three, updatedReplicas: 2 }, 'Progressing'],
  ['apps/v1', 'StatefulSet', { replicas: 3 }, { ...three, updatedReplicas: 1 }, 'Progressing'],
  [
    'apps/v1',
    'StatefulSet',
    { replicas: 3, updateStrategy: { rollingUpdate: { partition: 2 } } },
    { ...three, updatedReplicas: 1 },
    'Healthy',
  ],
  ['apps/v1', 'StatefulSet', { replicas: 3, updateStrategy: { type: 'OnDelete' } }, three, 'Healthy'],
  ['apps/v1', 'ReplicaSet', { replicas: 3 }, three, 'Healthy'],
  ['batch/v1', 'Job', {}, { active: 1 }, 'Progressing'],
  ['batch/v1', 'Job', {}, { conditions: [is('Failed')] }, 'Unhealthy'],
  ['batch/v1', 'CronJob', {}, undefined, 'Healthy'],
  ['v1', 'ConfigMap', {}, undefined, 'Healthy'],
  ['v1', 'Service', {}, {}, 'Healthy'],
  ['v1', 'Service', { type: 'LoadBalancer' }, {}, 'Progressing'],
  ['v1', 'Pod', {}, { phase: 'Running' }, 'Progressing'],
  ['v1', 'Pod', {}, { phase: 'Running', conditions: [is('Ready')] }, 'Healthy'],
  ['v1', 'PersistentVolumeClaim', {}, { phase: 'Lost' }, 'Unhealthy'],
  [
    'policy/v1',
    'PodDisruptionBudget',
    {},
    { observedGeneration: 3, currentHealthy: 1, desiredHealthy: 2 },
    'Progressing',
  ],
  ['apiextensions.k8s.io/v1', 'CustomResourceDefinition', {}, { conditions: [is('Established')] }, 'Healthy'],
  ['example.com/v1', 'Widget', {}, { observedGeneration: 2, conditions: [is('Ready')] }, 'Progressing'],
  ['example.com/v1', 'Widget', {}, { observedGeneration: '2' }, 'Progressing'],
  ['example.com/v1', 'Widget', {}, { conditions: [{ ...is('Ready'), observedGeneration: 2 }] }, 'Progressing'],
  ['example.com/v1', 'Widget', {}, { conditions: [is('Ready'), is('Stalled')] }, 'Unhealthy'],
  ['example.com/v1', 'Widget', {}, { conditions: 'odd' }, 'Healthy'],
])('a %s %s with %j and %j is %s', async (apiVersion, kind, spec, status, health) => {
  expect(await interpreters.health(hubObject(apiVersion, kind, { spec, status }))).toMatchObject({ health });
});

test('finds what a pod template refers to, each once', async () => {
  const spec = {
    serviceAccountName: 'runner',
    imagePullSecrets: [{ name: 'pull' }],
    initContainers: [{ envFrom: [{ configMapRef: { name: 'env' } }, { secretRef: { name: 'keys' } }] }],
    containers: [{ env: [{ valueFrom: { configMapKeyRef: { name: 'env' } } }] }],
    volumes: [
      { projected: { sources: [{ configMap: { name: 'certs' } }] } },
      { persistentVolumeClaim: { claimName: 'data' } },
    ],
  };
  const cronJob = hubObject('batch/v1', 'CronJob', { spec: { jobTemplate: { spec: { template: { spec } } } } });
  expect(
    (await interpreters.dependencies(cronJob)).map(({ kind, namespace, name }) => `${kind} ${namespace}/${name}`),
  ).toEqual([
    'ConfigMap shop/certs',
    'ConfigMap shop/env',
    'Secret shop/keys',
    'Secret shop/pull',
    'ServiceAccount shop/runner',
    'PersistentVolumeClaim shop/data',
  ]);
});
