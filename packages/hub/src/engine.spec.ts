import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from '@jest/globals';
import {
  API_VERSION,
  HUB_MANAGER,
  HUB_NAMESPACE,
  MEMBER_CLUSTERS,
  PLACEMENTS,
  RESOURCE_SNAPSHOTS,
  ANNOTATIONS,
  type MemberCluster,
  type Placement,
  type ResourceSnapshot,
} from '@skein/common';
import {
  Cache,
  CONFIG_MAPS,
  CRDS,
  discover,
  findCondition,
  loadEndpoint,
  NAMESPACES,
  resourcePath,
  silentLog,
  sleep,
  type KubeObject,
  type ResourceRef,
} from '@skein/kube';
import { consistently, eventually, startControlPlane, type ControlPlane } from '@skein/sandbox';
import * as fc from 'fast-check';
import { Digester } from './digester.ts';
import { LaggingClient, ScriptedAgent } from './engine.fixture.ts';
import { Engine } from './engine.ts';
import { installCrd, wantedCrds, whenEstablished } from './install/crds.ts';

const DEPLOYMENTS = { apiVersion: 'apps/v1', kind: 'Deployment', plural: 'deployments', namespaced: true };
const digestKey = Buffer.alloc(32, 1);

let plane: ControlPlane;
let client: LaggingClient;
let clusters: Cache<MemberCluster>;
let engine: Engine;
let east: ScriptedAgent;
let west: ScriptedAgent;
let namespace = '';
let tests = 0;
const releases: (() => void)[] = [];

function put(resource: ResourceRef, name: string, labels: object, rest: object = {}): Promise<KubeObject> {
  const { apiVersion, kind, namespaced } = resource;
  const metadata = { name, labels, ...(namespaced && { namespace }) };
  return plane.client.apply(resource, { apiVersion, kind, metadata, ...rest } as KubeObject, { force: true });
}

function putWeb(team: string, image: string = 'web:1'): Promise<KubeObject> {
  const template = { metadata: { labels: { app: 'web' } }, spec: { containers: [{ name: 'web', image }] } };
  return put(DEPLOYMENTS, 'web', { team }, { spec: { selector: { matchLabels: { app: 'web' } }, template } });
}

function putPlacement(name: string, teams: string[], chosen: object): Promise<KubeObject> {
  const resources = teams.map((team) => ({ kind: 'Deployment', labelSelector: { matchLabels: { team } } }));
  return put(PLACEMENTS, name, {}, { spec: { resources, clusters: chosen } });
}

const labelEast = (labels: object) => put(MEMBER_CLUSTERS, 'east', labels, { spec: {} });
const lag = (plural: string) => releases.push(client.lag(plural));
const holds = (agent: ScriptedAgent, name: string) => (agent.claims.get(`${namespace}/${name}`)?.size ?? 0) > 0;
const EAST = { names: ['east'] };

function readyOf(name: string, expected: Record<string, unknown>): Promise<Placement | undefined> {
  return eventually(async () => {
    const placement = await plane.client.get<Placement>(PLACEMENTS, { namespace, name });
    const observedGeneration = placement?.metadata.generation;
    expect(findCondition(placement?.status?.conditions, 'Ready')).toMatchObject({ observedGeneration, ...expected });
    return placement;
  });
}

async function lead(): Promise<void> {
  const graces = { statusGraceMs: 60_000, shardGraceMs: 3_600_000 };
  engine = new Engine({ client, log: silentLog, clusters, digestKey, hubId: 'hub', statusKinds: undefined, ...graces });
  await engine.lead();
  [east, west] = [new ScriptedAgent(engine, 'east'), new ScriptedAgent(engine, 'west')];
}

beforeAll(async () => {
  plane = await startControlPlane();
  await put(NAMESPACES, HUB_NAMESPACE, {});
  for (const crd of wantedCrds()) await installCrd(plane.client, crd);
  for (const { metadata } of wantedCrds()) await whenEstablished(plane.client, metadata.name);
  for (const name of ['east', 'west']) await put(MEMBER_CLUSTERS, name, {}, { spec: {} });
  client = new LaggingClient(await loadEndpoint({ kubeconfig: plane.kubeconfig }), HUB_MANAGER);
  clusters = new Cache<MemberCluster>(client, MEMBER_CLUSTERS);
  await lead();
}, 120_000);

beforeEach(async () => {
  namespace = `test-${++tests}`;
  east.deleted.length = 0;
  await put(NAMESPACES, namespace, {});
});

afterEach(() => {
  for (const release of releases.splice(0)) release();
  client.beforeList.clear();
  east.stalled = west.stalled = false;
});

afterAll(async () => {
  await engine?.stop();
  clusters?.stop();
  client?.close();
  await plane?.stop();
});

// Watches of different types keep no order between them, least of all after an outage.
describe('when one watch is behind another', () => {
  beforeEach(async () => {
    await putWeb('a');
    await putPlacement('old', ['a'], EAST);
    await readyOf('old', { status: 'True' });
  });

  test('an object that no placement wants is still removed', async () => {
    lag('placements');
    await putWeb('b');
    await eventually(() => expect(east.deleted).toEqual([`apps/Deployment/${namespace}/web`]));
  });

  test('an object that moves to a placement not yet seen stays', async () => {
    lag('placements');
    await putPlacement('new', ['b'], EAST);
    await putWeb('b');
    await eventually(() => !holds(east, 'old'));
    expect(east.deleted).toEqual([]);
  });

  test('an object stays whose move has not been seen when its old placement is deleted', async () => {
    await putPlacement('new', ['b'], EAST);
    await readyOf('new', { reason: 'NothingSelected' });
    lag('deployments');
    await putWeb('b');
    await plane.client.delete(PLACEMENTS, { namespace, name: 'old' });
    await eventually(() => !holds(east, 'old'));
    expect(east.deleted).toEqual([]);
  });

  test('objects stay on a cluster that was labelled before the placement began to ask for the label', async () => {
    lag('memberclusters');
    await labelEast({ tier: 'gold' });
    await putPlacement('old', ['a'], { selector: { matchLabels: { tier: 'gold' } } });
    await readyOf('old', {});
    const placement = () => plane.client.get<Placement>(PLACEMENTS, { namespace, name: 'old' });
    await eventually(async () => east.deleted.length > 0 || (await placement())?.status?.availableClusters === 1);
    expect(east.deleted).toEqual([]);
  });

  test('a placement is not Ready on content from before its last edit', async () => {
    lag('deployments');
    east.stalled = true;
    await putWeb('a', 'web:2');
    await putPlacement('old', ['a', 'b'], EAST);
    expect((await readyOf('old', {}))?.status).toMatchObject({ revision: 2, availableClusters: 0 });
  });

  test('a placement is not Ready without an object whose type was made just before it', async () => {
    lag('customresourcedefinitions');
    lag('apiservices');
    // The hub goes on looking for a while after the last CRD that it saw.
    await sleep(2500);
    const things = { apiVersion: 'late.example.com/v1', kind: 'Thing', plural: 'things', namespaced: true };
    const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }];
    const names = { kind: 'Thing', plural: 'things' };
    await put(
      CRDS,
      'things.late.example.com',
      {},
      { spec: { group: 'late.example.com', scope: 'Namespaced', names, versions } },
    );
    await eventually(async () => expect((await discover(plane.client)).find(things)).toBeDefined());
    await eventually(() => put(things, 'one', {}));
    await put(PLACEMENTS, 'all', {}, { spec: { clusters: EAST } });
    await readyOf('all', { status: 'True' });
    expect(east.claims.get(`${namespace}/all`)).toContain(`late.example.com/Thing/${namespace}/one`);
    await plane.client.delete(PLACEMENTS, { namespace, name: 'all' });
  });

  test('a placement is not Ready without a cluster that was labelled before its last edit', async () => {
    await labelEast({ region: 'us' });
    lag('memberclusters');
    west.stalled = true;
    await put(MEMBER_CLUSTERS, 'west', { region: 'us' }, { spec: {} });
    await putPlacement('old', ['a'], { selector: { matchLabels: { region: 'us' } } });
    expect((await readyOf('old', {}))?.status?.scheduledClusters).toBe(2);
  });

  test('a Deployment does not read as rolled out without a cluster that was added before its edit', async () => {
    lag('placements');
    west.stalled = true;
    await putPlacement('new', ['a'], { names: ['west'] });
    await putWeb('a', 'web:2');
    const status = async () => (await plane.client.get<any>(DEPLOYMENTS, { namespace, name: 'web' })).status;
    await eventually(async () => holds(west, 'new') || (await status()).observedGeneration === 2);
    expect((await status()).observedGeneration).toBe(1);
  });
});

describe('a placement that cannot be planned says so, and holds up no other', () => {
  const ADMISSION = 'admissionregistration.k8s.io/v1';
  const admission = (kind: string, plural: string) => ({ apiVersion: ADMISSION, kind, plural, namespaced: false });

  /** Makes the API server refuse these writes to records of the placement `broken`. */
  async function refuse(resource: string, operation: string): Promise<void> {
    const resourceRules = [
      { apiGroups: ['skein.dev'], apiVersions: ['*'], resources: [resource], operations: [operation] },
    ];
    const marker = { apiGroups: [''], apiVersions: ['*'], resources: ['configmaps'], operations: ['CREATE'] };
    const expression = `request.namespace != '${namespace}' || !object.metadata.name.startsWith('broken')`;
    const spec = { matchConstraints: { resourceRules: [...resourceRules, marker] }, validations: [{ expression }] };
    await put(admission('ValidatingAdmissionPolicy', 'validatingadmissionpolicies'), namespace, {}, { spec });
    const binding = { spec: { policyName: namespace, validationActions: ['Deny'] } };
    await put(
      admission('ValidatingAdmissionPolicyBinding', 'validatingadmissionpolicybindings'),
      namespace,
      {},
      binding,
    );
    const probe = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace, name: 'broken' } };
    await eventually(() => expect(plane.client.create(CONFIG_MAPS, probe, { dryRun: true })).rejects.toThrow('denied'));
  }

  test('when its finalizer is refused', async () => {
    await refuse('placements', 'UPDATE');
    await putPlacement('broken', ['b'], EAST);
    await readyOf('broken', { reason: 'ApplyFailed', message: expect.stringContaining('denied') });
    await putWeb('a');
    await putPlacement('sound', ['a'], EAST);
    await readyOf('sound', { status: 'True' });
    await eventually(async () =>
      expect((await plane.client.get<any>(DEPLOYMENTS, { namespace, name: 'web' })).status.readyReplicas).toBe(1),
    );
  });

  test('when its snapshot is refused, and then keeps only what it selects from being removed', async () => {
    await refuse('resourcesnapshots', 'CREATE');
    await putPlacement('broken', ['a', 'b'], EAST);
    await readyOf('broken', { reason: 'ApplyFailed' });
    await putWeb('a');
    await putPlacement('sound', ['a'], EAST);
    await readyOf('sound', { status: 'True' });
    await putWeb('b');
    await readyOf('sound', { reason: 'NothingSelected' });
    await consistently(async () => expect(east.deleted).toEqual([]));
    await putWeb('c');
    await eventually(() => expect(east.deleted).toEqual([`apps/Deployment/${namespace}/web`]));
  });
});

test("an object's status stands when a new leader reads it late, and its placement's plan is later still", async () => {
  const readWeb = () => plane.client.get(DEPLOYMENTS, { namespace, name: 'web' });
  await putWeb('a');
  await putPlacement('app', ['a'], EAST);
  await readyOf('app', { status: 'True' });
  const before = await readWeb();
  await engine.stop();
  client.beforeList.set('deployments', () => Promise.reject(new Error('the list fails')));
  await lead();
  await readyOf('app', { reason: 'TypeMissing' });

  // The plan of a new generation waits for a list of the clusters.
  const [asked, answer] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  releases.push(answer.resolve);
  client.beforeList.set('memberclusters', () => {
    asked.resolve();
    return answer.promise;
  });
  await putPlacement('app', ['a', 'b'], EAST);
  await asked.promise;
  await new Promise<void>((resolve) => client.beforeList.set('deployments', async () => resolve()));
  await consistently(async () => expect(await readWeb()).toEqual(before), { forMs: 1000 });
  answer.resolve();
  await readyOf('app', { status: 'True' });
  expect(await readWeb()).toEqual(before);
});

test('a snapshot that lands late, beside the one that agents hold, is followed by one that knows both', async () => {
  await putWeb('a');
  await putPlacement('app', ['a'], EAST);
  await readyOf('app', { status: 'True' });
  const [first] = (await plane.client.list<ResourceSnapshot>(RESOURCE_SNAPSHOTS, { namespace })) as [ResourceSnapshot];
  const annotations = { ...first.metadata.annotations };
  const spec = { ...first.spec, ancestry: [{ timeline: 'late', revision: 1 }] };
  const twin = { ...first, metadata: { namespace, name: 'app-late', annotations }, spec };
  annotations[ANNOTATIONS.seal] = new Digester(digestKey).seal(twin);
  await plane.client.create(RESOURCE_SNAPSHOTS, twin);
  await putWeb('a', 'web:2');
  await eventually(async () => {
    const snapshots = await plane.client.list<ResourceSnapshot>(RESOURCE_SNAPSHOTS, { namespace });
    const next = snapshots.find((each) => each.spec.revision === 2);
    expect(next?.spec.ancestry.map(({ timeline }) => timeline)).toEqual(
      expect.arrayContaining(['late', first.spec.ancestry[0]?.timeline]),
    );
  });
});

test('an object that nests too deeply is refused alone, and members keep what they have of it', async () => {
  const things = { apiVersion: 'example.com/v1', kind: 'Thing', plural: 'things', namespaced: true };
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: 'v1', served: true, storage: true, schema }];
  const spec = { group: 'example.com', scope: 'Namespaced', names: { kind: 'Thing', plural: 'things' }, versions };
  await installCrd(plane.client, {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'things.example.com' },
    spec,
  });
  await eventually(() => put(things, 'deep', {}));
  await plane.client.create(PLACEMENTS, {
    apiVersion: API_VERSION,
    kind: 'Placement',
    metadata: { namespace, name: 'app' },
    spec: { resources: [{ kind: 'Thing' }], clusters: EAST },
  });
  await readyOf('app', { status: 'True' });

  const body = `{"spec":${'['.repeat(600)}9007199254740993${']'.repeat(600)}}`;
  await plane.client.text('PATCH', resourcePath(things, { namespace, name: 'deep' }), {
    body,
    contentType: 'application/merge-patch+json',
  });
  await put(things, 'plain', {});
  await readyOf('app', {
    reason: 'ApplyFailed',
    message: expect.stringMatching(/Thing .*deep.*nests more than 500 levels/),
  });
  await eventually(() => expect(east.claims.get(`${namespace}/app`)?.size).toBe(2));
  expect(east.deleted).toEqual([]);
});

test("whatever one agent reports, another cluster's placements go on", async () => {
  await putWeb('a');
  await putPlacement('both', ['a'], {});
  await putPlacement('sound', ['a'], EAST);
  await readyOf('both', { status: 'True' });
  const text = fc.oneof(
    fc.string({ unit: 'grapheme' }),
    fc.constantFrom('', '/', '__proto__', '///', 'apps/Deployment/../..'),
  );
  const observed = fc.oneof(
    fc.jsonValue(),
    fc.record({ status: fc.jsonValue(), metadata: fc.jsonValue(), spec: fc.jsonValue() }),
  );
  const report = fc.record({
    placement: fc.oneof(text, fc.constant(`${namespace}/both`)),
    key: fc.oneof(text, fc.constant(`apps/Deployment/${namespace}/web`)),
    digest: fc.oneof(text, fc.constant(west.digests.get(`apps/Deployment/${namespace}/web`))),
    state: fc.oneof(text, fc.constantFrom('Applied', 'Leftover', 'Drifted', 'Held')),
    message: text,
    gone: fc.boolean(),
    observedJson: observed.map((value) => Buffer.from(JSON.stringify(value))),
  });
  for (const objects of await fc.sample(fc.array(report), { seed: 9, numRuns: 200 })) {
    west.say({ body: { case: 'reports', value: { objects } } });
    await sleep(5);
  }
  await putWeb('a', 'web:2');
  await eventually(async () => (await readyOf('sound', { status: 'True' }))?.status?.revision === 2);
  expect(east.deleted).toEqual([]);
});
