import type { Dependency } from '@skein/interpreter';
import { groupKindOf, type Discovery } from '@skein/kube';
import type { ClusterOverride } from '../../model/cluster-override.ts';
import type { ClusterReferences, Reference, ShardReferences } from '../../model/references.ts';
import type { Shard } from '../../model/shard.ts';
import { overridesDigest } from '../overrides/overrides.ts';
import { manifestsOf } from './cluster-dependencies.ts';
import { keysOfDependency, type DependencyReader } from './dependency-reader.ts';

/** The results for one shard or revision, by the digest of a cluster's overrides. */
function resultsFor<Key extends object, Result>(
  known: WeakMap<Key, Map<string, Result>>,
  key: Key,
): Map<string, Result> {
  if (!known.has(key)) known.set(key, new Map());
  return known.get(key) as Map<string, Result>;
}

/** Turns the dependencies in a revision into object keys. What has not changed gives the same result object. */
export class ReferenceReader {
  readonly #dependencies: DependencyReader;
  #ofRevision = new WeakMap<readonly Shard[], Map<string, ClusterReferences>>();
  #ofShard = new WeakMap<Shard, Map<string, ShardReferences>>();

  constructor(dependencies: DependencyReader) {
    this.#dependencies = dependencies;
  }

  /** For when an interpreter has changed. */
  forget(): void {
    this.#ofRevision = new WeakMap();
    this.#ofShard = new WeakMap();
  }

  async read(
    shards: readonly Shard[],
    overrides: readonly ClusterOverride[],
    discovery: Discovery | undefined,
  ): Promise<ClusterReferences> {
    const [digest, known] = [overridesDigest(overrides), resultsFor(this.#ofRevision, shards)];
    const cached = known.get(digest);
    if (cached) return cached;
    const references = new Map<string, ShardReferences>();
    let answered = true;
    for (const shard of shards) {
      const ofShard = resultsFor(this.#ofShard, shard);
      const found = ofShard.get(digest);
      const answers = found ? undefined : await this.#ask(shard, overrides);
      const resolved =
        found ?? new Map(answers?.entries().map(([user, list]) => [user, list && resolve(list, shards, discovery)]));
      references.set(shard.bucket, resolved);
      if (!answers) continue;
      answered &&= answers.values().every(Boolean);
      // Which objects match a selector depends on the revision's other shards.
      if (answers.values().every((list) => list?.every(({ labelSelector }) => !labelSelector)))
        ofShard.set(digest, resolved);
    }
    if (answered) known.set(digest, references);
    return references;
  }

  async #ask(shard: Shard, overrides: readonly ClusterOverride[]): Promise<Map<string, Dependency[] | undefined>> {
    const users = shard.manifests.filter(({ key }) => this.#dependencies.mayHaveDependencies(key));
    const answers = await Promise.all(users.map((manifest) => this.#dependencies.read(manifest, overrides)));
    const lists = users.map(({ key }, index) => [key, answers[index]?.value?.is] as const);
    return new Map(lists.filter(([, list]) => list?.length !== 0));
  }
}

function resolve(
  dependencies: readonly Dependency[],
  shards: readonly Shard[],
  discovery: Discovery | undefined,
): Map<string, Reference> {
  const references = new Map<string, Reference>();
  for (const dependency of dependencies) {
    const { name, labelSelector, optional } = dependency;
    const groupKind = groupKindOf(dependency);
    const namespace = discovery?.versions(groupKind)[0]?.namespaced === false ? '' : (dependency.namespace ?? '');
    const keys = labelSelector
      ? keysOfDependency(dependency, manifestsOf(shards))
      : [`${groupKind}/${namespace}/${name}`];
    for (const key of keys)
      if (references.get(key) !== 'Required') references.set(key, labelSelector || optional ? 'Optional' : 'Required');
  }
  return references;
}
