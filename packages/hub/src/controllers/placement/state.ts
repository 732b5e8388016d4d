import type { Placement } from '@skein/common';
import type { DependencyReader } from '../../decide/select/dependency-reader.ts';
import type { HookMemo } from '../../decide/select/hook-memo.ts';
import type { ReferenceReader } from '../../decide/select/reference-reader.ts';
import type { Plan } from '../../model/plan.ts';
import type { Content } from '../../model/revision.ts';
import type { Selection } from '../../model/selection.ts';
import type { History } from '../../state/revisions/history.ts';

/** What the leader remembers of one placement between passes. All of it can be rebuilt from the API server. */
export interface PlacementState {
  uid: string | undefined;
  history: History;
  hooks: HookMemo;
  dependencies: DependencyReader;
  references: ReferenceReader;
  /** The last selection, with the placement that it was made for and the revision that it would make. */
  selected?: { selection: Selection; placement: Placement; draft: Content };
  /** Something that it may select has changed since. */
  dirty: boolean;
  /** Set while nothing has changed since but these objects. */
  edited?: Set<string> | undefined;
  selecting: boolean;
  /** The first and last change that no revision has yet. */
  changes?: { firstAtMs: number; lastAtMs: number };
  plan?: Plan;
  /** How many changes to clusters that plan knows of. */
  clusterChanges?: number;
  failure?: string;
}
