import { ANNOTATIONS, parseObjectKey, truncate, type Capacity, type MemberCluster, type Orphans } from '@skein/common';
import { stampConditions, timestamp, type Condition } from '@skein/kube';
import { describeFreeze, type Freeze } from '../../model/freeze.ts';
import type { Member } from '../../model/member.ts';

type Status = NonNullable<MemberCluster['status']>;

function capacityOf({ nodes, cpuCores, memoryBytes, pods }: Capacity): Status['capacity'] {
  return {
    nodes,
    cpu: String(Math.round(cpuCores * 1000) / 1000),
    memory: `${Math.round(memoryBytes / 2 ** 20)}Mi`,
    pods,
  };
}

function orphansOf({ digest, total, objects }: Orphans): Status['orphans'] {
  if (total === 0) return undefined;
  const listed = objects
    .slice(0, 200)
    .map(({ key, placement }) => ({ ...parseObjectKey(truncate(key, 1024)), placement: truncate(placement, 320) }));
  return { total, digest: truncate(digest, 128), objects: listed };
}

/** When a silent member was last heard. A stored time comes from an earlier leader, and is the more accurate. */
export function lastContactOf(cluster: MemberCluster | undefined, member: Member): string | undefined {
  if (member.reachable) return undefined;
  const everReady = member.agentVersion !== undefined || cluster?.status?.agentVersion !== undefined;
  return cluster?.status?.lastContact ?? (everReady ? timestamp(member.silentSinceMs) : undefined);
}

/** Its `observedGeneration` tells whoever froze the cluster that the leader knows. */
export function frozenCondition({ metadata, spec }: MemberCluster, freeze: Freeze | undefined): Condition {
  const base = { type: 'Frozen', observedGeneration: metadata.generation };
  if (!freeze) {
    const [reason, message] = spec.windows?.length
      ? ['InsideWindow', 'a window is open']
      : ['Thawed', 'it takes changes'];
    return { ...base, status: 'False', reason, message };
  }
  const fault = freeze.cause === 'InvalidWindow' ? `: ${freeze.fault}` : '';
  return { ...base, status: 'True', reason: freeze.cause, message: `it is ${describeFreeze(freeze)}${fault}` };
}

export function clusterStatus(cluster: MemberCluster, member: Member, freeze?: Freeze): Status {
  const stored = cluster.status ?? {};
  const joined: Condition = cluster.metadata.annotations?.[ANNOTATIONS.enrolment]
    ? { type: 'Joined', status: 'True', reason: 'Joined', message: 'its agent has a certificate' }
    : {
        type: 'Joined',
        status: 'False',
        reason: 'NotJoined',
        message: `no agent has joined; run "kubectl skein token create --cluster-name ${member.name}"`,
      };
  const ready: Condition = member.reachable
    ? { type: 'Ready', status: 'True', reason: 'Ready', message: 'its agent is connected and its API server answers' }
    : { type: 'Ready', status: 'False', reason: 'ClusterUnreachable', message: member.silence() };
  const { info, orphans, certificateExpiresAt } = member;
  return {
    conditions: stampConditions([joined, ready, frozenCondition(cluster, freeze)], stored.conditions),
    agentVersion: member.agentVersion ?? stored.agentVersion,
    agentCapabilities: member.capabilities ? [...member.capabilities] : stored.agentCapabilities,
    kubernetesVersion: truncate(info?.kubernetesVersion ?? '', 64) || stored.kubernetesVersion,
    certificateExpiresAt: certificateExpiresAt
      ? timestamp(certificateExpiresAt.getTime())
      : stored.certificateExpiresAt,
    lastContact: lastContactOf(cluster, member),
    capacity: info?.capacity ? capacityOf(info.capacity) : stored.capacity,
    leaves: info ? info.leaves && { total: info.leaves.total, ready: info.leaves.ready } : stored.leaves,
    orphans: orphans ? orphansOf(orphans) : stored.orphans,
  };
}
