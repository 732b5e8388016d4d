import { compareText, HUB_NAMESPACE, type MemberCluster } from '@skein/common';
import { findCondition, stampConditions, type Condition, type KubeObject, type ResourceRef } from '@skein/kube';

export const CLUSTER_PROFILES: ResourceRef = {
  apiVersion: 'multicluster.x-k8s.io/v1alpha1',
  kind: 'ClusterProfile',
  plural: 'clusterprofiles',
  namespaced: true,
};

export const MANAGER_LABEL = 'x-k8s.io/cluster-manager';
export const MANAGER = 'skein';

export interface ProfileStatus {
  conditions?: Condition[];
  version?: { kubernetes: string } | undefined;
  properties?: { name: string; value: string }[] | undefined;
}

export interface ClusterProfile extends KubeObject {
  status?: ProfileStatus;
}

/** A member as SIG Multicluster's inventory has it, without its status. */
export function profileOf({ metadata: { name, labels } }: MemberCluster): ClusterProfile {
  return {
    apiVersion: CLUSTER_PROFILES.apiVersion,
    kind: CLUSTER_PROFILES.kind,
    metadata: { namespace: HUB_NAMESPACE, name, labels: { ...labels, [MANAGER_LABEL]: MANAGER } },
    spec: { displayName: name, clusterManager: { name: MANAGER } },
  };
}

/** Conditions and fields that other controllers have added to `live` are kept. */
export function profileStatusOf(cluster: MemberCluster, live: ProfileStatus | undefined): ProfileStatus {
  const { conditions, kubernetesVersion } = cluster.status ?? {};
  const ours = Object.entries({ ControlPlaneHealthy: 'Ready', Joined: 'Joined' }).map(([type, source]): Condition => {
    const { status = 'Unknown', reason = 'NotReported', message = '' } = findCondition(conditions, source) ?? {};
    return { type, status, reason, message };
  });
  const others = live?.conditions?.filter(({ type }) => !findCondition(ours, type)) ?? [];
  // A property needs a value.
  const properties = Object.entries(cluster.metadata.labels ?? {})
    .filter(([name, value]) => value !== '' && name.length <= 253)
    .map(([name, value]) => ({ name, value }))
    .sort((a, b) => compareText(a.name, b.name));
  return {
    ...live,
    conditions: [...stampConditions(ours, live?.conditions), ...others],
    version: kubernetesVersion ? { kubernetes: kubernetesVersion } : undefined,
    properties: properties.length > 0 ? properties : undefined,
  };
}
