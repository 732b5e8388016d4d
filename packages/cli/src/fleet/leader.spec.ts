import { expect, test } from '@jest/globals';
import { ANNOTATIONS, HUB_MANAGER } from '@skein/common';
import { timestamp, type Lease } from '@skein/kube';
import { assert, integer, property } from 'fast-check';
import { freshnessWarning, outdated } from './freshness.ts';
import { leaderStatus } from './leader.ts';

const RENEWED = Date.parse('2030-01-01T00:00:00Z');

function lease({ skewMs = 0, periodMs = '2000', seconds = 15, holder = 'hub-1', manager = HUB_MANAGER } = {}): Lease {
  return {
    apiVersion: 'coordination.k8s.io/v1',
    kind: 'Lease',
    metadata: {
      name: 'skein-hub',
      annotations: { [ANNOTATIONS.renewPeriodMs]: periodMs },
      managedFields: [
        { manager: 'kubectl-label', time: timestamp(RENEWED + 3_600_000), fieldsV1: { 'f:metadata': {} } },
        { manager, time: timestamp(RENEWED), fieldsV1: { 'f:spec': { 'f:renewTime': {} } } },
      ],
    },
    spec: { holderIdentity: holder, leaseDurationSeconds: seconds, renewTime: timestamp(RENEWED + skewMs) },
  };
}

test.each([
  ['the default flags', {}, 7],
  ['a long lease that is renewed often', { seconds: 3600 }, 7],
  ['a long period', { seconds: 3600, periodMs: '600000' }, 605],
  ['a hub that does not state its period', { periodMs: '' }, 7],
  ['a period that is no number', { periodMs: 'soon' }, 7],
])('with %s, a silent hub stops counting as the leader in time', (_, options, seconds) => {
  expect(leaderStatus(lease(options), RENEWED + (seconds - 1) * 1000)).toEqual({ leader: 'hub-1' });
  expect(leaderStatus(lease(options), RENEWED + seconds * 1000)).toEqual({
    vacancy: 'No skein-hub has led since 2030-01-01T00:00:00Z',
    ageSeconds: seconds,
  });
});

test("the hub's clock changes no answer", async () => {
  const sameAnswer = property(integer({ min: -1e9, max: 1e9 }), integer({ min: 0, max: 20_000 }), (skewMs, laterMs) => {
    expect(leaderStatus(lease({ skewMs }), RENEWED + laterMs)).toEqual(leaderStatus(lease(), RENEWED + laterMs));
  });
  await assert(sameAnswer, { seed: 1 });
});

test('a Lease that was released, copied by another program or never made has no leader', () => {
  expect(leaderStatus(lease({ holder: '' }), RENEWED + 1000)).toMatchObject({ ageSeconds: 1 });
  expect(leaderStatus(lease({ manager: 'velero', skewMs: -60_000 }), RENEWED)).toMatchObject({ ageSeconds: 60 });
  expect(leaderStatus(undefined, RENEWED)).toEqual({ vacancy: 'No skein-hub is leading' });
});

test.each([
  [{ state: 'Live' }, 1900, ': it is 1 second old'],
  [{ state: 'Unverified' }, 119_000, ': it is 119 seconds old'],
  [{ state: 'Old', ageSeconds: 100 }, 20_000, ': it is 2 minutes old'],
  [{ state: 'Old', ageSeconds: 3 * 86_400 }, 0, ': it is 3 days old'],
  [{ state: 'Old' }, 5000, ''],
] as const)('a silence adds to the age of %j', (last, silentMs, age) => {
  expect(freshnessWarning(outdated(last, silentMs, 'No answer.'))).toBe(`This may be out of date${age}. No answer.`);
});
