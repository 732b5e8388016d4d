import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { affectedObjects } from '../status/affected.ts';
import { rolledBackFailure, whyOnTrial } from '../status/rolled-back.ts';
import { copiesOf, memberViews } from '../status/views.ts';
import { NAMES, sent, web, WEB, World } from './world.fixture.ts';

const DB = '/Secret/shop/db';
const secret = (name: string, password: string, labels?: object) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { namespace: 'shop', name, labels },
  data: { password },
});
const dataFrom = { resources: [{ kind: 'Secret', name: 'db' }], dataFrom: { name: 'db-${cluster.name}' } };

function put(world: World, name: string, object?: any) {
  world.objects = [...world.objects.filter(({ metadata }) => metadata.name !== name), ...(object ? [object] : [])];
  world.edited.add(`/${object?.kind ?? 'Secret'}/shop/${name}`);
}

function withSources(spec: object = {}) {
  const world = new World({ resources: undefined, overrides: [dataFrom], ...spec });
  for (const name of ['db', 'db-later', ...NAMES.map((each) => `db-${each}`)])
    put(world, name, secret(name, `of-${name}`));
  return world;
}

function respec(world: World, spec: object) {
  const { metadata } = world.placement;
  world.placement = {
    ...world.placement,
    metadata: { ...metadata, generation: metadata.generation! + 1 },
    spec: { ...world.placement.spec, ...spec },
  };
}

const passwords = (plan) => NAMES.map((name) => sent(plan)[name]![DB]?.['data']?.['password']);
const secretsOn = (plan, cluster: string) =>
  Object.keys(sent(plan)[cluster]!).filter((key) => key.startsWith('/Secret'));

test.each([{}, { includeDependencies: false }])('each cluster gets its own data and no source, with %j', (spec) => {
  const plan = withSources(spec).settle();
  expect(passwords(plan)).toEqual(['of-db-east', 'of-db-north', 'of-db-west']);
  expect(secretsOn(plan, 'east')).toEqual([DB]);
});

test('whatever happens to sources and leaders, a cluster has the last data that its source had, and no Work holds any', async () => {
  const step = fc.record({
    cluster: fc.constantFrom(...NAMES, 'later'),
    exists: fc.boolean(),
    newLeader: fc.boolean(),
  });
  await fc.assert(
    fc.property(fc.array(step, { maxLength: 8 }), (steps) => {
      const world = withSources();
      let plan = world.step();
      const wanted = Object.fromEntries(NAMES.map((name) => [name, `of-db-${name}`]));
      for (const [index, { cluster, exists, newLeader }] of steps.entries()) {
        if (newLeader) world.newLeader();
        put(world, `db-${cluster}`, exists ? secret(`db-${cluster}`, `of-${index}`) : undefined);
        if (exists) wanted[cluster] = `of-${index}`;
        const before = plan;
        plan = world.step();
        expect(passwords(plan)).toEqual(NAMES.map((name) => wanted[name]));
        for (const [name, { works, faults }] of plan.targets) {
          const hasSource = world.objects.some(({ metadata }) => metadata.name === `db-${name}`);
          expect(faults.map(({ reason }) => reason)).toEqual(hasSource ? [] : ['OverrideFailed']);
          expect(JSON.stringify([...works.values()].map(({ differences }) => [...differences]))).not.toMatch(
            /of-(db|\d)/,
          );
        }
        const digestsOfOthers = ({ targets }) =>
          NAMES.filter((name) => name !== cluster).map((name) => targets.get(name)?.assignment?.workDigests);
        expect(digestsOfOthers(plan)).toEqual(digestsOfOthers(before));
      }
    }),
    { seed: 19, numRuns: 60 },
  );
});

test("a source's labels make no revision, and a new source goes on with the rollout", () => {
  const world = withSources({ rollout: { maxUnavailable: 1, progressDeadline: '10m' } });
  expect(world.settle().latest?.spec.revision).toBe(1);
  put(world, 'db-east', secret('db-east', 'of-db-east', { team: 'a' }));
  expect(world.settle().latest?.spec.revision).toBe(1);
  put(world, 'db-south', secret('db-south', 'new'));
  expect(world.settle().latest?.spec).toMatchObject({ revision: 2, continues: 1 });
  put(world, 'db-west', secret('db-west', 'new'));
  const { revision, continues } = world.settle().latest!.spec;
  expect([revision, continues]).toEqual([3, undefined]);
});

test('adding dataFrom takes sources in use off the clusters, and leaves what merely has such a name', () => {
  const world = withSources({ overrides: undefined });
  world.settle();
  respec(world, { overrides: [dataFrom] });
  expect(secretsOn(world.settle(), 'east')).toEqual([DB, '/Secret/shop/db-later']);
});

test('an object that the placement names is placed although its name fits', () => {
  const world = withSources({ resources: [{ kind: 'Secret' }, { name: 'db-later' }] });
  expect(secretsOn(world.settle(), 'east')).toEqual([DB, '/Secret/shop/db-later']);
});

test('a cluster that omits the object needs no source', () => {
  const omit = { clusters: { names: ['west'] }, resources: dataFrom.resources, omit: true };
  const world = withSources({ overrides: [dataFrom, omit] });
  put(world, 'db-west');
  const plan = world.settle();
  expect([passwords(plan), plan.targets.get('west')?.faults]).toEqual([['of-db-east', 'of-db-north', undefined], []]);
});

test("a patch works on a ConfigMap's new data, and none of its own is left", () => {
  const resources = [{ kind: 'ConfigMap', name: 'a' }];
  const jsonPatch = [{ op: 'replace', path: '/data/url', value: '${cluster.name}' }];
  const world = new World({
    overrides: [
      { resources, jsonPatch },
      { resources, dataFrom: { name: 'b' } },
    ],
  });
  const configMap = (name: string, rest: object) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { namespace: 'shop', name },
    ...rest,
  });
  put(world, 'a', configMap('a', { data: { own: '1' }, binaryData: { own: 'AA==' } }));
  put(world, 'b', configMap('b', { data: { url: '', size: '2' } }));
  expect(sent(world.settle())['east']!['/ConfigMap/shop/a']).toEqual(
    configMap('a', { data: { url: 'east', size: '2' } }),
  );
});

test('a Before hook is sent the data of its own cluster', () => {
  const world = withSources();
  const containers = [{ name: 'migrate', envFrom: [{ secretRef: { name: 'db' } }] }];
  const metadata = { namespace: 'shop', name: 'migrate', annotations: { 'skein.dev/hook': 'Before' } };
  put(world, 'migrate', {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata,
    spec: { template: { spec: { containers } } },
  });
  for (const member of world.members.values()) member.capabilities = new Set(['hooks']);
  const { prerequisites } = world.settle().targets.get('west')!.steps!.message!;
  expect(prerequisites!.map(({ json }) => JSON.parse(json!).data)).toEqual([{ password: 'of-db-west' }]);
});

test('a frozen cluster keeps its data, also under a new leader', () => {
  const world = withSources();
  world.settle();
  const cluster = (name: string) => [name, { metadata: { name }, spec: { frozen: name === 'east' } }] as const;
  world.more = { clusters: new Map(NAMES.map(cluster)) as any };
  for (const name of ['east', 'west']) put(world, `db-${name}`, secret(`db-${name}`, 'new'));
  expect(passwords(world.settle())).toEqual(['of-db-east', 'of-db-north', 'new']);
  world.newLeader();
  expect(passwords(world.settle())).toEqual(['of-db-east', 'of-db-north', 'new']);
});

test('an undone source stays undone until it changes itself', () => {
  const world = withSources();
  world.settle();
  put(world, 'db-east', secret('db-east', 'bad'));
  world.settle();
  world.placement.metadata.annotations = { 'skein.dev/undo': '2/1' };
  expect(passwords(world.settle())[0]).toBe('of-db-east');
  world.newLeader();
  put(world, 'db-west', secret('db-west', 'new'));
  const plan = world.settle();
  expect(passwords(plan)).toEqual(['of-db-east', 'of-db-north', 'new']);
  expect([...plan.pins!.dataSources.keys()]).toEqual(['/Secret/shop/db-east']);
  put(world, 'db-east', secret('db-east', 'fixed'));
  expect([passwords(world.settle()), world.last?.pins]).toEqual([['fixed', 'of-db-north', 'new'], undefined]);
});

describe('when dataFrom no longer fits the sources', () => {
  const renamed = [{ ...dataFrom, dataFrom: { name: 'other-${cluster.name}' } }];

  test.each([[undefined], [renamed]])('no revision places them, until they are deleted or named: %j', (overrides) => {
    const world = withSources();
    world.settle();
    for (const name of NAMES) put(world, `other-${name}`, overrides && secret(`other-${name}`, 'other'));
    put(world, 'db', secret('db', 'other'));
    respec(world, { overrides });
    world.settle();
    world.newLeader();
    const refused = world.settle();
    expect([secretsOn(refused, 'east'), passwords(refused)[0]]).toEqual([[DB], 'of-db-east']);
    expect(refused.refusals).toMatchObject([
      { reason: 'OverrideFailed', message: expect.stringContaining('Secret shop/db-east') },
    ]);

    for (const name of NAMES) put(world, `db-${name}`);
    expect(world.settle().refusals).toHaveLength(1);
    respec(world, { resources: [{}, { kind: 'Secret', name: 'db-later' }] });
    const plan = world.settle();
    expect([secretsOn(plan, 'east'), passwords(plan)[0], plan.refusals]).toEqual([
      [DB, '/Secret/shop/db-later'],
      'other',
      [],
    ]);
  });

  test('none is placed if the object that got their data went first', () => {
    const world = withSources();
    world.settle();
    put(world, 'db');
    world.settle();
    respec(world, { overrides: undefined });
    expect(secretsOn(world.settle(), 'east')).toEqual([]);
  });

  test('nothing is refused where they are not selected', () => {
    const world = withSources({ resources: [{ name: 'db' }] });
    world.settle();
    respec(world, { overrides: undefined });
    expect(passwords(world.settle())).toEqual(['of-db', 'of-db', 'of-db']);
  });
});

test('an undo reaches a cluster whose source is younger than the revision that it goes back to', () => {
  const world = withSources();
  put(world, 'db-north');
  world.settle();
  world.edit(web('v2', 6, 'a'));
  put(world, 'db-north', secret('db-north', 'young'));
  world.settle();
  world.placement.metadata.annotations = { 'skein.dev/undo': '2/1' };
  const plan = world.settle();
  expect([sent(plan)['north']![WEB], passwords(plan)[1]]).toEqual([web('v1', 6, 'a'), 'young']);
  expect(plan.latest?.spec).toMatchObject({ revision: 4, continues: 3 });
});

describe('a workload that restarts for the data of a source', () => {
  function rotated(cluster: string) {
    const stages = [{ name: 'canary', clusters: { names: ['east'] }, soak: '1h' }];
    const world = withSources({ sync: { whenConfigChanges: 'Restart' }, rollout: { stages, onFailure: 'Rollback' } });
    const user = web('v1', 6, 'a') as any;
    user.spec.template.spec.containers[0].envFrom = [{ secretRef: { name: 'db' } }];
    world.edit(user);
    world.settle();
    world.nowMs += 2 * 3_600_000;
    world.settle();
    put(world, `db-${cluster}`, secret(`db-${cluster}`, 'new'));
    return world;
  }

  test('is not current on a cluster that has yet to get that data', () => {
    const world = rotated('west');
    const before = world.last;
    expect(affectedObjects(world.step(), before)).toContain(WEB);
    const plan = world.settle();
    const digest = () => plan.selection.objects.get(WEB)?.source.digest;
    const views = memberViews(WEB, copiesOf(WEB, [plan], world.inputs().members), digest, () => undefined);
    expect(views.map(({ current }) => current)).toEqual([true, true, false]);
    expect(plan.rollout?.status.stages[0]).toMatchObject({ reason: 'NoEvidence' });
  });

  test('is on trial for it, and fails its rollout when that is rolled back', () => {
    const world = rotated('east');
    expect(whyOnTrial(world.settle(), WEB)).toContain('may be rolled back');
    world.stricter = { east: 'Unhealthy' };
    const plan = world.settle();
    expect(passwords(plan)[0]).toBe('of-db-east');
    expect(rolledBackFailure(plan, WEB)?.message).toContain('revision 2 failed in stage canary');
  });
});

test('no rollback returns to data that a user has gone back from', () => {
  const world = withSources({ rollout: { onFailure: 'Rollback' } });
  world.settle();
  put(world, 'db-east', secret('db-east', 'leaked'));
  world.settle();
  world.placement.metadata.annotations = { 'skein.dev/undo': '2/1' };
  world.stricter = { east: 'Unhealthy', north: 'Unhealthy', west: 'Unhealthy' };
  expect(world.settle().latest?.spec).toMatchObject({ revision: 3, undoneTo: 1 });
});
