import { expect, test } from '@jest/globals';
import { HookReport_State, Hooks_Step } from '@skein/common';
import * as fc from 'fast-check';
import type { Entries } from '../../model/records.ts';
import type { HookProgress } from '../../model/report.ts';
import { OnceChoices } from './once.ts';

const NAMES = ['east', 'north', 'west'];
const turn = { run: 'run', step: Hooks_Step.BEFORE, test: false };
const done = { run: 'run', step: Hooks_Step.BEFORE, state: HookReport_State.DONE } as HookProgress;

/** One plan by a leader that knows only what is stored, and what these clusters report. */
function pass(
  stored: Entries,
  clusters: string[],
  { live = clusters, finished = [] as string[], attempt = '', report = done, rewinding = [] as string[] } = {},
) {
  const once = new OnceChoices({
    stored,
    attempt,
    clusters: new Set(clusters),
    isReady: (name) => live.includes(name),
    isRewinding: (name) => rewinding.includes(name),
    reportOf: (name) => (live.includes(name) && finished.includes(name) ? report : undefined),
  });
  const answers = clusters
    .map((name) => once.take(turn, name))
    .map((each) => (typeof each === 'string' ? each : each.reason));
  return { answers, stored: once.entries(new Set(['run'])) };
}

test('one cluster runs the hook, and no other goes on before it has, whoever comes, goes or falls silent', async () => {
  const plans = fc.array(
    fc.record({ clusters: fc.shuffledSubarray(NAMES), live: fc.subarray(NAMES), finishes: fc.boolean() }),
  );
  const property = fc.property(plans, (steps) => {
    let stored: Entries = new Map();
    const [ran, finished] = [new Set<string>(), [] as string[]];
    for (const { clusters, live, finishes } of steps) {
      const result = pass(stored, clusters, { live, finished });
      expect(result.answers.includes('Skip') && finished.length === 0).toBe(false);
      for (const name of clusters.filter((_, i) => result.answers[i] === 'Run')) ran.add(name);
      if (finishes) finished.push(...ran);
      expect(ran.size).toBeLessThanOrEqual(1);
      stored = result.stored;
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a success outlives the cluster that had it', () => {
  const { stored } = pass(pass(new Map(), NAMES).stored, NAMES, { finished: ['east'] });
  expect(pass(stored, ['west']).answers).toEqual(['Skip']);
});

test('only a retry replaces a cluster that left before it finished', () => {
  const { stored } = pass(new Map(), NAMES);
  expect(pass(stored, ['north', 'west']).answers).toEqual(['HookFailed', 'HookFailed']);
  expect(pass(stored, ['north', 'west'], { attempt: 'again' }).answers).toEqual(['Run', 'RunningHooks']);
  expect(pass(stored, NAMES.toReversed(), { attempt: 'again' }).answers).toEqual([
    'RunningHooks',
    'RunningHooks',
    'Run',
  ]);
});

test('a hub that has lost its choice finds it in the reports', () => {
  expect(pass(new Map(), ['west', 'east'], { finished: ['east'] }).answers[0]).toBe('Skip');
});

test('the cluster that ran the hook does not repeat it when it leaves and returns', () => {
  const { stored } = pass(pass(new Map(), NAMES).stored, NAMES, { finished: ['east'] });
  const gone = pass(stored, ['west']).stored;
  for (const finished of [[], ['east']]) expect(pass(gone, ['east'], { finished }).answers).toEqual(['Skip']);
});

test('a cluster that left before its outcome was known runs the hook again only after a retry', () => {
  const { stored } = pass(pass(new Map(), NAMES).stored, ['west']);
  expect(pass(stored, ['east']).answers).toEqual(['HookFailed']);
  expect(pass(stored, ['east'], { attempt: 'again' }).answers).toEqual(['Run']);
});

test('one rewinding cluster runs the hook that all passed over while they were ahead', () => {
  const ahead = { finished: NAMES, report: { ...done, aheadAt: 'lost.2' } };
  const passedOver = pass(pass(new Map(), NAMES).stored, NAMES, ahead);
  expect(passedOver.answers).toEqual(['Skip', 'Skip', 'Skip']);
  const { stored } = pass(passedOver.stored, ['west'], { ...ahead, rewinding: ['west'] });
  expect(pass(stored, NAMES, { ...ahead, rewinding: NAMES }).answers).toEqual(['RunningHooks', 'RunningHooks', 'Run']);
});
