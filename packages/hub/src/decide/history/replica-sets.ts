// No controller makes ReplicaSets on the hub, yet kubectl reads a Deployment's history from them, and Helm 3 its
// readiness. These are worked out from the Deployment, whose status is the fleet's, and from its Placement's revisions.
import { shortHash } from '@skein/common';
import {
  canonicalJson,
  findCondition,
  getAt,
  LAST_APPLIED,
  parseJson,
  type Condition,
  type KubeObject,
} from '@skein/kube';

const REVISION = 'deployment.kubernetes.io/revision';
const CHANGE_CAUSE = 'kubernetes.io/change-cause';

/** What one stored revision has of a Deployment. */
export interface Template {
  /** The pod template, as canonical JSON. */
  json: string;
  changeCause: string | undefined;
}

export interface PastTemplate extends Template {
  revision: number;
  createdAt: string | undefined;
}

interface DeploymentStatus {
  observedGeneration?: number;
  replicas?: number;
  updatedReplicas?: number;
  readyReplicas?: number;
  availableReplicas?: number;
  conditions?: Condition[];
}

interface Counts {
  replicas: number;
  readyReplicas: number;
  availableReplicas: number;
}

const NONE: Counts = { replicas: 0, readyReplicas: 0, availableReplicas: 0 };

export function templateOf(deployment: KubeObject): Template {
  const json = canonicalJson(getAt(deployment, '/spec/template') ?? {});
  return { json, changeCause: deployment.metadata.annotations?.[CHANGE_CAUSE] };
}

/** Each template once, oldest first, under the revision that last brought it in. The last is the present one. */
function distinct(past: readonly PastTemplate[], present: Template): PastTemplate[] {
  const next = { ...present, revision: (past.at(-1)?.revision ?? 0) + 1, createdAt: undefined };
  const byJson = new Map<string, PastTemplate>();
  let last: PastTemplate | undefined;
  for (const each of [...past, next]) {
    last = last?.json === each.json ? { ...last, changeCause: each.changeCause } : each;
    byJson.delete(each.json);
    byJson.set(each.json, last);
  }
  return [...byJson.values()];
}

/** A status does not say which template a ready pod has. The older pods are taken to be the ready ones. */
function split(status: DeploymentStatus, observed: boolean): { present: Counts; older: Counts } {
  const { replicas = 0, readyReplicas = 0, availableReplicas = 0 } = status;
  const updated = observed ? Math.min(replicas, status.updatedReplicas ?? 0) : 0;
  const old = replicas - updated;
  const older = {
    replicas: old,
    readyReplicas: Math.min(old, readyReplicas),
    availableReplicas: Math.min(old, availableReplicas),
  };
  const present = {
    replicas: updated,
    readyReplicas: readyReplicas - older.readyReplicas,
    availableReplicas: availableReplicas - older.availableReplicas,
  };
  return { present, older };
}

/**
 * One ReplicaSet for each template. `past` is oldest first, and `present` is the Deployment's template as a revision
 * would store it. Pods that lack the present template are counted under the one before it.
 */
export function replicaSetsOf(deployment: KubeObject, present: Template, past: readonly PastTemplate[]): KubeObject[] {
  const { name, namespace, uid = '', generation, creationTimestamp } = deployment.metadata;
  const status = (deployment['status'] ?? {}) as DeploymentStatus;
  const observed = status.observedGeneration === generation;
  const done = observed && findCondition(status.conditions, 'Progressing')?.reason === 'NewReplicaSetAvailable';
  const counts = split(status, observed);
  const wanted = Number(getAt(deployment, '/spec/replicas') ?? 1);
  // `kubectl rollout undo` gives the Deployment these annotations, so each has the present ones and none is lost.
  const { [LAST_APPLIED]: _applied, [CHANGE_CAUSE]: _cause, ...annotations } = deployment.metadata.annotations ?? {};

  return distinct(past, present).map(({ json, revision, changeCause, createdAt }, at, all) => {
    const isPresent = at === all.length - 1;
    const own = isPresent ? counts.present : at === all.length - 2 ? counts.older : NONE;
    const template: unknown = isPresent ? getAt(deployment, '/spec/template') : parseJson(json);
    const hash = shortHash(`${uid}${json}`, 32);
    return {
      apiVersion: 'apps/v1',
      kind: 'ReplicaSet',
      metadata: {
        name: `${name.slice(0, 242)}-${hash.slice(0, 10)}`,
        namespace,
        uid: hash.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'),
        resourceVersion: deployment.metadata.resourceVersion,
        generation,
        creationTimestamp: createdAt ?? creationTimestamp,
        labels: getAt(template, '/metadata/labels') as Record<string, string> | undefined,
        annotations: { ...annotations, ...(changeCause && { [CHANGE_CAUSE]: changeCause }), [REVISION]: `${revision}` },
        ownerReferences: [{ apiVersion: 'apps/v1', kind: 'Deployment', name, uid, controller: true }],
      },
      spec: {
        replicas: isPresent ? (done ? own.replicas : Math.max(wanted, own.replicas)) : own.replicas,
        selector: getAt(deployment, '/spec/selector'),
        template,
      },
      // Helm compares the ready pods with what one cluster wants, so the generation is held back until all have theirs.
      status: { ...own, observedGeneration: done || !isPresent ? generation : undefined },
    };
  });
}
