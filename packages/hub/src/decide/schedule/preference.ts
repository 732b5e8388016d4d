import { matchesCluster, type Placement } from '@skein/common';
import type { ClusterIdentity } from '../../model/cluster-override.ts';

/** The index of the first group in `clusters.prefer` that matches. Other clusters come after the last. */
export function preferenceOf({ spec }: Placement, cluster: ClusterIdentity): number {
  const groups = spec.clusters?.prefer ?? [];
  const index = groups.findIndex((group) => matchesCluster(group, cluster));
  return index < 0 ? groups.length : index;
}
