import { useEffect, useReducer, useRef, useState } from 'preact/hooks';
import { MOST_SILENCE_MS, outdated, stopwatch, type Freshness } from '../src/fleet/freshness.ts';
import type { ChangeView, Detail, FleetUpdate, FleetView, RevisionView } from '../src/fleet/views.ts';

const VIEW_POLL_MS = 500;
const DETAIL_POLL_MS = 2000;
/** How often ages are worked out again. */
const TICK_MS = 500;
/** A request that hangs, as on a dead tunnel, is given up and made again. */
const REQUEST_TIMEOUT_MS = 30_000;

const NO_ANSWER = '"kubectl skein ui" does not answer.';

/** A placement, on one cluster or on all. */
export interface Selection {
  placement: string;
  cluster?: string;
}

/** An answer of the plugin that is not a success. */
class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** Moves the token from the address bar to the origin's storage, where another tab finds it and a screenshot does not. */
function token(): string {
  if (location.hash.length > 1) {
    localStorage.setItem('token', location.hash.slice(1));
    history.replaceState(null, '', '/');
  }
  return localStorage.getItem('token') ?? '';
}

async function get<T>(path: string, query: Record<string, string>, stopped: AbortSignal): Promise<T> {
  const response = await fetch(`${path}?${new URLSearchParams(query)}`, {
    headers: { Authorization: `Bearer ${token()}` },
    signal: AbortSignal.any([stopped, AbortSignal.timeout(REQUEST_TIMEOUT_MS)]),
  });
  if (!response.ok) throw new Refusal(response.status, ((await response.json()) as { message: string }).message);
  return (await response.json()) as T;
}

interface Polled<T> {
  /** The last answer. A failure leaves it in place. */
  value: T | undefined;
  silentMs: number;
  /** Why the answer is not current: the last request failed, or the next answer is overdue. */
  fault: string | undefined;
  /** The HTTP status, if the plugin refused the last request. */
  status: number | undefined;
}

/** Calls `load` again and again, with a pause between calls. It starts afresh at once when `key` changes. */
function usePolled<T>(
  load: (stopped: AbortSignal, last: T | undefined) => Promise<T>,
  pauseMs: number,
  key?: string,
): Polled<T> {
  const answer = useRef<{ value?: T; sinceMs: () => number }>({ sinceMs: stopwatch() });
  const [error, setError] = useState<unknown>();
  const [, tick] = useReducer<number, void>((ticks) => ticks + 1, 0);
  useEffect(() => {
    const stop = new AbortController();
    const poll = async (): Promise<void> => {
      while (!stop.signal.aborted) {
        try {
          answer.current = { value: await load(stop.signal, answer.current.value), sinceMs: stopwatch() };
          setError(undefined);
          tick();
        } catch (failure) {
          if (!stop.signal.aborted) setError(failure);
        }
        await new Promise((resolve) => setTimeout(resolve, pauseMs));
      }
    };
    void poll();
    const timer = setInterval(tick, TICK_MS);
    // A hidden tab's timers are slowed, so what it shows must be judged again as it comes back.
    document.addEventListener('visibilitychange', () => tick(), { signal: stop.signal });
    return () => {
      stop.abort();
      clearInterval(timer);
    };
  }, [key]);

  const silentMs = answer.current.sinceMs();
  const refusal = error instanceof Refusal ? error : undefined;
  const failed = error !== undefined || silentMs > pauseMs + MOST_SILENCE_MS;
  return {
    value: answer.current.value,
    silentMs,
    fault: failed ? (refusal?.message ?? NO_ANSWER) : undefined,
    status: refusal?.status,
  };
}

export interface FleetState {
  view?: { server: string; fleet: FleetView; freshness: Freshness };
  /** Why there is no view yet. */
  fault?: string | undefined;
}

/** The view of the fleet. During a failure it keeps the last one, and says how old that is. */
export function useFleet(): FleetState {
  const { value, silentMs, fault } = usePolled<FleetUpdate>(async (stopped, last) => {
    const update = await get<FleetUpdate>('/api/view', last ? { have: last.version } : {}, stopped);
    return { ...last, ...update };
  }, VIEW_POLL_MS);
  if (!value?.fleet) return { fault };
  const freshness = fault ? outdated(value.freshness, silentMs, fault) : value.freshness;
  return { view: { server: value.server, fleet: value.fleet, freshness } };
}

export interface DetailState {
  detail: Detail | undefined;
  fault: string | undefined;
  gone: boolean;
}

/** `summary` is what the fleet's view says of the selection. The detail is read again as soon as that changes. */
export function useDetail({ placement, cluster }: Selection, summary: unknown): DetailState {
  const { value, fault, status } = usePolled<Detail>(
    (stopped) => get('/api/detail', cluster ? { placement, cluster } : { placement }, stopped),
    DETAIL_POLL_MS,
    JSON.stringify(summary),
  );
  return { detail: value, fault, gone: status === 404 };
}

export function useTimeline(
  placement: string,
  summary: unknown,
): { revisions: RevisionView[] | undefined; fault: string | undefined } {
  const { value, fault } = usePolled<RevisionView[]>(
    (stopped) => get('/api/timeline', { placement }, stopped),
    DETAIL_POLL_MS,
    JSON.stringify(summary),
  );
  return { revisions: value, fault };
}

/** Revisions never change, so the first answer is kept. */
export function useChanges(
  placement: string,
  revision: number,
): { changes: ChangeView | undefined; fault: string | undefined } {
  const { value, fault } = usePolled<ChangeView>(
    async (stopped, last) => last ?? get('/api/changes', { placement, revision: String(revision) }, stopped),
    DETAIL_POLL_MS,
  );
  return { changes: value, fault };
}
