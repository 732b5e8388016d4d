import { expect, test } from '@jest/globals';
import { create } from '@bufbuild/protobuf';
import { ANNOTATIONS, HookReport_State, HookReportSchema, Hooks_Step } from '@skein/common';
import * as fc from 'fast-check';
import { Member } from '../../model/member.ts';
import { rolledBackFailure, whyOnTrial } from '../status/rolled-back.ts';
import { extendTimeline } from '../status/timeline.ts';
import { outcomeOf } from '../steps/hook-copy.ts';
import { key, running, settings, UserWorld } from './undo.fixture.ts';
import { NAMES, web, WEB } from './world.fixture.ts';

const canary = { name: 'canary', clusters: { names: ['east'] } };
const policy = (more: object = {}) => ({
  rollout: { onFailure: 'Rollback', stages: [canary], progressDeadline: '1m', ...more },
});
const images = (world: UserWorld) => NAMES.map((name) => running(world.last!, name).web);

function rolledOut(more: object = {}) {
  const world = new UserWorld({ ...policy(), resources: [{ kind: 'Deployment' }, { kind: 'Job' }] });
  world.objects = [web('v1', 1, 'a'), settings('a', '1')];
  world.settle();
  return world.respec(policy(more));
}

function later(world: UserWorld, minutes: number) {
  world.nowMs += minutes * 60_000;
  return world.settle();
}

const setLiveness = (world: UserWorld, name: string, liveness: 'Live' | 'Silent') =>
  world.members.set(name, new Member(name, liveness, 0));

test('a failed object goes back with no soak or approval, and the status says what failed and what runs', () => {
  const world = rolledOut({ stages: [{ ...canary, soak: '1h', approval: 'Manual' }] });
  const made = world.put(web('broken', 1, 'a')).settle();
  expect([images(world), world.revision]).toEqual([['v1', 'v1', 'v1'], 3]);
  expect(world.status()).toMatchObject({
    rollback: { revision: 2, to: 1, stage: 'canary', reason: 'Unhealthy', clusters: ['east'] },
    pinned: { objects: [WEB] },
  });
  expect(world.ready()).toMatchObject({
    reason: 'RolledBack',
    message: expect.stringMatching(/Deployment shop\/web on east.*run revision 3, with the content of revision 1/),
  });
  expect([rolledBackFailure(made, WEB)?.reason, rolledBackFailure(made, key('a'))]).toEqual([
    'ProgressDeadlineExceeded',
    undefined,
  ]);
});

test('whatever changes, leaders and collections come, a broken image is tried once and never passes the canary', async () => {
  const step = fc.constantFrom('break', 'mend', 'other', 'other', 'leader', 'collect', 'unpin', 'wait');
  await fc.assert(
    fc.property(fc.array(fc.tuple(step, fc.integer({ min: 1, max: 4 })), { minLength: 8, maxLength: 16 }), (steps) => {
      const world = rolledOut();
      let [asked, image] = [0, 'v1'];
      const check = () => expect(images(world).slice(1).join()).not.toContain('broken');
      for (const [index, [each, plans]] of steps.entries()) {
        if (each === 'break' || each === 'mend') {
          image = `${each === 'break' ? 'broken' : 'v'}-${index}`;
          world.put(web(image, 1, 'a'));
        }
        if (each === 'break' || each === 'unpin') asked++;
        if (each === 'other') world.put(settings('a', `value-${index}`));
        if (each === 'unpin') world.annotate(ANNOTATIONS.unpin, String(world.revision));
        if (each === 'collect') world.collect();
        if (each === 'leader' || each === 'collect') world.newLeader();
        for (let i = 0; i < plans; i++, check()) world.step();
      }
      world.settle();
      const [revision, isBroken] = [world.revision, image.startsWith('broken')];
      world.newLeader();
      later(world, 60);
      expect([world.revision, new Set(images(world)).size]).toEqual([revision, 1]);
      expect(images(world)[0]).toMatch(isBroken ? /^v/ : image);
      expect(isBroken && world.ready()?.reason).toBe(isBroken && 'RolledBack');
      const rollbacks = world.stored.snapshots.filter(({ spec }) => spec.rollback && spec.undoneTo);
      expect(rollbacks.length).toBeLessThanOrEqual(asked);
    }),
    { seed: 18, numRuns: 40 },
  );
});

test.each([
  ['Failed', 'CheckFailed', 0],
  ['Unknown', 'ProgressDeadlineExceeded', 2],
])('a check that is %s is rolled back as %s after %i minutes', (state, reason, minutes) => {
  const world = rolledOut({ stages: [{ ...canary, checks: [{ name: 'errors', promql: 'errors', max: 0 }] }] });
  const { round } = world
    .put(web('v2', 1, 'a'))
    .settle()
    .rollout!.checks!.get('east')!;
  expect(world.revision).toBe(2);
  const results = [{ name: 'errors', state, message: 'the cause' }];
  world.members.get('east')!.reportsOf('shop/app').checks = {
    round,
    revision: 2,
    stage: 'canary',
    delayMs: 0,
    results,
  };
  later(world, minutes);
  expect(images(world)).toEqual(['v1', 'v1', 'v1']);
  const status = world.status();
  expect(status.rollback).toMatchObject({ reason, clusters: ['east'], message: expect.stringContaining('the cause') });
  expect(extendTimeline(world.placement, status, world.last, 0).added).toMatchObject([{ step: 'RolloutRolledBack' }]);
});

test('a failure in a later stage takes the earlier stages back too', () => {
  const world = rolledOut();
  world.put(web('slow-on-west', 1, 'a')).settle();
  expect(images(world)).toEqual(['slow-on-west', 'slow-on-west', 'slow-on-west']);
  later(world, 1);
  expect(images(world)).toEqual(['v1', 'v1', 'v1']);
  expect(world.status().rollback).toMatchObject({ reason: 'ProgressDeadlineExceeded', clusters: ['west'] });
});

test('a cluster that is silent past the deadline causes no rollback, and has a whole deadline once it is back', () => {
  const world = rolledOut();
  setLiveness(world, 'east', 'Silent');
  world.put(web('slow-on-east', 1, 'a')).settle();
  later(world, 60);
  expect([world.revision, world.ready()?.reason]).toEqual([2, 'ProgressDeadlineExceeded']);
  setLiveness(world, 'east', 'Live');
  expect(world.settle().wakeAtMs).toBeLessThan(world.nowMs + 60_000);
  expect(world.revision).toBe(2);
  later(world, 1);
  expect(world.revision).toBe(3);
});

test('a pod that restarts late in a soak causes no rollback, and the changed object is not rolled out until the end', () => {
  const world = rolledOut({ stages: [{ name: 'all', soak: '1h' }] });
  world.put(web('v2', 1, 'a')).settle();
  const soaking = later(world, 30);
  expect([whyOnTrial(soaking, WEB), whyOnTrial(soaking, key('a'))]).toEqual([expect.any(String), undefined]);
  world.stricter = { east: 'Progressing' };
  world.settle();
  world.stricter = {};
  world.settle();
  expect([whyOnTrial(later(world, 61), WEB), world.revision, world.ready()?.reason]).toEqual([undefined, 2, 'Ready']);
});

test.each([
  ['a first revision', (world: UserWorld) => world],
  ['a revision that follows an empty one', (world: UserWorld) => world.settle()],
])('%s halts', (_, begin) => {
  const world = new UserWorld(policy());
  world.objects = [];
  begin(world);
  world.put(web('broken', 1, 'a')).settle();
  later(world, 5);
  expect([running(world.last!), world.status().rollout?.stages[0]?.phase]).toEqual([{ web: 'broken' }, 'Halted']);
});

test('an undo that fails halts, and so does a change after it, rather than bring back what was undone', () => {
  const world = rolledOut();
  world.put(web('v2', 1, 'a')).settle();
  world.stricter = { east: 'Unhealthy' };
  world.annotate(ANNOTATIONS.undo, '2/1').settle();
  expect([world.revision, world.ready()?.reason]).toEqual([3, 'Unhealthy']);
  world.put(settings('a', '2')).settle();
  world.collect().newLeader();
  later(world, 5);
  expect([world.revision, images(world)[0]]).toEqual([4, 'v1']);
});

test('a rollback that fails is reported, and nothing follows it', () => {
  const world = rolledOut();
  world.put(web('v2', 1, 'a'));
  world.step();
  world.stricter = { east: 'Unhealthy' };
  world.settle();
  later(world, 60);
  expect([world.revision, images(world)]).toEqual([3, ['v1', 'v1', 'v1']]);
  expect(world.ready()?.message).toContain('Not every cluster is available with the content of revision 1');
});

test('a pause puts the rollback off until the rollout resumes', () => {
  const world = rolledOut();
  world.put(web('broken', 1, 'a'));
  while (images(world)[0] !== 'broken') world.step();
  world.respec({ paused: true }).settle();
  expect(world.revision).toBe(2);
  world.respec({ paused: false }).settle();
  expect(images(world)).toEqual(['v1', 'v1', 'v1']);
});

test('a cluster that freezes with the failed revision keeps it until it thaws, and the status says so', () => {
  const world = rolledOut();
  world.put(web('broken', 1, 'a'));
  while (images(world)[0] !== 'broken') world.step();
  const { clusters } = world.inputs();
  world.more = { clusters: new Map(clusters).set('east', { ...clusters.get('east'), spec: { frozen: true } }) };
  world.settle();
  expect([world.revision, images(world)[0]]).toEqual([3, 'broken']);
  expect(world.ready()).toMatchObject({ reason: 'RolledBack', message: expect.stringContaining('frozen') });
  world.more = {};
  world.settle();
  expect(images(world)).toEqual(['v1', 'v1', 'v1']);
});

test('a fix that arrives as the rollback is made is not undone with it', () => {
  const world = rolledOut();
  world.put(web('broken', 1, 'a'));
  while (!world.step().trial?.failure);
  world.put(web('v3', 1, 'a')).settle();
  expect([images(world), world.ready()?.reason]).toEqual([['v3', 'v3', 'v3'], 'Ready']);
});

test("a failed hook is rolled back, and the hook's Job on the hub fails", () => {
  const world = rolledOut();
  const metadata = { namespace: 'shop', name: 'migrate', annotations: { [ANNOTATIONS.hook]: 'Before' } };
  const { objects } = world.inputs();
  world.more = { objects: { ...objects, manifest: (object) => ({ ...objects.manifest(object)!, run: 'uid' }) } };
  world.put(web('v2', 1, 'a'), { ...web('m', 1, 'none'), apiVersion: 'batch/v1', kind: 'Job', metadata });
  const { run, digest } = world.settle().targets.get('east')!.steps!.message!;
  const report = {
    run,
    digest,
    step: Hooks_Step.BEFORE,
    state: HookReport_State.FAILED,
    key: 'batch/Job/shop/migrate',
  };
  world.members
    .get('east')!
    .setHookProgress('shop/app', false, create(HookReportSchema, { ...report, message: 'exit 1' }));
  const { steps, targets } = world.settle();
  expect([images(world), targets.get('east')?.spec.waiting]).toEqual([['v1', 'v1', 'v1'], undefined]);
  expect(world.status().rollback).toMatchObject({ reason: 'HookFailed', message: 'Job shop/migrate on east: exit 1' });
  expect(outcomeOf('shop/app', steps!.copies[0], world.inputs().members)).toMatchObject({ succeeded: false });
});
