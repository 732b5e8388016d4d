// What the observer records in the inventory. None of it is stored.

/** The summary of a live object that the agent keeps in memory. */
export interface Live {
  uid: string;
  /**
   * The values of the labels and annotations in `MARKS`. `digest` is set only while the agent manages that annotation.
   */
  hub: string | undefined;
  releasedBy: string | undefined;
  digest: string | undefined;
  run?: string | undefined;
  adopted: boolean;
  held: boolean;
  terminating: boolean;
  finished: boolean;
  /** The object is written by update, because server-side apply refuses it. */
  plain: boolean;
  owned: string;
  /**
   * A digest of the whole content. It is set only while `owned` differs from the record, so that further edits are
   * noticed.
   */
  content: string | undefined;
  /** Short ids of the list items that others have added. */
  added: string | undefined;
  /** When its pod templates were last restarted. */
  restarts: string | undefined;
  /** The mark of its last restart for config. */
  configRestart?: string | undefined;
  /** The JSON that is reported. */
  observed: string;
  /** Set for a workload that is not ready. */
  unready: UnreadyPods | undefined;
  /** For a PersistentVolumeClaim that nothing has begun to bind: its StorageClass. */
  unboundClass: string | undefined;
}

/** How to find a workload's pods, and to tell those of its present spec. */
export interface UnreadyPods {
  query: { labelSelector: string } | { fieldSelector: string };
  generation: number;
  /** The workload's controller has seen that generation. */
  observed: boolean;
  /** The label of the present template's pods. Those with an ordinal below `partition` are meant to stay as they are. */
  revision: { label: string; value: string | undefined; partition: number } | undefined;
}

export interface PodProblem {
  name: string;
  container: string;
  reason: string;
  exitCode?: number | undefined;
  restarts: number;
  /** An object that it needs and that does not exist, such as `ConfigMap settings`. */
  missing?: string | undefined;
  /** It runs the workload's present spec, and is not merely starting. */
  failing?: boolean;
}
