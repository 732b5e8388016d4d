import { expect, test } from '@jest/globals';
import { BurstDetector, Bursts } from './burst.ts';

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

/** Who is in a burst after five seconds of 500 events a second from these many namespaces, and one from another. */
function busyAfter(namespaces: number) {
  let nowMs = 0;
  const bursts = new Bursts(() => nowMs);
  for (; nowMs < 5000; nowMs += 2) bursts.note(`loud-${(nowMs / 2) % namespaces}`);
  bursts.note('quiet');
  return { loud: bursts.busyFor('loud-0'), quiet: bursts.busyFor('quiet'), any: bursts.busyFor() };
}

test.each([
  [1, false],
  [10, false],
  [200, true],
])('a burst from %d namespaces puts off the work of another: %s', (namespaces, quiet) => {
  expect(busyAfter(namespaces)).toEqual({ loud: true, quiet, any: true });
});
