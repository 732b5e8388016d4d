import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { HUB_NAMESPACE } from '@skein/common';
import { ensureNamespace, silentLog } from '@skein/kube';
import { countWrites, startControlPlane, type ControlPlane } from '@skein/sandbox';
import { IntentStore } from './intent-store.ts';

let plane: ControlPlane;
const opened: IntentStore[] = [];

async function open() {
  const store = new IntentStore(plane.client, silentLog);
  opened.push(store);
  await store.secrets.whenSynced();
  return store;
}

beforeAll(async () => {
  plane = await startControlPlane();
  await ensureNamespace(plane.client, HUB_NAMESPACE);
}, 120_000);

afterAll(async () => {
  for (const store of opened) store.secrets.stop();
  await plane?.stop();
});

test('a large table reads back whole, a change rewrites one page, and an empty table leaves nothing', async () => {
  const entries = new Map(Array.from({ length: 1200 }, (_, index) => [`${'k'.repeat(1280)}${index}`, '']));
  await (await open()).write('references', 'shop/app', entries);
  const store = await open();
  expect(store.read('references', 'shop/app')).toEqual(entries);
  expect([store.owners('references'), store.read('runs', 'shop/app').size]).toEqual([new Set(['shop/app']), 0]);

  const writes = await countWrites(plane.client);
  const changed = new Map([...[...entries].slice(1), ['__proto__', 'value']]);
  await store.write('references', 'shop/app', changed);
  await store.write('references', 'shop/app', new Map(changed));
  expect(await writes()).toMatchObject({ 'PUT secrets': 1 });
  expect((await open()).read('references', 'shop/app')).toEqual(changed);

  await store.write('references', 'shop/app', new Map());
  expect((await open()).secrets.all()).toEqual([]);
});

test('a page that was deleted or damaged is written again, and one from a newer release is not overwritten', async () => {
  const [store, entries] = [await open(), new Map([['key', 'Keep/']])];
  const overwrite = (text: string) =>
    store.secrets.mergePatch(store.secrets.all()[0].metadata, { stringData: { 'entries.json': text } });
  for (const harm of [() => store.secrets.delete(store.secrets.all()[0]), () => overwrite('{')]) {
    await store.write('when-removed', '', entries);
    await harm();
    expect(store.read('when-removed', '').size).toBe(0);
    await store.write('when-removed', '', entries);
    expect((await open()).read('when-removed', '')).toEqual(entries);
  }
  await overwrite('{"format":2}');
  await expect(store.write('when-removed', '', entries)).rejects.toThrow('newer release');
});
