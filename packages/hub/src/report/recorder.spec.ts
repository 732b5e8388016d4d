import { beforeEach, describe, expect, test } from '@jest/globals';
import { PLACEMENTS, WORKS, type Placement } from '@skein/common';
import { Cache, findCondition, sleep } from '@skein/kube';
import { eventually } from '@skein/sandbox';
import {
  EAST,
  east,
  hold,
  namespace,
  plane,
  putPlacement,
  putWeb,
  readyOf,
  releases,
  useEngine,
} from '../engine-rig.fixture.ts';

useEngine();

describe('when a member fails while Works are being written', () => {
  let works: ReturnType<typeof hold>;
  let reasons: unknown[];

  beforeEach(async () => {
    const placements = new Cache<Placement>(plane.client, PLACEMENTS, { namespace });
    releases.push(() => placements.stop());
    reasons = [];
    placements.onChange((current) => reasons.push(findCondition(current?.status?.conditions, 'Ready')?.reason));
    await placements.whenSynced();
    works = hold('POST', 'works');
    await putWeb('a');
    await putPlacement('app', ['a'], EAST);
    await works.reached;
    const key = `apps/Deployment/${namespace}/web`;
    const report = { placement: `${namespace}/app`, key, digest: east.digests.get(key), state: 'ApplyFailed' };
    east.say({ body: { case: 'reports', value: { objects: [report] } } });
  });

  test('the placement says so without waiting for them', async () => {
    await readyOf('app', { reason: 'ApplyFailed' });
    expect(await plane.client.list(WORKS, { namespace })).toEqual([]);
  });

  test('the placement is not called Ready on what was known before', async () => {
    await sleep(300);
    works.release();
    await eventually(() => reasons.includes('ApplyFailed'));
    expect(reasons).not.toContain('Ready');
  });
});
