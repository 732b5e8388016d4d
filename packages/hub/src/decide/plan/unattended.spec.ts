// Where rollbacks meet overrides, data sources, freezes, checks, other placements and new leaders.
import { expect, test } from '@jest/globals';
import { ANNOTATIONS, changedConfig, configDigestsOf, HELM, Receipt_Outcome } from '@skein/common';
import { recordSecret } from '../helm/record.fixture.ts';
import { nextOwnerOf } from '../prune/next-owner.ts';
import { toRemoval } from '../prune/prune.ts';
import { affectedObjects } from '../status/affected.ts';
import { whyOnTrial } from '../status/rolled-back.ts';
import { copiesOf, memberViews } from '../status/views.ts';
import { key, running, settings, UserWorld } from './undo.fixture.ts';
import { NAMES, sent, web, WEB } from './world.fixture.ts';

const canary = { name: 'canary', clusters: { names: ['east'] } };
const soaking = { ...canary, soak: '1h' };
const oneStage = { name: 'all', soak: '1h' };
const checks = [{ name: 'errors', promql: 'errors', max: 0 }];
const policy = (...stages: object[]) => ({
  rollout: { onFailure: 'Rollback', maxUnavailable: 3, progressDeadline: '5m', stages },
});
const images = (world: UserWorld) => NAMES.map((name) => running(world.last!, name).web);

const OWN_DATA = {
  sync: { whenConfigChanges: 'Restart' },
  overrides: [{ resources: [{ kind: 'ConfigMap', name: 'a' }], dataFrom: { name: 'a-${cluster.name}' } }],
};
const sources = (names = NAMES) => names.map((name) => settings(`a-${name}`, '1'));

function rolledOut(stage: object, spec: object = {}, ...more) {
  const world = new UserWorld({ ...policy(), ...spec });
  world.objects = [web('v1', 1, 'a'), settings('a', '1'), ...more];
  world.settle();
  return world.respec(policy(stage));
}

function later(world: UserWorld, minutes: number) {
  world.nowMs += minutes * 60_000;
  return world.settle();
}

function withClusters(world: UserWorld, names: string[], spec: object, annotations: object = {}) {
  const clusters = new Map(world.inputs().clusters);
  for (const name of names) clusters.set(name, { metadata: { name, annotations }, spec });
  world.more = { clusters };
}

/** Fails the check that east is asked to run. */
function failCheck(world: UserWorld) {
  const { round } = world.last!.rollout!.checks!.get('east')!;
  const results = [{ name: 'errors', state: 'Failed' }];
  world.members.get('east')!.reportsOf('shop/app').checks = { round, revision: 2, stage: '', delayMs: 0, results };
  return world.settle();
}

function viewsOfWeb(world: UserWorld) {
  const made = world.last!;
  const digest = made.selection.objects.get(WEB)?.source.digest;
  return memberViews(
    WEB,
    copiesOf(WEB, [made], world.inputs().members),
    () => digest,
    () => undefined,
  );
}

const failsWaiters = (world: UserWorld) => viewsOfWeb(world).every(({ failure }) => failure);

test('a placement is not Ready between its last cluster turning available and the soak that follows', () => {
  const world = rolledOut(oneStage).put(web('v2', 1, 'a'));
  for (let plans = 0; plans < 6; plans++) {
    world.step();
    expect(world.ready()?.reason).not.toBe('Ready');
  }
  later(world, 61);
  expect(world.ready()?.reason).toBe('Ready');
});

test('an object stays on trial under a new leader', () => {
  const world = rolledOut(oneStage);
  world.put(web('v2', 1, 'a')).settle();
  world.newLeader();
  expect(whyOnTrial(world.step(), WEB)).toContain('may be rolled back');
});

test('an object fails after a rollback, although every cluster still has the failed revision', () => {
  const world = rolledOut({ ...oneStage, checks });
  world.put(web('v2', 1, 'a')).settle();
  withClusters(world, NAMES, { frozen: true });
  failCheck(world);
  expect([world.revision, images(world), failsWaiters(world)]).toEqual([3, ['v2', 'v2', 'v2'], true]);
});

test('an override puts only its own objects on trial, and fails them until it changes again', () => {
  const label = (value: string) => ({
    overrides: [{ resources: [{ kind: 'Deployment' }], patch: { metadata: { labels: { value } } } }],
  });
  const world = rolledOut({ ...oneStage, checks }, label('good'));
  const made = world.respec(label('bad')).settle();
  expect([whyOnTrial(made, WEB), whyOnTrial(made, key('a'))]).toEqual([expect.any(String), undefined]);
  failCheck(world);
  expect([world.revision, failsWaiters(world)]).toEqual([3, true]);
  world.respec(label('fixed')).step();
  expect(viewsOfWeb(world).some(({ failure }) => failure)).toBe(false);
});

test("a data source restarts only its own cluster's workload, which is on trial for it and fails with it", () => {
  const world = rolledOut({ ...soaking, checks }, OWN_DATA, ...sources());
  const restartedBy = (change: () => unknown) => {
    const before = sent(world.last!);
    change();
    const after = sent(world.settle());
    return NAMES.filter((name) => changedConfig(configDigestsOf(before[name][WEB]), after[name][WEB]).length > 0);
  };
  const before = world.settle();
  expect(affectedObjects(world.put(settings('a-east', '2')).step(), before)).toContain(WEB);
  expect(viewsOfWeb(world).map(({ current }) => current)).toEqual([false, true, true]);
  expect(restartedBy(() => {})).toEqual(['east']);
  expect(whyOnTrial(world.last!, WEB)).toContain('may be rolled back');
  expect(restartedBy(() => failCheck(world))).toEqual(['east']);
  expect(failsWaiters(world)).toBe(true);
});

test('a rollback keeps the data source that a new cluster needs', () => {
  const world = new UserWorld({ ...policy(), ...OWN_DATA, clusters: { names: ['east', 'north'] } });
  world.objects = [web('v1', 1, 'a'), settings('a', '1'), ...sources(['east', 'north'])];
  world.settle();
  world.respec(policy({ ...soaking, checks }));
  world.put(web('v2', 1, 'a')).settle();
  world.put(settings('a-west', 'own')).respec({ clusters: undefined }).settle();
  const made = failCheck(world);
  expect([running(made, 'west'), made.targets.get('west')?.faults]).toEqual([{ web: 'v1', a: 'own' }, []]);
  const { revision } = world;
  world.collect().newLeader();
  expect([running(world.settle(), 'west'), world.revision]).toEqual([{ web: 'v1', a: 'own' }, revision]);
});

test.each([
  ['goes on once the cluster recovers', undefined, ['v2', 'v2', 'v2']],
  ['is rolled back at the deadline otherwise', 'Unhealthy', ['v1', 'v1', 'v1']],
])('a fix for a cluster that had failed already %s, also under a new leader', (_, health, expected) => {
  const world = rolledOut(canary);
  world.stricter = { east: 'Unhealthy' };
  world.settle();
  world.put(web('v2', 1, 'a')).settle();
  world.newLeader();
  world.settle();
  expect([world.revision, images(world)[0]]).toEqual([2, 'v2']);
  world.stricter = { east: health };
  world.settle();
  later(world, 5);
  expect(images(world)).toEqual(expected);
});

test('a cluster that had failed, and fails again after it has recovered, causes a rollback at once', () => {
  const world = rolledOut(soaking);
  world.stricter = { east: 'Unhealthy' };
  world.settle();
  world.put(web('v2', 1, 'a')).settle();
  for (const east of [undefined, 'Unhealthy']) {
    world.stricter = { east };
    world.settle();
  }
  expect(world.revision).toBe(3);
});

test('a cluster that is ahead of a restored hub never ran the revision, and causes no rollback', () => {
  const world = rolledOut(soaking);
  world.put(web('v2', 1, 'a')).settle();
  for (let plans = 0; plans < 6; plans++) {
    world.members.get('east')!.reportsOf('shop/app').receipt!.outcome = Receipt_Outcome.AHEAD;
    world.nowMs += 5 * 60_000;
    world.step();
  }
  expect([world.revision, world.last?.rollout?.status.stages[0]?.phase]).toEqual([2, 'Halted']);
});

test('the rollback of an urgent revision passes the freeze too, and the revision after that waits', () => {
  const world = rolledOut(canary);
  withClusters(world, ['east'], { frozen: true }, { [ANNOTATIONS.allowRevision]: 'shop/app/2' });
  world.put(web('broken', 1, 'a')).settle();
  expect([world.revision, images(world)[0], world.last?.targets.get('east')?.freeze]).toEqual([3, 'v1', undefined]);
  world.put(web('v3', 1, 'a')).settle();
  expect([world.revision, images(world)[0]]).toEqual([4, 'v1']);
});

test.each([
  [['east', 'west'], ['east']],
  [['west'], ['west']],
])('of a stage of %j, in which west has no replicas, %j run the checks', (names, asked) => {
  const weights = [{ clusters: { names: ['west'] }, weight: 0 }];
  const world = new UserWorld({
    ...policy({ name: 'canary', clusters: { names }, checks }),
    replicas: { mode: 'Divide', weights },
  });
  expect([...world.settle().rollout!.checks!.keys()]).toEqual(asked);
});

test.each([{}, { migrate: ['pre-upgrade', 'Running'] }])(
  'an upgrade that repeats a release which was rolled back is tried again while Helm waits, with the hooks %j',
  (hooks) => {
    const annotations = { [HELM.releaseName]: 'shop', [HELM.releaseNamespace]: 'shop' };
    const release = (version: number, image: string, more: object = {}) => {
      const object = web(image, 1, 'a');
      object.metadata.annotations = annotations;
      return [object, recordSecret({ version, manifest: JSON.stringify(object), ...more })];
    };
    const spec = { resources: [{ helmRelease: { name: 'shop' } }], hooks: [{ resources: [{}], run: 'Never' }] };
    const world = new UserWorld({ ...policy(), ...spec });
    world.put(...release(1, 'v1')).settle();
    world.respec(policy({ ...soaking, checks }));
    world.put(...release(2, 'v2')).settle();
    failCheck(world);
    expect([images(world)[0], failsWaiters(world)]).toEqual(['v1', true]);
    world.put(...release(3, 'v2', { status: 'pending-upgrade', hooks })).settle();
    expect([images(world), world.last?.pins]).toEqual([['v2', 'v1', 'v1'], undefined]);
  },
);

test('an object that moves here from another placement stays with that one for as long as a rollback could remove it', () => {
  const world = rolledOut({ ...oneStage, checks }, { resources: [{ kind: 'Deployment' }, { name: 'moved' }] });
  const nextOwner = (formerPlan?: object) => {
    const plans = { get: (each) => (each === 'shop/app' ? world.last : formerPlan), maySelect: () => true };
    const inputs = {
      member: world.members.get('east'),
      plans: { ...plans, isStale: () => false },
      placementsReaching: () => [world.placement],
    };
    return nextOwnerOf(inputs, 'shop/former', key('moved'))?.placement;
  };
  world.put(settings('moved', '1')).settle();
  expect([running(world.last!).moved, nextOwner()]).toEqual(['1', 'shop/app']);
  failCheck(world);
  expect([running(world.last!).moved, nextOwner()]).toEqual([undefined, 'shop/app']);
  // Two placements that have both gone back from one object do not keep it for each other.
  expect(nextOwner(world.last)).toBeUndefined();
  world.respec(policy(canary)).annotate(ANNOTATIONS.unpin, '3').settle();
  expect([running(world.last!).moved, nextOwner()]).toEqual(['1', undefined]);
});

test('a removal says which objects go only because of a rollback', () => {
  const world = rolledOut({ ...oneStage, checks }, { resources: [{ kind: 'Deployment' }, { name: 'added' }] });
  world.put(settings('added', '1')).settle();
  failCheck(world);
  const inputs = {
    member: world.members.get('east'),
    plans: { get: () => world.last },
    policyOf: () => undefined,
    placementsReaching: () => [],
  };
  expect(toRemoval(inputs, 'shop/app', {}, [key('added'), key('other')]).undone).toEqual([key('added')]);
});
