import { describe, expect, test } from '@jest/globals';
import type { KubeObject } from '@skein/kube';
import { requiredMounts, worstPods } from './pod-problems.ts';
import { isCurrentPod, newestReplicaSet, unreadyPods } from './unready-pods.ts';

const nowMs = Date.parse('2030-01-01T01:00:00Z');
const ago = (seconds: number) => new Date(nowMs - seconds * 1000).toISOString();
const facts = { nowMs, isCurrent: () => true };

const pod = (name: string, status: object, metadata: object = {}): KubeObject => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name, creationTimestamp: ago(60), ...metadata },
  status,
});
const container = (state: object, more: object = {}) => ({ containerStatuses: [{ name: 'app', state, ...more }] });
const waiting = (reason: string, message?: string) => container({ waiting: { reason, message } });
const ended = (ranSeconds: number) => ({
  terminated: { reason: 'Error', exitCode: 2, startedAt: ago(5 + ranSeconds), finishedAt: ago(5) },
});
const UNSCHEDULABLE = { conditions: [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable' }] };
const NEW = { creationTimestamp: ago(5) };
const ownedBy = (uid: string, kind = 'ReplicaSet') => ({ ownerReferences: [{ kind, uid }] });

test('picks three pods: failing ones first, and the merely unready last', () => {
  const crashing = container({ waiting: { reason: 'CrashLoopBackOff' } }, { restartCount: 4, lastState: ended(1) });
  const pods = [
    pod('a', container({ running: {} })),
    pod('b', waiting('ContainerCreating')),
    pod('c', container({ running: {} }, { ready: true })),
    pod('d', { phase: 'Failed', reason: 'Evicted' }),
    pod('e', crashing),
    pod('f', UNSCHEDULABLE),
  ];
  expect(worstPods(pods, facts)).toEqual([
    { name: 'e', container: 'app', reason: 'CrashLoopBackOff', exitCode: 2, restarts: 4, failing: true },
    { name: 'f', container: '', reason: 'Unschedulable', restarts: 0, failing: true },
    { name: 'd', container: '', reason: 'Evicted', restarts: 0, failing: false },
  ]);
});

test.each<[string, boolean, object, object?]>([
  ['cannot pull its image', true, waiting('ErrImagePull'), NEW],
  ['has crashed again', true, container(ended(1), { restartCount: 1 })],
  ['runs between crashes', true, container({ running: {} }, { restartCount: 2, lastState: ended(1) })],
  ['has crashed once', false, container(ended(1))],
  ['restarts after a long run', false, container({ running: {} }, { restartCount: 7, lastState: ended(3600) })],
  ['is slow to become ready', false, container({ running: {} })],
  ['has only just been found unschedulable', false, UNSCHEDULABLE, NEW],
  ['has lacked a Secret for only a moment', false, waiting('CreateContainerConfigError'), NEW],
  ['is retried by its Job', false, waiting('CrashLoopBackOff'), ownedBy('a', 'Job')],
  ['is of a Job, and has no image', true, waiting('ImagePullBackOff'), ownedBy('a', 'Job')],
])('a pod that %s is failing: %s', (_, failing, status, metadata = {}) => {
  expect(worstPods([pod('a', status, metadata)], facts)).toMatchObject([{ failing }]);
  expect(worstPods([pod('a', status, metadata)], { nowMs, isCurrent: () => false })).toMatchObject([
    { failing: false },
  ]);
});

test('names a missing ConfigMap or Secret, and passes on no other message', () => {
  const missing = (message: string) =>
    worstPods([pod('a', waiting('CreateContainerConfigError', message))], facts)[0]?.missing;
  expect(['configmap "tuning" not found', 'bad value hunter2'].map(missing)).toEqual(['ConfigMap tuning', undefined]);

  const volumes = [
    { configMap: { name: 'a', optional: true } },
    { secret: { secretName: 'b' } },
    { projected: { sources: [{ configMap: { name: 'c' } }, { serviceAccountToken: {} }] } },
  ];
  const stuck = { ...pod('a', waiting('ContainerCreating')), spec: { volumes } };
  const mounts = requiredMounts(stuck);
  expect(mounts).toEqual([
    { kind: 'Secret', name: 'b' },
    { kind: 'ConfigMap', name: 'c' },
  ]);
  expect(worstPods([stuck], { ...facts, missingMount: mounts[0] })).toMatchObject([
    { reason: 'FailedMount', missing: 'Secret b', failing: true },
  ]);
});

describe("a workload's pods", () => {
  const selector = {
    matchLabels: { app: 'web' },
    matchExpressions: [{ key: 'tier', operator: 'NotIn', values: ['a', 'b'] }],
  };
  const workload = (kind: string, status: object, spec: object = {}, annotations = {}) =>
    unreadyPods({
      apiVersion: 'apps/v1',
      kind,
      metadata: { name: 'web', generation: 2, annotations },
      spec: { selector, ...spec },
      status,
    });

  test('are looked for only when its status shows unready ones', () => {
    const statuses = [{}, { replicas: 2, readyReplicas: 2 }, { replicas: 2 }];
    expect(statuses.map((status) => workload('Deployment', status)?.query)).toEqual([
      undefined,
      undefined,
      { labelSelector: 'app=web,tier notin (a,b)' },
    ]);
  });

  test("are current if they are of a Deployment's newest ReplicaSet, once its controller has seen the spec", () => {
    const replicaSet = (uid: string, revision: string, owner: string) =>
      pod(uid, {}, { uid, annotations: { 'deployment.kubernetes.io/revision': revision }, ...ownedBy(owner) });
    const newest = newestReplicaSet(
      [replicaSet('old', '9', 'web'), replicaSet('new', '10', 'web'), replicaSet('alien', '11', 'api')],
      'web',
    );
    const current = (owner: string, observedGeneration: number) =>
      isCurrentPod(pod('a', {}, ownedBy(owner)), workload('Deployment', { replicas: 1, observedGeneration })!, newest);
    expect([current('new', 2), current('old', 2), current('new', 1)]).toEqual([true, false, false]);
  });

  test('are current if they have the revision of a StatefulSet or DaemonSet, or are meant to stay as they are', () => {
    const current = (name: string, revision: string, unready) => {
      const labels = { 'controller-revision-hash': revision, 'pod-template-generation': revision };
      return isCurrentPod(pod(name, {}, { labels, ...ownedBy('web') }), unready, 'web');
    };
    const set = (updateStrategy: object) =>
      workload('StatefulSet', { replicas: 3, updateRevision: '2' }, { updateStrategy });
    const partitioned = set({ rollingUpdate: { partition: 1 } });
    expect([
      current('web-2', '2', partitioned),
      current('web-1', '1', partitioned),
      current('web-0', '1', partitioned),
    ]).toEqual([true, false, true]);
    expect(current('web-1', '1', set({ type: 'OnDelete' }))).toBe(true);
    const daemons = workload(
      'DaemonSet',
      { desiredNumberScheduled: 1 },
      {},
      { 'deprecated.daemonset.template.generation': '2' },
    );
    expect([current('web-x', '2', daemons), current('web-x', '1', daemons)]).toEqual([true, false]);
  });
});
