import { expect, test } from '@jest/globals';
import { ANNOTATIONS, type CheckStatus } from '@skein/common';
import * as fc from 'fast-check';
import { sent, WEB, web, World } from '../plan/world.fixture.ts';
import { checkResultsOf } from '../status/check-results.ts';
import { haltOfChecks } from './checks.ts';

const errors = { name: 'errors', promql: 'errors{on="${cluster.name}"}', max: '0.01' };
const canary = { name: 'canary', clusters: { names: ['east'] }, checks: [errors] };

/** Revision 1 runs everywhere, and revision 2 is available on east, whose checks have yet to answer. */
class Checked extends World {
  constructor(stage: object = {}) {
    super({ rollout: { maxUnavailable: 3, progressDeadline: '10m', stages: [{ ...canary, checks: [] }] } });
    this.settle();
    this.setStage(stage);
    this.edit(web('v2', 6, 'a'));
    this.settle();
  }

  override step() {
    const { checks } = this.east.reportsOf('shop/app');
    const plan = super.step();
    this.east.reportsOf('shop/app').checks = checks;
    return plan;
  }

  setStage(stage: object) {
    const { spec } = this.placement;
    this.placement = {
      ...this.placement,
      spec: { ...spec, rollout: { ...spec.rollout, stages: [{ ...canary, ...stage }] } },
    };
  }

  get east() {
    return this.members.get('east')!;
  }

  get stage() {
    return this.last!.rollout!.status.stages[0]!;
  }

  get asked() {
    return this.last?.rollout?.checks?.get('east');
  }

  get onWest(): boolean {
    return JSON.stringify(sent(this.last!)['west']![WEB]).includes('v2');
  }

  answer(state: CheckStatus['state'], round = this.asked?.round ?? '', value = '0') {
    const results = [{ name: 'errors', state, value, message: 'the cause' }];
    this.east.reportsOf('shop/app').checks = { round, revision: 2, stage: 'canary', delayMs: 0, results };
    this.settle();
  }

  wait(minutes: number) {
    this.nowMs += minutes * 60_000;
    this.settle();
  }
}

test('needs a passing result without a soak too, and then asks no more', () => {
  const world = new Checked();
  expect(world.asked).toMatchObject({ revision: 2, variables: { 'cluster.name': 'east' }, checks: [{ max: 0.01 }] });
  world.answer('Passing');
  expect([world.stage.phase, world.onWest]).toEqual(['Soaking', false]);
  world.answer('Passed');
  expect([world.onWest, world.asked]).toEqual([true, undefined]);
});

test.each<[string, (world: Checked) => unknown]>([
  ['revision', (world) => world.edit(web('v2.1', 6, 'a'))],
  ['query', (world) => world.setStage({ checks: [{ ...errors, promql: 'other' }] })],
  ['soak', (world) => [(world.stricter = { east: 'Progressing' }), world.settle(), (world.stricter = {})]],
])('takes no result of an earlier %s', (_, change) => {
  const world = new Checked();
  const { round } = world.asked!;
  change(world);
  world.settle();
  world.answer('Passed', round);
  expect([world.stage.phase, world.onWest]).toEqual(['Soaking', false]);
});

test('keeps the round under a new leader, and takes no pass from a cluster that has just fallen silent', () => {
  const world = new Checked();
  const { round } = world.asked!;
  world.newLeader();
  expect(world.step().rollout?.checks?.get('east')?.round).toBe(round);
  world.east.liveness = 'Grace';
  world.answer('Passed');
  expect(world.onWest).toBe(false);
  world.east.liveness = 'Live';
  world.settle();
  expect(world.onWest).toBe(true);
});

test('stays halted by a failed check under a new leader, until it is retried', () => {
  const world = new Checked();
  const { round } = world.asked!;
  world.answer('Failed');
  world.newLeader();
  world.placement.status = { halt: world.placement.status?.halt };
  world.answer('Passed', round);
  expect(world.stage).toMatchObject({
    phase: 'Halted',
    reason: 'CheckFailed',
    message: 'check errors has failed on east: the cause',
  });
  expect(haltOfChecks(world.last!)).toMatchObject({ failure: { reason: 'CheckFailed' }, clusters: ['east'] });
  expect(world.asked).toBeUndefined();

  world.placement.metadata.annotations = { [ANNOTATIONS.retry]: 'now' };
  world.settle();
  expect([world.stage.phase, world.last?.rollout?.halt, world.onWest]).toEqual(['Soaking', undefined, false]);
  world.answer('Passed');
  expect(world.onWest).toBe(true);
});

test('is not freed from a failed check by taking the cluster out of the stage', () => {
  const world = new Checked();
  world.answer('Failed');
  world.setStage({ clusters: { names: ['north'] } });
  world.settle();
  expect(world.stage.phase).toBe('Halted');
  expect(world.last?.rollout?.halt).toMatchObject({ approval: 'canary', clusters: [{ name: 'east', left: true }] });
});

test('halts at the deadline without a result, writes no values meanwhile, and goes on with one', () => {
  const world = new Checked({ soak: '1h' });
  world.answer('Unknown');
  expect(world.stage).toMatchObject({ phase: 'Soaking', message: 'check errors has no result on east: the cause' });
  world.wait(10);
  expect([world.stage.phase, world.stage.reason]).toEqual(['Halted', undefined]);
  const stored = checkResultsOf(world.last!, world.east, undefined);
  world.answer('Unknown', undefined, '7');
  expect(checkResultsOf(world.last!, world.east, stored)).toBe(stored);
  world.answer('Passing');
  expect(world.stage).toMatchObject({ phase: 'Soaking', soakStartedAt: expect.any(String) });
});

test('halts when results come and go for longer than the soak and the deadline', () => {
  const world = new Checked({ soak: '10m' });
  for (let times = 0; times < 4; times++) {
    world.answer('Passing');
    world.wait(5);
    world.answer('Unknown');
  }
  expect(world.stage.phase).toBe('Halted');
});

test('takes a failure whose round ended while the cluster could not report it', () => {
  const world = new Checked({ soak: '1h' });
  const { round } = world.asked!;
  world.east.liveness = 'Silent';
  world.settle();
  expect(world.asked).toBeUndefined();
  world.east.liveness = 'Live';
  world.answer('Failed', round);
  expect(world.stage.reason).toBe('CheckFailed');
});

test('lets a restarted agent try before any deadline counts, but lifts no halt for it', () => {
  const world = new Checked();
  world.wait(60);
  expect(world.stage.phase).toBe('Soaking');
  world.answer('Unknown');
  world.answer('Pending');
  expect(haltOfChecks(world.last!)).toMatchObject({
    failure: { reason: 'ProgressDeadlineExceeded' },
    clusters: ['east'],
  });
});

test('takes an agent that is too old for no result', () => {
  const world = new Checked();
  world.east.capabilities = [];
  world.wait(10);
  expect(world.stage).toMatchObject({ phase: 'Halted', message: expect.stringContaining('too old to run checks') });
});

test('reaches production only by a pass that no failure came before, whatever else happens', async () => {
  const event = fc.constantFrom('Pending', 'Unknown', 'Passing', 'Passed', 'Failed', 'leader', 'restart', 'wait');
  await fc.assert(
    fc.property(fc.array(event, { maxLength: 8 }), (events) => {
      const world = new Checked();
      for (const each of events) {
        if (each === 'leader') world.newLeader();
        if (each === 'restart') world.east.reportsOf('shop/app').checks = undefined;
        if (each === 'leader' || each === 'restart' || each === 'wait') world.wait(each === 'wait' ? 11 : 0);
        else world.answer(each);
      }
      expect(world.onWest).toBe(events.find((each) => each === 'Passed' || each === 'Failed') === 'Passed');
    }),
    { seed: 1, numRuns: 40 },
  );
});
