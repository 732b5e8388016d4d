import type { Override } from '@skein/common';
import type { ObjectMeta } from '@skein/kube';

/** An override that matches one cluster. */
export interface ClusterOverride extends Override {
  /** Its place in `spec.overrides`. */
  index: number;
  /** Why its variables could not be filled in. It fails only if an object matches. */
  error?: string;
}

export type ClusterIdentity = Pick<ObjectMeta, 'name' | 'labels'>;
