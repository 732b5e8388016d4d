// What `-o json` prints and the page in the browser reads. The page shares this file, so it imports nothing of Node's.
import type { Freshness } from './freshness.ts';

/**
 * `unknown` means that a cluster has not reported, so it is neither healthy nor failed. `idle` means a deliberate wait.
 */
export type Severity = 'bad' | 'unknown' | 'busy' | 'idle' | 'good';

export interface StatusView {
  /** One word, from docs/reference/reasons.md. */
  reason: string;
  severity: Severity;
  message?: string;
}

/** The last result of one check on one cluster. `reason` is its state. */
export interface CheckView extends StatusView {
  name: string;
  cluster: string;
  /** The revision that was checked, which may no longer be the cluster's. */
  revision: number;
  value?: string | undefined;
  /** Such as `at most 0.01`. Absent if the placement no longer has the check. */
  bounds?: string | undefined;
}

/** A placement on one cluster. */
export interface BindingView extends StatusView {
  cluster: string;
  revision?: number;
  stage?: string;
  selected: number;
  synchronized: number;
  available: number;
  drifted: number;
  /** Absent while the cluster is in contact. */
  lastContact?: string;
  checks?: CheckView[] | undefined;
}

export interface StageView {
  name: string;
  phase: string;
  severity: Severity;
  clusters: number;
  updated: number;
  available: number;
  /** `NoEvidence`, when that is why it awaits approval. */
  reason?: string;
  message?: string;
  soakEndsAt?: string;
}

export interface PlacementView extends StatusView {
  /** `namespace/name`, or `/name` for a ClusterPlacement. */
  key: string;
  namespace?: string;
  name: string;
  createdAt?: string;
  revision?: number;
  objects: number;
  scheduledClusters: number;
  availableClusters: number;
  paused: boolean;
  stages: StageView[];
  /** What an undo or a rollback keeps from following the hub. */
  pinned?: string[] | undefined;
  /** Problems first. */
  clusters: BindingView[];
  /** Only on the page, in a large fleet: `clusters` and `notChosen` are left empty. */
  clustersOmitted?: true;
  notChosen: { reason: string; message: string; count: number; clusters: string[] }[];
}

export interface MemberView extends StatusView {
  name: string;
  labels: Record<string, string>;
  /** `Cordoned`, `Drained` or `Leaving`, and `Frozen` or `InvalidWindow`. */
  marks: string[];
  placements: number;
  availablePlacements: number;
  drifted: number;
  lastContact?: string;
  kubernetesVersion?: string;
  agentVersion?: string;
  nodes?: number;
  orphans?: number;
}

export interface FleetView {
  /** Absent for all namespaces. */
  namespace?: string;
  /** Without the right to read MemberClusters, only those that these placements use. */
  clusters: MemberView[];
  placements: PlacementView[];
  /** Why this view may be incomplete or out of date. */
  warnings: string[];
}

export interface DriftView {
  path: string;
  wanted?: string;
  found?: string;
  manager?: string;
  firstSeen?: string;
}

export interface PodView {
  name: string;
  namespace: string;
  cluster: string;
  container?: string;
  reason: string;
  exitCode?: number;
  restarts: number;
  /** An object that it needs and that does not exist. */
  missing?: string;
  /** The command that reads its logs. */
  logs: string;
  /** The end of its log, from the API proxy. */
  lastLines?: string[];
}

/** One object on one cluster, through one placement. */
export interface ObjectView extends StatusView {
  /** Such as `Deployment shop/web`. */
  object: string;
  cluster: string;
  placement: string;
  revision?: number;
  state: string;
  health: string;
  /** The rule that judged its health, and the field that decided. */
  healthRule?: string | undefined;
  healthField?: string | undefined;
  lastContact?: string;
  drift: DriftView[];
  driftTruncated: boolean;
  pods: PodView[];
}

/** One step on the way from the hub to a member, with the clusters that are stuck at that step. */
export interface Finding extends StatusView {
  message: string;
  placement?: string;
  clusters: string[];
  /** What to do next. */
  advice?: string;
  /** Which rule judged the object's health, and from which field, as a sentence. */
  judgedBy?: string | undefined;
  /** The details from the first of `clusters`. */
  drift?: DriftView[];
  pods?: PodView[];
}

/** The answer to the page's poll. */
export interface FleetUpdate {
  server: string;
  freshness: Freshness;
  version: string;
  /** Absent if the page has this version already. */
  fleet?: FleetView;
}

/** One line of the stream `/api/fleet`. */
export interface FleetEvent {
  server: string;
  fleet?: FleetView;
  /** Why the view is old, while it is. */
  fault?: string;
}

export interface RevisionView {
  revision: number;
  /** Absent once the revision is no longer stored. */
  createdAt?: string | undefined;
  /** Oldest first. `text` completes "revision 4 …". */
  steps: { time: string; step: string; severity: Severity; text: string }[];
}

/** How a revision differs from the one before it. */
export interface ChangeView {
  summary: string[];
  /** The lines of a unified diff for each. */
  objects: { object: string; lines: string[] }[];
  /** What is not shown, and why. */
  note?: string | undefined;
}

export interface Detail {
  findings: Finding[];
  objects: ObjectView[];
}
