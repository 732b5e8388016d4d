import { ANNOTATIONS, type Placement } from '@skein/common';
import { nameKey } from '@skein/kube';
import { amend, type AmendInput } from '../select/amend.ts';
import { select } from '../select/select.ts';
import { nextRevision } from '../snapshot/next-revision.ts';
import type { Context } from './context.ts';
import type { PlacementState } from './state.ts';

/** With a rollout, changes settle first, so that one `kubectl apply` is one revision. */
const SETTLE_MS = 2000;
const SETTLE_AT_MOST_MS = 30_000;

/** Selects again if anything has changed. False while a first list is due; the index calls back. */
export async function refreshSelection(
  { index, digester }: Context,
  state: PlacementState,
  placement: Placement,
): Promise<boolean> {
  const before = state.selected;
  const sameSpec = before?.placement.metadata.generation === placement.metadata.generation;
  if (before && sameSpec && !state.dirty) return true;
  const { edited, hooks } = state;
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
      amended = await amend({ placement, selection: before.selection, edited, hooks, read });
    const lastRevision = (): ReturnType<typeof state.history.latestManifests> => state.history.latestManifests();
    const known = before?.selection.objects;
    selection =
      amended ??
      (await index.read(nameKey(placement.metadata), (source) =>
        select({ placement, source, hooks, digester, known, lastRevision }),
      ));
  } finally {
    state.selecting = false;
    if (!selection) Object.assign(state, { dirty: true, edited: undefined });
  }
  if (!selection) return false;
  const draft = state.history.draft(selection.manifests, placement.spec.overrides, amended && edited);
  if (draft.digest !== before?.draft.digest)
    state.changes = { firstAtMs: state.changes?.firstAtMs ?? Date.now(), lastAtMs: Date.now() };
  state.selected = { selection, placement, draft };
  return true;
}

export interface Revised {
  /** When the change behind the revision just made was first seen. */
  changedAtMs?: number;
  /** A revision is due, but not before this time. */
  settlesAtMs?: number;
}

/** Stores the next revision, if one is due. */
export async function revise(state: PlacementState, placement: Placement): Promise<Revised> {
  const { history, selected, changes } = state;
  const content =
    selected && nextRevision(history.snapshots(), selected.draft, placement.metadata.annotations?.[ANNOTATIONS.undo]);
  if (content && changes && placement.spec.rollout && content.undoneTo === undefined) {
    const settlesAtMs = Math.min(changes.lastAtMs + SETTLE_MS, changes.firstAtMs + SETTLE_AT_MOST_MS);
    if (settlesAtMs > Date.now()) return { settlesAtMs };
  }
  if (content) await history.commit(placement, content);
  delete state.changes;
  return content ? { changedAtMs: changes?.firstAtMs ?? Date.now() } : {};
}
