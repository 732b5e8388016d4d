import { CheckResult_State as State, type Check, type CheckResult } from '@skein/common';
import { messageOf } from '@skein/kube';
import { olderSamplesQuery, type Query } from './promql.ts';

const MIN_INTERVAL_MS = 1000;

export type Verdict = Pick<CheckResult, 'state' | 'value' | 'message'>;

/** What a check needs from outside. Time is counted from the start of its round. */
export interface CheckContext {
  ask(query: string): Promise<number[]>;
  elapsedMs(): number;
  /** Resolves to false if the round has ended meanwhile. */
  sleepUntil(elapsedMs: number): Promise<boolean>;
}

/** Six digits, unless it takes more to tell the value from its bound. */
function brief(value: number, bound: number): number {
  const rounded = Number(value.toPrecision(6));
  return Math.sign(rounded - bound) === Math.sign(value - bound) ? rounded : value;
}

/** One sample out of bounds fails the check, whatever the others are. */
export function judge(
  values: readonly number[],
  { min = -Infinity, max = Infinity }: Pick<Check, 'min' | 'max'>,
): Verdict {
  const numbers = values.filter((value) => !Number.isNaN(value));
  const [low, high] = [
    numbers.reduce((a, b) => Math.min(a, b), Infinity),
    numbers.reduce((a, b) => Math.max(a, b), -Infinity),
  ];
  if (high > max)
    return { state: State.FAILED, value: high, message: `${brief(high, max)} is above the maximum of ${max}` };
  if (low < min)
    return { state: State.FAILED, value: low, message: `${brief(low, min)} is below the minimum of ${min}` };
  if (values.length === 0) return { state: State.UNKNOWN, message: 'the query returned no data' };
  const odd = values.find((value) => !Number.isFinite(value));
  if (odd !== undefined) return { state: State.UNKNOWN, message: `the query returned ${odd}` };
  return { state: State.PASSING, value: max - high <= low - min ? high : low, message: '' };
}

function intervalOf({ intervalMs }: Check): number {
  return Math.max(intervalMs, MIN_INTERVAL_MS);
}

/** The first query waits until its ranges lie wholly within the round, so that an earlier revision neither passes nor fails it. */
export function delayOf(check: Check, { rangeMs }: Query): number {
  return Math.max(rangeMs, intervalOf(check));
}

/** Yields the verdict of each query, until the check fails or its round ends. */
export async function* evaluate(
  check: Check,
  query: Query,
  soakMs: number,
  context: CheckContext,
): AsyncGenerator<Verdict> {
  let fresh = false;
  const look = async (): Promise<Verdict> => {
    const older = fresh ? undefined : olderSamplesQuery(query, context.elapsedMs());
    fresh = !older || (await context.ask(older)).length === 0;
    if (!fresh) return { state: State.UNKNOWN, message: 'some series have had no sample since the soak began' };
    return judge(await context.ask(query.text), check);
  };
  // The first result answers for the time before it. After a break, the soak begins again with the next one that passes.
  let holdsSinceMs: number | undefined = 0;
  for (let nextMs = delayOf(check, query); await context.sleepUntil(nextMs);) {
    const askedMs = context.elapsedMs();
    const verdict = await look().catch((error: unknown): Verdict => ({
      state: State.UNKNOWN,
      message: messageOf(error),
    }));
    if (verdict.state === State.UNKNOWN) holdsSinceMs = undefined;
    if (verdict.state === State.PASSING) holdsSinceMs ??= askedMs;
    const soakEndMs = (holdsSinceMs ?? Infinity) + soakMs;
    yield verdict.state === State.PASSING && askedMs >= soakEndMs ? { ...verdict, state: State.PASSED } : verdict;
    if (verdict.state === State.FAILED) return;
    nextMs = Math.min(askedMs + intervalOf(check), soakEndMs > askedMs ? soakEndMs : Infinity);
  }
}
