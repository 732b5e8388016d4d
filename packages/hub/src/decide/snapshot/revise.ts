import {
  generatedName,
  MAX_LAST_COUNTS,
  RESOURCE_SNAPSHOTS,
  type Placement,
  type ResourceSnapshot,
} from '@skein/common';
import { nameKey } from '@skein/kube';
import { restartsForConfig } from '../../model/config-restarts.ts';
import { MemoTable } from '../../model/memoize.ts';
import { newRecord } from '../../model/records.ts';
import type { Content } from '../../model/revision.ts';
import type { Draft, Selection } from '../../model/selection.ts';
import { PLANNING } from '../../model/timing.ts';
import type { Works } from '../../model/works.ts';
import { extendAncestry, mergeAncestries } from './ancestry.ts';
import { nextRevision } from './next-revision.ts';
import { SNAPSHOT_FORMAT, type Revisions } from './revisions.ts';
import { changeOf, isSameChange, maybeSameChange } from './same-change.ts';

export interface ReviseInput {
  placement: Placement;
  draft: Draft;
  revisions: Revisions;
  /** What clusters were last sent. */
  sent: readonly Works[];
  /** The highest number of any revision under this placement's name, also of an earlier placement. */
  highestRevision: number;
  /** The name of the last snapshot that this leader is sure to have stored. */
  madeSnapshot?: string | undefined;
  /** Used if the revision starts a timeline. */
  newTimeline: string;
  nowMs: number;
}

export interface Revised {
  /** The next revision. */
  snapshot?: ResourceSnapshot;
  /** A revision is due, but not before this time. */
  settlesAtMs?: number | undefined;
}

/** By draft, then by snapshot name, so that a revision is not read again for every plan. */
const comparisons = new MemoTable<Content, boolean>();

function hasSameChange({ draft, revisions }: ReviseInput, snapshot: ResourceSnapshot | undefined): boolean {
  if (!snapshot) return false;
  const { content, selection } = draft;
  if (snapshot.spec.digest === content.digest) return true;
  if (!maybeSameChange(snapshot, content, selection)) return false;
  const { name } = snapshot.metadata;
  const revision = comparisons.get(content, name) === undefined && revisions.get(name);
  if (revision) comparisons.set(content, name, isSameChange(revision, content, selection));
  return comparisons.get(content, name) ?? false;
}

/** The next revision's content, if one is due. Dependencies that come and go with clusters are no change of the user's. */
function dueContent(input: ReviseInput): Content | undefined {
  const { draft, revisions } = input;
  const [latest, twin] = revisions.snapshots;
  const content = nextRevision(revisions.snapshots, draft.content);
  if (!latest || content !== draft.content || content.undoneTo !== undefined) return content;
  const continues = twin?.spec.revision !== latest.spec.revision && hasSameChange(input, latest);
  return continues ? { ...content, continues: changeOf(latest) } : content;
}

function toSnapshot(input: ReviseInput, content: Content): ResourceSnapshot {
  const { metadata } = input.placement;
  const [key, placementUid] = [nameKey(metadata), metadata.uid ?? ''];
  const { snapshots } = input.revisions;
  const [parent] = snapshots;
  // Numbers continue from those of a restored history too, so that no two snapshots have the same one.
  const revision = (parent?.spec.revision ?? input.highestRevision) + 1;
  const twins = snapshots.filter(({ spec }) => spec.revision === parent?.spec.revision);
  const ancestry = extendAncestry(
    mergeAncestries(twins.map(({ spec }) => spec.ancestry)),
    revision,
    twins.length === 1 && parent?.metadata.name === input.madeSnapshot,
    input.newTimeline,
  );
  const name = generatedName(
    [metadata.name.slice(0, 40), String(revision)],
    [key, placementUid, ancestry[0]?.timeline ?? '', String(revision)],
  );
  return {
    ...newRecord(RESOURCE_SNAPSHOTS, key, name),
    spec: { format: SNAPSHOT_FORMAT, placementUid, revision, ancestry, ...content },
  };
}

/** Whether the draft becomes a revision now. */
export function revise(input: ReviseInput): Revised {
  const { placement, draft, sent, nowMs } = input;
  const content = dueContent(input);
  if (!content) return {};
  // Where config restarts pods, a ConfigMap and an image that are applied together must not roll them twice.
  const settles = (placement.spec.rollout ?? content.steps) !== undefined || restartsForConfig(placement);
  if (draft.unrevised && settles && content.undoneTo === undefined) {
    const { firstAtMs, lastAtMs } = draft.unrevised;
    const settlesAtMs = Math.min(lastAtMs + PLANNING.settleMs, firstAtMs + PLANNING.maxSettleMs);
    if (settlesAtMs > nowMs) return { settlesAtMs };
  }
  const snapshot = toSnapshot(input, { ...content, lastCounts: lastCounts(draft.selection, sent) });
  // An undo takes no account of the latest changes, and pins alter what must be watched. So both need another plan.
  const again = content.undoneTo !== undefined || content.hubObjects?.unselected !== undefined;
  return { snapshot, settlesAtMs: again ? nowMs : undefined };
}

/** The totals of the objects that clusters were sent shares of, and that the selection no longer divides. */
function lastCounts(selection: Selection, sent: readonly Works[]): ResourceSnapshot['spec']['lastCounts'] {
  const totals = new Map<string, number>();
  for (const { differences } of sent.values().flatMap((works) => works.values())) {
    for (const { key, of } of differences.values())
      if (of !== undefined && !selection.divided.has(key)) totals.set(key, of);
  }
  const counts = [...totals].slice(0, MAX_LAST_COUNTS).map(([key, replicas]) => ({ key, replicas }));
  return counts.length > 0 ? counts : undefined;
}
