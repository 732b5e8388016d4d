// The arithmetic of counts that refer to divided pods. Parts add up to the whole, unless that would leave a cluster
// that has pods unable to update or evict one. A cluster without pods gets the least value that is valid.
import { sum } from '@skein/common';
import { divideReplicas } from './divide.ts';

/** A number for each cluster. */
export type ByCluster = ReadonlyMap<string, number>;

/** The pods that a count refers to. The seed decides which clusters get remainders. */
export interface Spread {
  pods: ByCluster;
  seed: string;
}

/** A number of pods, or a percentage of them such as `25%`. */
export type Amount = number | string;

function mapParts(parts: ByCluster, change: (part: number, cluster: string) => number): Map<string, number> {
  return new Map([...parts].map(([cluster, part]) => [cluster, change(part, cluster)]));
}

/** In proportion to the pods, or evenly if there are none. The others pay for a cluster that is raised to its least. */
function apportion(total: number, { pods, seed }: Spread, least: (cluster: string) => number): Map<string, number> {
  const weights =
    sum(pods.values()) > 0 ? new Map([...pods].filter(([, count]) => count > 0)) : mapParts(pods, () => 1);
  const parts = mapParts(pods, (_, cluster) => least(cluster));
  for (let left = total; ;) {
    const shares = divideReplicas(Math.max(0, left), weights, seed);
    const short = [...shares].filter(([cluster, share]) => share < least(cluster));
    if (short.length === 0) return new Map([...parts, ...shares]);
    for (const [cluster] of short) {
      weights.delete(cluster);
      left -= least(cluster);
    }
  }
}

/** How many pods something may happen to. Each cluster with pods is allowed one, and each without gets `idle`. */
export function divideMaximum(maximum: number, spread: Spread, idle: number): Map<string, number> {
  return apportion(maximum, spread, (cluster) => Math.min(maximum, spread.pods.get(cluster) ? 1 : idle));
}

/** How many pods must stay. If the whole lets one pod go, so does each part. */
export function divideMinimum(minimum: number, spread: Spread): Map<string, number> {
  const spare = sum(spread.pods.values()) - minimum;
  const parts = spare > 0 ? divideMaximum(spare, spread, 0) : apportion(-spare, spread, () => 0);
  return mapParts(spread.pods, (count, cluster) => count + (spare > 0 ? -1 : 1) * (parts.get(cluster) ?? 0));
}

/** An autoscaler's bounds. Its upper bound is at least 1 everywhere, and so is its lower one unless that is 0. */
export function divideBounds(min: number, max: number, spread: Spread): [min: ByCluster, max: ByCluster] {
  const mins = divideMaximum(min, spread, 1);
  return [mins, apportion(max, spread, (cluster) => Math.max(1, mins.get(cluster) ?? 0))];
}

export function isZero(amount: unknown): boolean {
  return amount === 0 || (typeof amount === 'string' && Number.parseInt(amount, 10) === 0);
}

/**
 * A Deployment's `maxSurge` and `maxUnavailable`; a percentage has no parts. Each cluster needs one of the two. Where
 * the whole may surge, a cluster that lacks both surges, so that no pod is taken away which the whole would have kept.
 */
export function divideRollingUpdate(
  surge: Amount,
  unavailable: Amount,
  spread: Spread,
): [surge: ByCluster | undefined, unavailable: ByCluster | undefined] {
  const { pods } = spread;
  let parts: ByCluster | undefined;
  const isStuck = (cluster: string): boolean => {
    if (typeof unavailable === 'number') return parts?.get(cluster) === 0;
    // Kubernetes rounds this percentage down.
    const count = pods.get(cluster) ?? 0;
    return isZero(unavailable) || (count > 0 && count * Number.parseInt(unavailable, 10) < 100);
  };
  if (typeof unavailable === 'number') {
    parts = isZero(surge) ? divideMaximum(unavailable, spread, 1) : apportion(unavailable, spread, () => 0);
    const running = [...pods].filter(([, count]) => count > 0).sort(([a, x], [b, y]) => y - x || (a < b ? -1 : 1));
    if (typeof surge === 'number' && running.filter(([cluster]) => isStuck(cluster)).length > surge) {
      const served = new Set(running.slice(0, unavailable).map(([cluster]) => cluster));
      parts = apportion(unavailable, spread, (cluster) => Number(served.has(cluster)));
    }
  }
  if (typeof surge !== 'number') return [undefined, parts];
  return [apportion(surge, spread, (cluster) => Math.min(surge, Number(isStuck(cluster)))), parts];
}
