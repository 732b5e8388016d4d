import type { SyncPolicy } from '../api/sync-policy.ts';

/** A `sync` with its defaults. The service account has none on the hub, and only the hub reads `whenConfigChanges`. */
type FullSyncPolicy = SyncPolicy & Required<Omit<SyncPolicy, 'serviceAccountName' | 'whenConfigChanges'>>;

/** A namespace's `pod-security.kubernetes.io/` labels, by their whole keys. */
export type PodSecurityLabels = Record<string, string>;

export const POD_SECURITY_PREFIX = 'pod-security.kubernetes.io/';

/** What an Assignment's `policy_json` holds. */
export interface AgentPolicy {
  sync: FullSyncPolicy;
  /** By `group/Kind`: JSON Pointers to report besides `/status`. */
  statusPaths: Record<string, string[]>;
  /** For a ClusterPlacement: where it shares an object with Placements, its manifest and policy alone count. */
  precedes?: boolean | undefined;
  /** By namespace: its labels on the hub. A namespace that is not listed is left as it is. */
  podSecurity?: Record<string, PodSecurityLabels> | undefined;
}

export function withSyncDefaults(sync: SyncPolicy | undefined): FullSyncPolicy {
  return {
    whenDrifted: 'Repair',
    whenAlreadyExists: 'Refuse',
    whenImmutable: 'Report',
    whenTypeMissing: 'Wait',
    whenRemoved: 'Delete',
    ignoreFields: [],
    dryRun: false,
    ...sync,
  };
}
