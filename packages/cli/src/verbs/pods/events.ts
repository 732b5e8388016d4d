import { compareText, LABELS } from '@skein/common';
import { EVENTS, type KubeObject } from '@skein/kube';
import { note, printObjects, printTable, type DataFormat } from '../../shell/output.ts';
import { age } from '../../shell/table.ts';
import { paint } from '../../shell/terminal.ts';
import type { Scope, ScopeFlags } from './scope.ts';

export interface EventsFlags extends ScopeFlags {
  warnings?: boolean;
  output?: DataFormat;
}

interface Event extends KubeObject {
  involvedObject: { kind?: string; name?: string };
  type?: string;
  reason?: string;
  message?: string;
  count?: number;
  lastTimestamp?: string | null;
  eventTime?: string | null;
  series?: { count?: number; lastObservedTime?: string };
}

function lastSeen({ series, lastTimestamp, eventTime, metadata }: Event): string {
  return series?.lastObservedTime ?? lastTimestamp ?? eventTime ?? metadata.creationTimestamp ?? '';
}

export async function printEvents(scope: Scope, { warnings, output }: EventsFlags): Promise<void> {
  const events = (await scope.list<Event>(EVENTS))
    .filter(({ type }) => !warnings || type !== 'Normal')
    .sort((a, b) => compareText(lastSeen(a), lastSeen(b)));
  if (output) return printObjects(events, output);
  if (events.length === 0) return note('No Events were found. A cluster keeps them for an hour by default.');
  const rows = events.map((event) => {
    const { metadata, involvedObject, type = '', reason, message = '' } = event;
    const cluster = metadata.labels?.[LABELS.cluster];
    return [
      ...(scope.namespace ? [] : [metadata.namespace]),
      age(lastSeen(event)),
      event.series?.count ?? event.count ?? 1,
      cluster ?? '(hub)',
      type === 'Normal' ? type : paint('bad', type),
      reason,
      `${involvedObject.kind?.toLowerCase()}/${involvedObject.name}`,
      message.replace(`[${cluster}] `, ''),
    ];
  });
  printTable(
    [...(scope.namespace ? [] : ['NAMESPACE']), 'AGE', 'COUNT', 'CLUSTER', 'TYPE', 'REASON', 'OBJECT', 'MESSAGE'],
    rows,
  );
}
