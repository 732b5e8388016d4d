// The parent restarts a workload for changed config by changing its list of that config. The region's agent writes the
// config first, but the region's watches of the two types keep no order.
import { CONFIG_DIGESTS } from '@skein/common';
import { memoize } from '../../model/memoize.ts';
import type { Plan } from '../../model/plan.ts';
import type { Shard } from '../../model/shard.ts';

const listsConfig = memoize(({ manifests }: Shard): boolean =>
  manifests.some(({ json }) => json.includes(`"${CONFIG_DIGESTS}":`)),
);

function latestShards(plan: Plan | undefined): readonly Shard[] {
  return plan?.held.revisions.get(plan.latest?.metadata.name ?? '')?.shards ?? [];
}

/** The types to read before a revision that may restart such a workload, or its pods could start with the old config. */
export function configTypesToRead(decided: Plan, last: Plan | undefined): string[] {
  const listing = decided.revised ? latestShards(decided).filter(listsConfig) : [];
  const before = new Set(listing.length > 0 ? latestShards(last).map(({ name }) => name) : []);
  return listing.some(({ name }) => !before.has(name)) ? ['/ConfigMap', '/Secret'] : [];
}
