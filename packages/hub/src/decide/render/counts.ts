import { groupKindOfKey, parseFilled, sum, type CountShare } from '@skein/common';
import { cloneJson, matchesLabels, parseJson, setAt, type KubeObject } from '@skein/kube';
import type { Autoscaling } from '../../model/autoscaling.ts';
import type { Manifest } from '../../model/manifest.ts';
import { memoize } from '../../model/memoize.ts';
import { inBucket, keyBits, type Shard } from '../../model/shard.ts';
import type { Works } from '../../model/works.ts';
import type { ByCluster } from '../schedule/counts.ts';
import { divideReplicas } from '../schedule/divide.ts';
import { BOUND_PATHS } from '../select/autoscaler-spec.ts';
import { AUTOSCALERS } from '../select/divisible.ts';
import { COUNTING_KINDS, readCounts, type Count, type CountKinds, type ObjectCounts } from './count-rules.ts';
import type { Division } from './division.ts';

/** One cluster's parts of the counts in some objects, by key. */
export type Counts = ReadonlyMap<string, CountShare[]>;

/** Where the pods are that an object's counts refer to. */
interface Pods {
  /** Once no replica is moving. */
  final: ByCluster;
  /** Now. More than `final` on a cluster that keeps replicas until they run elsewhere. */
  present: ByCluster;
}

interface Counting {
  manifest: Manifest;
  pods: Pods;
  counts: (Count & { parts: ByCluster | undefined })[];
}

const candidatesIn = memoize((shard: Shard): Manifest[] =>
  shard.manifests.filter(({ key, divided }) => divided || COUNTING_KINDS.includes(groupKindOfKey(key))),
);

/** Every plan reads these, so a manifest is parsed again only when its kind's interpreter has changed. */
const knownCounts = new WeakMap<Manifest, { rules: unknown; templatePath: string; found: ObjectCounts }>();

function countsOf(manifest: Manifest, kinds: CountKinds): ObjectCounts {
  const groupKind = groupKindOfKey(manifest.key);
  const [rules, templatePath] = [kinds.countRules(groupKind), kinds.podTemplatePath(groupKind)];
  const known = knownCounts.get(manifest);
  if (known && known.rules === rules && known.templatePath === templatePath) return known.found;
  const found = readCounts(parseJson<KubeObject>(manifest.json), kinds);
  // A default, such as a Job's 6 retries, is no total that someone chose for the fleet, so it is not divided.
  const { local, standard, unsure } = parseFilled(manifest.filled);
  const defaults = [...local.map(({ path }) => path), ...standard, ...unsure];
  found.counts = found.counts.filter(({ path }) => !defaults.some((filled) => `${path}/`.startsWith(`${filled}/`)));
  knownCounts.set(manifest, { rules, templatePath, found });
  return found;
}

/** Divides the counts that refer to divided replicas, such as partitions and disruption budgets, for one plan. */
export class CountDivider {
  readonly #division: Division;
  readonly #kinds: CountKinds;
  readonly #autoscaling: Autoscaling | undefined;
  readonly #byRevision = new Map<readonly Shard[], Counting[]>();

  constructor(division: Division, kinds: CountKinds, autoscaling?: Autoscaling) {
    this.#autoscaling = autoscaling;
    this.#division = division;
    this.#kinds = kinds;
  }

  /** The counts are those of the cluster's own revision, so a changed one is rolled out like any other edit. */
  countsFor(cluster: string, { shards }: { shards: readonly Shard[] }, previous: Works): Counts {
    const result = new Map<string, CountShare[]>();
    if (this.#division.shares.size === 0) return result;
    const countings = this.#byRevision.get(shards) ?? this.#read(shards);
    this.#byRevision.set(shards, countings);
    for (const counting of countings) {
      const { key, digest, divided } = counting.manifest;
      if (divided && !this.#division.shares.get(key)?.byCluster.has(cluster)) continue;
      const work = inBucket(previous, keyBits(key));
      const sent = work?.differences.get(key)?.counts;
      if (!sent && work?.manifests.get(key)?.source.digest === digest && staysUndivided(key)) continue;
      const shares = counting.counts.map((count) => {
        const before = sent?.find(({ path }) => path === count.path);
        return { path: count.path, of: count.of, value: this.#partOf(cluster, count, counting, before) };
      });
      result.set(key, shares);
    }
    return result;
  }

  #partOf(
    cluster: string,
    { of, divide, parts }: Counting['counts'][number],
    { manifest: { key }, pods }: Counting,
    before: CountShare | undefined,
  ): number {
    const part = parts?.get(cluster) ?? 0;
    // A running Job fails when its limit drops below its failures, so the move of another's share may not lower it.
    if (isJob(key)) return before?.of === of ? Math.max(before.value, part) : part;
    const present = pods.present.get(cluster) ?? 0;
    if (present <= (pods.final.get(cluster) ?? 0)) return part;
    // This cluster keeps replicas that are moving away. The move must neither update them nor take away their budget.
    if (divide === 'Partition') return before && of <= before.of ? Math.min(before.value, of) : of;
    const elsewhere = Math.max(0, sum(pods.final.values()) - present);
    const split = new Map([
      [cluster, present],
      ['', elsewhere],
    ]);
    return divide({ pods: split, seed: key })?.get(cluster) ?? of;
  }

  #read(shards: readonly Shard[]): Counting[] {
    const all = shards.flatMap(candidatesIn).map((manifest) => ({ manifest, ...countsOf(manifest, this.#kinds) }));
    const workloads = Map.groupBy(
      all.filter(({ manifest }) => manifest.divided && this.#division.shares.has(manifest.key)),
      ({ namespace }) => namespace,
    );
    return all.flatMap(({ manifest, counts: found, namespace, target, selector }) => {
      // The bounds of the fleet's autoscaler follow its load, and are shared out before this.
      const hasBounds = target !== undefined && this.#autoscaling?.workloads.has(target);
      const counts = hasBounds ? found.filter(({ path }) => !BOUND_PATHS.some((bound) => bound === path)) : found;
      if (counts.length === 0) return [];
      const { key, divided } = manifest;
      const counted = divided
        ? [key]
        : (workloads.get(namespace) ?? [])
            .filter(
              (each) =>
                each.manifest.key === target || (selector && each.podLabels && matchesLabels(selector, each.podLabels)),
            )
            .map((each) => each.manifest.key);
      if (counted.length === 0) return [];
      const pods = this.#podsOf(counted, isJob(key));
      const partsOf = ({ of, divide }: Count): ByCluster | undefined =>
        // The first `of` replicas to be given out. So no part rises when the partition falls, or changes with the total.
        divide === 'Partition'
          ? divideReplicas(of, this.#division.weights.get(counted[0] ?? key) ?? new Map(), counted[0] ?? key)
          : divide({ pods: pods.final, seed: key });
      return [{ manifest, pods, counts: counts.map((count) => ({ ...count, parts: partsOf(count) })) }];
    });
  }

  /** A Job's own limit is about all the pods that it is to run, not those that run at one time. */
  #podsOf(keys: readonly string[], byCompletions: boolean): Pods {
    const { shares, weights, clusters } = this.#division;
    const none = (): Map<string, number> => new Map(clusters.map((cluster) => [cluster, 0]));
    const [final, present] = [none(), none()];
    for (const key of keys) {
      const { byCluster, overShare } = shares.get(key) ?? {};
      let wanted: ByCluster | undefined;
      for (const [cluster, { replicas, of, completions }] of byCluster ?? []) {
        const count = (byCompletions ? completions : undefined) ?? replicas;
        const moving = overShare?.has(cluster) && !isJob(key);
        const isAutoscaled = this.#autoscaling?.workloads.get(key)?.autoscaler !== undefined;
        if (moving && !isAutoscaled) wanted ??= divideReplicas(of, weights.get(key) ?? new Map(), key);
        present.set(cluster, (present.get(cluster) ?? 0) + count);
        final.set(cluster, (final.get(cluster) ?? 0) + (moving ? (wanted?.get(cluster) ?? 0) : count));
      }
    }
    return { final, present };
  }
}

export function withCounts(object: KubeObject, counts: readonly CountShare[] | undefined): KubeObject {
  if (!counts) return object;
  const result = cloneJson(object);
  for (const { path, value } of counts) setAt(result, path, value);
  return result;
}

function isJob(key: string): boolean {
  return groupKindOfKey(key) === 'batch/Job';
}

/**
 * Whether a copy that an earlier release sent with whole counts keeps them until the object is edited. To divide these
 * would update a StatefulSet's pods, fail a Job or scale a workload down, although nobody has changed anything.
 */
function staysUndivided(key: string): boolean {
  return ['apps/StatefulSet', 'batch/Job', ...AUTOSCALERS].includes(groupKindOfKey(key));
}
