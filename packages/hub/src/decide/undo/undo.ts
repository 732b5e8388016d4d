// Decides what the next revision is made of: an earlier revision, the hub's objects, or those with what is still pinned.
import { ANNOTATIONS, type ResourceSnapshot, type Rollback } from '@skein/common';
import type { Content } from '../../model/revision.ts';
import type { Draft } from '../../model/selection.ts';
import { contentOf, undoTarget, withPinsOf } from '../snapshot/next-revision.ts';
import type { UndoInput } from './inputs.ts';
import { changedUnselected, keepPins, lacksSource, unselectedOf } from './keep-pins.ts';
import { latestPins } from './pins.ts';
import { dueRollback } from './rollback.ts';

/**
 * An earlier revision's content, pinned over the hub's objects as the latest revision saw them. A change that has come
 * since is not undone: it may be the fix.
 */
function goBack(input: UndoInput, { spec: earlier }: ResourceSnapshot, rollback?: Rollback): Content {
  const { revisions } = input;
  const held = revisions.ofHubObjects();
  const content = { ...contentOf(earlier), undoneTo: earlier.revision, rollback };
  if (!held || held.digest === earlier.digest) return content;
  const { digest: pinnedOver, shards, overrides, dataSources, steps, clusterDependencies } = held;
  const [own, hub] = [revisions.read(earlier), revisions.read(held)];
  const unselected = own && hub && unselectedOf(input, own, hub);
  return {
    ...content,
    pinnedOver,
    hubObjects: { shards, overrides, dataSources, steps, clusterDependencies, unselected },
  };
}

function withPins(input: UndoInput, draft: Draft, { spec: latest }: ResourceSnapshot): Draft {
  const { placement, revisions } = input;
  if (placement.metadata.annotations?.[ANNOTATIONS.unpin] === String(latest.revision)) return draft;
  const [own, hub, pins] = [revisions.read(latest), revisions.read(revisions.ofHubObjects()), latestPins(revisions)];
  const isBehind = own && (changedUnselected(input, own).size > 0 || lacksSource(input, own, draft));
  if (draft.content.digest === latest.pinnedOver && !isBehind) return { ...draft, content: withPinsOf(latest) };
  // Without both contents nothing says what was undone, so the hub's objects go out whole.
  return own && hub && pins ? keepPins(input, draft, { own, hub, pins }) : draft;
}

/** The draft that becomes a revision if it differs from the latest. `held`: the hub's objects may not make one now. */
export function applyUndo(input: UndoInput, draft: Draft, held: boolean): Draft {
  const { placement, revisions } = input;
  const [latest] = revisions.snapshots;
  const asked = undoTarget(revisions.snapshots, placement.metadata.annotations?.[ANNOTATIONS.undo]);
  if (asked) return { ...draft, content: goBack(input, asked) };
  const due = dueRollback(input);
  if (due) return { ...draft, content: goBack(input, due.stable, due.rollback) };
  if (held || latest?.spec.pinnedOver === undefined) return draft;
  // A preview shows the next revision without waiting for changes to settle.
  return withPins(input, input.others ? draft : { ...draft, unrevised: undefined }, latest);
}
