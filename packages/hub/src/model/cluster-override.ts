import type { Override } from '@skein/common';
import type { ObjectMeta } from '@skein/kube';

export interface ScopedOverride extends Override {
  /** It does not apply to ResourceQuotas and LimitRanges, whatever `resources` says, and may hold no object. */
  sparesLimits?: boolean;
}

/** An override that matches one cluster. */
export interface ClusterOverride extends ScopedOverride {
  /** Its place in `spec.overrides`. */
  index: number;
  /** Why its variables could not be filled in. It fails only if an object matches. */
  error?: string;
}

export type ClusterIdentity = Pick<ObjectMeta, 'name' | 'labels' | 'annotations'>;
