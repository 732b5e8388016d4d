import { describeObject } from '@skein/common';
import type { Inventory } from '../inventory/inventory.ts';
import type { Result } from '../inventory/model.ts';

/**
 * The result for a workload whose pods must not start yet, since one of these ConfigMaps and Secrets is not applied.
 * They would keep the old data, and no restart would follow.
 */
export function awaitConfig(inventory: Inventory, placement: string, keys: readonly string[]): Result | undefined {
  const key = keys.find((each) => {
    const owner = inventory.ownerOf(each, placement);
    return owner?.phase === 'Wanted' && owner.result?.state !== 'Applied';
  });
  if (key === undefined) return undefined;
  return { state: 'Pending', message: `its pods start once the change to ${describeObject(key)} is applied` };
}

/** Whether the member has an earlier version of an object than the placement wants. */
export function isOutdated(inventory: Inventory, placement: string, key: string): boolean {
  const { uid, digest } = inventory.entries.get(key)?.record ?? {};
  return uid !== undefined && digest !== inventory.ownerOf(key, placement)?.digest;
}
