import { expect, test } from '@jest/globals';
import { ANNOTATIONS, CAPABILITIES, HookReport_State, Hooks_Step } from '@skein/common';
import * as fc from 'fast-check';
import type { Plan } from '../../model/plan.ts';
import { PLANNING } from '../../model/timing.ts';
import { assess } from '../health/assess.ts';
import { digester, NAMES, sent, web, WEB, World } from './world.fixture.ts';

const { DONE, FAILED } = HookReport_State;
const STAGED = { rollout: { stages: [{ name: 'canary', clusters: { names: ['east'] } }], maxUnavailable: 2 } };

function hook(name: string, when: string) {
  const metadata = { namespace: 'shop', name, annotations: { [ANNOTATIONS.hook]: when } };
  return { apiVersion: 'batch/v1', kind: 'Job', metadata };
}

function withHooks(spec: object = {}) {
  const world = new World({ resources: [{ kind: 'Deployment' }, { kind: 'Job' }], ...spec });
  world.objects.push(hook('migrate', 'Before'), hook('smoke', 'After'));
  return world;
}

/** Has a cluster end the step that it was last sent. Returns that step's message. */
function finish({ last, members }: World, cluster: string, state = DONE, aheadAt = '') {
  const message = last?.targets.get(cluster)?.steps?.message;
  const member = members.get(cluster)!;
  if (!last || !message) return undefined;
  const { run, step, digest } = message;
  const before = member.reportsOf(last.key).hooks?.finishedRun ?? '';
  const finishedRun = step === Hooks_Step.AFTER && state === DONE ? run : before;
  const report = { run, step, digest, state, finishedRun, aheadAt, key: '', message: '', succeeded: [], bytes: 0 };
  member.setHookProgress(last.key, false, report);
  return message;
}

function runToEnd(world: World, clusters = NAMES): Plan {
  for (let round = 0; round < 20; round++) {
    world.step();
    for (const cluster of clusters) finish(world, cluster);
  }
  return world.step();
}

const images = (made: Plan) => NAMES.map((name) => sent(made)[name]?.[WEB]?.spec.template.spec.containers[0].image);
const assessed = ({ last, members }: World, name: string) =>
  assess(last!, last!.targets.get(name)!, members.get(name)!);

test('a placement without hooks has the digest that earlier releases gave it, and is sent no steps', () => {
  const { latest, targets } = new World({}).settle();
  expect(latest?.spec.digest).toBe(digester.digest(`${latest?.spec.shards}\nundefined`));
  expect([latest?.spec.steps, targets.get('east')?.steps]).toEqual([undefined, undefined]);
});

test('no cluster gets objects before its hooks or goes back, whatever fails and whoever leads', async () => {
  const cluster = fc.constantFrom(...NAMES);
  const events = fc.array(fc.tuple(fc.constantFrom('edit', 'lead', 'fail', 'finish', 'finish', 'finish'), cluster), {
    minLength: 20,
    maxLength: 60,
  });
  const property = fc.property(fc.constantFrom({}, STAGED), events, (spec, happenings) => {
    const world = withHooks(spec);
    const [passed, revisions] = [new Set<string>(), new Map<string, number>()];
    for (const [index, [event, name]] of happenings.entries()) {
      if (event === 'edit') world.edit(web(`v${index}`, 1, 'a'));
      if (event === 'lead') world.newLeader();
      if (event === 'fail') finish(world, name, FAILED);
      const ended = event === 'finish' ? finish(world, name) : undefined;
      if (ended?.step === Hooks_Step.BEFORE) passed.add(`${name} ${ended.run}`);
      for (const { cluster: each, revision } of world.step().targets.values()) {
        expect(!revision || passed.has(`${each} ${revision.steps?.run}`)).toBe(true);
        expect(revision?.snapshot.spec.revision ?? 0).toBeGreaterThanOrEqual(revisions.get(each) ?? 0);
        revisions.set(each, revision?.snapshot.spec.revision ?? 0);
      }
    }
    world.edit(web('last', 1, 'a'));
    expect(images(runToEnd(world))).toEqual(['last', 'last', 'last']);
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test('a hook that fails on the canary halts the rollout, and every cluster keeps its revision', () => {
  const world = withHooks(STAGED);
  runToEnd(world);
  world.edit(web('v2', 1, 'a'));
  world.settle();
  finish(world, 'east', FAILED);
  const halted = runToEnd(world, ['north', 'west']);
  expect(halted.rollout?.status.stages[0]?.phase).toBe('Halted');
  expect(images(halted)).toEqual(['v1', 'v1', 'v1']);
  expect(assessed(world, 'east').unavailable?.reason).toBe('HookFailed');
});

test('an agent that cannot run hooks is sent no objects, and says why', () => {
  const world = withHooks();
  world.members.get('west')!.capabilities = [CAPABILITIES.synced];
  expect(images(runToEnd(world, ['east', 'north']))).toEqual(['v1', 'v1', undefined]);
  expect(assessed(world, 'west')).toMatchObject({ health: 'Failed', unavailable: { reason: 'AgentTooOld' } });
});

test('a rewind sends no objects before its hooks have run, whoever leads', () => {
  const world = withHooks();
  for (let round = 0; round < 10; round++) {
    world.step();
    finish(world, 'east', DONE, 'lost.2');
  }
  const binding = world.stored.bindings.get('east')!;
  binding.spec = { ...binding.spec, rewindFrom: 'lost.2' };
  const told = () => {
    const { assignment, steps } = world.step().targets.get('east')!;
    return [assignment?.rewindFrom, steps?.message?.step];
  };
  expect(told()).toEqual(['', Hooks_Step.BEFORE]);
  expect(finish(world, 'east', FAILED)).toMatchObject({
    rewindFrom: 'lost.2',
    hooks: [{ key: 'batch/Job/shop/migrate' }],
  });
  expect(told()).toEqual(['', Hooks_Step.BEFORE]);
  world.newLeader();
  world.members.get('east')!.forgetPlacement('shop/app');
  expect(told()).toEqual(['', Hooks_Step.OBJECTS]);
  finish(world, 'east', DONE, 'lost.2');
  expect(told()).toEqual(['', Hooks_Step.BEFORE]);
  finish(world, 'east');
  expect(told()).toEqual(['lost.2', Hooks_Step.OBJECTS]);
});

test.each([
  ['a Placement that stays', 'team', false, true, 30],
  ['a Placement that is being deleted', 'team', true, true, 240],
  ['a ClusterPlacement', undefined, false, true, Infinity],
  ['a Placement without the rule precedence', 'team', false, false, Infinity],
])("how long %s holds a ClusterPlacement's removal", (_, namespace, deleted, precedence, seconds) => {
  const world = new World({});
  const { metadata, spec } = world.placement;
  const deletionTimestamp = '2020-01-01T00:00:00Z';
  const dependent = {
    metadata: { namespace, name: 'user', ...(deleted && { deletionTimestamp }) },
    spec: { dependsOn: [{ kind: 'ClusterPlacement', name: 'app' }] },
  };
  world.placement = { metadata: { ...metadata, namespace: undefined }, spec };
  world.more = { tenancy: { precedence }, others: { ...world.inputs().others, mayName: () => [dependent] } };
  world.settle();
  Object.assign(world.placement.metadata, { deletionTimestamp });
  const { wakeAtMs } = world.step();
  const startMs = world.nowMs;
  const roleAfter = (ms: number) => {
    world.nowMs = startMs + ms - PLANNING.settleMs;
    return world.step().targets.get('east')?.role;
  };
  const heldMs = Math.min(seconds, 86_400) * 1000;
  expect(wakeAtMs).toBe(startMs + seconds * 1000);
  expect([roleAfter(heldMs - 1), roleAfter(heldMs)]).toEqual([
    'Replaced',
    seconds < Infinity ? 'Removing' : 'Replaced',
  ]);
});
