import { matchesCluster, TAINTS, type MemberCluster, type Placement, type Taint, type Toleration } from '@skein/common';
import type { Rejected } from '../../model/schedule.ts';

/** A cluster, as one placement's scheduling sees it. */
export interface Candidate {
  cluster: MemberCluster;
  /** It was chosen last time. */
  chosen: boolean;
  /** A user has withdrawn its binding. */
  withdrawn: boolean;
  reachable: boolean;
  /** Unreachable for longer than `failover.after`. */
  failed: boolean;
  /** It would get nothing until it thaws. */
  frozen?: boolean;
  /** Its merit by room and preference. Of clusters that may fill a place, the lowest does. */
  rank?: number;
  /** Selected types that it does not serve. `undefined` when it has never said what it serves. */
  missingTypes: () => string[] | undefined;
}

const NOT_SELECTED: Rejected = { reason: 'NotMatched', message: 'its labels do not match clusters.selector' };
const NOT_NAMED: Rejected = { reason: 'NotMatched', message: 'it is not in clusters.names' };

export function admitsNamespace(cluster: MemberCluster, namespace: string | undefined): boolean {
  const allowed = cluster.spec.allowedNamespaces;
  if (!allowed || namespace === undefined) return true;
  return allowed.some((entry) =>
    entry.endsWith('*') ? namespace.startsWith(entry.slice(0, -1)) : entry === namespace,
  );
}

function tolerates({ key, operator, value = '', effect }: Toleration, taint: Taint): boolean {
  if ((effect && effect !== taint.effect) || (key && key !== taint.key)) return false;
  return operator === 'Exists' || value === (taint.value ?? '');
}

function describeTaint({ key, value, effect }: Taint): string {
  if (key === TAINTS.cordoned) return 'it is cordoned';
  if (key === TAINTS.drained) return 'it is drained';
  return `its taint ${key}${value ? `=${value}` : ''}:${effect} is not tolerated`;
}

/** Why the placement may not use this cluster. A NoSchedule taint or a missing type does not evict a chosen cluster. */
export function whyIneligible(placement: Placement, candidate: Candidate): Rejected | undefined {
  const { cluster, chosen } = candidate;
  const { clusters, sync } = placement.spec;
  const { namespace } = placement.metadata;
  const matches = matchesCluster(clusters, cluster.metadata);
  // A cluster that has the objects and stops admitting the namespace must be orphaned, whatever else is true of it.
  if ((matches || chosen) && !admitsNamespace(cluster, namespace)) {
    return { reason: 'NamespaceNotAllowed', message: `its spec.allowedNamespaces does not admit ${namespace}` };
  }
  if (!matches) {
    const named = clusters?.names?.includes(cluster.metadata.name) ?? true;
    return named ? NOT_SELECTED : NOT_NAMED;
  }
  if (cluster.spec.leaving) return { reason: 'Leaving', message: 'it is leaving the fleet' };
  if (candidate.withdrawn) return { reason: 'Withdrawn', message: 'its PlacementBinding has spec.withdrawn' };
  const taint = cluster.spec.taints?.find(
    (each) =>
      (each.effect === 'NoExecute' || !chosen) &&
      !clusters?.tolerations?.some((toleration) => tolerates(toleration, each)),
  );
  if (taint) return { reason: 'Tainted', message: describeTaint(taint) };
  if (chosen || sync?.whenTypeMissing !== 'SkipCluster') return undefined;
  const missing = candidate.missingTypes();
  if (!missing) return { reason: 'ClusterUnreachable', message: 'it has not reported which types it serves' };
  return missing.length > 0
    ? { reason: 'TypeMissing', message: `it does not serve ${missing.slice(0, 5).join(', ')}` }
    : undefined;
}
