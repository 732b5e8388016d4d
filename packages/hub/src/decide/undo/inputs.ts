import type { MemberCluster, Placement } from '@skein/common';
import type { Members } from '../../model/member.ts';
import type { ObjectSource } from '../../model/object-source.ts';
import type { Plan } from '../../model/plan.ts';
import type { PlacementHealth } from '../health/placement-health.ts';
import type { DependencyReader } from '../select/dependency-reader.ts';
import type { OtherPlacements } from '../steps/depends-on.ts';
import type { DraftStepsInput } from '../steps/draft-steps.ts';

/** What undos, pins and rollbacks read of a plan's pass. */
export interface UndoInput extends DraftStepsInput {
  placement: Placement;
  objects: Pick<ObjectSource, 'find' | 'manifest'>;
  clusters: ReadonlyMap<string, MemberCluster>;
  dependencies: DependencyReader;
  members: Members;
  placementHealth: PlacementHealth;
  last?: Plan | undefined;
  /** Unset for a preview. */
  others?: OtherPlacements | undefined;
}
