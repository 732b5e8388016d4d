import { PLACEMENT_BINDINGS, PLACEMENTS, type PlacementBinding } from '@skein/common';
import { eventually, type Fleet } from '@skein/sandbox';
import * as objects from '../measure/objects.ts';

/** Places a namespace by capacity, and returns the estimate for its workload as a user reads it, from the binding. */
export async function askForEstimate({ hub }: Fleet, namespace: string): Promise<{ fits: number; limitedBy?: string }> {
  await hub.client.apply(
    PLACEMENTS,
    objects.placement(namespace, { replicas: { mode: 'Divide', weightBy: 'Capacity' } }),
  );
  return eventually(
    async () => {
      const [binding] = await hub.client.list<PlacementBinding>(PLACEMENT_BINDINGS, { namespace });
      const { fits, limitedBy, message } = binding?.status?.scheduling?.workloads?.[0] ?? {};
      if (fits === undefined) throw new Error(`there is no estimate for ${namespace}: ${message}`);
      return { fits, limitedBy };
    },
    { timeoutMs: 120_000 },
  );
}
