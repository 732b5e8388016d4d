import { describeObject, matchesCluster, type Placement } from '@skein/common';
import { getAt, parseJson, type KubeObject } from '@skein/kube';
import { usesCapacity } from '../../model/capacity.ts';
import type { ClusterIdentity } from '../../model/cluster-override.ts';
import type { Fault } from '../../model/fault.ts';
import type { Manifest } from '../../model/manifest.ts';
import type { Revision } from '../../model/revision.ts';
import type { Selection } from '../../model/selection.ts';
import { inBucket, keyBits } from '../../model/shard.ts';
import type { Works } from '../../model/works.ts';
import { allot, jobWeights } from '../capacity/allot.ts';
import type { Capacity } from '../capacity/capacity.ts';
import { overridesFor, overridesOf } from '../overrides/overrides.ts';
import { planJobShares, planShares, type Share, type Shares } from '../schedule/shares.ts';
import { fleetAutoscaler } from './bounds.ts';
import { dividedIn } from './render.ts';

/** A cluster that runs, or is about to run, some of a placement's objects. */
export interface DivisionCluster {
  cluster: ClusterIdentity;
  chosen: boolean;
  /** It is no longer chosen, and is frozen. To take its replicas away would be a removal. */
  keepsShares?: boolean;
  revision: Pick<Revision, 'shards' | 'overrides'> | undefined;
  /** What it was last sent. */
  previous: Works;
  /** Its last share of an object, where `previous` may be behind. */
  sentShare?: ((key: string) => Share | undefined) | undefined;
  /** Whether the object that it was last sent is healthy. A Job is when it has finished, however. */
  isDone: (key: string) => boolean;
  /** Whether it has yet to be sent a Job that was created anew. */
  awaitsRerun?: (key: string) => boolean;
}

export interface Division {
  /** By key. An object whose total is not known has none. */
  shares: Map<string, Shares>;
  /** By key: the weights of the clusters that take the object. */
  weights: Map<string, ReadonlyMap<string, number>>;
  /** The keys of the workloads that go by room and have an autoscaler. `decide/autoscale` gives those their room. */
  unallotted: Set<string>;
  /** The names of all clusters. */
  clusters: string[];
  faults: Fault[];
}

/** The first divided object of a revision whose share on this cluster is not known. A guess of 0 would be an outage. */
export function unknownShare(
  { shares }: Division,
  { chosen, previous }: DivisionCluster,
  { shards }: Pick<Revision, 'shards'>,
): string | undefined {
  for (const shard of shards) {
    // A cluster that is no longer chosen has no weight, so only its Work says how many replicas it runs.
    const unrecorded = !chosen && !previous.has(shard.bucket);
    const manifest = dividedIn(shard).find(({ key }) => unrecorded || !shares.has(key));
    if (manifest) return manifest.key;
  }
  return undefined;
}

/** Shares out every divided object of the revisions in use, by the hub's present counts. */
export function divideObjects(
  placement: Placement,
  selection: Selection,
  clusters: readonly DivisionCluster[],
  lastCount: (key: string) => number | undefined = () => undefined,
  capacity?: Capacity,
): Division {
  const manifests = new Map<string, Manifest>();
  for (const revision of new Set(clusters.map((each) => each.revision))) {
    for (const shard of revision?.shards ?? [])
      for (const manifest of dividedIn(shard)) manifests.set(manifest.key, manifest);
  }
  const names = clusters.map(({ cluster }) => cluster.name);
  const division: Division = {
    shares: new Map(),
    weights: new Map(),
    unallotted: new Set(),
    clusters: names,
    faults: [],
  };
  const { shares, faults } = division;
  if (manifests.size === 0) return division;

  const byName = new Map(clusters.map((each) => [each.cluster.name, each]));
  const takers = clusters
    .filter(({ chosen }) => chosen)
    .map(({ cluster, revision }) => ({
      name: cluster.name,
      weight: placement.spec.replicas?.weights?.find(({ clusters }) => matchesCluster(clusters, cluster))?.weight ?? 1,
      omits: overridesFor(revision?.overrides ?? [], cluster).filter(({ omit }) => omit),
    }));
  for (const [key, manifest] of manifests) {
    let parsed: KubeObject | undefined;
    const object = (): KubeObject => (parsed ??= parseJson<KubeObject>(manifest.json));
    const weights = new Map(
      takers
        .filter(({ omits }) => omits.length === 0 || overridesOf(omits, object()).length === 0)
        .map(({ name, weight }) => [name, weight]),
    );
    const previous = previousShares(key, clusters.every(({ awaitsRerun }) => awaitsRerun?.(key)) ? [] : clusters);
    // An object that is off the hub, or refused, keeps the total that it had.
    const total =
      selection.divided.get(key)?.replicas ??
      (previous.size > 0 ? Math.max(...previous.values().map(({ of }) => of)) : lastCount(key));
    if (total === undefined) continue;
    if (weights.size > 0 && weights.values().every((weight) => weight === 0)) {
      faults.push({
        reason: 'DivisionRefused',
        key,
        message: `${describeObject(key)} cannot be divided: every chosen cluster weighs 0; raise one in replicas.weights`,
      });
    }
    const input = {
      key,
      total,
      weights,
      previous,
      keeps: (name: string): boolean => byName.get(name)?.keepsShares ?? false,
      isDone: (name: string): boolean => byName.get(name)?.isDone(key) ?? false,
    };
    const room = usesCapacity(placement) ? capacity : undefined;
    const isJob = key.startsWith('batch/Job/');
    if (room && fleetAutoscaler(selection, clusters, key)) division.unallotted.add(key);
    const byRoom = room && !isJob && !division.unallotted.has(key) ? allot(room, input) : undefined;
    // Allotments serve as weights, by which their own total divides exactly.
    division.weights.set(key, byRoom?.allotted ?? weights);
    if (isJob) {
      const completions = getAt(object(), '/spec/completions') as number | undefined;
      shares.set(key, planJobShares({ ...input, weights: room ? jobWeights(room, input) : weights }, completions));
    } else shares.set(key, byRoom?.shares ?? planShares(input));
  }
  return division;
}

function previousShares(key: string, clusters: readonly DivisionCluster[]): Map<string, Share> {
  const bits = keyBits(key);
  const shares = new Map<string, Share>();
  for (const { cluster, previous, sentShare } of clusters) {
    const { replicas, of, completions } =
      (sentShare ? sentShare(key) : inBucket(previous, bits)?.differences.get(key)) ?? {};
    if (replicas !== undefined && of !== undefined) shares.set(cluster.name, { replicas, of, completions });
  }
  return shares;
}
