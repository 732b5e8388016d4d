import { SkeinError, truncate, type Operation } from '@skein/common';
import { messageOf, type KubeObject } from '@skein/kube';
import pLimit from 'p-limit';
import type { Hooks } from '../model/interpretation.ts';

const OVERRUNS_BEFORE_REST = 3;

/** A hook did not answer in the time that it has. */
export class Overrun extends Error {}

export interface HookCall {
  interpreter: string;
  operation: Operation;
  object: KubeObject;
  /** Absent when it succeeded. */
  error?: SkeinError;
}

export interface GuardOptions {
  /** After repeated timeouts, an operation fails at once for this long, so that calls do not queue. Default 10 s. */
  cooldownMs?: number;
  onCall?: (call: HookCall) => void;
}

type AnyHook = (object: KubeObject, argument: unknown) => Promise<unknown>;

function withCooldown(hook: AnyHook, cooldownMs: number): AnyHook {
  let overruns = 0;
  let rest: { until: number; error: Overrun } | undefined;
  return async (object, argument) => {
    if (rest && performance.now() < rest.until) throw rest.error;
    try {
      const answer = await hook(object, argument);
      overruns = 0;
      return answer;
    } catch (error) {
      if (error instanceof Overrun && ++overruns >= OVERRUNS_BEFORE_REST)
        rest = { until: performance.now() + cooldownMs, error };
      throw error;
    }
  };
}

/** Bounds what one interpreter's hooks can cost, and makes their failures name it. */
export function guardHooks(
  interpreter: string,
  hooks: Partial<Hooks>,
  { concurrency, cooldownMs = 10_000, onCall }: GuardOptions & { concurrency: number },
): Partial<Hooks> {
  const limit = pLimit(concurrency);
  const guard = (operation: Operation, hook: AnyHook): AnyHook => {
    const resting = withCooldown(hook, cooldownMs);
    return async (object, argument) => {
      try {
        const answer = await limit(resting, object, argument);
        onCall?.({ interpreter, operation, object });
        return answer;
      } catch (cause) {
        const message = `${operation} of ResourceInterpreter ${interpreter} failed: ${truncate(messageOf(cause), 512)}`;
        const error = new SkeinError('InterpreterFailed', message, { cause });
        onCall?.({ interpreter, operation, object, error });
        throw error;
      }
    };
  };
  const entries = Object.entries(hooks) as [Operation, AnyHook][];
  return Object.fromEntries(entries.map(([operation, hook]) => [operation, guard(operation, hook)]));
}
