import { create } from '@bufbuild/protobuf';
import { expect, test } from '@jest/globals';
import { CheckResult_State as State, CheckSchema } from '@skein/common';
import * as fc from 'fast-check';
import { evaluate, judge } from './evaluate.ts';
import { prepareQuery } from './promql.ts';

const { UNKNOWN, PASSING, PASSED, FAILED } = State;

test.each([
  [[0.1, 0.5], { max: 0.5 }, PASSING, 0.5],
  [[3, 7], { min: 2 }, PASSING, 3],
  [[3, 9], { min: 0, max: 10 }, PASSING, 9],
  [[0.1, 0.6], { max: 0.5 }, FAILED, 0.6],
  [[Number.NaN, 1], { min: 2 }, FAILED, 1],
  [[Infinity], { max: 1 }, FAILED, Infinity],
  [[Infinity], { min: 1 }, UNKNOWN, undefined],
  [[0, Number.NaN], { max: 1 }, UNKNOWN, undefined],
  [[], { max: 1 }, UNKNOWN, undefined],
])('judges %p within %j', (values, bounds, state, value) => {
  const verdict = judge(values, bounds);
  expect([verdict.state, verdict.value]).toEqual([state, value]);
});

test('names a value with as many digits as it takes', () => {
  expect(judge([1 / 3], { max: 0.1 }).message).toBe('0.333333 is above the maximum of 0.1');
  expect(judge([0.99999999], { min: 1 }).message).toBe('0.99999999 is below the minimum of 1');
});

/** The second and the verdict of each query, with one query every 10 s. */
async function run(promql: string, soakSeconds: number, answers: (number[] | Error)[]) {
  const check = create(CheckSchema, { promql, max: 1, intervalMs: 10_000 });
  const [left, seen] = [[...answers], [] as [number, State][]];
  let nowMs = 0;
  const verdicts = evaluate(check, prepareQuery(promql, { variables: {} }), soakSeconds * 1000, {
    elapsedMs: () => nowMs,
    sleepUntil: async (dueMs) => ((nowMs = dueMs), left.length > 0),
    async ask() {
      const answer = left.shift() ?? [];
      if (answer instanceof Error) throw answer;
      return answer;
    },
  });
  for await (const { state } of verdicts) seen.push([nowMs / 1000, state]);
  return seen;
}

test('waits until its range is within the round, and asks once more as the soak ends', async () => {
  expect(await run('rate(a[1m])', 0, [[0]])).toEqual([[60, PASSED]]);
  expect(await run('rate(a[1m])', 65, [[0], [0]])).toEqual([
    [60, PASSING],
    [65, PASSED],
  ]);
});

test('judges nothing while a series has only samples from before the round', async () => {
  expect(await run('a', 0, [[1], [], [0], [0]])).toEqual([
    [10, UNKNOWN],
    [20, PASSED],
    [30, PASSED],
  ]);
});

test('passes only after a whole soak of passing results, and never after a failure', async () => {
  const answer = fc.oneof(
    { weight: 8, arbitrary: fc.constant([0]) },
    fc.constantFrom([], [Number.NaN], [2], new Error('down')),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(answer, { minLength: 8 }), fc.nat(50), async (answers, soak) => {
      const seen = await run('vector(0)', soak, answers);
      let since: number | undefined = 0;
      for (const [index, [second, state]] of seen.entries()) {
        const good = Array.isArray(answers[index]) && answers[index][0] === 0;
        since = good ? (since ?? second) : undefined;
        expect(state === PASSED).toBe(since !== undefined && second - since >= soak);
        expect(state !== FAILED || index === seen.length - 1).toBe(true);
      }
    }),
    { seed: 1 },
  );
});
