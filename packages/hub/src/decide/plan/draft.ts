import { formatShards, groupKindOfKey } from '@skein/common';
import { canonicalJson, groupKindOf } from '@skein/kube';
import type { Caches } from '../../model/caches.ts';
import type { Draft, Selected, Selection } from '../../model/selection.ts';
import { groupIntoShards, replaceInShards, type Shard } from '../../model/shard.ts';
import { amend } from '../select/amend.ts';
import { isSameVariants, overrideVariants } from '../select/cluster-dependencies.ts';
import { selectableTypes } from '../select/scope.ts';
import { select } from '../select/select.ts';
import type { PlanPass, PlanResult } from './inputs.ts';

/** If a placement can select more types than this, the barrier reads only the types that it has objects of. */
const FEW_TYPES = 8;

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

function toDraft(
  { placement, draft: last, digester, nowMs }: PlanPass,
  selection: Selection,
  shards: readonly Shard[],
): Draft {
  const names = formatShards(shards);
  const overrides = placement.spec.overrides?.length ? canonicalJson(placement.spec.overrides) : undefined;
  const content = {
    digest: digester.digest(`${names}\n${overrides}`),
    objects: selection.manifests.size,
    shards: names,
    overrides,
    clusterDependencies: overrides === undefined ? undefined : selection.clusterDependencies,
  };
  const unrevised =
    content.digest === last?.content.digest
      ? last.unrevised
      : { firstAtMs: last?.unrevised?.firstAtMs ?? nowMs, lastAtMs: nowMs };
  return { placement, selection, shards, content, unrevised };
}

/** Selects the placement's objects and groups them into shards. The cost depends on what has changed since the last draft. */
export function updateDraft(pass: PlanPass): Pick<PlanResult, 'draft' | 'typesRead'> {
  const { key, placement, objects, clusters, draft: last, changes, hooks, dependencies, revisions, digester } = pass;
  const identities = placement.spec.overrides ? [...clusters.values()].map(({ metadata }) => metadata) : [];
  const variants = overrideVariants(placement, identities);
  const sameOverrides = last !== undefined && isSameVariants(last.selection.variants, variants);
  if (sameOverrides && last.placement.metadata.generation === placement.metadata.generation && !changes?.all) {
    if (!changes?.edited.size) return { draft: last };
    const { edited } = changes;
    const amended = amend({ placement, selection: last.selection, edited, dependencies, objects });
    const manifests = [...edited].flatMap((each) => amended?.manifests.get(each) ?? []);
    if (amended) return { draft: toDraft(pass, amended, replaceInShards(key, manifests, digester, last.shards)) };
    if (hooks.missing.size > 0) return {};
  }

  const lastRevision = revisions.latestContent();
  if (revisions.unloaded.size > 0) return {};
  const known = last && stillKnown(last.selection, sameOverrides, changes?.reinterpreted);
  const input = { placement, source: objects, hooks, dependencies, variants, digester, known, lastRevision };
  const { selection, typesRead } = select(input);
  if (!selection || hooks.missing.size > 0) return { typesRead };
  const shards = groupIntoShards(key, selection.manifests, digester, last?.shards ?? []);
  return { draft: toDraft(pass, selection, shards), typesRead };
}

/**
 * The status of a placement's new generation must cover all that was written before its edit. Returns the caches that
 * must be brought up to date for that, or `undefined` if the generation has been planned before.
 */
export function cachesForNewGeneration(
  { placement, last, objects }: PlanPass,
  selection: Selection,
): Caches | undefined {
  const { generation, namespace, deletionTimestamp } = placement.metadata;
  const planned = last?.placement.metadata.generation ?? placement.status?.observedGeneration;
  if (planned === generation || deletionTimestamp) return undefined;
  const selectable = selectableTypes(placement, objects.discovery).map(groupKindOf);
  const types = new Set([...selection.types.keys(), ...(selectable.length <= FEW_TYPES ? selectable : [])]);
  return { namespace, discovery: true, clusters: true, types: [...types] };
}
