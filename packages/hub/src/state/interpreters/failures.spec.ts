import { afterEach, expect, jest, test } from '@jest/globals';
import { SkeinError } from '@skein/common';
import type { HookCall } from '@skein/interpreter';
import { HOOKS } from '../../model/timing.ts';
import { HookFailures } from './failures.ts';

function call(name: string, message?: string): HookCall {
  const object = { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name } };
  const error = message === undefined ? undefined : new SkeinError('InterpreterFailed', message);
  return { interpreter: 'widgets', operation: 'InterpretHealth', object, error };
}

afterEach(() => void jest.restoreAllMocks());

test('one failure is shown, in its first wording, until that call succeeds', () => {
  const failures = new HookFailures();
  const changes = [call('a', 'first'), call('a', 'again'), call('b', 'other'), call('c')].map((each) =>
    failures.note(each),
  );
  expect(changes).toEqual([true, false, false, false]);
  expect(failures.first('widgets')).toBe('Widget a: first');
  expect(failures.note(call('a'))).toBe(true);
  expect(failures.first('widgets')).toBe('Widget b: other');
});

test('a failure that does not recur is forgotten', () => {
  const failures = new HookFailures();
  failures.note(call('a', 'first'));
  const later = performance.now() + HOOKS.failureLifetimeMs + 1;
  jest.spyOn(performance, 'now').mockReturnValue(later);
  expect(failures.first('widgets')).toBeUndefined();
});
