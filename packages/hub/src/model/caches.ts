/** The caches that a decision rests on. The read barrier brings them up to date before it is made. */
export interface Caches {
  /** Limits `placements` and the types. Default: all namespaces. */
  namespace?: string | undefined;
  /** Which types the hub serves. A failure or delay is passed over. */
  discovery?: boolean;
  /** Every MemberCluster, unless the fleet is too large to list. */
  clusters?: boolean;
  /** One MemberCluster, by name. */
  cluster?: string;
  /** The namespace's Placements, and all ClusterPlacements. */
  placements?: boolean;
  /** The objects of each `group/Kind`. A type whose list is refused or slow is passed over, so that it holds up no other. */
  types?: readonly string[];
  /** The same, but the barrier fails unless each type is read or is gone. */
  requiredTypes?: readonly string[];
  /** Namespaces, and the watched types whose objects have dependencies: those that can bring others into a selection. */
  referringTypes?: boolean;
  /** These Namespaces, for their pod security labels. */
  namespaces?: readonly string[];
  /** All that an earlier leader may have stored. */
  records?: boolean;
}
