import type { MemberCluster } from '@skein/common';
import { invalid } from '../shell/exit.ts';

/** A member of the hub, and perhaps one of the clusters below it. */
export interface ClusterPath {
  member: string;
  leaf: string | undefined;
}

/** `text` is `NAME` or `REGION/CLUSTER`. */
export function clusterPath(text: string): ClusterPath {
  const [member = '', leaf] = text.split('/');
  return { member, leaf };
}

/** Throws for a leaf of a member that is no region. */
export function checkLeaf({ member, leaf }: ClusterPath, cluster: MemberCluster | undefined): void {
  if (leaf && cluster && !cluster.status?.leaves)
    throw invalid(`${member} is not a region, so it has no cluster ${leaf}; use --cluster-name ${member}`);
}

/** The clusters that a region's message names as `REGION/CLUSTER`. The first is the one that its details are from. */
export function leavesIn(message: string, region: string): string[] {
  const lists = message.matchAll(/(?:^|: |failed on )((?:[-a-z0-9]+\/[-a-z0-9]+(?:, | and )?)+)(?:\d+ more)?:/g);
  const names = lists.map(([, list = '']) =>
    list
      .split(/, | and /)
      .filter(Boolean)
      .map(clusterPath),
  );
  return names.find(([first]) => first?.member === region)?.flatMap(({ leaf }) => leaf ?? []) ?? [];
}
