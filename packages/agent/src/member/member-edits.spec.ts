// Edits on a member that a plain apply cannot settle, on a real API server, with the spec as the agent's hub.
import { randomBytes } from 'node:crypto';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from '@jest/globals';
import { AGENT_MANAGER, objectKey, type SyncPolicy } from '@skein/common';
import { cloneJson, CRDS, ensureNamespace, getAt, KubeClient, setAt, silentLog } from '@skein/kube';
import type { KubeObject, ResourceRef } from '@skein/kube';
import { consistently, eventually, startControlPlane, type ControlPlane } from '@skein/sandbox';
import * as fc from 'fast-check';
import { offer } from '../inventory/assignments.fixture.ts';
import type { Entry, Result } from '../inventory/model.ts';
import { Member } from './member.ts';

let plane: ControlPlane;
let client: KubeClient;
let member: Member;
let namespace: string;
let revision: number;
/** The agent's requests about placed objects. */
let requests: { method: string; dryRun: boolean }[];

const text = { type: 'string' };
const fields = (properties: object, more: object = {}) => ({ type: 'object', properties, ...more });
const rule = (expression: string) => ({ 'x-kubernetes-validations': [{ rule: expression }] });
const GADGET_SCHEMA = fields({
  spec: fields(
    {
      note: text,
      source: fields(
        { git: text, image: text, comment: text },
        { oneOf: [{ required: ['git'] }, { required: ['image'] }] },
      ),
      cron: text,
      every: text,
      cert: text,
      key: text,
      id: text,
      epoch: { type: 'integer', minimum: 1, ...rule('self >= oldSelf') },
      routes: {
        type: 'array',
        maxItems: 8,
        'x-kubernetes-list-type': 'map',
        'x-kubernetes-list-map-keys': ['host', 'port'],
        items: fields({ host: text, port: { type: 'integer', default: 80 }, to: text }, { required: ['host'] }),
      },
      workers: { type: 'array', items: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
    },
    {
      'x-kubernetes-validations': [
        { rule: '!(has(self.cron) && has(self.every))' },
        { rule: 'has(self.cert) == has(self.key)' },
        { rule: '!has(oldSelf.id) || has(self.id)' },
      ],
    },
  ),
});

function resourceOf({ apiVersion, kind }: KubeObject): ResourceRef {
  const plural = kind.toLowerCase().replace(/y$/, 'ie').replace(/ss$/, 'sse');
  return { apiVersion, kind, plural: `${plural}s`, namespaced: !/Class|Admission/.test(kind) };
}

const create = (object: KubeObject) => plane.client.create(resourceOf(object), object, { fieldManager: 'installer' });

beforeAll(async () => {
  plane = await startControlPlane();
  client = await KubeClient.connect({ kubeconfig: plane.kubeconfig, fieldManager: AGENT_MANAGER });
  for (const method of ['get', 'create', 'update', 'patch'] as const) {
    const send = client[method].bind(client) as (...args: any[]) => Promise<any>;
    client[method] = (...args: any[]) => {
      if ((args[1].metadata ?? args[1]).namespace === namespace)
        requests.push({ method, dryRun: args.at(-1)?.dryRun === true });
      return send(...args);
    };
  }
  await plane.client.create(CRDS, {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'gadgets.example.com' },
    spec: {
      group: 'example.com',
      scope: 'Namespaced',
      names: { kind: 'Gadget', plural: 'gadgets' },
      versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: GADGET_SCHEMA } }],
    },
  });
  await create({
    apiVersion: 'storage.k8s.io/v1',
    kind: 'StorageClass',
    metadata: { name: 'growing' },
    provisioner: 'example.com/none',
    allowVolumeExpansion: true,
  });
  await eventually(() => plane.client.list(resourceOf(gadget({}))));
});
afterAll(async () => {
  client.close();
  await plane.stop();
});

async function start() {
  member = await Member.load({ client, namespace: `${namespace}-agent`, hubId: 'hub-1', log: silentLog });
}

beforeEach(async () => {
  namespace = `shop-${randomBytes(3).toString('hex')}`;
  revision = 0;
  requests = [];
  await Promise.all([namespace, `${namespace}-agent`].map((name) => ensureNamespace(plane.client, name)));
  await start();
});
afterEach(() => member.stop());

const object = (apiVersion: string, kind: string, rest: object): KubeObject => ({
  apiVersion,
  kind,
  metadata: { namespace, name: 'web' },
  ...rest,
});
const service = (spec: object) => object('v1', 'Service', { spec });
const gadget = (spec: object) => object('example.com/v1', 'Gadget', { spec });
const POD = '/spec/template/spec';
const APP = `${POD}/containers/0`;

function deployment(container: object = {}, pod: object = {}, spec: object = {}): KubeObject {
  const labels = { app: 'web' };
  const containers = [{ name: 'app', image: 'example.com/app:1', ...container }];
  return object('apps/v1', 'Deployment', {
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers, ...pod } },
      ...spec,
    },
  });
}

type Values = Record<string, unknown>;

function changed(original: KubeObject, values: Values): KubeObject {
  const copy = cloneJson(original);
  for (const [pointer, value] of Object.entries(values)) setAt(copy, pointer, value);
  return copy;
}

const live = async (of: KubeObject) => (await plane.client.get(resourceOf(of), of.metadata)) as KubeObject;
const writes = () => requests.filter(({ method, dryRun }) => method !== 'get' && !dryRun);
const LABELLED = { '/metadata/labels/tier': 'gold' };

/** As `kubectl edit` does. */
function edit(of: KubeObject, values: Values): Promise<KubeObject> {
  return eventually(async () =>
    plane.client.update(resourceOf(of), changed(await live(of), values), { fieldManager: 'pat' }),
  );
}

function expectResult(of: KubeObject, expected: Partial<Record<keyof Result, unknown>>): Promise<Result> {
  return eventually(() => {
    const result = member.inventory.ownerOf(objectKey(of), 'shop/app')?.result;
    expect(result).toMatchObject(expected);
    return result as Result;
  });
}

function place(manifest: KubeObject, sync: SyncPolicy = {}, state = 'Applied'): Promise<Result> {
  member.assignments.assign(...offer([manifest], { number: ++revision, sync }));
  return expectResult(manifest, { state });
}

function expectValues(of: KubeObject, values: Values): Promise<KubeObject> {
  return eventually(async () => {
    const now = await live(of);
    expect(Object.fromEntries(Object.keys(values).map((pointer) => [pointer, getAt(now, pointer)]))).toEqual(values);
    return now;
  });
}

/** Waits until the agent has recorded the object as it is now. */
async function expectSettled(of: KubeObject): Promise<void> {
  await eventually(async () => {
    const { resourceVersion } = (await live(of)).metadata;
    const { version, record, live: seen } = member.inventory.entries.get(objectKey(of)) ?? {};
    expect([version, record?.owned, record?.added]).toEqual([resourceVersion, seen?.owned, seen?.added]);
  });
}

/** Makes a rule for the namespace's Deployments, and waits until it refuses `breaking`. Returns the way to lift it. */
async function enforce(expression: string, breaking: KubeObject): Promise<() => Promise<void>> {
  const apiVersion = 'admissionregistration.k8s.io/v1';
  const metadata = { name: namespace };
  const resourceRules = [
    { apiGroups: ['apps'], apiVersions: ['v1'], operations: ['CREATE', 'UPDATE'], resources: ['deployments'] },
  ];
  const validations = [{ expression: `object.metadata.namespace != '${namespace}' || ${expression}` }];
  await create({
    apiVersion,
    kind: 'ValidatingAdmissionPolicy',
    metadata,
    spec: { matchConstraints: { resourceRules }, validations },
  });
  const binding = await create({
    apiVersion,
    kind: 'ValidatingAdmissionPolicyBinding',
    metadata,
    spec: { policyName: namespace, validationActions: ['Deny'] },
  });
  const tryIt = () =>
    plane.client.update(resourceOf(breaking), changed(breaking, { '/metadata/resourceVersion': undefined }), {
      dryRun: true,
    });
  await eventually(() => expect(tryIt()).rejects.toThrow('denied'));
  return async () => {
    await plane.client.delete(resourceOf(binding), metadata);
    await eventually(tryIt);
  };
}

const http = { name: 'http', port: 80, targetPort: 8080 };
const fromSecret = { secretKeyRef: { name: 'db', key: 'password' } };
const volume = { volumes: [{ name: 'data', configMap: { name: 'data' } }] };
const mount = { volumeMounts: [{ name: 'data', mountPath: '/data' }] };

/** A manifest, what the member adds to it, and an edit. The repair must undo the edit alone. */
const EDITS: [name: string, manifest: () => KubeObject, added: Values, edited: Values][] = [
  [
    "a named port's number",
    () => service({ ports: [http] }),
    { '/spec/ports/1': { name: 'debug', port: 9 } },
    { '/spec/ports/0/port': 81 },
  ],
  ["an unnamed port's number", () => service({ ports: [{ port: 80 }] }), {}, { '/spec/ports/0/port': 81 }],
  [
    "a port's protocol, which the manifest leaves out",
    () => service({ ports: [http] }),
    { '/spec/ports/1': { name: 'quic', port: 80, protocol: 'SCTP' } },
    { '/spec/ports/0/protocol': 'UDP' },
  ],
  [
    "a Service's type",
    () => service({ type: 'ClusterIP', ports: [http] }),
    { '/spec/sessionAffinity': 'ClientIP' },
    { '/spec/type': 'LoadBalancer', '/spec/loadBalancerSourceRanges': ['127.0.0.0/8'] },
  ],
  [
    "a node port's number, which keeps its allocation",
    () => service({ type: 'NodePort', ports: [http] }),
    {},
    { '/spec/ports/0/port': 81 },
  ],
  [
    'valueFrom replaced by value',
    () => deployment({ env: [{ name: 'PASSWORD', valueFrom: fromSecret }] }),
    { [`${APP}/env/1`]: { name: 'DEBUG', value: '1' }, [`${APP}/workingDir`]: '/tmp' },
    { [`${APP}/env/0`]: { name: 'PASSWORD', value: 'x' } },
  ],
  [
    'value replaced by valueFrom',
    () => deployment({ env: [{ name: 'PASSWORD', value: 'x' }] }),
    {},
    { [`${APP}/env/0`]: { name: 'PASSWORD', valueFrom: fromSecret } },
  ],
  [
    "a volume's source, a probe's handler and the strategy at once",
    () =>
      deployment({ ...mount, readinessProbe: { httpGet: { port: 80 } } }, volume, { strategy: { type: 'Recreate' } }),
    {
      [`${APP}/readinessProbe/initialDelaySeconds`]: 7,
      [`${POD}/volumes/1`]: { name: 'tmp', emptyDir: {} },
      [`${APP}/volumeMounts/1`]: { name: 'tmp', mountPath: '/tmp' },
    },
    {
      [`${POD}/volumes/0`]: { name: 'data', emptyDir: {} },
      [`${APP}/readinessProbe/httpGet`]: undefined,
      [`${APP}/readinessProbe/exec`]: { command: ['true'] },
      '/spec/strategy': { type: 'RollingUpdate' },
    },
  ],
  [
    "a variable's name",
    () => deployment({ env: [{ name: 'A', value: '1' }] }),
    { [`${APP}/env/1`]: { name: 'ALIKE', value: '1' } },
    { [`${APP}/env/0/name`]: 'B' },
  ],
  [
    "a variable's name, to that of another",
    () =>
      deployment({
        env: [
          { name: 'A', value: '1' },
          { name: 'B', value: '2' },
        ],
      }),
    {},
    { [`${APP}/env/1/name`]: 'A' },
  ],
  [
    'a variable that is removed beside a like one',
    () => deployment({ env: [{ name: 'A', value: '1' }] }),
    { [`${APP}/env/1`]: { name: 'ALIKE', value: '1' } },
    { [`${APP}/env/0`]: undefined },
  ],
  [
    "a container's name",
    () => deployment(),
    { [`${POD}/containers/1`]: { name: 'proxy', image: 'proxy' } },
    { [`${APP}/name`]: 'other' },
  ],
  [
    "a container's bare port",
    () => deployment({ ports: [{ containerPort: 80 }] }),
    {},
    { [`${APP}/ports/0/containerPort`]: 81 },
  ],
  [
    "a mount's path and its volume's name",
    () => deployment(mount, volume),
    {},
    { [`${APP}/volumeMounts/0`]: { name: 'other', mountPath: '/data' }, [`${POD}/volumes/0/name`]: 'other' },
  ],
  [
    "a custom resource's oneOf",
    () => gadget({ source: { git: 'a' } }),
    { '/spec/source/comment': 'c', '/spec/id': '1' },
    { '/spec/source/git': undefined, '/spec/source/image': 'b' },
  ],
  [
    "a custom resource's rule, beside fields that go in pairs or cannot be removed",
    () => gadget({ cron: '@daily' }),
    { '/spec/cert': 'c', '/spec/key': 'k', '/spec/id': '1', '/spec/note': 'n' },
    { '/spec/cron': undefined, '/spec/every': '1h' },
  ],
  [
    "a custom resource's list key",
    () => gadget({ routes: [{ host: 'a', to: 'x' }] }),
    { '/spec/routes/1': { host: 'b', to: 'x' } },
    { '/spec/routes/0/port': 81 },
  ],
  [
    'the strategy of an object that is written by update',
    () =>
      deployment(
        {
          env: [
            { name: 'A', value: '1' },
            { name: 'A', value: '2' },
          ],
        },
        {},
        { strategy: { type: 'Recreate' } },
      ),
    { '/spec/minReadySeconds': 5 },
    { '/spec/strategy': { type: 'RollingUpdate' } },
  ],
];

/** A repair may put a restored item at another place among the member's. */
function unordered(value: unknown): unknown {
  if (Array.isArray(value))
    return value.map(unordered).sort((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b)));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, unordered(inner)]));
}

describe('repairs in one change, keeps what was added, and takes later changes', () => {
  test.each(EDITS)('%s', async (_, make, added, edited) => {
    const manifest = make();
    await place(manifest);
    const before = await edit(manifest, added);
    await expectSettled(manifest);
    const { generation } = (await edit(manifest, edited)).metadata;
    await eventually(async () => expect(unordered((await live(manifest))['spec'])).toEqual(unordered(before['spec'])));
    expect((await live(manifest)).metadata.generation).toBe(generation && generation + 1);

    expect(await place(changed(manifest, LABELLED))).toEqual({ state: 'Applied' });
    expect(unordered((await expectValues(manifest, LABELLED))['spec'])).toEqual(unordered(before['spec']));
  });
});

test('any mix of edits is undone and any mix of additions stays, by a repair or by a change on the hub', async () => {
  const container = {
    ...mount,
    env: [
      { name: 'A', valueFrom: fromSecret },
      { name: 'B', value: 'b' },
      { name: 'C', value: 'c' },
    ],
    ports: [{ name: 'http', containerPort: 80 }],
    readinessProbe: { httpGet: { port: 80 } },
    resources: { limits: { cpu: '1' } },
  };
  const additions: Values[] = [
    { [`${APP}/env/3`]: { name: 'D', value: 'c' } },
    { [`${APP}/ports/1`]: { name: 'debug', containerPort: 9 } },
    { [`${APP}/livenessProbe`]: { tcpSocket: { port: 80 } } },
    { [`${APP}/resources/requests`]: { memory: '1Gi' } },
    {
      [`${POD}/containers/1`]: { name: 'proxy', image: 'proxy', volumeMounts: [{ name: 'tmp', mountPath: '/tmp' }] },
      [`${POD}/volumes/1`]: { name: 'tmp', emptyDir: {} },
    },
    { [`${POD}/nodeSelector`]: { disk: 'ssd' }, '/spec/minReadySeconds': 5 },
  ];
  const edits: Values[] = [
    { [`${APP}/env/0`]: { name: 'A', value: 'a' } },
    { [`${APP}/env/1`]: { name: 'B', valueFrom: fromSecret } },
    { [`${APP}/env/2/name`]: 'E' },
    { [`${APP}/ports/0/containerPort`]: 81 },
    { [`${APP}/volumeMounts/0/mountPath`]: '/other' },
    { [`${APP}/readinessProbe/httpGet`]: undefined, [`${APP}/readinessProbe/tcpSocket`]: { port: 80 } },
    { [`${APP}/resources/limits/cpu`]: '4', [`${APP}/resources/requests/cpu`]: '2' },
    { [`${APP}/image`]: 'example.com/app:2' },
    { [`${POD}/volumes/0`]: { name: 'data', secret: { secretName: 'data' } } },
    { '/spec/strategy': { type: 'RollingUpdate' } },
  ];
  const together = (some: Values[]): Values => Object.assign({}, ...some);
  let count = 0;
  await fc.assert(
    fc.asyncProperty(
      fc.subarray(additions),
      fc.subarray(edits, { minLength: 2 }),
      fc.boolean(),
      async (added, edited, reports) => {
        const web = changed(deployment(container, volume, { strategy: { type: 'Recreate' } }), {
          '/metadata/name': `web-${++count}`,
        });
        const sync = { whenDrifted: reports ? 'Report' : 'Repair' } as const;
        await place(web, sync);
        const before = await edit(web, together(added));
        await expectSettled(web);
        await edit(web, together(edited));
        if (reports) await expectResult(web, { state: 'Drifted' }).then(() => place(changed(web, LABELLED), sync));
        await eventually(async () => expect(unordered((await live(web))['spec'])).toEqual(unordered(before['spec'])));
      },
    ),
    { seed: 1, numRuns: 8, endOnFailure: true },
  );
});

test('an item that takes the place of a removed one, and is not like it, stays', async () => {
  const web = deployment({ env: [{ name: 'A', value: '1' }] });
  await place(web);
  await edit(web, { [`${APP}/env/0`]: { name: 'B', value: '2' } });
  await eventually(async () => expect(getAt(await live(web), `${APP}/env`)).toHaveLength(2));
});

test("two items are not alike for the hub's defaults", async () => {
  const defaults = { terminationMessagePath: '/dev/termination-log', terminationMessagePolicy: 'File', resources: {} };
  const web = deployment(defaults);
  const [assignment, staged] = offer([web], { number: ++revision });
  const filledJson = JSON.stringify({ standard: Object.keys(defaults).map((name) => `${APP}/${name}`) });
  for (const manifest of [...staged.values()].flat()) manifest.filledJson = filledJson;
  member.assignments.assign(assignment, staged);
  await expectResult(web, { state: 'Applied' });
  const names = async () =>
    (getAt(await live(web), `${POD}/containers`) as { name: string }[]).map(({ name }) => name).sort();

  await edit(web, { [`${APP}/name`]: 'other' });
  await eventually(async () => expect(await names()).toEqual(['app']));
  await edit(web, { [APP]: { name: 'debug', image: 'debug' } });
  await eventually(async () => expect(await names()).toEqual(['app', 'debug']));
});

test('tells an addition from an edit that were both made around a restart of the agent', async () => {
  const web = deployment({ env: [{ name: 'A', value: '1' }] });
  await place(web);
  await edit(web, { [`${APP}/env/1`]: { name: 'ALIKE', value: '1' } });
  await expectSettled(web);
  await member.inventory.flush();
  await member.stop();
  await edit(web, { [`${APP}/env/0/name`]: 'B' });
  await start();
  await eventually(async () =>
    expect((getAt(await live(web), `${APP}/env`) as { name: string }[]).map(({ name }) => name).sort()).toEqual([
      'A',
      'ALIKE',
    ]),
  );
});

describe('a change on the hub', () => {
  test("removes the member's default that contradicts it, and the next change takes one request", async () => {
    const web = deployment();
    await place(web);
    const recreating = changed(web, { '/spec/strategy/type': 'Recreate' });
    await place(recreating);
    const { metadata } = await expectValues(web, { '/spec/strategy': { type: 'Recreate' } });
    expect(metadata).toMatchObject({ generation: 2, managedFields: [{ manager: AGENT_MANAGER, operation: 'Apply' }] });
    await expectSettled(web);
    requests = [];
    await place(changed(recreating, LABELLED));
    expect(requests).toEqual([{ method: 'patch', dryRun: false }]);
  });

  test("removes only the part of the member's addition that contradicts it", async () => {
    const web = deployment();
    await place(web);
    await edit(web, { [`${APP}/resources/requests`]: { cpu: '2', memory: '1Gi' } });
    await place(changed(web, { [`${APP}/resources/limits/cpu`]: '1' }));
    await expectValues(web, { [`${APP}/resources`]: { limits: { cpu: '1' }, requests: { memory: '1Gi' } } });
  });

  test('does not remove a field that is ignored', async () => {
    const web = deployment();
    const sync = { ignoreFields: [{ kind: 'Deployment', paths: ['/spec/strategy/rollingUpdate'] }] };
    await place(web, sync);
    const { message } = await place(changed(web, { '/spec/strategy/type': 'Recreate' }), sync, 'ApplyFailed');
    expect(message).toContain('spec.strategy.rollingUpdate');
  });

  test('that is invalid keeps its own error, costs the member nothing, and is looked into once', async () => {
    const web = deployment();
    await place(web);
    const before = await edit(web, { [`${APP}/env`]: [{ name: 'DEBUG', value: '1' }], '/spec/minReadySeconds': 5 });
    await expectSettled(web);
    const { message } = await place(
      changed(web, { '/spec/strategy/type': 'Recreate', '/spec/replicas': -1 }),
      {},
      'ApplyFailed',
    );
    expect(message).toContain('spec.replicas: Invalid value: -1');
    await eventually(() => expect(writes().length).toBeGreaterThan(4));
    expect(requests.filter(({ dryRun }) => dryRun)).toHaveLength(1);
    expect(await live(web)).toEqual(before);
  });

  test("is not got past a new policy at the cost of the member's addition", async () => {
    const web = deployment();
    await place(web);
    const before = await edit(web, { [`${POD}/containers/1`]: { name: 'proxy', image: 'proxy' } });
    await enforce('size(object.spec.template.spec.containers) == 1', before);
    await place(changed(web, LABELLED), {}, 'ApplyFailed');
    expect(await live(web)).toEqual(before);
  });
});

test('under Report such an edit is shown and nothing is written, until the hub changes the object', async () => {
  const web = deployment({ env: [{ name: 'PASSWORD', valueFrom: fromSecret }], ports: [{ containerPort: 80 }] });
  const sync = { whenDrifted: 'Report' } as const;
  await place(web, sync);
  const before = await live(web);
  requests = [];
  await edit(web, { [`${APP}/env/0`]: { name: 'PASSWORD', value: 'x' }, [`${APP}/ports/0/containerPort`]: 81 });
  const { drift = [] } = await expectResult(web, { state: 'Drifted' });
  expect(drift.map(({ path }) => path.slice(APP.length)).sort()).toEqual([
    '/env/0/value',
    '/env/0/valueFrom',
    '/ports/0/containerPort',
  ]);
  expect(writes()).toEqual([]);

  await place(changed(web, LABELLED), sync);
  await expectValues(web, { ...LABELLED, '/spec': before['spec'] });
});

test('adopts an object that has the other alternative, but not as the same, and not in a dry run', async () => {
  const theirs = await create(
    deployment({
      env: [
        { name: 'A', value: '1' },
        { name: 'LOCAL', value: '1' },
      ],
      ports: [{ containerPort: 80 }],
    }),
  );
  const web = deployment(
    { env: [{ name: 'A', valueFrom: fromSecret }], ports: [{ containerPort: 80 }] },
    {},
    { strategy: { type: 'Recreate' } },
  );
  const { message } = await place(web, { whenAlreadyExists: 'Adopt', dryRun: true }, 'DryRun');
  expect(message).toMatch(/would be adopted; if it is, \d fields would change/);
  await place(web, { whenAlreadyExists: 'AdoptIfSame' }, 'AlreadyExists');
  expect(await live(web)).toEqual(theirs);

  await place(web, { whenAlreadyExists: 'Adopt' });
  await expectValues(web, {
    '/spec/strategy': { type: 'Recreate' },
    [`${APP}/env`]: [
      { name: 'A', valueFrom: fromSecret },
      { name: 'LOCAL', value: '1' },
    ],
    [`${APP}/ports`]: [{ containerPort: 80, protocol: 'TCP' }],
  });
});

describe('the later restart wins', () => {
  const RESTART = 'metadata/annotations/kubectl.kubernetes.io~1restartedAt';
  const at = (hour: number) => `2020-01-01T0${hour}:00:00Z`;

  describe.each([
    ['a Deployment', () => deployment(), `/spec/template/${RESTART}`],
    [
      "a template in a custom resource's list",
      () => gadget({ workers: [{ name: 'a', template: { metadata: {}, spec: {} } }] }),
      `/spec/workers/0/template/${RESTART}`,
    ],
  ])('in %s', (_, make, pointer) => {
    const restarted = (hour: number, more: Values = {}) => changed(make(), { [pointer]: at(hour), ...more });

    test("the member's stays through other changes and through an earlier one that arrives late", async () => {
      await place(restarted(1));
      const { generation } = (await edit(make(), { [pointer]: at(3) })).metadata;
      await expectSettled(make());
      expect((await live(make())).metadata.generation).toBe(generation);
      await place(restarted(1, LABELLED));
      await expectValues(make(), { [pointer]: at(3), ...LABELLED });
      await place(restarted(2));
      await expectValues(make(), { [pointer]: at(3) });
      await place(restarted(4));
      await expectValues(make(), { [pointer]: at(4) });
      // An undo on the hub.
      await place(restarted(2));
      await expectValues(make(), { [pointer]: at(2) });
    });

    test("the hub's replaces the member's, also one that claims to be from the future", async () => {
      await place(make());
      await edit(make(), { [pointer]: '2999-01-01T00:00:00Z' });
      await expectSettled(make());
      await place(changed(make(), LABELLED));
      await expectValues(make(), { [pointer]: '2999-01-01T00:00:00Z' });
      await place(restarted(1));
      await expectValues(make(), { [pointer]: at(1) });
    });
  });

  test('under Report a restart is no drift, and causes no write', async () => {
    const pointer = `/spec/template/${RESTART}`;
    const web = changed(deployment(), { [pointer]: at(2) });
    await place(web, { whenDrifted: 'Report' });
    requests = [];
    // The member's clock is behind.
    await edit(web, { [pointer]: at(1) });
    await expectSettled(web);
    await expectResult(web, { state: 'Applied' });
    expect(writes()).toEqual([]);
  });
});

describe('a change that cannot be undone', () => {
  const SIZE = '/spec/resources/requests/storage';
  const pvc = (storage: string) =>
    object('v1', 'PersistentVolumeClaim', {
      spec: { accessModes: ['ReadWriteOnce'], storageClassName: 'growing', resources: { requests: { storage } } },
    });
  const difference = (wanted: string, found: string) => ({
    state: 'Applied',
    drift: [{ path: SIZE, wanted: `"${wanted}"`, found: `"${found}"` }],
  });

  async function bind(storage: string) {
    await edit(pvc(storage), { '/spec/volumeName': 'disk' });
    const bound = { status: { phase: 'Bound', capacity: { storage } } };
    await plane.client.patch(resourceOf(pvc('')), pvc('').metadata, 'merge', bound, { subresource: 'status' });
  }

  test('stays and is reported, also after a restart, until the hub has the same', async () => {
    await place(pvc('1Gi'));
    await bind('1Gi');
    await edit(pvc(''), { [SIZE]: '5Gi' });
    const { drift } = await expectResult(pvc(''), difference('1Gi', '5Gi'));
    expect(drift).toMatchObject([{ manager: 'pat' }]);
    expect(await place(changed(pvc('1Gi'), LABELLED))).toMatchObject({ drift });
    await expectValues(pvc(''), { ...LABELLED, [SIZE]: '5Gi', '/spec/volumeName': 'disk' });

    await member.inventory.flush();
    await member.stop();
    requests = [];
    await start();
    await expectResult(pvc(''), { drift });
    expect(writes()).toEqual([]);

    await bind('5Gi');
    expect(await place(pvc('2Gi'))).toMatchObject(difference('2Gi', '5Gi'));
    await edit(pvc(''), { [SIZE]: '6Gi' });
    await expectResult(pvc(''), difference('2Gi', '6Gi'));
    expect(await place(pvc('6Gi'))).toEqual({ state: 'Applied' });
    // The hub's own attempt to shrink it is no edit of the member's.
    await place(pvc('2Gi'), {}, 'ApplyFailed');
  });

  test('is drift under Report, with nothing written, and does not keep the next change out', async () => {
    const sync = { whenDrifted: 'Report' } as const;
    await place(pvc('1Gi'), sync);
    await bind('1Gi');
    requests = [];
    await edit(pvc(''), { [SIZE]: '5Gi' });
    await expectResult(pvc(''), { ...difference('1Gi', '5Gi'), state: 'Drifted' });
    expect(writes()).toEqual([]);
    expect(await place(changed(pvc('1Gi'), LABELLED), sync)).toMatchObject(difference('1Gi', '5Gi'));
  });

  test('does not keep a larger claim from being adopted', async () => {
    await create(pvc('5Gi'));
    await bind('5Gi');
    await place(pvc('1Gi'), { whenAlreadyExists: 'AdoptIfSame' }, 'AlreadyExists');
    expect(await place(pvc('1Gi'), { whenAlreadyExists: 'Adopt' })).toMatchObject(difference('1Gi', '5Gi'));
    expect(await place(changed(pvc('1Gi'), LABELLED))).toMatchObject(difference('1Gi', '5Gi'));
  });

  test('stays alone when it comes with edits that can be undone, and hides no invalid value', async () => {
    const manifest = gadget({ epoch: 1, cron: '@daily', note: 'hub' });
    await place(manifest);
    await edit(manifest, { '/spec': { epoch: 3, every: '1h', note: 'member', id: '1' } });
    await expectResult(manifest, { state: 'Applied', drift: [{ path: '/spec/epoch' }] });
    await expectValues(manifest, { '/spec': { epoch: 3, cron: '@daily', note: 'hub', id: '1' } });
    await place(changed(manifest, { '/spec/epoch': 0 }), {}, 'ApplyFailed');
  });

  test('is undone after all once the policy that held it is lifted', async () => {
    const web = deployment({}, {}, { replicas: 2 });
    await place(web);
    const lift = await enforce(
      'oldObject == null || object.spec.replicas >= oldObject.spec.replicas',
      changed(web, { '/spec/replicas': 1 }),
    );
    await edit(web, { '/spec/replicas': 3 });
    await expectResult(web, { state: 'Applied', drift: [{ path: '/spec/replicas' }] });
    const entry = member.inventory.entries.get(objectKey(web)) as Entry;
    const recheck = () => {
      entry.recheckAtMs = Date.now();
      member.inventory.due.emit(entry.key);
    };
    await expectSettled(web);
    requests = [];
    recheck();
    await eventually(() => expect(entry.recheckAtMs).toBeGreaterThan(Date.now()));
    expect(writes()).toEqual([]);

    await lift();
    recheck();
    await expectValues(web, { '/spec/replicas': 2 });
    await eventually(() => expect(entry.owners[0]?.result).toEqual({ state: 'Applied' }));
  });

  test("may be a removal, as of a Pod's scheduling gate", async () => {
    const spec = { containers: [{ name: 'app', image: 'app' }], schedulingGates: [{ name: 'wait' }] };
    await create({ ...object('v1', 'ServiceAccount', {}), metadata: { namespace, name: 'default' } });
    const pod = object('v1', 'Pod', { spec });
    await place(pod);
    await edit(pod, { '/spec/schedulingGates': undefined });
    await expectResult(pod, { state: 'Applied', drift: [{ path: '/spec/schedulingGates', found: '' }] });
    await place(changed(pod, LABELLED));
    await expectValues(pod, LABELLED);
  });

  test("never hides the hub's change to the same field, nor a Secret's value in its report", async () => {
    const secret = (password: string) => object('v1', 'Secret', { data: { password: btoa(password) } });
    await place(secret('hunter1'));
    await edit(secret(''), { '/data/password': btoa('hunter2'), '/immutable': true });
    const result = await expectResult(secret(''), { state: 'Applied', drift: [{ path: '/data/password' }] });
    expect(JSON.stringify(result)).not.toContain('aHVudGVy');
    await place(secret('hunter3'), {}, 'ImmutableField');
    await consistently(() => expectResult(secret(''), { state: 'ImmutableField' }), { forMs: 300 });
  });
});
