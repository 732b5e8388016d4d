import type { Halt, RolloutStatus } from '@skein/common';
import type { ChecksMessage } from './checks.ts';

/** How a cluster does with the revision that it is bound to. `Unheard`: this leader has yet to hear from it. */
export type ClusterHealth = 'Available' | 'Progressing' | 'Failed' | 'Unreachable' | 'Unheard';

export interface StageStep {
  /** Clusters to bind now, and to which snapshot. */
  bind: Map<string, string>;
  status: RolloutStatus;
  /** Updated clusters that have passed the progress deadline. */
  overdue: string[];
  /** By cluster: the round of checks that it is to run now. */
  checks?: Map<string, ChecksMessage>;
  /** When time alone next changes the outcome. */
  wakeAtMs: number;
  /** It waits for objects that another placement holds, so that placement's progress may change the outcome. */
  waitsForSharer?: boolean;
  /** The step is not final: it must be taken again with this stage's evidence, for the `later` clusters that wait. */
  needsEvidence?: { name: string; stage: string[]; later: string[] };
}

/** A step, with what it leaves for the next to know of clusters that may have failed. */
export interface RolloutStep extends StageStep {
  /** Every failing cluster, of which `halt` has those that must be stored. */
  failures: Failures & { revision: number };
  halt: Halt | undefined;
}

export type FailingCluster = Halt['clusters'][number];

export interface Failures {
  clusters: FailingCluster[];
  /** The approval, without its revision, that excuses the failing clusters that have left. */
  approval?: string | undefined;
}
