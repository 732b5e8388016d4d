import { expect, test } from '@jest/globals';
import { ANNOTATIONS, describeStep, type TimelineEntry } from '@skein/common';
import { web, World } from '../plan/world.fixture.ts';
import { extendTimeline } from './timeline.ts';

const stages = [{ name: 'canary', clusters: { names: ['east'] }, approval: 'Manual' }];

/** A world that writes its status after each plan. */
class Recorded extends World {
  added: TimelineEntry[] = [];

  override step() {
    const plan = super.step();
    const status = { revision: plan.latest?.spec.revision, rollout: plan.rollout?.status, halt: plan.rollout?.halt };
    const { timeline, added } = extendTimeline(this.placement, status, plan, this.nowMs);
    this.placement = { ...this.placement, status: { ...status, timeline } };
    this.added.push(...added);
    return plan;
  }

  /** The steps that this brings. */
  settled(annotations = this.placement.metadata.annotations): string[] {
    this.placement.metadata.annotations = annotations;
    this.settle();
    return this.added.splice(0).map((entry) => `${entry.revision} ${describeStep(entry)}`);
  }
}

test('records each step once, whichever leader sees it, and never changes the name on an approval', () => {
  const world = new Recorded({ rollout: { maxUnavailable: 3, stages } });
  expect(world.settled()).toEqual([
    '1 began to roll out',
    '1 entered stage canary',
    '1 began to wait for approval in stage canary',
  ]);
  world.last = world.draft = undefined;
  expect(world.settled()).toEqual([]);
  expect(
    world.settled({ [ANNOTATIONS.approved]: '1/canary,1/other', [ANNOTATIONS.approvedBy]: '1/canary=ci' }),
  ).toEqual([
    '1 was approved for stage canary by "ci" (an unverified name)',
    '1 passed stage canary',
    '1 entered stage (rest)',
    '1 passed stage (rest)',
    '1 became the stable revision',
  ]);
  expect(world.settled({ [ANNOTATIONS.approved]: '1/canary', [ANNOTATIONS.approvedBy]: '1/canary=admin' })).toEqual([]);

  world.edit(web('broken', 6, 'a'));
  expect(world.settled().at(-1)).toBe('2 was halted in stage canary: an object has failed on east');
  expect(world.settled({ [ANNOTATIONS.approved]: '2/canary', [ANNOTATIONS.approvedBy]: '1/canary=ci' })).toEqual([
    '2 was approved for stage canary by someone who left no name',
  ]);
});

test('has no steps without a rollout, or for a revision that was out before it had one', () => {
  const world = new Recorded({});
  expect(world.settled()).toEqual([]);
  world.placement.spec.rollout = { stages: [{ name: 'canary', clusters: { names: ['east'] } }] };
  expect(world.settled()).toEqual([]);
});

test('stays bounded, and records an approval once however often the stage halts', () => {
  const world = new Recorded({ rollout: { stages: [...stages, { name: 'next', approval: 'Manual' }] } });
  const steps = world.settled({ [ANNOTATIONS.approved]: '1/next' });
  for (let times = 0; times < 60; times++) {
    world.stricter = times % 2 ? {} : { east: 'Unhealthy' };
    steps.push(...world.settled());
  }
  expect(steps.filter((step) => step.includes('approved'))).toHaveLength(1);
  expect(world.placement.status?.timeline).toHaveLength(51);
});
