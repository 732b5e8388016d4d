import { expect, it } from '@jest/globals';
import { Throttle } from './throttle.ts';

it("allows a minute's worth at once, earns it back evenly, and saves up no more", () => {
  const throttle = new Throttle(6);
  const allowedAt = (nowMs: number) => Array.from({ length: 20 }, () => throttle.take(nowMs)).filter(Boolean).length;
  expect([0, 9000, 21_000, 3_600_000].map(allowedAt)).toEqual([6, 0, 2, 6]);
});
