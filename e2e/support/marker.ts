import { sleep } from '@skein/kube';
import type { Fleet } from '@skein/sandbox';
import { configMap, placement } from './fixtures.ts';
import { apply, expectCondition, expectGone, newNamespace, remove } from './objects.ts';

/** Places a new object on the clusters, waits until the hub has their reports, and removes it again. */
async function sendMarker({ hub }: Fleet, names: string[]): Promise<void> {
  const namespace = await newNamespace(hub, 'marker');
  const marker = placement(namespace, 'marker', { clusters: { names } });
  await apply(hub, configMap(namespace, 'marker'), marker);
  await expectCondition(hub, marker, 'Ready');
  await remove(hub, marker);
  await expectGone(hub, marker);
}

/**
 * Shows that an earlier change has no effect: `check` must hold until a later change has been through the hub and the
 * agents, both ways. Unlike a fixed time, that is as long on a slow machine as it needs to be. What only a timer would
 * bring about needs `consistently` instead.
 */
export async function expectUntilSettled(
  fleet: Fleet,
  check: () => unknown,
  clusters: string[] = fleet.members.map(({ name }) => name),
): Promise<void> {
  const passed = sendMarker(fleet, clusters).then(() => true);
  // A failed check ends the test before the marker is awaited.
  passed.catch(() => {});
  for (let last = false; ; last = await Promise.race([passed, sleep(100).then(() => false)])) {
    if ((await check()) === false) throw new Error(`became false: ${String(check)}`);
    if (last) return;
  }
}
