// The objects that a hub would have written for a large fleet, stored in a real API server with no hub running.
import { ANNOTATIONS, API_VERSION, customResourceDefinitions, HUB_LEASE, HUB_NAMESPACE, LABELS } from '@skein/common';
import { timestamp } from '@skein/kube';
import { apply, patch, type AnyObject, type Cluster } from '../support/index.ts';

const WRITES_AT_ONCE = 16;

export interface Recorded {
  /** Default `Available`. */
  reason?: string;
  message?: string;
  revision?: number;
  drifted?: number;
}

export function clusterName(index: number): string {
  return `store-${String(index).padStart(3, '0')}`;
}

function condition(type: string, met: boolean, reason: string, message = '') {
  return {
    type,
    status: met ? 'True' : 'False',
    reason,
    message,
    observedGeneration: 1,
    lastTransitionTime: timestamp(),
  };
}

function record(kind: string, namespace: string, placement: string, cluster: string): AnyObject {
  const labels = { [LABELS.placement]: placement, [LABELS.cluster]: cluster };
  const annotations = { [ANNOTATIONS.placement]: `${namespace}/${placement}` };
  return {
    apiVersion: API_VERSION,
    kind,
    metadata: { namespace, name: `${placement}-${cluster}`, labels, annotations },
  };
}

export function memberRecord(name: string, silent = false): AnyObject {
  const ready = condition(
    'Ready',
    !silent,
    silent ? 'ClusterUnreachable' : 'Ready',
    silent ? 'its agent is not connected' : '',
  );
  const lastContact = silent ? timestamp(Date.now() - 600_000) : undefined;
  const status = {
    conditions: [condition('Joined', true, 'Joined'), ready],
    kubernetesVersion: 'v1.34.3',
    lastContact,
  };
  return { apiVersion: API_VERSION, kind: 'MemberCluster', metadata: { name }, spec: {}, status };
}

export function bindingRecord(
  namespace: string,
  placement: string,
  cluster: string,
  recorded: Recorded = {},
): AnyObject {
  const { reason = 'Available', message, revision = 2, drifted = 0 } = recorded;
  const well = reason === 'Available';
  return {
    ...record('PlacementBinding', namespace, placement, cluster),
    spec: { clusterName: cluster, snapshotName: `${placement}-${revision}` },
    status: {
      observedGeneration: 1,
      conditions: [condition('Synchronized', true, 'Applied'), condition('Available', well, reason, message)],
      revision,
      selected: 2,
      synchronized: 2,
      available: well ? 2 : 1,
      drifted,
      lastContact: reason === 'ClusterUnreachable' ? timestamp(Date.now() - 600_000) : undefined,
    },
  };
}

export function workRecord(namespace: string, placement: string, cluster: string, manifests: object[]): AnyObject {
  const healthy = { group: '', kind: 'ConfigMap', namespace, name: 'settings', state: 'Applied', health: 'Healthy' };
  return {
    ...record('Work', namespace, placement, cluster),
    spec: { clusterName: cluster, bucket: '', shard: 'none', sync: {} },
    status: { observedGeneration: 1, manifests: manifests.map((manifest) => ({ ...healthy, ...manifest })) },
  };
}

/** A Placement at revision 2, and a binding for each of `clusters`. */
export function placementRecords(
  namespace: string,
  name: string,
  clusters: Record<string, Recorded>,
  stages?: object[],
): AnyObject[] {
  const all = Object.values(clusters);
  const available = all.filter(({ reason, revision }) => !reason && !revision).length;
  const { reason = available === all.length ? 'Ready' : 'AwaitingApproval', message } =
    all.find((each) => each.reason) ?? {};
  const status = {
    observedGeneration: 1,
    conditions: [condition('Ready', reason === 'Ready', reason, message)],
    revision: 2,
    snapshotName: `${name}-2`,
    objects: 2,
    scheduledClusters: all.length,
    availableClusters: available,
    rollout: stages && { snapshotName: `${name}-2`, stages },
  };
  return [
    {
      apiVersion: API_VERSION,
      kind: 'Placement',
      metadata: { namespace, name },
      spec: { rollout: stages && {} },
      status,
    },
    ...Object.entries(clusters).map(([cluster, recorded]) => bindingRecord(namespace, name, cluster, recorded)),
  ];
}

export async function store(plane: Cluster, objects: AnyObject[]): Promise<void> {
  const queue = objects.values();
  const writer = async () => {
    for (const { status, ...object } of queue) {
      await apply(plane, object as AnyObject);
      await patch(plane, object as AnyObject, { status }, 'status');
    }
  };
  await Promise.all(Array.from({ length: WRITES_AT_ONCE }, writer));
}

/** Reads as held for a day. */
export function hubLease(): AnyObject {
  const renewTime = new Date().toISOString().replace('Z', '000Z');
  return {
    apiVersion: 'coordination.k8s.io/v1',
    kind: 'Lease',
    metadata: { namespace: HUB_NAMESPACE, name: HUB_LEASE },
    spec: { holderIdentity: 'hub-1', renewTime, leaseDurationSeconds: 86_400 },
  };
}

export async function prepareHub(plane: Cluster, ...namespaces: string[]): Promise<void> {
  const spaces = [HUB_NAMESPACE, ...namespaces].map((name) => ({
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name },
  }));
  await apply(plane, ...customResourceDefinitions(), ...spaces, hubLease());
}
