import { ANNOTATIONS, describeObject, describePlacement, type Placement, type ResourceSnapshot } from '@skein/common';
import { editPlacement } from '../../fleet/edit.ts';
import { directReader, LiveReader } from '../../fleet/reader.ts';
import { ifPermitted, readPlacement, readSnapshots } from '../../fleet/records.ts';
import { Shards } from '../../fleet/shards.ts';
import { confirm } from '../../shell/confirm.ts';
import type { Hub } from '../../shell/connection.ts';
import { AnswerIsNo, invalid } from '../../shell/exit.ts';
import { deadline } from '../../shell/flags.ts';
import { note, print, warn } from '../../shell/output.ts';

interface Options {
  toRevision?: number;
  yes?: boolean;
  timeout: number;
}

/** Asks for confirmation if the undo removes objects that were added after the target revision. */
async function confirmRemovals(
  hub: Hub,
  placement: Placement,
  latest: ResourceSnapshot,
  wanted: ResourceSnapshot,
  options: Options,
): Promise<void> {
  const changes = await new Shards(hub.client).changes(latest, wanted).catch(ifPermitted);
  if (changes?.removed.length === 0 || placement.spec.sync?.whenRemoved === 'Keep') return;
  const { revision, objects } = wanted.spec;
  if (changes) note(`Revision ${revision} lacks these, so they are removed from the clusters:`);
  else
    note(
      `Objects that revision ${revision} lacks are removed from the clusters. You may not read which: it has ${objects}, and the latest ${latest.spec.objects}.`,
    );
  for (const key of changes?.removed ?? []) note(`  ${describeObject(key)}`);
  await confirm(`Go back to revision ${revision}?`, options);
}

/** Waits until the placement's status has moved on, so that a `rollout status` after this command is about its revision. */
export async function nextRevision(
  hub: Hub,
  key: string,
  from: number,
  timeoutMs: number,
): Promise<ResourceSnapshot | undefined> {
  const reader = new LiveReader(hub.client);
  for await (const _ of reader.looks(deadline(timeoutMs))) {
    const placement = await readPlacement(reader, key);
    if ((placement.status?.revision ?? 0) <= from) continue;
    return (await readSnapshots(directReader(hub.client), placement)).find(({ spec }) => spec.revision > from);
  }
  return undefined;
}

/** `snapshots` is oldest first. */
function whyMissing(who: string, revision: number, snapshots: readonly ResourceSnapshot[]): string {
  const kept = `it keeps: ${snapshots.map(({ spec }) => spec.revision).join(', ')}`;
  if (revision < 1) return `${who} has no earlier revision (${kept})`;
  if (revision > (snapshots.at(-1)?.spec.revision ?? 0)) return `${who} has no revision ${revision} (${kept})`;
  return (
    `${who} has no revision ${revision} any more (${kept}). Old revisions are dropped past spec.revisionHistoryLimit, ` +
    "or past the hub's --history-bytes-per-placement or --history-bytes. Name a kept one with --to-revision, or apply the earlier objects again."
  );
}

export async function undo(hub: Hub, key: string, options: Options): Promise<void> {
  const reader = directReader(hub.client);
  const who = describePlacement(key);
  const placement = await readPlacement(reader, key);
  const snapshots = await readSnapshots(reader, placement);
  const latest = snapshots.at(-1);
  if (!latest) throw invalid(`${who} has no revision yet`);
  const from = latest.spec.revision;
  const failed = latest.spec.rollback?.revision;
  if (options.toRevision === undefined && failed === from - 1)
    throw invalid(
      `${who} has rolled back from revision ${failed} already. Name a revision with --to-revision, or try that one again with "rollout unpin".`,
    );
  // If the previous revision is gone, do not fall back to an older one. That would undo more than was asked.
  const to = options.toRevision ?? from - 1;
  const wanted = snapshots.findLast(({ spec }) => spec.revision === to);
  if (!wanted) throw invalid(whyMissing(who, to, snapshots));
  if (wanted.spec.digest === latest.spec.digest) return print(`${who} already has the content of revision ${to}`);
  await confirmRemovals(hub, placement, latest, wanted, options);

  await editPlacement(hub.client, key, () => ({ annotations: { [ANNOTATIONS.undo]: `${from}/${to}` } }));
  const made = await nextRevision(hub, key, from, options.timeout);
  if (!made) {
    const kept = await readSnapshots(reader, placement);
    if (!kept.some(({ spec }) => spec.revision === to)) throw new AnswerIsNo(whyMissing(who, to, kept));
    throw new AnswerIsNo(
      'Timed out: the undo is stored, and the hub has not acted on it yet. "kubectl skein check" tells whether one leads.',
    );
  }
  if (made.spec.undoneTo !== to)
    throw new AnswerIsNo(
      `A change made revision ${made.spec.revision} first, so nothing was undone. Look again with "rollout history".`,
    );
  print(`${who} rolled back: revision ${made.spec.revision} has the content of revision ${to}`);
  if (made.spec.pinnedOver)
    note("The hub's objects are unchanged. Each one that differs stays pinned until it changes there.");
  if (placement.spec.paused) warn('it is paused, so no cluster changes until "rollout resume"');
}
