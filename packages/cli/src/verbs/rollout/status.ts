import { counted, describePlacement, type Placement } from '@skein/common';
import { findCondition, sleep } from '@skein/kube';
import { FreshnessPoll } from '../../fleet/freshness-poll.ts';
import { freshnessWarning } from '../../fleet/freshness.ts';
import { placementView, unobserved } from '../../fleet/placement-view.ts';
import { LiveReader } from '../../fleet/reader.ts';
import { placementWords, readPlacement } from '../../fleet/records.ts';
import { painted } from '../../fleet/severity.ts';
import type { PlacementView } from '../../fleet/views.ts';
import type { Hub } from '../../shell/connection.ts';
import { AnswerIsNo } from '../../shell/exit.ts';
import { deadline } from '../../shell/flags.ts';
import { print } from '../../shell/output.ts';
import { Screen } from '../../shell/screen.ts';
import type { Line } from '../../shell/table.ts';
import { oneLine, paint } from '../../shell/terminal.ts';
import { adviceFor } from '../why/wording.ts';
import { stageLines } from './stages.ts';

/** A change to an object leaves the placement's generation alone. The hub gets this long to notice one made just now. */
const NOTICE_MS = 1000;

/** Whether the rollout has ended. A status from before the latest spec or undo counts as still going. */
export function outcomeOf(placement: Placement): 'done' | 'stalled' | 'going' {
  const is = (type: string): boolean => findCondition(placement.status?.conditions, type)?.status === 'True';
  if (unobserved(placement)) return 'going';
  if (is('Stalled')) return 'stalled';
  return is('Ready') ? 'done' : 'going';
}

function progressLines(view: PlacementView, warning: string | undefined): Line[] {
  const reach = `available on ${view.availableClusters} of ${counted(view.scheduledClusters, 'cluster')}`;
  const advice = ['Paused', 'AwaitingApproval'].includes(view.reason) && adviceFor(view.reason, view.key);
  return [
    ...(warning ? [[paint('busy', warning)]] : []),
    [
      `Revision ${view.revision ?? 1} is ${reach}. `,
      painted(view),
      view.message && view.severity !== 'good' ? `: ${oneLine(view.message)}` : '',
    ],
    ...(view.stages.length > 1 ? stageLines(view.stages) : []),
    ...(advice ? [[advice]] : []),
  ];
}

export async function rolloutStatus(
  { client }: Hub,
  key: string,
  options: { watch: boolean; timeout: number },
): Promise<void> {
  const who = describePlacement(key);
  const why = `"kubectl skein why ${placementWords(key)}" says more.`;
  const reader = new LiveReader(client);
  const screen = new Screen(process.stderr);
  if (outcomeOf(await readPlacement(reader, key)) !== 'going') await sleep(NOTICE_MS);
  let poll: FreshnessPoll | undefined;
  for await (const _ of reader.looks(deadline(options.timeout))) {
    poll ??= await FreshnessPoll.start(client, reader);
    const placement = await readPlacement(reader, key);
    const freshness = screen.redraws ? poll.current : poll.lastChange;
    const view = placementView(placement, [], new Map());
    screen.show(progressLines(view, freshnessWarning(freshness)));
    // With no leading hub the status may not reflect a change to the objects, so keep waiting.
    const outcome = freshness.state === 'Old' ? 'going' : outcomeOf(placement);
    if (outcome === 'done')
      return print(
        `${who} rolled out: revision ${view.revision} is available on ${counted(view.availableClusters, 'cluster')}`,
      );
    if (outcome === 'stalled') throw new AnswerIsNo(`${who} has stalled. ${why}`);
    if (!options.watch) throw new AnswerIsNo(`${who} is not rolled out yet.`);
  }
  throw new AnswerIsNo(`Timed out: ${who} is not rolled out yet. ${why}`);
}
