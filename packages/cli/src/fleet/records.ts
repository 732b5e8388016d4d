import {
  ANNOTATIONS,
  CLUSTER_PLACEMENTS,
  describePlacement,
  HUB_NAMESPACE,
  LABELS,
  labelValue,
  MEMBER_CLUSTERS,
  parsePlacementKey,
  PLACEMENT_BINDINGS,
  PLACEMENTS,
  recordNamespace,
  RESOURCE_SNAPSHOTS,
  WORKS,
  type MemberCluster,
  type Placement,
  type PlacementBinding,
  type ResourceSnapshot,
  type Work,
} from '@skein/common';
import { ignoreCodes, nameKey, type KubeObject, type ResourceRef } from '@skein/kube';
import pLimit from 'p-limit';
import { invalid } from '../shell/exit.ts';
import type { Reader } from './reader.ts';

/** Which placements a view covers. */
export interface Scope {
  /** Absent for all namespaces. */
  namespace?: string | undefined;
  labelSelector?: string | undefined;
  /** Only the bindings on this cluster are read. */
  cluster?: string | undefined;
}

/** For `.catch`: turns a 403 into `undefined`, since a tenant may not read cluster-scoped objects. */
export const ifPermitted = ignoreCodes(403);

const GETS_AT_ONCE = 16;

export function placementResource(key: string): ResourceRef {
  return key.startsWith('/') ? CLUSTER_PLACEMENTS : PLACEMENTS;
}

/** The key of the placement that a snapshot, binding or Work belongs to. */
export function ownerOf(record: KubeObject): string {
  return record.metadata.annotations?.[ANNOTATIONS.placement] ?? '';
}

/** How a command names a placement: `placement/web -n shop`. */
export function placementWords(key: string): string {
  const { namespace, name } = parsePlacementKey(key);
  return namespace ? `placement/${name} -n ${namespace}` : `clusterplacement/${name}`;
}

export async function readPlacement(reader: Reader, key: string): Promise<Placement> {
  const at = parsePlacementKey(key);
  const placement = await reader.get<Placement>(placementResource(key), at);
  if (placement) return placement;
  // This list fails on a cluster that is not a hub, which gives a better error than a missing name.
  await reader.list(placementResource(key), { namespace: at.namespace }).catch(ifPermitted);
  throw invalid(`${describePlacement(key)} does not exist: "kubectl skein status -A" lists those that do`);
}

/** The scope's Placements, and the ClusterPlacements if they may be read. */
export async function readPlacements(
  reader: Reader,
  scope: Scope,
  namespacedToo: boolean = true,
): Promise<Placement[]> {
  const { namespace, labelSelector } = scope;
  const [namespaced, clusterWide = []] = await Promise.all([
    namespacedToo ? reader.list<Placement>(PLACEMENTS, { namespace, labelSelector }) : [],
    reader.list<Placement>(CLUSTER_PLACEMENTS, { labelSelector }).catch(ifPermitted),
  ]);
  return [...namespaced, ...clusterWide];
}

/** The bindings of {@link readPlacements}, and perhaps of others. */
export async function readScopeBindings(
  reader: Reader,
  { namespace, cluster }: Scope,
  mayBeStale: boolean,
): Promise<PlacementBinding[]> {
  const labelSelector = cluster && `${LABELS.cluster}=${cluster}`;
  const alsoClusterWide = namespace !== undefined && namespace !== HUB_NAMESPACE;
  const [own, clusterWide = []] = await Promise.all([
    reader.list<PlacementBinding>(PLACEMENT_BINDINGS, { namespace, labelSelector, mayBeStale }),
    alsoClusterWide
      ? reader
          .list<PlacementBinding>(PLACEMENT_BINDINGS, { namespace: HUB_NAMESPACE, labelSelector, mayBeStale })
          .catch(ifPermitted)
      : [],
  ]);
  return [...own, ...clusterWide];
}

/** The MemberClusters, or `undefined` if the user may not list them. */
export function readMembers(reader: Reader): Promise<MemberCluster[] | undefined> {
  return reader.list<MemberCluster>(MEMBER_CLUSTERS).catch(ifPermitted);
}

/** The same from the API server's cache, which is far quicker. They only tell a cluster's stage, and whether it is a region. */
export function readCachedMembers(reader: Reader): Promise<MemberCluster[] | undefined> {
  return reader.list<MemberCluster>(MEMBER_CLUSTERS, { mayBeStale: true }).catch(ifPermitted);
}

export function noSuchCluster(name: string): Error {
  return invalid(`no cluster "${name}" has joined this hub: "kubectl get memberclusters" lists those that have`);
}

export async function readMember(reader: Reader, name: string): Promise<MemberCluster> {
  const member = await reader.get<MemberCluster>(MEMBER_CLUSTERS, { name });
  if (!member) throw noSuchCluster(name);
  return member;
}

async function readRecords<T extends KubeObject>(
  reader: Reader,
  resource: ResourceRef,
  key: string,
  cluster?: string,
): Promise<T[]> {
  const labels = [`${LABELS.placement}=${labelValue(parsePlacementKey(key).name)}`];
  if (cluster) labels.push(`${LABELS.cluster}=${cluster}`);
  const records = await reader.list<T>(resource, { namespace: recordNamespace(key), labelSelector: labels.join(',') });
  return records.filter((record) => ownerOf(record) === key);
}

/**
 * One cluster's bindings or Works, of every namespace. For a current list, the API server may decode those of all clusters
 * from etcd. So its cache names them, and each is then read afresh. One that is newer than that cache is left out.
 */
export async function findRecordsOn<T extends KubeObject>(
  reader: Reader,
  resource: ResourceRef,
  cluster: string,
): Promise<T[]> {
  const labelSelector = `${LABELS.cluster}=${cluster}`;
  const named = await reader.list(resource, { labelSelector, mayBeStale: true, metadataOnly: true });
  const records = await pLimit(GETS_AT_ONCE).map(named, ({ metadata }) => reader.get<T>(resource, metadata));
  return records.filter((record) => record !== undefined);
}

export function readBindings(reader: Reader, key: string, cluster?: string): Promise<PlacementBinding[]> {
  return readRecords(reader, PLACEMENT_BINDINGS, key, cluster);
}

export function readWorks(reader: Reader, key: string, cluster?: string): Promise<Work[]> {
  return readRecords(reader, WORKS, key, cluster);
}

/** The placement's snapshots, oldest first. Those of an earlier placement with the same name are left out. */
export async function readSnapshots(reader: Reader, { metadata }: Placement): Promise<ResourceSnapshot[]> {
  const snapshots = await readRecords<ResourceSnapshot>(reader, RESOURCE_SNAPSHOTS, nameKey(metadata));
  return snapshots
    .filter(({ spec }) => spec.placementUid === metadata.uid)
    .sort((a, b) => a.spec.revision - b.spec.revision);
}
