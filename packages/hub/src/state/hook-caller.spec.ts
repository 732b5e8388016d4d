import { expect, jest, test } from '@jest/globals';
import type { Interpreter } from '@skein/interpreter';
import { HOOKS } from '../model/timing.ts';
import { HookCaller } from './hook-caller.ts';

const answering = (replicas: () => Promise<unknown>) => ({ replicas }) as unknown as Interpreter;
const callFor = (kind: string) =>
  ({ id: kind, operation: 'replicas', object: { apiVersion: 'a/v1', kind, metadata: { name: 'x' } } }) as const;

test('a late answer is there for the next pass, however many went by while it was awaited', async () => {
  const [answer, late] = [Promise.withResolvers<number>(), Promise.withResolvers<void>()];
  const hook = jest.fn(() => answer.promise);
  const caller = new HookCaller(answering(hook), late.resolve, 1);
  await Promise.all([caller.call([callFor('A')]), new Promise((resolve) => setTimeout(resolve, 1))]);
  expect([caller.answers.has('A'), caller.answers.get('A')?.value]).toEqual([true, undefined]);
  for (let pass = 0; pass < 5; pass++) caller.beginPass();
  answer.resolve(7);
  await late.promise;
  caller.beginPass();
  expect([caller.answers.get('A')?.value, hook.mock.calls.length]).toEqual([{ is: 7 }, 1]);
});

test("forgets one kind's answers and those that no plan uses, and keeps the others", async () => {
  const caller = new HookCaller(
    answering(async () => 1),
    () => {},
  );
  await caller.call(['A', 'B', 'C'].map(callFor));
  caller.forget('a/A');
  for (let pass = 0; pass < 3; pass++) {
    caller.beginPass();
    caller.noteUsed(['B']);
  }
  expect([...caller.answers.keys()]).toEqual(['B']);
});

test('repeats a failed call when that is due, and shows its error until it is answered', async () => {
  const late = Promise.withResolvers<void>();
  const hook = jest.fn<() => Promise<number>>().mockRejectedValueOnce(new Error('down')).mockResolvedValue(7);
  const caller = new HookCaller(answering(hook), late.resolve);
  await caller.call([callFor('A')]);
  caller.beginPass();
  caller.noteUsed(['A']);
  const clock = jest.spyOn(Date, 'now').mockReturnValue(Date.now() + HOOKS.retryMs);
  expect(hook).toHaveBeenCalledTimes(1);
  caller.beginPass();
  caller.noteUsed(['A']);
  clock.mockRestore();
  expect(caller.answers.get('A')?.error).toBe('down');
  await late.promise;
  expect(caller.answers.get('A')).toMatchObject({ value: { is: 7 }, error: undefined });
});

test('does not repeat a failed call that no plan uses, and forgets it', async () => {
  const hook = jest.fn<() => Promise<number>>().mockRejectedValue(new Error('down'));
  const caller = new HookCaller(answering(hook), () => {});
  await caller.call([callFor('A')]);
  const clock = jest.spyOn(Date, 'now');
  for (let pass = 0; pass < 3; pass++) {
    clock.mockReturnValue(Date.now() + HOOKS.retryMs);
    caller.beginPass();
    await new Promise(setImmediate);
  }
  clock.mockRestore();
  expect([hook.mock.calls.length, caller.answers.size]).toEqual([1, 0]);
});
