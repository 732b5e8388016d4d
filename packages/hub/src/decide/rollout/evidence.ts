// A stage vouches for a change only if it took the change as far as some later cluster would. An image that no pod
// pulled, or a ConfigMap whose readers have no replicas, proves nothing for a cluster where pods will get it.
import { changedConfig, configDigestsOf, describeObject } from '@skein/common';
import { getAt, groupKindOf, jsonEqual, matchesLabels, type KubeObject, type LabelSelector } from '@skein/kube';
import { autoscalerTarget } from '../select/divisible.ts';

/** How far a changed object goes on a cluster. */
const REACH = {
  /** It rests by design. */
  nothing: 0,
  /** The cluster takes it, or removes it. */
  applied: 1,
  /** It concerns pods that run. */
  used: 2,
  /** Pods run its new template, or have started anew with its new config. */
  run: 3,
} as const;

/** One object as a cluster has it, or would have it, under the latest revision. */
export interface ChangedObject {
  key: string;
  object: KubeObject;
  isWorkload: boolean;
  /** Why it rests, if it does. */
  resting: string | undefined;
  /** Whether the cluster reported `resting`. Otherwise it is a forecast. */
  observed: boolean;
}

/** What the latest revision changes on one cluster, compared with the last good one. */
export interface ClusterChange {
  cluster: string;
  /** The objects that differ. One that is added has no `before`, and one that is removed no `after`. */
  changed: { key: string; before: KubeObject | undefined; after: ChangedObject | undefined }[];
  /** Its objects that have pods or a pod template, changed or not, with the keys of what each refers to. */
  podOwners: () => (ChangedObject & { dependencies: ReadonlySet<string> })[];
}

interface Reach {
  level: number;
  cluster: string;
  /** The object that goes furthest. Unset when nothing changes on the cluster. */
  key?: string;
  resting?: string | undefined;
}

function templateOf(object: KubeObject | undefined): unknown {
  return getAt(object, '/spec/template') ?? object?.['spec'];
}

/** Whether a Service, budget or autoscaler is about this workload's pods. */
function pointsAt(object: KubeObject, workload: ChangedObject): boolean {
  if (autoscalerTarget(object) === workload.key) return true;
  const selector = getAt(object, '/spec/selector');
  if (!selector || object.metadata.namespace !== workload.object.metadata.namespace) return false;
  const labels = (getAt(workload.object, '/spec/template/metadata/labels') ?? workload.object.metadata.labels) as
    | Record<string, string>
    | undefined;
  const groupKind = groupKindOf(object);
  if (groupKind === '/Service') return matchesLabels({ matchLabels: selector as Record<string, string> }, labels);
  return groupKind === 'policy/PodDisruptionBudget' && matchesLabels(selector as LabelSelector, labels);
}

function levelOfWorkload({ object, resting }: ChangedObject, before: KubeObject | undefined): number {
  if (resting) return REACH.nothing;
  const restarts = changedConfig(configDigestsOf(before), object).length > 0;
  return jsonEqual(templateOf(object), templateOf(before)) && !restarts ? REACH.used : REACH.run;
}

/** The changed object that goes furthest on one cluster. */
function reachOn({ cluster, changed, podOwners }: ClusterChange): Reach {
  let best: Reach = { level: REACH.nothing, cluster };
  const note = (key: string, level: number, resting?: string): void => {
    if (level > best.level || best.key === undefined) best = { level, cluster, key, resting };
  };
  for (const { key, before, after } of changed) {
    if (!after) note(key, REACH.applied);
    else if (after.isWorkload) note(key, levelOfWorkload(after, before), after.resting);
  }
  const others = changed.flatMap(({ after }) => (after && !after.isWorkload ? after : []));
  const owners = others.length > 0 && best.level < REACH.used ? podOwners() : [];
  for (const { key, object, resting, observed } of others) {
    const users = owners.filter((owner) => owner.dependencies.has(key) || pointsAt(object, owner));
    const awake = users.filter((user) => !user.resting);
    // An object that is forecast to rest for lack of a pod, such as a claim, will not rest if a running workload uses
    // it.
    if (resting && (observed || awake.length === 0)) note(key, REACH.nothing, resting);
    else if (users.length > 0 && awake.length === 0) note(key, REACH.nothing, 'nothing that uses it runs');
    else note(key, awake.some(({ isWorkload }) => isWorkload) ? REACH.used : REACH.applied);
  }
  return best;
}

/**
 * Why a stage is no evidence for the clusters after it, or `undefined` if it is. Neither sequence is read further than
 * the answer needs.
 */
export function missingEvidence(stage: Iterable<ClusterChange>, later: Iterable<ClusterChange>): string | undefined {
  let best: Reach | undefined;
  let rests: Reach | undefined;
  for (const change of stage) {
    const reach = reachOn(change);
    if (reach.level === REACH.run) return undefined;
    if (!best || reach.level > best.level || best.key === undefined) best = reach;
    const asleep = change.changed.find(({ after }) => after?.resting);
    rests ??= reach.resting ? reach : asleep && { ...reach, key: asleep.key, resting: asleep.after?.resting };
  }
  for (const change of later) {
    const { level, cluster, key = '' } = reachOn(change);
    if (level <= (best?.level ?? REACH.nothing)) continue;
    const cause = !best
      ? 'it has no clusters'
      : rests?.key
        ? `${describeObject(rests.key)} rests on ${rests.cluster}, since ${rests.resting}`
        : 'its clusters do not get that change';
    return `${describeObject(key)} would change on ${cluster} untried, and ${cause}`;
  }
  return undefined;
}
