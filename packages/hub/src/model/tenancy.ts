import type { ResourceSnapshot, TenantRule } from '@skein/common';

/** What a revision counts towards its namespace's limits. */
export type Usage = NonNullable<ResourceSnapshot['spec']['usage']>;

/** How this hub keeps its tenants apart. A tenant is a namespace with Placements. */
export interface Tenancy {
  rules: readonly TenantRule[];
  /** For the latest revisions of one namespace's Placements together. It holds under the rule `limits`. */
  limit: Usage;
}

export const NO_USAGE: Usage = { objectKiB: 0, overrideKiB: 0 };

/** The namespace in a placement key. It is empty for a ClusterPlacement. */
export function tenantOf(placementKey: string): string {
  return placementKey.slice(0, placementKey.indexOf('/'));
}
