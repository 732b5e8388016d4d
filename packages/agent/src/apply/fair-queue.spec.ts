import { expect, test } from '@jest/globals';
import { silentLog } from '@skein/kube';
import { eventually } from '@skein/sandbox';
import { FairQueue } from './fair-queue.ts';

test('a flow that hangs holds sixteen requests, and stops no other flow', async () => {
  const started: string[] = [];
  const hang = Promise.withResolvers<void>();
  const queue = new FairQueue(async (key) => {
    started.push(key);
    if (key.includes('/slow/')) await hang.promise;
  }, silentLog);
  for (let i = 0; i < 100; i++) queue.add(`/Secret/slow/s${i}`);
  queue.add('/Secret/shop/login');
  await eventually(() => started.includes('/Secret/shop/login'));
  expect(started).toHaveLength(17);
  hang.resolve();
  await eventually(() => started.length === 101);
  await queue.stop();
});
