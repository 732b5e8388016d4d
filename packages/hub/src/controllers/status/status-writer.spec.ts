import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { keyOfId } from '@skein/common';
import { STATUS } from '../../model/timing.ts';
import type { Bursts } from '../../state/burst.ts';
import { Fleet } from '../../state/fleet.ts';
import { progressRestMs, StatusWriter, type LowPriorityWrite } from './status-writer.ts';

const activity = { busy: true, busyFor: (): boolean => activity.busy };
let writer: StatusWriter;

beforeEach(() => {
  jest.useFakeTimers();
  activity.busy = true;
  writer = new StatusWriter(activity as unknown as Bursts, new Fleet(1000));
});

afterEach(() => {
  writer.stop();
  jest.useRealTimers();
});

/** Postpones the writes, and returns the seconds until the first of them is woken. */
function secondsUntilWoken(...writes: LowPriorityWrite[]) {
  const start = Date.now();
  let woken = false;
  for (const write of writes) writer.postpone(write, () => (woken = true));
  for (let checks = 0; checks < 1000; checks++) if (!woken) jest.advanceTimersByTime(STATUS.postponedCheckMs);
  return (Date.now() - start) / 1000;
}

test.each([
  [1, 10],
  [200, 30],
  [100_000, 120],
])('during a burst, %d Works wait %d s', (count, seconds) => {
  expect(secondsUntilWoken({ kind: 'Works', key: 'shop/app', count })).toBe(seconds);
});

test.each([
  [1, 30],
  [4000, 60],
  [9000, 120],
])('during a burst, the progress of %d objects waits %d s', (length, seconds) => {
  const writes = Array.from({ length }, (_, index) => ({ kind: 'Progress', key: String(index) }) as const);
  expect(secondsUntilWoken(...writes)).toBe(seconds);
});

test.each([
  [10, 0.25],
  [100, 2],
  [1000, 5],
])('outside a burst, the progress of an object on %d clusters waits %d s after a write', (clusters, seconds) => {
  activity.busy = false;
  const write = { kind: 'Progress', key: 'a', restsUntilMs: Date.now() + progressRestMs(clusters) } as const;
  expect(writer.shouldWait(write)).toBe(true);
  expect(secondsUntilWoken(write)).toBe(seconds);
});

test('outside a burst, the progress of an object on a few clusters does not wait', () => {
  activity.busy = false;
  expect(writer.shouldWait({ kind: 'Progress', key: 'a', restsUntilMs: Date.now() + progressRestMs(9) })).toBe(false);
});

test('the end of a burst ends every wait, but that of Works while objects are behind', () => {
  const [progress, works] = [{ kind: 'Progress', key: 'a' } as const, { kind: 'Works', key: 'a', count: 1 } as const];
  const woken: string[] = [];
  for (const write of [progress, works]) {
    writer.postpone(write, () => {
      woken.push(write.kind);
      writer.settle(write);
    });
  }
  writer.noteBacklog(1000);
  activity.busy = false;
  jest.advanceTimersByTime(STATUS.postponedCheckMs);
  expect(woken).toEqual(['Progress']);
  writer.noteBacklog(0);
  jest.advanceTimersByTime(STATUS.postponedCheckMs);
  expect([woken, jest.getTimerCount()]).toEqual([['Progress', 'Works'], 0]);
});

const progressOf = (namespace: string, name: string) =>
  ({ kind: 'Progress', key: keyOfId({ group: 'apps', kind: 'Deployment', namespace, name }) }) as const;

test('each write is woken when its own wait ends, whatever came before it', () => {
  const busy = { busyFor: (namespace: string) => namespace === 'busy' };
  writer = new StatusWriter(busy as unknown as Bursts, new Fleet(1000));
  const start = Date.now();
  const wokenAt: Record<string, number> = {};
  const postpone = (namespace: string, name: string, restsUntilMs?: number) => {
    const write = { ...progressOf(namespace, name), restsUntilMs };
    writer.postpone(write, () => {
      wokenAt[name] = (Date.now() - start) / 1000;
      writer.settle(write);
    });
  };
  postpone('busy', 'resting', start + 50_000);
  postpone('busy', 'early');
  jest.advanceTimersByTime(10_000);
  postpone('busy', 'late');
  postpone('busy', 'early');
  postpone('quiet', 'other');
  jest.advanceTimersByTime(STATUS.maxWaitMs);
  expect(wokenAt).toEqual({ other: 10.25, early: 30, late: 40, resting: 50 });
});

test('a look at the postponed writes asks about a burst once for each namespace, not for each object', () => {
  const busyFor = jest.fn(() => true);
  writer = new StatusWriter({ busyFor } as unknown as Bursts, new Fleet(1000));
  for (let index = 0; index < 1000; index++) writer.postpone(progressOf(`team-${index % 2}`, `app-${index}`), () => {});
  jest.advanceTimersByTime(STATUS.postponedCheckMs);
  expect(busyFor.mock.calls).toEqual([['team-0'], ['team-1']]);
});
