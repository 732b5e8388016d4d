import type { ResourceSnapshot, TenantRule } from '@skein/common';

/** What a revision counts towards its namespace's limits. */
export type Usage = NonNullable<ResourceSnapshot['spec']['usage']>;

/** How this hub keeps its tenants apart. A tenant is a namespace with Placements. */
export interface Tenancy {
  rules: readonly TenantRule[];
  /** For one namespace's Placements together. It holds under the rule `limits`. */
  limit: Usage;
}

export const NO_USAGE: Usage = { objectKiB: 0, overrideKiB: 0 };

/** What a Placement with these revisions in use counts. An earlier one that is paused or halted still takes its room. */
export function peakUsage(snapshots: readonly (ResourceSnapshot | undefined)[]): Usage {
  const most = (measure: keyof Usage): number =>
    Math.max(0, ...snapshots.map((each) => each?.spec.usage?.[measure] ?? 0));
  return { objectKiB: most('objectKiB'), overrideKiB: most('overrideKiB') };
}

/** The namespace in a placement key. It is empty for a ClusterPlacement. */
export function tenantOf(placementKey: string): string {
  return placementKey.slice(0, placementKey.indexOf('/'));
}
