import { ANNOTATIONS, type Placement, type ResourceSnapshot } from '@skein/common';
import { groupKindOf, nameKey } from '@skein/kube';
import { lastCounts } from '../../decide/render/division.ts';
import { amend, type AmendInput } from '../../decide/select/amend.ts';
import { isSameVariants, overrideVariants } from '../../decide/select/cluster-dependencies.ts';
import { selectableTypes } from '../../decide/select/scope.ts';
import { select } from '../../decide/select/select.ts';
import { nextRevision } from '../../decide/snapshot/next-revision.ts';
import { changeOf, isSameChange, maybeSameChange } from '../../decide/snapshot/same-change.ts';
import type { Content, LastRevision } from '../../model/revision.ts';
import type { Selected, Selection } from '../../model/selection.ts';
import type { Context } from '../../state/context.ts';
import type { PlacementState } from './state.ts';

/** With a rollout, changes settle first, so that one `kubectl apply` is one revision. */
const SETTLE_MS = 2000;
const SETTLE_AT_MOST_MS = 30_000;
/** Of a placement that can select more types than this, only those that it has objects of are read again. */
const FEW_TYPES = 8;

/** A selection's objects, less what they refer to, for when the overrides have changed. */
function withoutDependencies({ objects }: Selection): Map<string, Selected> {
  return new Map(objects.entries().map(([key, selected]) => [key, { ...selected, dependencies: undefined }]));
}

/** Selects again if anything has changed. False while a first list is due; the index calls back. */
export async function refreshSelection(
  { index, digester, stores }: Context,
  state: PlacementState,
  placement: Placement,
): Promise<boolean> {
  const before = state.selected;
  const clusters = placement.spec.overrides ? stores.clusters.all().map(({ metadata }) => metadata) : [];
  const variants = overrideVariants(placement, clusters);
  const sameVariants = before !== undefined && isSameVariants(before.selection.variants, variants);
  const sameSpec = sameVariants && before.placement.metadata.generation === placement.metadata.generation;
  if (before && sameSpec && !state.dirty) return true;
  const { edited, hooks, dependencies } = state;
  state.dirty = false;
  state.edited = new Set();
  state.selecting = true;
  let amended;
  let selection;
  try {
    const read: AmendInput['read'] = (key, apiVersion) => {
      const object = index.find(key, apiVersion)?.object;
      return object && { object, manifest: index.manifest(object) };
    };
    if (before && sameSpec && edited)
      amended = await amend({ placement, selection: before.selection, edited, dependencies, read });
    const lastRevision = (): Promise<LastRevision> => state.history.latestContent();
    const known = before && (sameVariants ? before.selection.objects : withoutDependencies(before.selection));
    selection =
      amended ??
      (await index.read(nameKey(placement.metadata), (source) =>
        select({ placement, source, hooks, dependencies, variants, digester, known, lastRevision }),
      ));
  } finally {
    state.selecting = false;
    if (!selection) Object.assign(state, { dirty: true, edited: undefined });
  }
  if (!selection) return false;
  const draft = {
    ...state.history.draft(selection.manifests, placement.spec.overrides, amended && edited),
    clusterDependencies: placement.spec.overrides?.length ? selection.clusterDependencies : undefined,
  };
  if (draft.digest !== before?.draft.digest)
    state.changes = { firstAtMs: state.changes?.firstAtMs ?? Date.now(), lastAtMs: Date.now() };
  state.selected = { selection, placement, draft };
  return true;
}

/** Reads what was written before a placement's edit, since all that is said of the new generation must cover it. */
export async function catchUpWith(
  { index, stores }: Context,
  placement: Placement,
  selection: Selection,
): Promise<void> {
  const since = performance.now();
  const selectable = index.discovery ? selectableTypes(placement, index.discovery).map(groupKindOf) : [];
  const types = new Set([...selection.types.keys(), ...(selectable.length <= FEW_TYPES ? selectable : [])]);
  const reads = [...types].map((type) => index.catchUp(type, placement.metadata.namespace, since));
  await Promise.all([index.catchUpTypes(), stores.catchUpClusters(since), ...reads]);
}

export interface Revised {
  /** When the change behind the revision just made was first seen. */
  changedAtMs?: number;
  /** A revision is due, but not before this time. */
  settlesAtMs?: number;
}

/** By draft, so that a revision is not read again on every pass. */
const comparisons = new WeakMap<Content, Map<string, boolean>>();

async function hasSameChange(
  { history, selected }: PlacementState,
  snapshot: ResourceSnapshot | undefined,
): Promise<boolean> {
  if (!selected || !snapshot) return false;
  const { draft, selection } = selected;
  if (snapshot.spec.digest === draft.digest) return true;
  if (!maybeSameChange(snapshot, draft, selection)) return false;
  const known = comparisons.get(draft) ?? new Map<string, boolean>();
  comparisons.set(draft, known);
  const { name } = snapshot.metadata;
  const revision = known.has(name) ? undefined : await history.revision(name);
  if (revision) known.set(name, isSameChange(revision, draft, selection));
  return known.get(name) ?? false;
}

/** The next revision, if one is due. Dependencies that come and go with clusters are no change of the user's. */
async function dueRevision(
  state: PlacementState,
  placement: Placement,
): Promise<(Content & { continues?: number }) | undefined> {
  const { history, selected } = state;
  const snapshots = history.snapshots();
  const [latest, twin] = snapshots;
  const content =
    selected && nextRevision(snapshots, selected.draft, placement.metadata.annotations?.[ANNOTATIONS.undo]);
  if (!latest || !content || content !== selected.draft) return content;
  if (twin?.spec.revision !== latest.spec.revision && (await hasSameChange(state, latest)))
    return { ...content, continues: changeOf(latest) };
  const undone = snapshots.find(({ spec }) => spec.digest === latest.spec.pinnedOver);
  return (await hasSameChange(state, undone)) ? undefined : content;
}

/** Stores the next revision, if one is due. */
export async function revise(state: PlacementState, placement: Placement): Promise<Revised> {
  const { history, selected, changes } = state;
  const content = await dueRevision(state, placement);
  if (content && changes && placement.spec.rollout && content.undoneTo === undefined) {
    const settlesAtMs = Math.min(changes.lastAtMs + SETTLE_MS, changes.firstAtMs + SETTLE_AT_MOST_MS);
    if (settlesAtMs > Date.now()) return { settlesAtMs };
  }
  if (content && selected) {
    const sent = [...(state.plan?.targets.values() ?? [])].map(({ works }) => works);
    await history.commit(placement, { ...content, lastCounts: lastCounts(selected.selection, sent) });
  }
  delete state.changes;
  return content ? { changedAtMs: changes?.firstAtMs ?? Date.now() } : {};
}
