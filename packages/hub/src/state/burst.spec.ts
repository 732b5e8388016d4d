import { expect, test } from '@jest/globals';
import { BurstDetector } from './burst.ts';

/** Whether a detector is busy after events at this rate for this long, and then a pause. */
function isBusyAfter({ perSecond = 200, forMs = 0, pauseMs = 0 }) {
  let nowMs = 0;
  const detector = new BurstDetector(() => nowMs);
  for (; nowMs <= forMs; nowMs += 1000 / perSecond) detector.note();
  nowMs += pauseMs;
  return detector.busy;
}

test.each([
  ['a lone change', { forMs: 0 }, false],
  ['a steady trickle', { perSecond: 40, forMs: 60_000 }, false],
  ['a burst', { forMs: 1000 }, true],
  ['a short burst and a pause', { forMs: 1000, pauseMs: 1000 }, false],
  ['a long burst and the same pause', { forMs: 30_000, pauseMs: 1000 }, true],
  ['a burst of any length and three seconds', { forMs: 600_000, pauseMs: 3000 }, false],
])('after %s', (_, history, busy) => {
  expect(isBusyAfter(history)).toBe(busy);
});
