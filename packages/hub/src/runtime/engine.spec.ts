import { beforeEach, describe, expect, test } from '@jest/globals';
import {
  ANNOTATIONS,
  API_VERSION,
  CAPABILITIES,
  MEMBER_CLUSTERS,
  PLACEMENT_BINDINGS,
  PLACEMENTS,
  RESOURCE_SNAPSHOTS,
  type PlacementBinding,
  type ResourceSnapshot,
} from '@skein/common';
import { CONFIG_MAPS, CRDS, DEPLOYMENTS, discover, resourcePath, sleep } from '@skein/kube';
import { consistently, eventually } from '@skein/sandbox';
import * as fc from 'fast-check';
import { Digester } from '../model/digester.ts';
import { installCrd } from '../state/installation/crds.ts';
import {
  client,
  digestKey,
  EAST,
  east,
  engine,
  hold,
  holds,
  labelEast,
  lag,
  lead,
  namespace,
  plane,
  put,
  putPlacement,
  putWeb,
  readyOf,
  releases,
  useEngine,
  west,
} from './engine-rig.fixture.ts';
import { ScriptedAgent } from './engine.fixture.ts';

useEngine();

/** What an earlier test has withdrawn may be deleted during this one. */
const deleted = () => east.deleted.filter((key) => key.includes(`/${namespace}/`));

// Watches of different types keep no order between them, least of all after an outage.
describe('when one watch is behind another', () => {
  beforeEach(async () => {
    await putWeb('a');
    await putPlacement('old', ['a'], EAST);
    await readyOf('old', { status: 'True' });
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
    await consistently(async () => expect(deleted()).toEqual([]));
    await putWeb('c');
    await eventually(() => expect(deleted()).toEqual([`apps/Deployment/${namespace}/web`]));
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
  await eventually(() => expect(engine.leaderState?.stores.snapshots.get(twin.metadata)).toBeDefined());
  await putWeb('a', 'web:2');
  await eventually(async () => {
    const snapshots = await plane.client.list<ResourceSnapshot>(RESOURCE_SNAPSHOTS, { namespace });
    const next = snapshots.find((each) => each.spec.revision === 2);
    expect(next?.spec.ancestry.map(({ timeline }) => timeline)).toEqual(
      expect.arrayContaining(['late', first.spec.ancestry[0]?.timeline]),
    );
  });
});

test('a cluster that is replaced between two leaders keeps the revision that it was sent, recorded or not', async () => {
  const key = `apps/Deployment/${namespace}/web`;
  const bindingOnEast = async () =>
    (await plane.client.list<PlacementBinding>(PLACEMENT_BINDINGS, { namespace })).find(
      ({ spec }) => spec.clusterName === 'east',
    ) as PlacementBinding;
  await putWeb('a');
  await putPlacement('app', ['a'], EAST);
  await readyOf('app', { status: 'True' });
  const [{ metadata, spec }, first] = [await bindingOnEast(), east.digests.get(key)];
  await putWeb('a', 'web:2');
  await eventually(() => east.digests.get(key) !== first);
  const sent = east.digests.get(key);
  await engine.stop();
  // As if that leader had died before it recorded the move.
  await plane.client.patch(PLACEMENT_BINDINGS, metadata, 'merge', { spec: { snapshotName: spec.snapshotName } });
  await putPlacement('app', ['a'], { names: ['west'] });
  await putWeb('a', 'web:3');
  await lead();
  west.stalled = true;
  await eventually(() => east.digests.has(key) && west.digests.has(key));
  expect((await bindingOnEast()).spec.replacedBy).toEqual(['west']);
  expect(east.digests.get(key)).toBe(sent);
  expect(west.digests.get(key)).not.toBe(sent);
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
  expect(deleted()).toEqual([]);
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
  expect(deleted()).toEqual([]);
});

test('a new leader says that its first sync is complete after every assignment, and only to an agent that asks', async () => {
  await putWeb('a');
  await putPlacement('app', ['a'], {});
  await readyOf('app', { status: 'True' });
  await engine.stop();
  const listing = hold('GET', 'deployments');
  await lead();
  const asking = new ScriptedAgent(engine, 'east', [CAPABILITIES.synced, 'from-a-later-release']);
  await listing.reached;
  await eventually(() => expect(asking.received).toContain('roster'));
  expect(asking.received).not.toContain('synced');
  listing.release();
  await eventually(() => expect([asking.received.includes('synced'), holds(west, 'app')]).toEqual([true, true]));
  expect(holds(asking, 'app')).toBe(true);
  expect(asking.received.lastIndexOf('assignment')).toBeLessThan(asking.received.indexOf('synced'));
  expect(west.received).not.toContain('synced');
});
