import { setImmediate as nextTurn } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { CONFIG_MAPS, silentLog } from '@skein/kube';
import { eventually, startControlPlane, type ControlPlane } from '@skein/sandbox';
import { TypeWatch } from './type-watch.ts';

let plane: ControlPlane;

beforeAll(async () => {
  plane = await startControlPlane();
});
afterAll(() => plane.stop());

/** Records how many keys were needed at each list request. */
function watchConfigMaps() {
  const lists: number[] = [];
  const ignore = () => {};
  const onListing = () => {
    lists.push(watch.keysIn(undefined).length);
    return ignore;
  };
  const handlers = { keep: ignore, onListing, onPut: ignore, onDelete: ignore, onUnavailable: ignore };
  const watch: TypeWatch<void> = new TypeWatch(plane.client, CONFIG_MAPS, handlers, silentLog);
  return { watch, lists };
}

test('keys that come over many turns share the first list, which a repeated key does not hold up', async () => {
  const { watch, lists } = watchConfigMaps();
  for (let turn = 0; turn < 60; turn++) {
    watch.need('shop', `key-${Math.min(turn, 49)}`);
    await nextTurn();
  }
  expect(lists).toEqual([50]);
  await eventually(() => watch.need('shop', 'key-0') === 'synced');
  watch.stop();
});

test('a watch that loses its last key before it has begun never lists', async () => {
  const { watch, lists } = watchConfigMaps();
  watch.need('shop', 'key');
  watch.release('shop', 'key');
  for (let turn = 0; turn < 5; turn++) await nextTurn();
  expect(lists).toEqual([]);
});
