import { groupKindOfKey, SkeinError } from '@skein/common';
import type { Dependency, Interpreter } from '@skein/interpreter';
import { groupKindOf, matchesLabels, parseJson, type KubeObject } from '@skein/kube';
import type { ClusterOverride } from '../../model/cluster-override.ts';
import type { Manifest } from '../../model/manifest.ts';
import { memoize } from '../../model/memoize.ts';
import { applyOverrides, overridesDigest, overridesOf } from '../overrides/overrides.ts';
import type { Answer, HookMemo } from './hook-memo.ts';

type Content = Pick<Manifest, 'key' | 'digest' | 'json'>;

const NONE: Answer<Dependency[]> = { value: { is: [] } };

export function matchesDependency(dependency: Dependency, object: KubeObject): boolean {
  return (
    groupKindOf(dependency) === groupKindOf(object) &&
    (object.metadata.namespace === undefined || dependency.namespace === object.metadata.namespace) &&
    matchesLabels(dependency.labelSelector, object.metadata.labels)
  );
}

/** Says what one placement's manifests refer to, as they are or as a cluster's overrides leave them. */
export class DependencyReader {
  readonly #interpreter: Interpreter;
  readonly #hooks: HookMemo;
  readonly #namespaced: boolean;
  /** For each manifest, by the digest of the overrides. */
  #known = new WeakMap<Content, Map<string, Answer<Dependency[]>>>();

  /** `namespaced` is true for a Placement, and false for a ClusterPlacement. */
  constructor(interpreter: Interpreter, hooks: HookMemo, namespaced: boolean) {
    this.#interpreter = interpreter;
    this.#hooks = hooks;
    this.#namespaced = namespaced;
  }

  /** For when an interpreter has changed. */
  forget(): void {
    this.#known = new WeakMap();
  }

  mayHaveDependencies(key: string): boolean {
    return this.#interpreter.mayHaveDependencies(groupKindOfKey(key));
  }

  /** A dependency that names no namespace gets the manifest's. An omitted object has no dependencies. */
  async read(manifest: Content, overrides: readonly ClusterOverride[] = []): Promise<Answer<Dependency[]>> {
    if (!this.mayHaveDependencies(manifest.key)) return NONE;
    const known = this.#known.get(manifest) ?? new Map<string, Answer<Dependency[]>>();
    this.#known.set(manifest, known);
    const digest = overridesDigest(overrides);
    const answer = known.get(digest) ?? (await this.#ask(manifest, overrides));
    if (answer.value) known.set(digest, answer);
    return answer;
  }

  async #ask(manifest: Content, all: readonly ClusterOverride[]): Promise<Answer<Dependency[]>> {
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
    const id = `dependencies ${manifest.digest} ${overridesDigest(overrides)}`;
    return this.#hooks.ask(groupKindOfKey(manifest.key), id, async (interpreter) =>
      (await interpreter.dependencies(object)).map((dependency) => ({
        ...dependency,
        namespace: dependency.namespace || plain.metadata.namespace,
      })),
    );
  }
}

/** The keys, among `manifests`, of the objects that a dependency stands for. */
export function keysOfDependency(dependency: Dependency, manifests: ReadonlyMap<string, Content>): string[] {
  const groupKind = groupKindOf(dependency);
  if (!dependency.labelSelector) {
    const keys = [dependency.namespace ?? '', ''].map((namespace) => `${groupKind}/${namespace}/${dependency.name}`);
    return keys.filter((key) => manifests.has(key)).slice(0, 1);
  }
  return [...manifests.values()]
    .filter((manifest) => manifest.key.startsWith(`${groupKind}/`) && matchesDependency(dependency, labelled(manifest)))
    .map(({ key }) => key);
}

const labelled = memoize(({ json }: Content): KubeObject => {
  const { apiVersion, kind, metadata } = parseJson<KubeObject>(json);
  return {
    apiVersion,
    kind,
    metadata: { name: metadata.name, namespace: metadata.namespace, labels: metadata.labels },
  };
});
