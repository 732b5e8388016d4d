import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { estimate, type Workload } from './estimate.ts';
import { isNotable } from './estimator.ts';
import { nodeRecord } from './node-fit.ts';
import { PodTable } from './pod-table.ts';

const GPU = 'example.com/gpu';
const asks = (requests: object, more = {}): any => ({ containers: [{ resources: { requests } }], ...more });
const cpu = (amount: string, more = {}) => asks({ cpu: amount }, more);
const node = (name: string, { allocatable = {}, labels = {}, spec = {}, ready = 'True' }: any = {}): any => ({
  metadata: { name, labels: { host: name, ...labels } },
  spec,
  status: {
    allocatable: { cpu: '4', memory: '8Gi', pods: '110', ...allocatable },
    conditions: [{ type: 'Ready', status: ready }],
  },
});
let serial = 0;
const pod = (nodeName: string | undefined, spec: object, owner = 'other', more: any = {}): any => ({
  metadata: {
    namespace: 'shop',
    name: `pod-${serial++}`,
    labels: { 'pod-template-hash': 'abc' },
    ownerReferences: [{ controller: true, kind: 'ReplicaSet', name: `${owner}-abc` }],
    ...more.metadata,
  },
  spec: { ...spec, nodeName },
  status: more.status,
});
const named = (objects: object[]): any =>
  new Map(objects.map((each: any) => ['it', { metadata: { namespace: 'shop', name: 'it' }, ...each }]));

function answer(spec: any, cluster: any = {}, more: Partial<Workload> = {}) {
  const { nodes = [node('a')], pods = [], quota, range, runtime } = cluster;
  const table = new PodTable();
  table.replace(pods.map((each: any) => table.recordOf(each)));
  return estimate(
    { namespace: 'shop', kind: 'Deployment', name: 'web', onePer: [], spec, ...more },
    {
      nodes: new Map(nodes.map((each: any) => [each.metadata.name, nodeRecord(each)])),
      pods: table,
      quotas: named(quota ? [{ spec: quota }] : []),
      limitRanges: named(range ? [{ spec: { limits: [{ type: 'Container', ...range }] } }] : []),
      runtimeClasses: named(runtime ? [runtime] : []),
    },
  );
}

const ten = Array.from({ length: 10 }, (_, i) => node(`n${i}`));
const init = (amount: string, restartPolicy?: string) => ({ restartPolicy, resources: { requests: { cpu: amount } } });
const required = (...matchExpressions: object[]) => ({
  affinity: {
    nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchExpressions }] } },
  },
});
const tainted = (effect: string) => ({ nodes: [node('a', { spec: { taints: [{ key: 'k', value: 'v', effect }] } })] });
const port = { containers: [{ ports: [{ containerPort: 80, hostPort: 80 }] }] };
const gpus = { nodes: [node('g', { allocatable: { [GPU]: '3' } })] };
const limited = (request: string, limit: string, length = 1) => ({
  containers: Array.from({ length }, () => ({ resources: { requests: { cpu: request }, limits: { cpu: limit } } })),
});
const QUOTA = 'under the ResourceQuota it';
const RANGE = 'cpu under the LimitRange it';

test.each<[string, object, object, number, string]>([
  [
    'ten half-free nodes',
    cpu('4'),
    { nodes: ten, pods: ten.map((each) => pod(each.metadata.name, cpu('2'))) },
    0,
    'cpu',
  ],
  ['thousandths', cpu('0.1'), {}, 40, 'cpu'],
  ['the scarcest resource', asks({ cpu: '1', memory: '3Gi' }), {}, 2, 'memory'],
  ['the number of pods', { containers: [{}] }, { pods: [pod('a', cpu('1'))] }, 109, 'pods'],
  ['a limit without a request', { containers: [{ resources: { limits: { cpu: '2' } } }] }, {}, 2, 'cpu'],
  ['an extended resource', asks({ [GPU]: 1 }), { nodes: [...ten, node('g', { allocatable: { [GPU]: '3' } })] }, 3, GPU],
  [
    'what the only able node lacks',
    asks({ [GPU]: 1, cpu: '2' }),
    { nodes: [...ten, node('g', { allocatable: { [GPU]: '3' } })] },
    2,
    'cpu',
  ],
  ['an init container', cpu('1', { initContainers: [init('2'), init('500m')] }), {}, 2, 'cpu'],
  ['a sidecar', cpu('500m', { initContainers: [init('500m', 'Always')] }), {}, 4, 'cpu'],
  [
    'an init container after a sidecar',
    cpu('100m', { initContainers: [init('1', 'Always'), init('1')] }),
    {},
    2,
    'cpu',
  ],
  [
    'an init container before a sidecar',
    cpu('100m', { initContainers: [init('1'), init('1', 'Always')] }),
    {},
    3,
    'cpu',
  ],
  ["the pod's own resources", cpu('100m', { resources: { requests: { cpu: '2' } } }), {}, 2, 'cpu'],
  ['overhead', cpu('1', { runtimeClassName: 'it' }), { runtime: { overhead: { podFixed: { cpu: '1' } } } }, 2, 'cpu'],
  ['a missing runtime', cpu('1', { runtimeClassName: 'vm' }), {}, 0, 'the RuntimeClass vm'],
  ['a host port', port, { nodes: ten, pods: [pod('n0', port)] }, 9, 'host port 80/TCP'],
  ['a selector', cpu('1', { nodeSelector: { host: 'n1' } }), { nodes: ten }, 4, 'cpu'],
  ['affinity', cpu('1', required({ key: 'host', operator: 'NotIn', values: ['n1', 'n2'] })), { nodes: ten }, 32, 'cpu'],
  ['an empty term', cpu('1', required()), {}, 0, 'nodes that match its selector and affinity'],
  ['a taint', cpu('1'), tainted('NoSchedule'), 0, 'nodes whose taints it tolerates'],
  ['a toleration', cpu('1', { tolerations: [{ key: 'k', value: 'v' }] }), tainted('NoExecute'), 4, 'cpu'],
  ['a soft taint', cpu('1'), tainted('PreferNoSchedule'), 4, 'cpu'],
  ['a node that is not ready', cpu('1'), { nodes: [node('a', { ready: 'Unknown' })] }, 0, 'nodes that are ready'],
  [
    'own pods on a cordoned node',
    cpu('1'),
    { nodes: [node('a', { spec: { unschedulable: true } })], pods: [pod('a', cpu('1'), 'web')] },
    1,
    'nodes that are not cordoned',
  ],
  ['no node', cpu('1'), { nodes: [] }, 0, 'nodes'],
  ['a default request', { containers: [{}] }, { range: { defaultRequest: { cpu: '2' } } }, 2, 'cpu'],
  ['a maximum', cpu('2'), { range: { max: { cpu: '1' }, default: { cpu: '1' } } }, 0, RANGE],
  [
    'a quota',
    cpu('1'),
    { quota: { hard: { 'requests.cpu': '3' } }, pods: [pod(undefined, cpu('1'))] },
    2,
    `requests.cpu ${QUOTA}`,
  ],
  ['a quota of pods', cpu('1'), { quota: { hard: { 'count/pods': '1', secrets: '0' } } }, 1, `count/pods ${QUOTA}`],
  [
    'a quota of an unstated limit',
    cpu('1'),
    { quota: { hard: { 'limits.memory': '1Ti' } } },
    0,
    `limits.memory ${QUOTA}`,
  ],
  ['a quota that Kubernetes does not count', asks({ [GPU]: 1 }), { ...gpus, quota: { hard: { [GPU]: '1' } } }, 3, GPU],
  [
    'a quota of GPUs',
    asks({ [GPU]: 1 }),
    { ...gpus, quota: { hard: { [`requests.${GPU}`]: '1', [`limits.${GPU}`]: '0' } } },
    1,
    `requests.${GPU} ${QUOTA}`,
  ],
  ["a pod's maximum", limited('1', '2', 2), { range: { type: 'Pod', max: { cpu: '3' } } }, 0, RANGE],
  ['a pod within its maximum', limited('1', '2', 2), { range: { type: 'Pod', max: { cpu: '4' } } }, 2, 'cpu'],
  ['a ratio', limited('1', '3'), { range: { maxLimitRequestRatio: { cpu: '2' } } }, 0, RANGE],
  ['a limit within its ratio', limited('1', '2'), { range: { maxLimitRequestRatio: { cpu: '2' } } }, 4, 'cpu'],
  ['a quota of another scope', cpu('1'), { quota: { hard: { pods: '0' }, scopes: ['BestEffort'] } }, 4, 'cpu'],
])('counts %s', (_, spec, cluster, fits, limitedBy) => {
  expect(answer(spec, cluster)).toMatchObject({ fits, limitedBy });
});

test('allows one pod for each domain that anti-affinity keeps apart', () => {
  const nodes = ten.map((_, i) => node(`n${i}`, { labels: { zone: `z${i % 3}` } }));
  expect(answer(cpu('1'), { nodes }, { onePer: ['host', 'zone'] })).toMatchObject({ fits: 3, pool: '' });
});

test("counts the workload's own pods by their state, and no other's", () => {
  const status = { conditions: [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable' }] };
  const pods = [
    pod('a', cpu('1'), 'web'),
    pod('a', cpu('1'), 'web', { metadata: { deletionTimestamp: 'now' } }),
    pod('a', cpu('1'), 'web-canary'),
    pod('a', cpu('1'), 'web', { metadata: { namespace: 'blog' } }),
    pod(undefined, cpu('1'), 'web', { status }),
    pod(undefined, cpu('1'), 'web'),
  ];
  expect(answer(cpu('1'), { pods })).toEqual({
    fits: 2,
    scheduled: 1,
    unschedulable: 1,
    limitedBy: 'cpu',
    byAdmission: false,
    updating: false,
    pool: 'common',
  });
});

test('tells when the pods are of two ReplicaSets', () => {
  const metadata = {
    labels: { 'pod-template-hash': 'new' },
    ownerReferences: [{ controller: true, kind: 'ReplicaSet', name: 'web-new' }],
  };
  const pods = [pod('a', cpu('1'), 'web'), pod('a', cpu('1'), 'web', { metadata })];
  expect(answer(cpu('1'), { pods })).toMatchObject({ fits: 4, scheduled: 2, updating: true });
});

test("the workload's own pods change no estimate, and a deleted pod gives back all that it took", async () => {
  const placed = fc.array(fc.record({ on: fc.nat(9), millis: fc.integer({ min: 1, max: 900 }), own: fc.boolean() }));
  await fc.assert(
    fc.property(placed, (all) => {
      const pods = all.map(({ on, millis, own }) => pod(`n${on}`, cpu(`${millis}m`), own ? 'web' : 'other'));
      const fitsBeside = (some: object[]) =>
        answer(cpu('300m'), { nodes: ten, pods: some, quota: { hard: { cpu: '38' } } }).fits;
      expect(fitsBeside(pods)).toBe(fitsBeside(pods.filter((_, i) => !all[i]!.own)));
      const table = new PodTable();
      for (const each of [...pods, ...pods]) table.put(table.recordOf(each));
      for (const each of pods) table.delete(table.recordOf(each));
      expect(ten.flatMap(({ metadata }) => table.usedOn(metadata.name) ?? [])).toEqual([]);
    }),
    { seed: 19, numRuns: 100 },
  );
});

test('a small change of plentiful room is not sent, and any change of scarce room is', () => {
  const sent = (fits: number, scheduled: number) => ({ key: 'k', digest: 'd', fits, scheduled });
  expect(isNotable(sent(1000, 10), sent(1020, 10))).toBe(false);
  expect(isNotable(sent(1000, 995), sent(1001, 995))).toBe(true);
  expect(isNotable(sent(1000, 10), sent(1000, 11))).toBe(true);
  expect(isNotable(sent(0, 0), undefined)).toBe(true);
});
