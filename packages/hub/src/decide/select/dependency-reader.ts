import { groupKindOfKey, SkeinError } from '@skein/common';
import type { Dependency } from '@skein/interpreter';
import { groupKindOf, matchesLabels, parseJson, type KubeObject } from '@skein/kube';
import type { ClusterOverride } from '../../model/cluster-override.ts';
import type { Answer } from '../../model/hooks.ts';
import type { Manifest } from '../../model/manifest.ts';
import { memoize, MemoTable } from '../../model/memoize.ts';
import type { ClusterReferences, ShardReferences } from '../../model/references.ts';
import type { Shard } from '../../model/shard.ts';
import type { Hooks } from '../hooks/hooks.ts';
import { applyOverrides, overridesDigest, overridesOf } from '../overrides/overrides.ts';
import { follows } from './followers.ts';

type Source = Pick<Manifest, 'key' | 'digest' | 'json'>;

const NONE: Answer<Dependency[]> = { value: { is: [] } };

export function matchesDependency(dependency: Dependency, object: KubeObject): boolean {
  return (
    groupKindOf(dependency) === groupKindOf(object) &&
    (object.metadata.namespace === undefined || dependency.namespace === object.metadata.namespace) &&
    matchesLabels(dependency.labelSelector, object.metadata.labels)
  );
}

/** One placement's answers from earlier plans. They hold for as long as no interpreter changes. */
export class DependencyMemo {
  /** By manifest, then by the digest of a cluster's overrides, as are the others. */
  readonly answers = new MemoTable<Source, Answer<Dependency[]>>();
  readonly unneeded = new MemoTable<readonly Shard[], string[]>();
  readonly revisionReferences = new MemoTable<readonly Shard[], ClusterReferences>();
  readonly shardReferences = new MemoTable<Shard, ShardReferences>();
}

/** Says what one placement's manifests refer to, as they are or as a cluster's overrides leave them. */
export class DependencyReader {
  readonly memo: DependencyMemo;
  readonly #hooks: Hooks;
  readonly #namespaced: boolean;

  /** `namespaced` is true for a Placement, and false for a ClusterPlacement. */
  constructor(hooks: Hooks, namespaced: boolean, memo: DependencyMemo = new DependencyMemo()) {
    this.memo = memo;
    this.#hooks = hooks;
    this.#namespaced = namespaced;
  }

  mayHaveDependencies(key: string): boolean {
    return this.#hooks.kinds.mayHaveDependencies(groupKindOfKey(key));
  }

  /** A dependency that names no namespace gets the manifest's. An omitted object has no dependencies. */
  read(manifest: Source, overrides: readonly ClusterOverride[] = []): Answer<Dependency[]> {
    if (!this.mayHaveDependencies(manifest.key)) return NONE;
    const digest = overridesDigest(overrides);
    const answer = this.memo.answers.get(manifest, digest) ?? this.#ask(manifest, overrides);
    if (answer.value) this.memo.answers.set(manifest, digest, answer);
    return answer;
  }

  /** Those of the `candidates` that follow a manifest, unless it is omitted. They go where it goes, but it does not need them. */
  followers(manifest: Source, candidates: readonly Source[], overrides: readonly ClusterOverride[]): Dependency[] {
    if (candidates.length === 0) return [];
    const workload = parseJson<KubeObject>(manifest.json);
    if (overridesOf(overrides, workload).some(({ omit }) => omit)) return [];
    return candidates
      .map(({ json }) => parseJson<KubeObject>(json))
      .filter((follower) => follows(follower, workload, this.#hooks.kinds))
      .map(({ apiVersion, kind, metadata: { namespace, name } }) => ({ apiVersion, kind, namespace, name }));
  }

  #ask(manifest: Source, all: readonly ClusterOverride[]): Answer<Dependency[]> {
    const plain = parseJson<KubeObject>(manifest.json);
    const overrides = overridesOf(all, plain);
    if (overrides.length === 0 && all.length > 0) return this.read(manifest);
    let object: KubeObject | undefined;
    try {
      object = applyOverrides(plain, overrides, this.#namespaced);
    } catch (error) {
      // The cluster is not sent this revision, and its own status says why.
      if (error instanceof SkeinError) return this.read(manifest);
      throw error;
    }
    if (!object) return NONE;
    const answer = this.#hooks.dependencies(object, () => `${manifest.digest} ${overridesDigest(overrides)}`);
    const inNamespace = (each: Dependency): Dependency => ({
      ...each,
      namespace: each.namespace || plain.metadata.namespace,
    });
    return answer.value ? { value: { is: answer.value.is.map(inNamespace) } } : answer;
  }
}

/** The keys, among `manifests`, of the objects that a dependency stands for. */
export function keysOfDependency(dependency: Dependency, manifests: ReadonlyMap<string, Source>): string[] {
  const groupKind = groupKindOf(dependency);
  if (!dependency.labelSelector) {
    const keys = [dependency.namespace ?? '', ''].map((namespace) => `${groupKind}/${namespace}/${dependency.name}`);
    return keys.filter((key) => manifests.has(key)).slice(0, 1);
  }
  return [...manifests.values()]
    .filter((manifest) => manifest.key.startsWith(`${groupKind}/`) && matchesDependency(dependency, labelled(manifest)))
    .map(({ key }) => key);
}

const labelled = memoize(({ json }: Source): KubeObject => {
  const { apiVersion, kind, metadata } = parseJson<KubeObject>(json);
  return {
    apiVersion,
    kind,
    metadata: { name: metadata.name, namespace: metadata.namespace, labels: metadata.labels },
  };
});
