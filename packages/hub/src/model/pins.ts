import type { Rollback } from '@skein/common';

/** Where the latest revision differs from the hub's objects, because of an undo or a rollback. */
export interface Pins {
  /** By key: the digest of the hub's manifest that is held back, or `undefined` if the hub selects no such object. */
  objects: ReadonlyMap<string, string | undefined>;
  /** The same for the revision's data sources. One that only the hub has is not held back: it replaces no data. */
  dataSources: ReadonlyMap<string, string | undefined>;
  /** The keys of the Jobs with `skein.dev/hook`. */
  hooks: readonly string[];
  overrides: boolean;
  /** Set when a Helm revision is undone. `id` names that revision, and `keys` the objects of it and of the one that runs. */
  release?: { name: string; id: string | undefined; keys: ReadonlySet<string> } | undefined;
}

/** What one plan leaves for the next to know of a revision that `onFailure: Rollback` may take back. */
export interface Trial {
  /** The snapshot on trial, and the one to return to. */
  snapshotName: string;
  stableSnapshotName: string;
  /** By updated cluster: since when this leader has seen it answer without being available, or without a check's result. */
  unavailableSinceMs: ReadonlyMap<string, number>;
  /** Set once the revision has failed. The next plan then rolls it back. */
  failure?: Rollback | undefined;
  wakeAtMs: number;
}
