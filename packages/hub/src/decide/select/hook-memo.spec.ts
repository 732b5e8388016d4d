import { expect, jest, test } from '@jest/globals';
import type { Interpreter } from '@skein/interpreter';
import { HookMemo } from './hook-memo.ts';

const hooked = { hasHooks: () => true } as unknown as Interpreter;

test('a late answer is there for the next pass, however many went by while it was awaited', async () => {
  const [answer, late] = [Promise.withResolvers<number>(), Promise.withResolvers<void>()];
  const memo = new HookMemo(hooked, late.resolve, 1);
  const call = jest.fn(() => answer.promise);
  expect((await memo.ask('a/A', 'question', call)).value).toBeUndefined();
  for (let pass = 0; pass < 5; pass++) memo.beginPass();
  answer.resolve(7);
  await late.promise;
  memo.beginPass();
  expect([(await memo.ask('a/A', 'question', call)).value, call.mock.calls.length]).toEqual([{ is: 7 }, 1]);
});

test("forgets one kind's answers, and keeps another's", async () => {
  const memo = new HookMemo(hooked, () => {});
  const askBoth = (value: string) =>
    Promise.all(['a/A', 'b/B'].map(async (kind) => (await memo.ask(kind, kind, async () => value)).value?.is));
  await askBoth('old');
  memo.forget('a/A');
  expect(await askBoth('new')).toEqual(['new', 'old']);
});
