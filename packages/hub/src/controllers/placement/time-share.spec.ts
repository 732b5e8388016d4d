import { expect, test } from '@jest/globals';
import { TENANT_SHARE } from '../../model/timing.ts';
import { rewriteMs, TimeShare } from './time-share.ts';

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

test('members are charged for by the edited object and its size, and not for new, unchanged or removed objects', () => {
  const manifest = (digest: string, kib = 2) => ({ digest, json: 'x'.repeat(kib * 1024) });
  const before = new Map(Object.entries({ web: manifest('a'), db: manifest('b'), gone: manifest('c') }));
  const after = (web: ReturnType<typeof manifest>) =>
    new Map(Object.entries({ web, db: manifest('b'), added: manifest('d') }));
  expect(rewriteMs(before, after(manifest('a')))).toBe(0);
  expect(rewriteMs(before, after(manifest('e')))).toBe(11);
  expect(rewriteMs(before, after(manifest('e', 512)))).toBe(266);
});
