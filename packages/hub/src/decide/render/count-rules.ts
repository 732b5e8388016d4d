// Which fields of an object are absolute counts of pods, and whose pods they count.
import type { CountShare } from '@skein/common';
import type { Interpreter } from '@skein/interpreter';
import { getAt, groupKindOf, setAt, type KubeObject, type LabelSelector } from '@skein/kube';
import {
  divideBounds,
  divideMaximum,
  divideMinimum,
  divideRollingUpdate,
  isZero,
  type Amount,
  type ByCluster,
  type Spread,
} from '../schedule/counts.ts';
import { AUTOSCALERS, autoscalerTarget } from '../select/divisible.ts';
import { BUDGET, podLabelsOf } from '../select/followers.ts';

export type CountKinds = Pick<Interpreter, 'countRules' | 'podTemplatePath'>;

/** A field whose value on the hub is a whole number above 0. */
export interface Count {
  path: string;
  of: number;
  /** A partition follows the order in which replicas are given out. Any other count follows where the pods are. */
  divide: 'Partition' | ((spread: Spread) => ByCluster | undefined);
}

/** What division needs to know of one object. */
export interface ObjectCounts {
  counts: Count[];
  /** The pods that the counts refer to, if not its own: those of one workload, or those with certain labels. */
  target: string | undefined;
  selector: LabelSelector | undefined;
  namespace: string | undefined;
  podLabels: Record<string, string> | undefined;
}

const SURGE = '/spec/strategy/rollingUpdate/maxSurge';
const UNAVAILABLE = '/spec/strategy/rollingUpdate/maxUnavailable';
const DEFAULT_AMOUNT = '25%';

/** The kinds that count the pods of other objects. */
export const COUNTING_KINDS: readonly string[] = [BUDGET, ...AUTOSCALERS];

function numberAt(object: KubeObject, path: string): number | undefined {
  const value = getAt(object, path);
  return Number.isSafeInteger(value) && (value as number) >= 0 ? (value as number) : undefined;
}

function countAt(object: KubeObject, path: string, divide: (of: number) => Count['divide']): Count[] {
  const of = numberAt(object, path);
  return of ? [{ path, of, divide: divide(of) }] : [];
}

const BY_TYPE = {
  Partition: (): Count['divide'] => 'Partition',
  Maximum: (of: number) => (spread: Spread) => divideMaximum(of, spread, 1),
  Minimum: (of: number) => (spread: Spread) => divideMinimum(of, spread),
};

function rollingUpdate(object: KubeObject): Count[] {
  const amount = (path: string): Amount => {
    const value = getAt(object, path);
    return numberAt(object, path) ?? (typeof value === 'string' ? value : DEFAULT_AMOUNT);
  };
  const [surge, unavailable] = [amount(SURGE), amount(UNAVAILABLE)];
  return [SURGE, UNAVAILABLE].flatMap((path, index) =>
    countAt(object, path, () => (spread) => divideRollingUpdate(surge, unavailable, spread)[index]),
  );
}

function autoscaler(object: KubeObject, minPath: string, maxPath: string, behaviorPath: string): Count[] {
  const [min = 0, max = 0] = [numberAt(object, minPath), numberAt(object, maxPath)];
  const bounds = [minPath, maxPath].flatMap((path, index) =>
    countAt(object, path, () => (spread) => divideBounds(min, max, spread)[index]),
  );
  const steps = ['scaleUp', 'scaleDown'].flatMap((direction) => {
    const path = `${behaviorPath}/${direction}/policies`;
    const policies = getAt(object, path);
    return (Array.isArray(policies) ? policies : []).flatMap((policy, index) =>
      getAt(policy, '/type') === 'Pods' ? countAt(object, `${path}/${index}/value`, BY_TYPE.Maximum) : [],
    );
  });
  return [...bounds, ...steps];
}

const BUILT_IN: Record<string, (object: KubeObject) => Count[]> = {
  'apps/Deployment': rollingUpdate,
  'apps/StatefulSet': (object) => [
    ...countAt(object, '/spec/updateStrategy/rollingUpdate/partition', BY_TYPE.Partition),
    ...countAt(object, '/spec/updateStrategy/rollingUpdate/maxUnavailable', BY_TYPE.Maximum),
  ],
  'batch/Job': (object) => countAt(object, '/spec/backoffLimit', BY_TYPE.Maximum),
  [BUDGET]: (object) => [
    ...countAt(object, '/spec/minAvailable', BY_TYPE.Minimum),
    ...countAt(object, '/spec/maxUnavailable', (of) => (spread) => divideMaximum(of, spread, 0)),
  ],
  'autoscaling/HorizontalPodAutoscaler': (object) =>
    autoscaler(object, '/spec/minReplicas', '/spec/maxReplicas', '/spec/behavior'),
  'keda.sh/ScaledObject': (object) => [
    ...autoscaler(
      object,
      '/spec/minReplicaCount',
      '/spec/maxReplicaCount',
      '/spec/advanced/horizontalPodAutoscalerConfig/behavior',
    ),
    ...countAt(object, '/spec/fallback/replicas', BY_TYPE.Maximum),
  ],
};

/** An interpreter's rules for a kind take the place of the built-in ones. */
export function readCounts(object: KubeObject, kinds: CountKinds): ObjectCounts {
  const groupKind = groupKindOf(object);
  const declared = kinds.countRules(groupKind)?.flatMap(({ path, type }) => countAt(object, path, BY_TYPE[type]));
  return {
    counts: declared ?? BUILT_IN[groupKind]?.(object) ?? [],
    target: autoscalerTarget(object),
    selector: groupKind === BUDGET ? (getAt(object, '/spec/selector') as LabelSelector | undefined) : undefined,
    namespace: object.metadata.namespace,
    podLabels: podLabelsOf(object, kinds),
  };
}

/**
 * An override may set one count of a pair while the other is divided. This raises the divided one, in place, as far as
 * the API server demands.
 */
export function keepPairsValid(object: KubeObject, counts: readonly CountShare[]): void {
  const divided = counts.map(({ path }) => path);
  const bothZero = [SURGE, UNAVAILABLE].every((path) => isZero(getAt(object, path)));
  const raised = bothZero && [SURGE, UNAVAILABLE].find((path) => divided.includes(path));
  if (raised) setAt(object, raised, 1);
  for (const [minPath, maxPath] of [
    ['/spec/minReplicas', '/spec/maxReplicas'],
    ['/spec/minReplicaCount', '/spec/maxReplicaCount'],
  ] as const) {
    const [min = 0, max = Infinity] = [numberAt(object, minPath), numberAt(object, maxPath)];
    if (min > max && divided.includes(maxPath)) setAt(object, maxPath, min);
  }
}
