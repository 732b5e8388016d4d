import type { Halt, Placement } from '@skein/common';
import { jsonEqual, nameKey } from '@skein/kube';
import type { Stores } from '../../state/stores.ts';

/**
 * Writes `status.halt`, which must be stored before the bindings that show the failure are changed. Only this writes it:
 * the rest of the status trails the plan, and its writer leaves the field as it finds it.
 */
export async function storeHalt(stores: Stores, placement: Placement, halt: Halt | undefined): Promise<void> {
  const cache = stores.cacheOf(nameKey(placement.metadata));
  const stored = cache.get(placement.metadata);
  if (!stored || stored.metadata.uid !== placement.metadata.uid || jsonEqual(stored.status?.halt, halt)) return;
  await cache.updateStatus({ ...stored, status: { ...stored.status, halt } });
}
