// Overrides can change what an object refers to. A revision holds what any cluster needs, and lists the dependencies that
// not every cluster does. Each cluster is then sent only those that its own rendered objects refer to.
import { matchesCluster, type Placement } from '@skein/common';
import type { Dependency } from '@skein/interpreter';
import { canonicalJson } from '@skein/kube';
import type { ClusterIdentity, ClusterOverride } from '../../model/cluster-override.ts';
import type { Answer } from '../../model/hooks.ts';
import type { Manifest } from '../../model/manifest.ts';
import { memoize } from '../../model/memoize.ts';
import type { Dependencies, OverrideVariants } from '../../model/selection.ts';
import type { Shard } from '../../model/shard.ts';
import { overridesDigest, overridesFor } from '../overrides/overrides.ts';
import { keysOfDependency, type DependencyReader } from './dependency-reader.ts';
import { isFollower } from './followers.ts';

export function overrideVariants(placement: Placement, clusters: readonly ClusterIdentity[]): OverrideVariants {
  const { overrides = [], includeDependencies, clusters: wanted } = placement.spec;
  const bringObjects =
    includeDependencies === false ? overrides.some(({ dataFrom }) => dataFrom) : overrides.length > 0;
  if (!bringObjects) return new Map();
  // Each override also counts alone, so that a cluster which comes to match it finds its dependencies in the revision.
  const alone = overrides.flatMap(({ clusters: _clusters, ...override }, index) =>
    canonicalJson(override).includes('${cluster.') ? [] : [[{ index, ...override }]],
  );
  const actual = clusters.filter((each) => matchesCluster(wanted, each)).map((each) => overridesFor(overrides, each));
  return new Map([...alone, ...actual].filter((list) => list.length > 0).map((list) => [overridesDigest(list), list]));
}

export function isSameVariants(a: OverrideVariants, b: OverrideVariants): boolean {
  return a.size === b.size && a.keys().every((digest) => b.has(digest));
}

/** What a manifest refers to without overrides and under each variant. */
export function readDependencies(
  manifest: Manifest,
  variants: OverrideVariants,
  reader: DependencyReader,
): Answer<Dependencies> {
  const lists = new Set<Dependency[]>();
  for (const overrides of [[], ...(reader.mayHaveDependencies(manifest.key) ? variants.values() : [])]) {
    const { value, error } = reader.read(manifest, overrides);
    if (!value) return { error };
    lists.add(value.is);
  }
  return { value: { is: mergeDependencies([...lists]) } };
}

function mergeDependencies(lists: readonly Dependency[][]): Dependencies {
  if (lists.length === 1 && lists[0]) return { any: lists[0], every: lists[0] };
  const distinct = lists.map((list) => new Map(list.map((each) => [canonicalJson(each), each])));
  const any = new Map(distinct.flatMap((list) => [...list]));
  const every = [...any].filter(([id]) => distinct.every((list) => list.has(id)));
  return { any: [...any.values()], every: every.map(([, each]) => each) };
}

/** The `candidates` that no other manifest refers to, directly or through a candidate that is itself referred to. */
export function unreferenced(
  manifests: ReadonlyMap<string, Manifest>,
  candidates: Iterable<string>,
  dependenciesOf: (manifest: Manifest) => readonly Dependency[],
): Set<string> {
  const left = new Set(candidates);
  const referrers = [...manifests.values()].filter(({ key }) => !left.has(key));
  for (const manifest of referrers) {
    if (left.size === 0) break;
    for (const dependency of dependenciesOf(manifest)) {
      for (const key of keysOfDependency(dependency, manifests))
        if (left.delete(key)) referrers.push(manifests.get(key) as Manifest);
    }
  }
  return left;
}

export interface RevisionContent {
  shards: readonly Shard[];
  /** The keys of the dependencies that not every cluster needs. */
  clusterDependencies: readonly string[] | undefined;
}

export const manifestsOf = memoize(
  (shards: readonly Shard[]) => new Map(shards.flatMap(({ manifests }) => manifests.map((each) => [each.key, each]))),
);

/**
 * The dependencies in a revision that a cluster with these overrides is not sent. While a hook has not said what some
 * object refers to, the cluster keeps those that it `has` and gets no others.
 */
export function unneededDependencies(
  { shards, clusterDependencies = [] }: RevisionContent,
  overrides: readonly ClusterOverride[],
  reader: DependencyReader,
  has: (key: string) => boolean,
): string[] {
  if (clusterDependencies.length === 0) return [];
  const cached = reader.memo.unneeded.get(shards, overridesDigest(overrides));
  if (cached) return cached;
  let unanswered = false;
  const followers = clusterDependencies.flatMap((key) => (isFollower(key) && manifestsOf(shards).get(key)) || []);
  const unneeded = unreferenced(manifestsOf(shards), clusterDependencies, (manifest) => {
    const { value } = reader.read(manifest, overrides);
    unanswered ||= !value;
    return [...(value?.is ?? []), ...reader.followers(manifest, followers, overrides)];
  });
  if (unanswered) return [...unneeded].filter((key) => !has(key));
  reader.memo.unneeded.set(shards, overridesDigest(overrides), [...unneeded]);
  return [...unneeded];
}
