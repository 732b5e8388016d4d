import type { MemberCluster, Placement } from '@skein/common';
import type { Member } from '../../model/member.ts';
import type { PublishedPlans } from '../../model/plan.ts';
import type { Entries } from '../../model/records.ts';

/** All that pruning reads of the hub, for one member. */
export interface PruneInputs {
  member: Member;
  cluster: MemberCluster;
  nowMs: number;
  plans: PublishedPlans;
  /** The placements that could select an object of this namespace. */
  placementsReaching: (namespace: string | undefined) => Placement[];
  /** The stored references of a placement, for while it has no plan. */
  storedReferences: (placementKey: string) => Entries;
  /** What the hub's object says, or last said, about its removal. */
  policyOf: (key: string) => RemovalPolicy | undefined;
}

/** What a hub object says about its removal. A member may not have been sent that version of it. */
export interface RemovalPolicy {
  key: string;
  sourceDigest: string;
  whenRemoved: string;
}
