import {
  compareText,
  describePlacement,
  LABELS,
  listSome,
  PLACEMENT_BINDINGS,
  type PlacementBinding,
} from '@skein/common';
import { reportedStatus } from '../../fleet/placement-view.ts';
import { LiveReader, type Reader } from '../../fleet/reader.ts';
import { ownerOf } from '../../fleet/records.ts';
import type { Hub } from '../../shell/connection.ts';
import { deadline } from '../../shell/flags.ts';
import { Screen } from '../../shell/screen.ts';

/** The bindings on a cluster, of every namespace. */
export async function readClusterBindings(reader: Reader, cluster: string): Promise<PlacementBinding[]> {
  const bindings = await reader.list<PlacementBinding>(PLACEMENT_BINDINGS, {
    labelSelector: `${LABELS.cluster}=${cluster}`,
  });
  return bindings.sort((a, b) => compareText(ownerOf(a), ownerOf(b)));
}

/** Whether the binding still has objects on its cluster. A withdrawn binding stays as a record, and has none. */
export function holdsObjects(binding: PlacementBinding): boolean {
  return reportedStatus(binding).reason !== 'Withdrawn';
}

/** Shows progress until the chosen bindings have left the cluster. Returns those that remain at the timeout. */
export async function waitUntilGone(
  hub: Hub,
  cluster: string,
  timeoutMs: number,
  chosen: (binding: PlacementBinding) => boolean = () => true,
): Promise<string[]> {
  const reader = new LiveReader(hub.client);
  const screen = new Screen(process.stderr);
  let remaining: string[] = [];
  for await (const _ of reader.looks(deadline(timeoutMs))) {
    const bindings = (await readClusterBindings(reader, cluster)).filter(holdsObjects).filter(chosen);
    remaining = bindings.map((binding) => {
      const { reason, message = reason } = reportedStatus(binding);
      return `${describePlacement(ownerOf(binding))} (${message})`;
    });
    if (remaining.length === 0) break;
    screen.show([[`Waiting for ${listSome(remaining, 3)}`]]);
  }
  return remaining;
}
