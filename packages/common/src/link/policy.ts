import type { SyncPolicy } from '../api/sync-policy.ts';

/** What an Assignment's `policy_json` holds. */
export interface AgentPolicy {
  sync: Required<SyncPolicy>;
  /** By `group/Kind`: JSON Pointers to report besides `/status`. */
  statusPaths: Record<string, string[]>;
}

export function withSyncDefaults(sync: SyncPolicy | undefined): Required<SyncPolicy> {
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
