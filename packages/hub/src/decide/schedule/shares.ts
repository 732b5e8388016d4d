import { sum } from '@skein/common';
import { divideReplicas } from './divide.ts';

/** What one cluster is told to run of one divided object. */
export interface Share {
  replicas: number;
  /** The total that `replicas` was worked out from. */
  of: number;
  completions?: number | undefined;
}

export interface SharesInput {
  key: string;
  total: number;
  /** The chosen clusters. */
  weights: ReadonlyMap<string, number>;
  /** What each cluster was last told, also those that are no longer chosen. */
  previous: ReadonlyMap<string, Share>;
  /** Whether the cluster keeps its replicas even once they run elsewhere. */
  keeps?: (cluster: string) => boolean;
  /** Whether the cluster is healthy with its previous share. For a Job: whether that has finished. */
  isDone: (cluster: string) => boolean;
}

export interface Shares {
  byCluster: Map<string, Share>;
  /** Clusters that keep more than their share until it runs elsewhere. */
  overShare: Set<string>;
}

/** What a cluster keeps while its replicas move. Scaling down takes effect at once, and only replicas that move wait. */
export function keptOf(before: Share, total: number): number {
  return before.replicas - Math.max(0, before.of - total);
}

/** The shares to send now. When replicas move, increases go first, and decreases wait until those are available. */
export function planShares({ key, total, weights, previous, keeps, isDone }: SharesInput): Shares {
  const wanted = divideReplicas(total, weights, key);
  const arrived =
    sum(wanted.values()) === total &&
    [...wanted].every(([cluster, replicas]) => {
      const before = previous.get(cluster)?.replicas ?? 0;
      return replicas === 0 || replicas < before || (replicas === before && isDone(cluster));
    });
  const shares: Shares = { byCluster: new Map(), overShare: new Set() };
  for (const cluster of new Set([...wanted.keys(), ...previous.keys()])) {
    const replicas = wanted.get(cluster) ?? 0;
    const before = previous.get(cluster);
    const kept = before && (!arrived || keeps?.(cluster)) ? keptOf(before, total) : 0;
    if (kept > replicas) shares.overShare.add(cluster);
    shares.byCluster.set(cluster, { replicas: Math.max(kept, replicas), of: total });
  }
  return shares;
}

/**
 * A Job's shares. `total` is its parallelism. Completions cannot change once a Job exists, so they are shared out
 * once. Only the unfinished share of a cluster that is no longer chosen moves, and only to clusters that have none.
 */
export function planJobShares(input: SharesInput, completions: number | undefined): Shares {
  const { key, total, weights, previous, isDone } = input;
  const size = (share: Share): number => share.completions ?? share.replicas;
  const parts = new Map(
    [...previous].map(([cluster, share]) => [cluster, size(share)] as const).filter(([, part]) => part > 0),
  );
  const stranded = [...parts.keys()].filter((cluster) => !weights.has(cluster) && !isDone(cluster));
  const strandedSize = sum(stranded.map((cluster) => parts.get(cluster) ?? 0));
  const unplaced = (completions ?? total) - (sum(parts.values()) - strandedSize);
  const toGive = parts.size === 0 ? unplaced : Math.min(unplaced, strandedSize);
  const given = divideReplicas(
    Math.max(0, toGive),
    new Map([...weights].filter(([cluster]) => !parts.has(cluster))),
    key,
  );
  for (const [cluster, part] of given) if (part > 0) parts.set(cluster, part);

  const parallel = divideReplicas(total, new Map([...parts].filter(([cluster]) => weights.has(cluster))), key);
  const byCluster = new Map<string, Share>();
  for (const [cluster, part] of parts) {
    // A share with no parallelism would never finish.
    const replicas = Math.max(parallel.get(cluster) ?? previous.get(cluster)?.replicas ?? 0, Math.min(total, 1));
    byCluster.set(cluster, { replicas, of: total, completions: completions === undefined ? undefined : part });
  }
  return { byCluster, overShare: new Set(sum(given.values()) < toGive ? stranded : []) };
}
