import { useEffect, useState } from 'preact/hooks';
import type { Detail, FleetEvent } from '../src/fleet/views.ts';

const RETRY_MS = 1000;
const DETAIL_REFRESH_MS = 2000;

/** A placement, on one cluster or on all. */
export interface Selection {
  placement: string;
  cluster?: string;
}

/** Moves the token from the address bar to the tab's storage, where a reload finds it and a screenshot does not. */
function token(): string {
  if (location.hash.length > 1) {
    sessionStorage.setItem('token', location.hash.slice(1));
    history.replaceState(null, '', '/');
  }
  return sessionStorage.getItem('token') ?? '';
}

async function get(path: string, signal: AbortSignal): Promise<Response> {
  const response = await fetch(path, { headers: { Authorization: `Bearer ${token()}` }, signal });
  if (!response.ok) throw new Error(((await response.json()) as { message: string }).message);
  return response;
}

async function* lines(response: Response): AsyncGenerator<string> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let partial = '';
  for (let next = await reader?.read(); next && !next.done; next = await reader?.read()) {
    const complete = (partial + next.value).split('\n');
    partial = complete.pop() ?? '';
    yield* complete;
  }
}

const STOPPED = '"kubectl skein ui" does not answer.';

/** Runs `task` again and again, until the function returned is called. */
function repeat(
  task: (signal: AbortSignal) => Promise<void>,
  pauseMs: number,
  onFault: (message: string) => void,
): () => void {
  const stop = new AbortController();
  const run = async (): Promise<void> => {
    while (!stop.signal.aborted) {
      await task(stop.signal).catch((error: Error) => {
        if (!stop.signal.aborted) onFault(error instanceof TypeError ? STOPPED : error.message);
      });
      await new Promise((resolve) => setTimeout(resolve, pauseMs));
    }
  };
  void run();
  return () => stop.abort();
}

/** The live view of the fleet. During a failure it keeps the last view, and adds the error. */
export function useFleet(): Partial<FleetEvent> {
  const [event, setEvent] = useState<Partial<FleetEvent>>({});
  useEffect(() => {
    const follow = async (signal: AbortSignal): Promise<void> => {
      for await (const line of lines(await get('/api/fleet', signal))) setEvent(JSON.parse(line) as FleetEvent);
      throw new Error(STOPPED);
    };
    return repeat(follow, RETRY_MS, (fault) => setEvent((last) => ({ ...last, fault })));
  }, []);
  return event;
}

export function useDetail({ placement, cluster }: Selection): { detail?: Detail; fault?: string } {
  const [state, setState] = useState<{ detail?: Detail; fault?: string }>({});
  useEffect(() => {
    const query = new URLSearchParams(cluster ? { placement, cluster } : { placement });
    const load = async (signal: AbortSignal): Promise<void> => {
      setState({ detail: (await (await get(`/api/detail?${query}`, signal)).json()) as Detail });
    };
    return repeat(load, DETAIL_REFRESH_MS, (fault) => setState({ fault }));
  }, [placement, cluster]);
  return state;
}
