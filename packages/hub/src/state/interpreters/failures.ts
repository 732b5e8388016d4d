import { describeObject, objectKey } from '@skein/common';
import type { HookCall } from '@skein/interpreter';
import { HOOKS } from '../../model/timing.ts';

const MOST_PER_INTERPRETER = 100;

/** The hook calls of each interpreter that failed and have not since succeeded. */
export class HookFailures {
  readonly #failures = new Map<string, Map<string, { message: string; at: number }>>();

  /** Returns whether {@link first} may have changed. */
  note({ interpreter, operation, object, error }: HookCall): boolean {
    const known = this.#failures.get(interpreter);
    if (!error) return known?.delete(`${operation} ${objectKey(object)}`) ?? false;
    const calls = known ?? new Map<string, { message: string; at: number }>();
    this.#failures.set(interpreter, calls);
    const key = `${operation} ${objectKey(object)}`;
    const earlier = calls.get(key);
    // Keep the first message, so that a message which differs at each try causes no status write at each try.
    const message = earlier?.message ?? `${describeObject(objectKey(object))}: ${error.message}`;
    if (earlier || calls.size < MOST_PER_INTERPRETER) calls.set(key, { message, at: performance.now() });
    return !earlier && calls.size === 1;
  }

  /** The one that has been failing longest. */
  first(interpreter: string): string | undefined {
    const calls = this.#failures.get(interpreter);
    for (const [key, { message, at }] of calls ?? []) {
      if (performance.now() - at < HOOKS.failureLifetimeMs) return message;
      calls?.delete(key);
    }
    return undefined;
  }

  forget(interpreter: string): void {
    this.#failures.delete(interpreter);
  }
}
