import type { Dependency } from '@skein/interpreter';
import { groupKindOf, type Discovery } from '@skein/kube';
import type { ClusterOverride } from '../../model/cluster-override.ts';
import type { ClusterReferences, Reference, ShardReferences } from '../../model/references.ts';
import type { Shard } from '../../model/shard.ts';
import { overridesDigest } from '../overrides/overrides.ts';
import { manifestsOf } from '../select/cluster-dependencies.ts';
import { keysOfDependency, type DependencyReader } from '../select/dependency-reader.ts';

function askAll(
  shard: Shard,
  overrides: readonly ClusterOverride[],
  reader: DependencyReader,
): Map<string, Dependency[] | undefined> {
  const lists = shard.manifests.map((manifest) => [manifest.key, reader.read(manifest, overrides).value?.is] as const);
  return new Map(lists.filter(([, list]) => list?.length !== 0));
}

/** Turns the dependencies in a revision into object keys. What has not changed gives the same result object. */
export function readReferences(
  shards: readonly Shard[],
  overrides: readonly ClusterOverride[],
  reader: DependencyReader,
  discovery: Discovery,
): ClusterReferences {
  const { revisionReferences, shardReferences } = reader.memo;
  const digest = overridesDigest(overrides);
  const cached = revisionReferences.get(shards, digest);
  if (cached) return cached;
  let answered = true;
  const ofShard = (shard: Shard): ShardReferences => {
    const answers = askAll(shard, overrides, reader);
    const resolved = new Map(answers.entries().map(([user, list]) => [user, list && resolve(list, shards, discovery)]));
    answered &&= answers.values().every(Boolean);
    // Which objects match a selector depends on the revision's other shards.
    if (answers.values().every((list) => list?.every(({ labelSelector }) => !labelSelector)))
      shardReferences.set(shard, digest, resolved);
    return resolved;
  };
  const references = new Map(
    shards.map((shard) => [shard.bucket, shardReferences.get(shard, digest) ?? ofShard(shard)]),
  );
  if (answered) revisionReferences.set(shards, digest, references);
  return references;
}

function resolve(
  dependencies: readonly Dependency[],
  shards: readonly Shard[],
  discovery: Discovery,
): Map<string, Reference> {
  const references = new Map<string, Reference>();
  for (const dependency of dependencies) {
    const { name, labelSelector, optional } = dependency;
    const groupKind = groupKindOf(dependency);
    const namespace = discovery.versions(groupKind)[0]?.namespaced === false ? '' : (dependency.namespace ?? '');
    const keys = labelSelector
      ? keysOfDependency(dependency, manifestsOf(shards))
      : [`${groupKind}/${namespace}/${name}`];
    for (const key of keys)
      if (references.get(key) !== 'Required') references.set(key, labelSelector || optional ? 'Optional' : 'Required');
  }
  return references;
}
