import { randomBytes } from 'node:crypto';
import { SkeinError, type BindingSpec, type MemberCluster, type Placement } from '@skein/common';
import type { Interpreter } from '@skein/interpreter';
import { groupKindOf, nameKey, parseJson, type Discovery, type KubeObject, type ServedResource } from '@skein/kube';
import { overridesFor } from '../decide/overrides/overrides.ts';
import { CountDivider } from '../decide/render/counts.ts';
import { divideObjects } from '../decide/render/division.ts';
import { generateWorks } from '../decide/render/render.ts';
import { schedule } from '../decide/schedule/schedule.ts';
import { overrideVariants, unneededDependencies } from '../decide/select/cluster-dependencies.ts';
import { DependencyReader } from '../decide/select/dependency-reader.ts';
import { HookMemo } from '../decide/select/hook-memo.ts';
import { whyNeverSent } from '../decide/select/placeable.ts';
import { prepareManifest } from '../decide/select/prepare.ts';
import { select } from '../decide/select/select.ts';
import type { ObjectSource } from '../decide/select/source.ts';
import { Digester } from '../model/digester.ts';
import type { Fault } from '../model/fault.ts';
import { toManifest } from '../model/manifest.ts';
import { roleOf } from '../model/plan.ts';
import type { Schedule } from '../model/schedule.ts';
import type { Selection } from '../model/selection.ts';
import { groupIntoShards } from '../model/shard.ts';
import type { Works } from '../model/works.ts';

/** Nothing else waits on a preview, so it waits for hooks to the end. */
const HOOK_PATIENCE_MS = 600_000;

export interface PreviewInput {
  placement: Placement;
  clusters: readonly MemberCluster[];
  /** The placement's present bindings, which make choices sticky. */
  bindings: readonly BindingSpec[];
  discovery: Discovery;
  interpreter: Interpreter;
  /** The objects of one type that the placement can reach. Called once for each type that it reads. */
  list: (type: ServedResource) => Promise<KubeObject[]>;
}

export interface Preview {
  /** The keys of the selected objects, dependencies included. */
  selected: string[];
  schedule: Schedule;
  /** For each chosen cluster that can have them: its final manifests, once any rollout is over. */
  manifests: Map<string, KubeObject[]>;
  faults: (Fault & { cluster?: string })[];
}

async function selectAll(
  { placement, clusters, discovery, interpreter, list }: PreviewInput,
  hooks: HookMemo,
  dependencies: DependencyReader,
  digester: Digester,
): Promise<Selection> {
  const listed = new Map<string, KubeObject[]>();
  const due = new Map<string, ServedResource>();
  const objects = (type: ServedResource, namespace?: string): KubeObject[] =>
    (listed.get(groupKindOf(type)) ?? []).filter(({ metadata }) => !namespace || metadata.namespace === namespace);
  const source: ObjectSource = {
    discovery,
    state: (type) => (listed.has(groupKindOf(type)) ? 'Known' : (due.set(groupKindOf(type), type), 'Pending')),
    list: objects,
    get: (type, namespace, name) => objects(type, namespace).find(({ metadata }) => metadata.name === name),
    knownAbsent: () => true,
    manifest: (object) =>
      whyNeverSent(object)
        ? undefined
        : toManifest(prepareManifest(object, interpreter.statusPaths(groupKindOf(object))), digester),
  };
  for (;;) {
    const selection = await select({
      placement,
      source,
      hooks,
      dependencies,
      variants: overrideVariants(
        placement,
        clusters.map(({ metadata }) => metadata),
      ),
      digester,
      lastRevision: () => Promise.resolve({ manifests: new Map(), partial: false }),
    });
    if (selection) return selection;
    await Promise.all(due.entries().map(async ([groupKind, type]) => listed.set(groupKind, await list(type))));
    due.clear();
  }
}

/** Runs a placement through selection, scheduling and generation, and stores and sends nothing. */
export async function preview(input: PreviewInput): Promise<Preview> {
  const { placement, clusters, bindings } = input;
  const digester = new Digester(randomBytes(32));
  const hooks = new HookMemo(input.interpreter, () => {}, HOOK_PATIENCE_MS);
  const namespaced = Boolean(placement.metadata.namespace);
  const dependencies = new DependencyReader(input.interpreter, hooks, namespaced);
  const selection = await selectAll(input, hooks, dependencies, digester);
  const bound = new Map(bindings.map((spec) => [spec.clusterName, spec]));
  const scheduled = schedule(
    placement,
    clusters.map((cluster) => {
      const spec = bound.get(cluster.metadata.name);
      const chosen = spec !== undefined && roleOf(spec) === 'Chosen';
      const reachable =
        cluster.status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'False') !== true;
      const failed = !reachable && spec?.replacedBy !== undefined && placement.spec.failover !== undefined;
      const skipped = placement.status?.rejections?.find(
        ({ reason, clusters: names }) => reason === 'TypeMissing' && names.includes(cluster.metadata.name),
      );
      return {
        cluster,
        chosen,
        withdrawn: spec?.withdrawn === true,
        reachable,
        failed,
        missingTypes: () => (skipped ? ['a selected type'] : []),
      };
    }),
  );
  const revision = {
    shards: groupIntoShards(nameKey(placement.metadata), selection.manifests, digester),
    overrides: placement.spec.overrides ?? [],
    clusterDependencies: selection.clusterDependencies,
  };
  const previous: Works = new Map();
  const chosen = clusters.map(({ metadata }) => metadata).filter(({ name }) => scheduled.chosen.includes(name));
  const division = divideObjects(
    placement,
    selection,
    chosen.map((cluster) => ({ cluster, chosen: true, revision, previous, isDone: () => false })),
  );
  const divider = new CountDivider(division, input.interpreter);
  const result: Preview = {
    selected: [...selection.objects.keys()].sort(),
    schedule: scheduled,
    manifests: new Map(),
    faults: [...selection.faults, ...division.faults],
  };
  for (const cluster of chosen) {
    const { name } = cluster;
    try {
      const overrides = overridesFor(revision.overrides, cluster);
      const unneeded = await unneededDependencies(revision, overrides, dependencies, () => false);
      const { works, faults } = await generateWorks({
        revision,
        cluster,
        namespaced,
        shareOf: (key) => division.shares.get(key)?.byCluster.get(name),
        counts: divider.countsFor(name, revision, previous),
        leftOut: [...(bound.get(name)?.finishedElsewhere ?? []), ...unneeded],
        previous,
        hooks,
        digester,
      });
      const rendered = [...works.values()]
        .flatMap(({ manifests }) => [...manifests])
        .sort(([a], [b]) => (a < b ? -1 : 1));
      result.manifests.set(
        name,
        rendered.map(([, { json }]) => parseJson<KubeObject>(json)),
      );
      result.faults.push(...faults.map((fault) => ({ ...fault, cluster: name })));
    } catch (error) {
      if (!(error instanceof SkeinError) || error.code === 'InvalidInput') throw error;
      result.faults.push({ reason: error.code, message: error.message, cluster: name });
    }
  }
  return result;
}
