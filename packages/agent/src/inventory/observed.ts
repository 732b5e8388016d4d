// What the observer records in the inventory. None of it is stored.

/** All that is kept of a live object. */
export interface Live {
  uid: string;
  /** The values of its marks. `digest` counts only while the agent owns that annotation. */
  hub: string | undefined;
  releasedBy: string | undefined;
  digest: string | undefined;
  run?: string | undefined;
  adopted: boolean;
  held: boolean;
  terminating: boolean;
  finished: boolean;
  /** It is written by update, because server-side apply cannot take it. */
  plain: boolean;
  owned: string;
  /** While `owned` is not as recorded: a digest of all its content, so that further edits are noticed. */
  content: string | undefined;
  /** Short ids of the list items that others have added. */
  added: string | undefined;
  /** When its pod templates were last restarted. */
  restarts: string | undefined;
  /** The JSON that is reported. */
  observed: string;
  /** For a workload that is not ready: the query for its pods. */
  unready: string | undefined;
  /** For a PersistentVolumeClaim that nothing has begun to bind: its StorageClass. */
  unboundClass: string | undefined;
}

export interface PodProblem {
  name: string;
  container: string;
  reason: string;
  exitCode?: number | undefined;
  restarts: number;
}
