import { expect, test } from '@jest/globals';
import { TENANT_SHARE } from '../../model/timing.ts';
import { TimeShare } from './time-share.ts';

test.each([20, 200, 1000])(
  'a tenant whose plans of %d ms never end comes down to its share, and no other rests',
  (tookMs) => {
    const share = new TimeShare();
    let [nowMs, restMs] = [0, 0];
    while (nowMs < 600_000) {
      restMs = share.charge('loud', tookMs, (nowMs += tookMs));
      expect(share.charge('quiet', 1, nowMs)).toBe(0);
      nowMs += restMs;
    }
    expect(tookMs / (tookMs + restMs)).toBeCloseTo(TENANT_SHARE.fraction);
  },
);

test('a release is free, no rest is longer than the limit, and a flood is soon forgotten', () => {
  const share = new TimeShare();
  expect(share.charge('shop', TENANT_SHARE.freeWorkMs, 0)).toBe(0);
  expect(share.charge('shop', 3_600_000, 0)).toBe(TENANT_SHARE.maxRestMs);
  expect(share.charge('shop', 100, TENANT_SHARE.maxRestMs + 1000)).toBe(0);
});
