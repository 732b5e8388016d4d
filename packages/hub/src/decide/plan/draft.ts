import { formatShards, groupKindOfKey } from '@skein/common';
import { canonicalJson, groupKindOf } from '@skein/kube';
import type { Caches } from '../../model/caches.ts';
import type { Plan } from '../../model/plan.ts';
import { digestedText } from '../../model/revision.ts';
import type { Draft, Selected, Selection } from '../../model/selection.ts';
import { groupIntoShards, replaceInShards, type Shard } from '../../model/shard.ts';
import { amend } from '../select/amend.ts';
import { isSameVariants, overrideVariants } from '../select/cluster-dependencies.ts';
import { selectableTypes } from '../select/scope.ts';
import { select } from '../select/select.ts';
import { progressOf } from '../steps/draft-steps.ts';
import { overrideKiBIfRefused, usageOf, type UsageInput } from '../tenancy/limits.ts';
import { namespacesToRead } from '../tenancy/rules.ts';
import { configTypesToRead } from '../tier/config.ts';
import type { PlanPass, PlanResult } from './inputs.ts';

/** If a placement can select more types than this, the barrier reads only Jobs and the types that it has objects of. */
const FEW_TYPES = 8;
const JOB = 'batch/Job';

/** The last selection's objects, without the interpreter's answers that are no longer valid. */
function stillKnown(
  { objects }: Selection,
  sameOverrides: boolean,
  reinterpreted: ReadonlySet<string> = new Set(),
): ReadonlyMap<string, Selected> {
  if (sameOverrides && reinterpreted.size === 0) return objects;
  return new Map(
    objects.entries().map(([key, selected]): [string, Selected] => {
      if (reinterpreted.has(groupKindOfKey(key))) return [key, { source: selected.source }];
      return [key, sameOverrides ? selected : { ...selected, dependencies: undefined }];
    }),
  );
}

function usageInput({ placement, objects, clusters }: PlanPass): UsageInput {
  return {
    placement,
    objects,
    clusters: placement.spec.overrides ? [...clusters.values()].map(({ metadata }) => metadata) : [],
  };
}

/** Overrides that were within their limit stay so until the placement or its objects change. */
function refusedWork(pass: PlanPass): number {
  const { placement, draft: last, changes, tenancy, revisions } = pass;
  const unchanged = last?.placement.metadata.generation === placement.metadata.generation && !changes;
  if (!tenancy?.limits || (unchanged && !last?.refusedOverrideKiB)) return 0;
  return overrideKiBIfRefused(usageInput(pass), tenancy.limits, revisions.snapshots[0]?.spec.usage);
}

function toDraft(pass: PlanPass, selection: Selection, shards: readonly Shard[], refusedOverrideKiB: number): Draft {
  const { key, placement, draft: last, digester, tenancy, nowMs } = pass;
  const dataShards = groupIntoShards(key, selection.dataSources, digester, last?.dataShards);
  const drafted = {
    placement,
    selection,
    shards,
    dataShards,
    refusedOverrideKiB,
    unselected: pass.revisions.unselected().join(),
  };
  const overrides = placement.spec.overrides?.length ? canonicalJson(placement.spec.overrides) : undefined;
  const parts = { shards: formatShards(shards), overrides, dataSources: formatShards(dataShards) || undefined };
  const content = {
    digest: digester.digest(digestedText(parts) + progressOf(selection)),
    objects: selection.manifests.size,
    ...parts,
    clusterDependencies: overrides === undefined ? undefined : selection.clusterDependencies,
    usage: tenancy?.limits && usageOf(usageInput(pass), drafted),
  };
  const unrevised =
    content.digest === last?.content.digest
      ? last.unrevised
      : { firstAtMs: last?.unrevised?.firstAtMs ?? nowMs, lastAtMs: nowMs };
  return { ...drafted, content, unrevised };
}

/** Selects the placement's objects and groups them into shards. The cost depends on what has changed since the last draft. */
export function updateDraft(pass: PlanPass): Pick<PlanResult, 'draft' | 'typesRead'> {
  const { key, placement, objects, draft: last, changes, hooks, dependencies, revisions, digester } = pass;
  const refused = refusedWork(pass);
  const variants = refused ? new Map() : overrideVariants(placement, usageInput(pass).clusters);
  const sameOverrides = last?.refusedOverrideKiB === refused && isSameVariants(last.selection.variants, variants);
  const samePins = last?.unselected === revisions.unselected().join();
  if (
    sameOverrides &&
    samePins &&
    last.placement.metadata.generation === placement.metadata.generation &&
    !changes?.all
  ) {
    if (!changes?.edited.size) return { draft: last };
    const { edited } = changes;
    const amended = amend({ placement, selection: last.selection, edited, dependencies, objects });
    const manifests = [...edited].flatMap((each) => amended?.manifests.get(each) ?? []);
    if (amended)
      return { draft: toDraft(pass, amended, replaceInShards(key, manifests, digester, last.shards), refused) };
    if (hooks.missing.size > 0) return {};
  }

  const lastRevision = revisions.latestContent();
  if (revisions.unloaded.size > 0) return {};
  const known = last && stillKnown(last.selection, sameOverrides, changes?.reinterpreted);
  const input = { placement, source: objects, hooks, dependencies, variants, digester, known, lastRevision };
  const { selection, typesRead } = select({
    ...input,
    replacements: pass.stored.replacements,
    before: last?.selection,
  });
  if (!selection || hooks.missing.size > 0) return { typesRead };
  const shards = groupIntoShards(key, selection.manifests, digester, last?.shards ?? []);
  return { draft: toDraft(pass, selection, shards, refused), typesRead };
}

/**
 * The status of a placement's new generation must cover all that was written before its edit. Returns the caches that
 * must be brought up to date for that, or `undefined` if the generation has been planned before.
 */
function cachesForNewGeneration({ placement, last, objects }: PlanPass, selection: Selection): Caches | undefined {
  const { generation, namespace, deletionTimestamp } = placement.metadata;
  const planned = last?.placement.metadata.generation ?? placement.status?.observedGeneration;
  if (planned === generation || deletionTimestamp) return undefined;
  const selectable = selectableTypes(placement, objects.discovery).map(groupKindOf);
  // Another object that is seen late only arrives late, but a Job may be a hook that must run first.
  const more = selectable.filter((type) => selectable.length <= FEW_TYPES || type === JOB);
  const types = new Set([...selection.types.keys(), ...more]);
  return { namespace, discovery: true, clusters: true, types: [...types] };
}

/** The caches that must be brought up to date before this draft is planned, if any. */
export function cachesForDraft(pass: PlanPass, { selection, shards }: Draft): Caches | undefined {
  const caches = cachesForNewGeneration(pass, selection);
  const namespaces = namespacesToRead(pass, shards, caches !== undefined);
  return namespaces.length > 0 ? { ...caches, namespaces } : caches;
}

/** The caches that must be brought up to date before this plan is stored. A withdrawal must not miss a freeze. */
export function cachesForPlan({ placement, stored, last }: PlanPass, decided: Plan): Caches | undefined {
  const [ofSteps, types] = [cachesForSteps(decided), configTypesToRead(decided, last)];
  const caches = ofSteps ?? (types.length > 0 ? { namespace: placement.metadata.namespace, types } : undefined);
  const withdraws = decided.targets
    .values()
    .some(({ cluster, spec }) => spec.removal && !stored.bindings.get(cluster)?.spec.removal);
  return withdraws ? { ...caches, clusters: true } : caches;
}

/** A revision with hooks must not mix two changes, as it would if Helm's record or a hook's Job were seen late. */
function cachesForSteps({ placement, selection, latest, revised }: Plan): Caches | undefined {
  const { namespace = selection.release?.namespace } = placement.metadata;
  if (!revised || !latest?.spec.steps || latest.spec.undoneTo !== undefined) return undefined;
  return {
    namespace,
    types: [JOB, ...selection.types.keys()],
    requiredTypes: selection.release ? ['/Secret'] : [],
  };
}
