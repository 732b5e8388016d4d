import { ANNOTATIONS, describePlacement } from '@skein/common';
import { editPlacement } from '../../fleet/edit.ts';
import { pinnedNames } from '../../fleet/placement-view.ts';
import { directReader } from '../../fleet/reader.ts';
import { readPlacement, readSnapshots } from '../../fleet/records.ts';
import { confirm } from '../../shell/confirm.ts';
import type { Hub } from '../../shell/connection.ts';
import { AnswerIsNo } from '../../shell/exit.ts';
import { note, print } from '../../shell/output.ts';
import { nextRevision } from './undo.ts';

export async function unpin(hub: Hub, key: string, options: { yes?: boolean; timeout: number }): Promise<void> {
  const reader = directReader(hub.client);
  const who = describePlacement(key);
  const placement = await readPlacement(reader, key);
  const latest = (await readSnapshots(reader, placement)).at(-1)?.spec;
  if (latest?.pinnedOver === undefined) return print(`${who} has nothing pinned`);
  for (const name of pinnedNames(placement.status ?? {}) ?? []) note(`Pinned: ${name}`);
  await confirm("Roll out the hub's objects as they are, with what was undone?", options);

  // An agent remembers that a hook has failed, and runs the same one again only for a new retry.
  const annotations = { [ANNOTATIONS.unpin]: String(latest.revision), [ANNOTATIONS.retry]: new Date().toISOString() };
  await editPlacement(hub.client, key, () => ({ annotations }));
  const made = await nextRevision(hub, key, latest.revision, options.timeout);
  if (!made)
    throw new AnswerIsNo(
      'Timed out: the request is stored, and the hub has not acted on it yet. "kubectl skein why" tells why.',
    );
  if (made.spec.pinnedOver !== undefined)
    throw new AnswerIsNo(`A change made revision ${made.spec.revision} first, so its pins hold. Run this again.`);
  print(`${who} unpinned: revision ${made.spec.revision} has the hub's objects`);
}
