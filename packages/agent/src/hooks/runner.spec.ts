import { create } from '@bufbuild/protobuf';
import { expect, test } from '@jest/globals';
import { Hooks_Step, HooksSchema } from '@skein/common';
import { HookRunner, type HookReport } from './runner.ts';

const { BEFORE, AFTER } = Hooks_Step;

test.each([
  ['without a rewind', BEFORE, '', 'lost.2'],
  ['for a rewind from another revision', BEFORE, 'lost.1', 'lost.2'],
  ['for a rewind, at its last step', AFTER, 'lost.2', 'lost.2'],
  ['for a rewind, at its first step', BEFORE, 'lost.2', undefined],
])('a cluster that is ahead begins a run, or says that it has not, %s', async (_, step, rewindFrom, aheadAt) => {
  const accepted = { keys: new Set(['key']), revision: { timeline: 'lost', number: 2 } };
  const stored = new Map();
  const runner = new HookRunner({
    inventory: { assignments: new Map([['shop/app', accepted]]), entries: new Map() },
    namespaces: { withPolicy: (_policy: unknown, work: () => Promise<void>) => work() },
    store: { touch: () => undefined, flush: async () => undefined },
    stored,
  });
  const reported = new Promise<HookReport>((resolve) => runner.reported.listen(resolve));
  const policyJson = Buffer.from('{}');
  runner.receive(create(HooksSchema, { placement: 'shop/app', run: 'run', digest: 'a', step, rewindFrom, policyJson }));
  expect((await reported).aheadAt).toBe(aheadAt);
  await runner.stop();
  expect(stored.get('hooks shop/app')?.operation).toBe(aheadAt ? undefined : 'change');
});
