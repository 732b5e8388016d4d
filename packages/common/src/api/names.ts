import { hash } from 'node:crypto';
import { groupKindOf, type KubeObject } from '@skein/kube';
import manifest from '../../../../package.json' with { type: 'json' };

export const VERSION: string = manifest.version;

export const GROUP = 'skein.dev';
export const API_VERSION = `${GROUP}/v1alpha1`;
export const HUB_NAMESPACE = 'skein-system';
export const AGENT_NAMESPACE = 'skein-agent';

/** Field managers, and user agents. */
export const HUB_MANAGER = 'skein-hub';
export const AGENT_MANAGER = 'skein-agent';

/** The name in the hub's server certificate. Agents know the hub by its CA, not by its address. */
export const HUB_SERVER_NAME = 'skein-hub';
/** In the hub's namespace: the Secret with its CA and keys, and the ConfigMap with what anyone may know. */
export const HUB_IDENTITY_SECRET = 'skein-hub-identity';
export const HUB_INFO_CONFIG_MAP = 'skein-hub-info';
/** In the hub's namespace: the Lease that the leading replica holds. */
export const HUB_LEASE = 'skein-hub';

export const LABELS = {
  /** On snapshots, bindings and Works: {@link labelValue} of the Placement's name. */
  placement: `${GROUP}/placement`,
  cluster: `${GROUP}/cluster`,
  /** On what an agent has written: the hub that manages it, or that has let go of it or sent it as a hook. */
  hub: `${GROUP}/hub`,
  releasedBy: `${GROUP}/released-by`,
  /** On the hub's Secrets: `shard`, `intent`, `join-token` or `identity`. */
  stores: `${GROUP}/stores`,
} as const;

export const ANNOTATIONS = {
  /** On snapshots, bindings, Works and shards: the key of their Placement. */
  placement: `${GROUP}/placement`,
  /** On snapshots and Works: proves that the hub wrote this spec. */
  seal: `${GROUP}/seal`,
  /** On one binding of a large fleet: a new leader writes it to learn that its watch is current. */
  mark: `${GROUP}/mark`,
  /** On a member's object: `"true"` makes the agent leave it alone. */
  hold: `${GROUP}/hold`,
  /** On a Namespace of a dedicated hub: its service accounts that may use the hub, with commas between them. */
  hubAccounts: `${GROUP}/hub-accounts`,
  /** On a placed object: `Delete` or `Keep`. */
  whenRemoved: `${GROUP}/when-removed`,
  /** On a Job or Pod that was restored from a backup, and so is no new run: its UID, or empty until that is known. */
  restored: `${GROUP}/restored`,
  /** On a Placement: `REVISION/STAGE`, comma-separated. */
  approved: `${GROUP}/approved`,
  /** On a Placement: `FROM/TO`. While FROM is the latest revision, the hub makes a new one with the content of TO. */
  undo: `${GROUP}/undo`,
  /** On a Placement: a revision. While that is the latest, the hub makes a new one in which nothing is pinned. */
  unpin: `${GROUP}/unpin`,
  /** On a Placement: a line `APPROVAL=USER` for each approval whose writer gave a name. Nothing verifies it. */
  approvedBy: 'skein.dev/approved-by',
  /** On a Placement: any new value runs its failed hooks and checks again. */
  retry: `${GROUP}/retry`,
  /** On a Job: `Before` or `After` makes it a hook. */
  hook: `${GROUP}/hook`,
  /** On an object in a region: it is a hook of the parent's, which every leaf runs whole. */
  parentHook: `${GROUP}/parent-hook`,
  /** On such a hook, if it runs once: the only leaf that gets it. */
  onceOn: `${GROUP}/once-on`,
  /** On the autoscaler of a divided workload: the metrics, with commas between them, that every cluster reads alike. */
  sharedMetrics: `${GROUP}/shared-metrics`,
  /** The same for those of which each cluster reads its own part. */
  localMetrics: `${GROUP}/local-metrics`,
  /** On the hub's copy of a release's APIService: the fields that name its Service, which members get back. */
  backend: `${GROUP}/backend`,
  /** On a MemberCluster: the `status.orphans.digest` of the orphans to remove. */
  prune: `${GROUP}/prune`,
  /** On a MemberCluster: revisions that pass its freeze, as `[NAMESPACE/]PLACEMENT/REVISION`, comma-separated. */
  allowRevision: `${GROUP}/allow-revision`,
  /** On a MemberCluster: only certificates of this enrolment are accepted. */
  enrolment: `${GROUP}/enrolment`,
  /** On a MemberCluster: the ID of the token that it last joined with. */
  joinedWith: `${GROUP}/joined-with`,
  /** On a MemberCluster: the pin of the new CA that its agent took up in a rotation. */
  authority: `${GROUP}/authority`,
  /** On the hub's Lease: how often the leader renews it, so that a reader can tell when a renewal is late. */
  renewPeriodMs: `${GROUP}/renew-period-ms`,
} as const;

export const FINALIZER = `${GROUP}/withdraw`;
/** On one object of a Helm release: `helm uninstall --wait` waits for it until members are clean. */
export const UNINSTALL_FINALIZER = `${GROUP}/uninstall`;

export const TAINTS = { cordoned: `${GROUP}/cordoned`, drained: `${GROUP}/drained` } as const;

export const CLUSTER_NAME_PATTERN = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;
export const SERVICE_ACCOUNT_PATTERN = /^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$/;

/** The name by which Kubernetes knows a service account as a user. */
export function serviceAccountUser(namespace: string, name: string): string {
  return `system:serviceaccount:${namespace}:${name}`;
}

export function shortHash(text: string, length: number = 10): string {
  return hash('sha256', text).slice(0, length);
}

/** A DNS label of at most 63 characters: the readable parts, cut to fit, then a hash of `identity`. */
export function generatedName(readable: readonly string[], identity: readonly string[]): string {
  const stem = readable
    .join('-')
    .toLowerCase()
    .replaceAll(/[^a-z0-9]+/g, '-')
    .slice(0, 50)
    .replaceAll(/^-|-$/g, '');
  return `${stem || 'x'}-${shortHash(JSON.stringify(identity), 12)}`;
}

/** A name as a label value. It is the name itself when that fits. */
export function labelValue(name: string): string {
  return name.length <= 63 ? name : generatedName([name], [name]);
}

/** Identifies an object, regardless of its API version. */
export interface ObjectId {
  group: string;
  kind: string;
  namespace?: string;
  name: string;
}

/** `group/Kind/namespace/name`. No part can hold a slash. */
export function objectKey(object: Pick<KubeObject, 'apiVersion' | 'kind' | 'metadata'>): string {
  return `${groupKindOf(object)}/${object.metadata.namespace ?? ''}/${object.metadata.name}`;
}

/** Whether objects of this `group/Kind` run once, so that creating one again repeats its effects. */
export function runsOnce(groupKind: string): boolean {
  return groupKind === 'batch/Job' || groupKind === '/Pod';
}

export function parseObjectKey(key: string): ObjectId {
  const [group = '', kind = '', namespace, name = ''] = key.split('/');
  return { group, kind, ...(namespace ? { namespace } : {}), name };
}

export function keyOfId({ group, kind, namespace = '', name }: ObjectId): string {
  return `${group}/${kind}/${namespace}/${name}`;
}

/** The `group/Kind` of an object key. */
export function groupKindOfKey(key: string): string {
  return key.slice(0, key.indexOf('/', key.indexOf('/') + 1));
}

/** For messages: `Deployment shop/web`. */
export function describeObject(key: string): string {
  const { kind, namespace, name } = parseObjectKey(key);
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
}

/** A placement's key is `namespace/name`, or `/name` for a ClusterPlacement. */
export function parsePlacementKey(key: string): { namespace?: string; name: string } {
  const [namespace, name = ''] = key.split('/');
  return namespace ? { namespace, name } : { name };
}

export function describePlacement(key: string): string {
  return key.startsWith('/') ? `ClusterPlacement ${key.slice(1)}` : `Placement ${key}`;
}

/** Where a placement's snapshots, bindings and Works live. */
export function recordNamespace(placementKey: string): string {
  return parsePlacementKey(placementKey).namespace ?? HUB_NAMESPACE;
}
