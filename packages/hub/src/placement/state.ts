import type { Placement } from '@skein/common';
import type { DependencyReader } from '../select/dependency-reader.ts';
import type { HookMemo } from '../select/hook-memo.ts';
import type { ReferenceReader } from '../select/reference-reader.ts';
import type { Selection } from '../select/selection.ts';
import type { Content, History } from '../snapshot/history.ts';
import type { Plan } from './plan.ts';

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
