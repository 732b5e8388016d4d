import { expect, test } from '@jest/globals';
import { silentLog } from '@skein/kube';
import { eventually } from '@skein/sandbox';
import { Lanes } from './lanes.ts';

test('a lane that hangs holds sixteen requests, and stops no other lane', async () => {
  const started: string[] = [];
  const hang = Promise.withResolvers<void>();
  const lanes = new Lanes(async (key) => {
    started.push(key);
    if (key.includes('/slow/')) await hang.promise;
  }, silentLog);
  for (let i = 0; i < 100; i++) lanes.add(`/Secret/slow/s${i}`);
  lanes.add('/Secret/shop/login');
  await eventually(() => started.includes('/Secret/shop/login'));
  expect(started).toHaveLength(17);
  hang.resolve();
  await eventually(() => started.length === 101);
  await lanes.stop();
});
