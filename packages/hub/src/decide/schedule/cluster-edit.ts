import { matchesCluster, type MemberCluster, type Placement } from '@skein/common';

/** `current` is undefined for a cluster that has gone, and `previous` for one that has come. */
export interface ClusterEdit {
  current: MemberCluster | undefined;
  previous: MemberCluster | undefined;
}

/** Whether an edit of a cluster can change a placement's plan. One that it neither matches nor uses stays `NotMatched`. */
export function editMatters(
  { spec }: Placement,
  { current, previous }: ClusterEdit,
  isBound: (cluster: string) => boolean,
): boolean {
  if (!current || !previous || current.metadata.uid !== previous.metadata.uid) return true;
  // The dependencies of overrides, and their cost to a tenant, are worked out for every cluster.
  if (spec.overrides) return true;
  return (
    isBound(current.metadata.name) ||
    [current, previous].some(({ metadata }) => matchesCluster(spec.clusters, metadata))
  );
}
