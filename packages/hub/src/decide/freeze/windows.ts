// A window opens at each time that its schedule names, in its time zone, and stays open for its duration of elapsed time.
import { parseDurationMs, truncate, type ChangeWindow } from '@skein/common';
import { messageOf } from '@skein/kube';
import { Cron } from 'croner';
import { LRUCache } from 'lru-cache';
import type { Freeze } from '../../model/freeze.ts';

/** Openings that overlap may go on for ever, so no more than this many are joined before the next look. */
const MAX_JOINED_OPENINGS = 30;

/** Where a cluster stands, and when time alone may next change that. */
export interface FreezeState {
  freeze?: Freeze | undefined;
  changesAtMs: number;
}

interface Timetable {
  durationMs: number;
  /** The first opening strictly after this time. */
  opensAfter: (ms: number) => number;
}

/** Throws an error that begins with the field at fault. */
function readWindow({ schedule, duration, timeZone = 'UTC' }: ChangeWindow, nowMs: number): Timetable {
  const durationMs = parseDurationMs(duration);
  if (durationMs < 1000 || durationMs > parseDurationMs('366d')) throw new Error('duration must be from 1s to 366d');
  try {
    new Date(nowMs).toLocaleString('en', { timeZone });
  } catch {
    throw new Error(`timeZone ${JSON.stringify(timeZone)} is not known; use a name such as Europe/Berlin`);
  }
  try {
    // The library takes text with a colon for one date, which would not be in the window's time zone.
    if (schedule.includes(':')) throw new Error('it must have five fields');
    const cron = new Cron(schedule, { timezone: timeZone, mode: '5-part' });
    const opensAfter = (ms: number): number => cron.nextRun(new Date(ms))?.getTime() ?? Infinity;
    if (opensAfter(nowMs) === Infinity) throw new Error('it names no day that exists');
    return { durationMs, opensAfter };
  } catch (error) {
    const cause = truncate(messageOf(error).replace(/^CronPattern: /, ''), 256);
    throw new Error(`schedule ${JSON.stringify(schedule)} is not valid cron: ${cause}`, { cause: error });
  }
}

/** When a window that is open now closes. For one that is closed, `nowMs`. */
function openUntilMs({ durationMs, opensAfter }: Timetable, nowMs: number): number {
  let untilMs = nowMs;
  for (let joined = 0; joined < MAX_JOINED_OPENINGS; joined++) {
    const opensAtMs = opensAfter(untilMs - durationMs);
    if (opensAtMs > untilMs) break;
    untilMs = opensAtMs + durationMs;
  }
  return untilMs;
}

function workOut(windows: readonly ChangeWindow[], nowMs: number): FreezeState {
  const timetables: Timetable[] = [];
  for (const [index, window] of windows.entries()) {
    try {
      timetables.push(readWindow(window, nowMs));
    } catch (error) {
      const fault = `spec.windows[${index}].${messageOf(error)}`;
      return { freeze: { cause: 'InvalidWindow', fault }, changesAtMs: Infinity };
    }
  }
  const closesAtMs = Math.max(...timetables.map((each) => openUntilMs(each, nowMs)));
  if (closesAtMs > nowMs) return { changesAtMs: closesAtMs };
  const untilMs = Math.min(...timetables.map(({ opensAfter }) => opensAfter(nowMs)));
  return { freeze: { cause: 'OutsideWindow', untilMs }, changesAtMs: untilMs };
}

/** By the windows as JSON. Each plan asks about each of its clusters, and a time zone takes a millisecond to consult. */
const known = new LRUCache<string, FreezeState & { fromMs: number }>({ max: 10_000 });

/** The cluster is open while any window is. One window that cannot be read closes them all. */
export function windowsState(windows: readonly ChangeWindow[], nowMs: number): FreezeState {
  const id = JSON.stringify(windows);
  const before = known.get(id);
  if (before && before.fromMs <= nowMs && nowMs < before.changesAtMs) return before;
  const state = { ...workOut(windows, nowMs), fromMs: nowMs };
  known.set(id, state);
  return state;
}
