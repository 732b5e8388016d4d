// Whether a status is current, and how old it is if not. This file imports nothing, so that the page can share it.

/** The longest that the API server may leave the plugin without an answer, or the plugin the page. */
export const MOST_SILENCE_MS = 5000;

export interface Freshness {
  /** `Unverified` means that the user may not read the hub's Lease, so the status may be either live or old. */
  state: 'Live' | 'Old' | 'Unverified';
  /** Why it is not `Live`, as a sentence. */
  cause?: string;
  /** The time since an `Old` status was last known to be current. Absent if no hub has left a Lease. */
  ageSeconds?: number;
}

/** Gives the milliseconds since it was made. Only the wall clock runs while a machine sleeps, but it can be set back. */
export function stopwatch(): () => number {
  const [monotonic, wall] = [performance.now(), Date.now()];
  return () => Math.max(performance.now() - monotonic, Date.now() - wall);
}

/** The freshness of a status whose source was last heard `silentMs` ago, and has failed since for this cause. */
export function outdated(last: Freshness, silentMs: number, cause: string): Freshness {
  const before = last.state === 'Old' ? last.ageSeconds : 0;
  return { state: 'Old', cause, ageSeconds: before === undefined ? undefined : before + Math.floor(silentMs / 1000) };
}

const UNITS = [
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const;

/** Such as `45 seconds` or `3 hours`. */
export function spokenAge(seconds: number): string {
  const [unit, length] = UNITS.find(([, each]) => seconds >= 2 * each) ?? ['second', 1];
  const count = Math.floor(seconds / length);
  return `${count} ${unit}${count === 1 ? '' : 's'}`;
}

/** What to tell the user, which is nothing while the status is live. */
export function freshnessWarning({ state, cause, ageSeconds }: Freshness): string | undefined {
  if (state === 'Live') return undefined;
  return `This may be out of date${ageSeconds === undefined ? '' : `: it is ${spokenAge(ageSeconds)} old`}. ${cause}`;
}
