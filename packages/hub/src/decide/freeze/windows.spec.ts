import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { windowsState } from './windows.ts';

const HOUR = 3_600_000;
const berlin = (schedule: string, duration = '2h') => ({ schedule, duration, timeZone: 'Europe/Berlin' });

function stateAt(windows, time: string) {
  const { freeze, changesAtMs } = windowsState(windows, Date.parse(time));
  return `${freeze ? 'closed' : 'open'} until ${new Date(changesAtMs).toISOString().slice(0, 16)}`;
}

test.each([
  ['just before it opens', '0 2 * * 1-5', '2027-01-04T00:59:59.999Z', 'closed until 2027-01-04T01:00'],
  ['as it opens', '0 2 * * 1-5', '2027-01-04T01:00:00Z', 'open until 2027-01-04T03:00'],
  ['just before it closes', '0 2 * * 1-5', '2027-01-04T02:59:59.999Z', 'open until 2027-01-04T03:00'],
  ['as it closes, before a weekend', '0 2 * * 1-5', '2027-01-08T03:00:00Z', 'closed until 2027-01-11T01:00'],
  ['in summer time', '0 2 * * 1-5', '2027-07-05T00:00:00Z', 'open until 2027-07-05T02:00'],
  ['across midnight', '0 23 * * SUN', '2027-01-03T23:30:00Z', 'open until 2027-01-04T00:00'],
  ['at a time that is skipped', '30 2 * * *', '2027-03-27T12:00:00Z', 'closed until 2027-03-28T01:00'],
  ['after a time that is skipped', '30 2 * * *', '2027-03-28T02:59:00Z', 'open until 2027-03-28T03:00'],
  ['at a time that comes twice', '30 2 * * *', '2027-10-31T01:45:00Z', 'open until 2027-10-31T02:30'],
  ['after a time that came twice', '30 2 * * *', '2027-10-31T02:30:00Z', 'closed until 2027-11-01T01:30'],
  ['with openings that overlap', '0 2-4 * * *', '2027-01-04T01:10:00Z', 'open until 2027-01-04T05:00'],
  ['with spaces as people type them', ' 0  2 * * mon ', '2027-01-04T01:10:00Z', 'open until 2027-01-04T03:00'],
])('a window of two hours in Berlin, %s', (_, schedule, time, expected) => {
  expect(stateAt([berlin(schedule)], time)).toBe(expected);
});

test('the time zone is UTC by default, and the first window to open counts', () => {
  const windows = ['0 9 * * *', '0 5 * * *'].map((schedule) => ({ schedule, duration: '1h' }));
  expect(stateAt(windows, '2027-01-04T00:00:00Z')).toBe('closed until 2027-01-04T05:00');
});

test.each([
  [berlin('61 2 * * *'), 'schedule "61 2 * * *" is not valid cron: Invalid value for minute: 61'],
  [berlin('0 0 2 * * *'), 'requires exactly 5 parts'],
  [berlin('2030-01-01T00:00:00'), 'it must have five fields'],
  [berlin('0 0 30 2 *'), 'it names no day that exists'],
  [berlin('0 2 * * *', '0s'), 'duration must be from 1s to 366d'],
  [berlin('0 2 * * *', '999999999d'), 'duration must be from 1s to 366d'],
  [{ ...berlin('0 2 * * *'), timeZone: 'Europe/Berlim' }, 'timeZone "Europe/Berlim" is not known'],
  [{ ...berlin('0 2 * * *'), timeZone: '' }, 'timeZone "" is not known'],
])('%j freezes the cluster, although another window is open', (window, cause) => {
  const { freeze } = windowsState([berlin('* * * * *'), window], Date.parse('2027-01-04T00:00:00Z'));
  expect(freeze).toEqual({ cause: 'InvalidWindow', fault: expect.stringMatching(/^spec\.windows\[1\]\./) });
  expect(freeze).toMatchObject({ fault: expect.stringContaining(cause) });
});

test('a daily window opens once on every day, also when clocks change, and for just its duration', async () => {
  const zones = ['Europe/Berlin', 'America/New_York', 'Australia/Lord_Howe', 'America/Santiago', 'Asia/Kathmandu'];
  const weeks = ['2027-03-11', '2027-03-25', '2027-04-01', '2027-09-02', '2027-10-01', '2027-10-28', '2027-11-04'];
  await fc.assert(
    fc.property(
      fc.constantFrom(...zones),
      fc.constantFrom(...weeks),
      fc.nat(4),
      fc.constantFrom(0, 15, 30),
      fc.integer({ min: 1, max: 5 }),
      (timeZone, week, hour, minute, hours) => {
        const windows = [{ schedule: `${minute} ${hour} * * *`, duration: `${hours}h`, timeZone }];
        const first = windowsState(windows, Date.parse(week));
        let opensAtMs = first.freeze ? first.changesAtMs : windowsState(windows, first.changesAtMs).changesAtMs;
        for (let day = 0; day < 5; day++) {
          const closesAtMs = opensAtMs + hours * HOUR;
          expect(windowsState(windows, closesAtMs - 1).freeze).toBeUndefined();
          expect(windowsState(windows, opensAtMs - 1).freeze).toEqual({ cause: 'OutsideWindow', untilMs: opensAtMs });
          expect(windowsState(windows, opensAtMs).changesAtMs).toBe(closesAtMs);
          const next = windowsState(windows, closesAtMs).changesAtMs;
          expect(Math.abs(next - opensAtMs - 24 * HOUR)).toBeLessThanOrEqual(HOUR);
          opensAtMs = next;
        }
      },
    ),
    { seed: 1, numRuns: 40 },
  );
});
