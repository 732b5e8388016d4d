import { expect, test } from '@jest/globals';
import type { KubeObject } from '@skein/kube';
import { summarize } from './live.ts';
import { unreadySelector, worstPods } from './pod-problems.ts';

const pod = (name: string, status: object): KubeObject => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name },
  status,
});
const container = (state: object, more: object = {}) => ({ containerStatuses: [{ name: 'app', state, ...more }] });

test('reports an ignored field inside a list with its whole list', () => {
  const spec = { containers: [{ name: 'a' }, { name: 'b', image: 'b:2' }] };
  const fieldPolicy = { ignoredFields: ['/spec/containers/1/image'], statusPaths: [], autoscaled: false };
  expect(JSON.parse(summarize({ ...pod('x', {}), spec }, fieldPolicy, undefined).observed).spec).toEqual(spec);
});

test("reports ignored fields, but never a Secret's", () => {
  const fieldPolicy = { ignoredFields: ['/data/token'], statusPaths: ['/data'], autoscaled: false };
  const observed = (kind: string) =>
    summarize({ apiVersion: 'v1', kind, metadata: { name: 'x' }, data: { token: 'hunter2' } }, fieldPolicy, undefined)
      .observed;
  expect(observed('ConfigMap')).toContain('hunter2');
  expect(observed('Secret')).not.toContain('hunter2');
});

test('picks three failing pods, the merely unready last', () => {
  const crashing = container(
    { waiting: { reason: 'CrashLoopBackOff' } },
    { restartCount: 4, lastState: { terminated: { exitCode: 2 } } },
  );
  const pods = [
    pod('a', container({ running: {} })),
    pod('b', container({ waiting: { reason: 'ContainerCreating' } })),
    pod('c', container({ running: {} }, { ready: true })),
    pod('d', crashing),
    pod('e', { conditions: [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable' }] }),
    pod('f', { phase: 'Failed', reason: 'Evicted' }),
  ];
  expect(worstPods(pods)).toEqual([
    { name: 'd', container: 'app', reason: 'CrashLoopBackOff', exitCode: 2, restarts: 4 },
    { name: 'e', container: '', reason: 'Unschedulable', restarts: 0 },
    { name: 'f', container: '', reason: 'Evicted', restarts: 0 },
  ]);
});

test('looks for pods only when the status shows unready ones', () => {
  const selector = {
    matchLabels: { app: 'web' },
    matchExpressions: [{ key: 'tier', operator: 'NotIn', values: ['a', 'b'] }],
  };
  const selectorFor = (status: object) =>
    unreadySelector({
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { name: 'web' },
      spec: { selector },
      status,
    });
  expect([{}, { replicas: 2, readyReplicas: 2 }, { replicas: 2 }].map(selectorFor)).toEqual([
    undefined,
    undefined,
    'app=web,tier notin (a,b)',
  ]);
});
