import { describe, expect, test } from '@jest/globals';
import { ANNOTATIONS, CAPABILITIES, CONFIG_DIGESTS, Hooks_Step, LABELS, Receipt_Outcome } from '@skein/common';
import { parseJson } from '@skein/kube';
import { assess } from '../health/assess.ts';
import { withoutBackend } from '../helm/api-service.ts';
import { plan } from '../plan/plan.ts';
import { NAMES, sent, web, World } from '../plan/world.fixture.ts';
import { prepareManifest } from '../select/prepare.ts';
import { reaches } from '../select/scope.ts';
import { leavesFor } from './hooks.ts';

const JOB = 'batch/Job/shop/migrate';
const JOBS = { resources: [{ kind: 'Job' }] };
const spec = { parallelism: 1, completions: 1 };

function hook(annotations: object = { [ANNOTATIONS.parentHook]: 'true' }): any {
  return { apiVersion: 'batch/v1', kind: 'Job', metadata: { namespace: 'shop', name: 'migrate', annotations }, spec };
}

function regionWith(object: object, more: object = {}): World {
  return Object.assign(new World({ ...JOBS, ...more }), { objects: [object] });
}

function holders(world: World): string[] {
  const objects = sent(world.settle());
  return NAMES.filter((name) => objects[name]?.[JOB]);
}

function respec(world: World, more: object, metadata: object = {}): void {
  const { metadata: before, spec: old } = world.placement;
  world.placement = {
    metadata: { ...before, generation: before.generation! + 1, ...metadata },
    spec: { ...old, ...more },
  } as any;
}

test("a region that divides sends the parent's hook whole to every leaf", () => {
  const jobs = Object.values(sent(regionWith(hook(), { replicas: { mode: 'Divide' } }).settle()));
  expect(jobs.map((objects) => objects[JOB]?.['spec'])).toEqual(NAMES.map(() => spec));
});

test('a hook that runs once goes to its leaf alone, whoever leads, and to no other when that leaves', () => {
  const world = regionWith(hook({ [ANNOTATIONS.parentHook]: 'true', [ANNOTATIONS.onceOn]: 'north' }));
  expect(holders(world)).toEqual(['north']);
  world.newLeader();
  expect(holders(world)).toEqual(['north']);
  respec(world, { clusters: { names: ['east', 'west'] } });
  expect(holders(world).filter((name) => name !== 'north')).toEqual([]);
});

test.each([
  ['has ended', hook(), [{ type: 'Complete', status: 'True' }], ['east']],
  ['still runs', hook(), [], NAMES],
  ['is an ordinary Job', hook({}), [{ type: 'Complete', status: 'True' }], NAMES],
])('leaves that come get a Job only if it is no hook or still runs: one that %s', (_, job, conditions, wanted) => {
  const world = regionWith({ ...job, status: { conditions } }, { clusters: { names: ['east'] } });
  const { status } = world.objects[0] as any;
  Object.assign(world.objects[0]!, { status: {} });
  world.settle();
  Object.assign(world.objects[0]!, { status });
  respec(world, { clusters: {} });
  expect(holders(world)).toEqual(wanted);
});

describe('the leaves for a hook', () => {
  const ready = (more: object, change: (world: World) => unknown = () => {}, isOutdated = false) => {
    const world = Object.assign(new World({ ...JOBS, ...more }), { objects: [] });
    const made = world.settle();
    change(world);
    const plans: any = { get: () => made, isOutdated: () => isOutdated };
    const leaves = leavesFor({ hook: hook(), reaching: [world.placement], plans, members: world.inputs().members });
    return leaves?.flatMap(({ name, ready }) => (ready ? name : []));
  };

  test.each([
    [{}, NAMES],
    [{ rollout: { stages: [{ name: 'canary', clusters: { names: ['west'] } }] } }, ['west', 'east', 'north']],
    [{ overrides: [{ clusters: { names: ['east'] }, resources: [{ kind: 'Job' }], omit: true }] }, ['north', 'west']],
    [{ resources: [{ kind: 'Deployment' }] }, []],
    [{ sync: { dryRun: true } }, []],
  ])('under %j are %j', (more, names) => expect(ready(more)).toEqual(names));

  test('are neither silent nor regions, and are unknown before the next plan', () => {
    const change = ({ members }: World) => {
      members.get('east')!.liveness = 'Silent';
      members.get('north')!.capabilities = [CAPABILITIES.tiers];
    };
    expect([ready({}, change), ready({}, change, true)]).toEqual([['west'], undefined]);
  });
});

describe('the parent', () => {
  const parent = (more: object = {}) => {
    const world = regionWith(hook({ [ANNOTATIONS.hook]: 'Before' }), more);
    for (const member of world.members.values()) member.capabilities = [CAPABILITIES.hooks, CAPABILITIES.tiers];
    return world;
  };

  test('tells one region that a hook runs once', () => {
    const { targets } = parent({ hooks: [{ run: 'Once' }] }).settle();
    expect(NAMES.map((name) => targets.get(name)?.steps?.message?.hooks?.[0]?.once)).toEqual([
      true,
      undefined,
      undefined,
    ]);
  });

  test('ends a withdrawal only when the region has forgotten the hooks, and says what it waits for', () => {
    const world = parent();
    world.settle();
    respec(world, {}, { deletionTimestamp: '2020-01-01T00:00:00Z' });
    const made = world.step();
    for (const [name, member] of world.members) {
      const assignmentDigest = made.targets.get(name)!.assignment!.digest;
      member.reportsOf(made.key).receipt = { assignmentDigest, outcome: Receipt_Outcome.RELEASED } as any;
    }
    const east = world.members.get('east')!;
    const report = { run: 'leaving', step: Hooks_Step.UNSPECIFIED, key: JOB, message: 'east/a: silent', bytes: 0 };
    east.setHookProgress(made.key, false, report as any);
    expect([...plan(world.inputs()).plan!.targets.keys()]).toEqual(['east']);
    const { unsynchronized } = assess(made, made.targets.get('east')!, east);
    expect(unsynchronized).toMatchObject({ reason: 'Withdrawing', object: JOB, message: 'east/a: silent' });
  });
});

test.each([
  [{ [CONFIG_DIGESTS]: 'ConfigMap/a=1' }, ['/ConfigMap', '/Secret']],
  [{}, undefined],
])('before a region sends a changed workload with the annotations %j, it reads %j', (annotations, types) => {
  const world = new World({});
  world.settle();
  const changed = web('v2', 6, 'a');
  world.edit({ ...changed, metadata: { ...changed.metadata, annotations } });
  expect(plan(world.inputs({ caughtUp: false })).needs?.caches?.types).toEqual(types);
});

test("a ClusterPlacement reaches kube-system only for the parent's objects, and only if it asks for those", () => {
  const object = (labels: object): any => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { namespace: 'kube-system', name: 'a', labels },
  });
  const by = (resource: object): any => ({ metadata: { name: 'all' }, spec: { resources: [resource] } });
  const fromParent = by({ labelSelector: { matchExpressions: [{ key: LABELS.hub, operator: 'Exists' }] } });
  const marked = object({ [LABELS.hub]: 'top' });
  expect([
    reaches(fromParent, marked),
    reaches(fromParent, object({})),
    reaches(by({ kind: 'Secret' }), marked),
  ]).toEqual([true, false, false]);
});

test("an APIService names no Service in a region, and does on the region's leaves", () => {
  const written = {
    apiVersion: 'apiregistration.k8s.io/v1',
    kind: 'APIService',
    metadata: { name: 'v1.a.io' },
    spec: { group: 'a.io', service: { name: 'a' } },
  };
  const stored = parseJson<any>(
    Buffer.from(
      withoutBackend('apiregistration.k8s.io/APIService//v1.a.io', Buffer.from(JSON.stringify(written))),
    ).toString(),
  );
  expect(stored.spec).toEqual({ group: 'a.io' });
  expect(prepareManifest(stored, [])).toEqual(written);
});
