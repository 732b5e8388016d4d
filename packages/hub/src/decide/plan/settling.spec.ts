import { expect, test } from '@jest/globals';
import { PLANNING } from '../../model/timing.ts';
import { plan } from './plan.ts';
import { web, World } from './world.fixture.ts';

test('under a rollout, edits that follow each other closely make one revision', () => {
  const world = new World({ rollout: {} });
  world.settle();
  const revisionAfter = (ms: number) => {
    world.nowMs += ms;
    const { plan: last, draft } = plan(world.inputs());
    Object.assign(world, { last, draft, edited: new Set() });
    return last?.latest?.spec.revision;
  };
  const almost = PLANNING.settleMs - 1;
  world.edit(web('v2', 6, 'a'));
  expect(revisionAfter(0)).toBe(1);
  world.edit(web('v3', 6, 'b'));
  expect([revisionAfter(almost), revisionAfter(almost), revisionAfter(1)]).toEqual([1, 1, 2]);
});
