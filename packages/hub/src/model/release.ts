import type { ReleaseName } from '@skein/common';
import type { KubeObject } from '@skein/kube';
import type { Hook } from './steps.ts';

export interface RecordedHook extends Hook {
  /** Set once Helm has created it for this operation. Helm records an outcome only with its next write. */
  phase: string | undefined;
  startedAt: string;
}

/** What Helm has stored about one revision of a release. */
export interface HelmRecord extends ReleaseName {
  /** Names the revision together with its operation. */
  id: string;
  installation: string;
  version: number;
  /** Helm's word, such as `pending-upgrade`, `deployed` or `failed`. */
  status: string;
  /** As in the names of hook events. */
  operation: 'install' | 'upgrade' | 'rollback' | 'delete';
  rollbackTo: number | undefined;
  content: string;
  /** The type and name of each object, with a digest of its text. */
  documents: { head: KubeObject; digest: string }[];
  /** In the order in which Helm runs them. */
  hooks: RecordedHook[];
  /** The names of the CRDs in the chart's own `crds/`. */
  crds: string[];
  /** Helm does not record a subchart's files. These API groups say which CRDs it may have installed from them. */
  subchartGroups: string[];
}

/** A placement's release, as the hub has it at one moment. */
export interface SelectedRelease extends ReleaseName {
  /** The newest record, apart from those that failed before they changed anything. Its hooks have their namespaces. */
  record: HelmRecord | undefined;
  /** The ID of the newest record, if it failed before it changed anything. */
  abandoned: string | undefined;
  /** The ID of the record before `record`. */
  previous: string | undefined;
  /** Why a record cannot be read. */
  unreadable: string | undefined;
  /** By key: the digest of each of the record's objects that the placement may place. */
  documents: Record<string, string>;
  crds: string[];
  /** The keys of the selected objects that Helm applied. */
  present: string[];
  /** The keys of the record's objects that the hub does not have. */
  absent: string[];
  /** The keys of the objects whose type cannot be listed. */
  unseen: string[];
  /** The Job or Pod that Helm has created as a hook, and waits for. */
  awaited: { key: string; uid: string; hook: RecordedHook } | undefined;
  /** The keys of the objects whose arrival or departure changes any of this. */
  watched: ReadonlySet<string>;
}
