import { counted, describePlacement, listSome, truncate } from '@skein/common';
import { bySeverity, painted } from '../../fleet/severity.ts';
import type {
  BindingView,
  CheckView,
  FleetView,
  MemberView,
  ObjectView,
  PlacementView,
  StatusView,
} from '../../fleet/views.ts';
import { age, table, type Cell, type Line } from '../../shell/table.ts';
import { oneLine, paint } from '../../shell/terminal.ts';
import { stageLines } from '../rollout/stages.ts';
import { fold } from './fold.ts';

export interface Layout {
  wide?: boolean;
  all?: boolean;
  /** The status is out of date, so nobody knows whether a cluster is still in contact. */
  old?: boolean;
}

type Column<T> = [heading: string, cell: (row: T) => Cell, shown?: boolean];

const MESSAGE_WIDTH = 70;

function columns<T extends StatusView>(
  rows: readonly T[],
  layout: Layout,
  all: Column<T>[],
  stateOf = (row: T) => row.reason,
): Line[] {
  const wanted = all.filter(([, , shown = true]) => shown);
  const { shown, rest } = fold(rows, stateOf, layout.all);
  const cells = shown.map((row) => wanted.map(([, cell]) => cell(row)));
  return [
    ...table(
      wanted.map(([heading]) => heading),
      cells,
    ),
    ...rest,
  ];
}

function messageColumn<T extends StatusView>(rows: readonly T[], { wide }: Layout): Column<T> {
  const text = ({ severity, message = '' }: T): string => (severity === 'good' ? '' : message);
  return ['MESSAGE', (row) => (wide ? text(row) : truncate(text(row), MESSAGE_WIDTH)), rows.some(text)];
}

function contact({ lastContact, severity }: StatusView & { lastContact?: string }, { old }: Layout): Cell {
  if (lastContact) return `${age(lastContact)} ago`;
  return old || severity === 'unknown' ? 'unknown' : 'now';
}

function shortKey(key: string): string {
  return key.startsWith('/') ? `clusterplacement${key}` : key;
}

/** Formats a count out of the selected objects. The last count of an unreachable cluster is not shown as current. */
function share(count: number, { selected, severity }: BindingView): string {
  return `${severity === 'unknown' ? '?' : count}/${selected}`;
}

function bindingColumns<T extends BindingView>(rows: readonly T[], layout: Layout): Column<T>[] {
  return [
    ['STAGE', (row) => row.stage, rows.some((row) => row.stage)],
    ['STATUS', (row) => painted(row)],
    ['REVISION', (row) => row.revision],
    ['APPLIED', (row) => share(row.synchronized, row)],
    ['AVAILABLE', (row) => share(row.available, row)],
    ['DRIFTED', (row) => row.drifted],
    ['LAST CONTACT', (row) => contact(row, layout)],
    messageColumn(rows, layout),
  ];
}

function memberLines(clusters: readonly MemberView[], layout: Layout): Line[] {
  const { wide = false } = layout;
  const status = (row: MemberView): string => [row.reason, ...row.marks].join(',');
  const lagging = (row: MemberView): boolean => row.severity === 'good' && row.availablePlacements < row.placements;
  return columns(
    clusters,
    layout,
    [
      ['CLUSTER', (row) => row.name],
      ['STATUS', (row) => painted(row, status(row))],
      ['PLACEMENTS', (row) => `${row.availablePlacements}/${row.placements}`],
      ['DRIFTED', (row) => row.drifted],
      ['KUBERNETES', (row) => row.kubernetesVersion, clusters.some((row) => row.kubernetesVersion)],
      ['LAST CONTACT', (row) => contact(row, layout)],
      ['AGENT', (row) => row.agentVersion, wide],
      ['NODES', (row) => row.nodes, wide],
      ['ORPHANS', (row) => row.orphans ?? 0, wide || clusters.some((row) => row.orphans)],
      [
        'LABELS',
        (row) =>
          Object.entries(row.labels)
            .map((pair) => pair.join('='))
            .join(','),
        wide,
      ],
    ],
    (row) => `${status(row)}${lagging(row) ? ' with a Placement not available' : ''}`,
  );
}

export function fleetLines({ namespace, clusters, placements }: FleetView, layout: Layout): Line[] {
  const none = namespace ? `No Placements in namespace ${namespace}. -A looks in all namespaces.` : 'No Placements.';
  const placementTable = columns(placements, layout, [
    ['PLACEMENT', (row) => shortKey(row.key)],
    ['STATUS', (row) => painted(row)],
    ['REVISION', (row) => row.revision],
    ['OBJECTS', (row) => row.objects],
    ['CLUSTERS', (row) => `${row.availableClusters}/${row.scheduledClusters}`],
    ['AGE', (row) => age(row.createdAt)],
    messageColumn(placements, layout),
  ]);
  return [
    ...(clusters.length > 0
      ? memberLines(clusters, layout)
      : [['No clusters. "kubectl skein token create" lets one join.']]),
    [],
    ...(placements.length > 0 ? placementTable : [[none]]),
  ];
}

function checkLines(checks: readonly CheckView[], layout: Layout): Line[] {
  return columns(checks.toSorted(bySeverity), layout, [
    ['CHECK', (row) => row.name],
    ['CLUSTER', (row) => row.cluster],
    ['REVISION', (row) => row.revision],
    ['RESULT', (row) => painted(row)],
    ['VALUE', (row) => row.value],
    ['BOUNDS', (row) => row.bounds],
    messageColumn(checks, layout),
  ]);
}

export function placementLines(view: PlacementView, layout: Layout): Line[] {
  const revision = view.revision ? `revision ${view.revision}` : 'no revision';
  const reach = `available on ${view.availableClusters} of ${counted(view.scheduledClusters, 'cluster')}`;
  const lines: Line[] = [
    [
      paint('strong', describePlacement(view.key)),
      ': ',
      painted(view),
      `, ${revision}, ${counted(view.objects, 'object')}, ${reach}`,
    ],
  ];
  if (view.severity !== 'good' && view.message) lines.push([oneLine(view.message)]);
  if (view.pinned)
    lines.push([], ['Pinned by an undo or a rollback:'], ...view.pinned.map((name) => [`  ${oneLine(name)}`]));
  if (view.stages.length > 1) lines.push([], ...stageLines(view.stages));
  if (view.clusters.length > 0) {
    lines.push(
      [],
      ...columns(view.clusters, layout, [['CLUSTER', (row) => row.cluster], ...bindingColumns(view.clusters, layout)]),
    );
  }
  const checks = view.clusters.flatMap((row) => row.checks ?? []);
  if (checks.length > 0) lines.push([], ...checkLines(checks, layout));
  const notChosen = view.notChosen.map(({ reason, count, clusters }): Line => [
    paint(
      'faint',
      `Not chosen (${reason}): ${count > clusters.length ? counted(count, 'cluster') : listSome(clusters)}`,
    ),
  ]);
  return notChosen.length > 0 ? [...lines, [], ...notChosen] : lines;
}

/** One cluster, and each placement on it. The fleet holds only that cluster. */
export function clusterLines({ clusters, placements }: FleetView, layout: Layout): Line[] {
  const rows = placements.flatMap(({ key, clusters: bindings }) => bindings.map((binding) => ({ ...binding, key })));
  const placed = columns(rows, layout, [['PLACEMENT', (row) => shortKey(row.key)], ...bindingColumns(rows, layout)]);
  return [...memberLines(clusters, layout), [], ...(rows.length > 0 ? placed : [['Nothing is placed on it.']])];
}

export function objectLines(rows: readonly ObjectView[], layout: Layout): Line[] {
  return columns(rows, layout, [
    ['CLUSTER', (row) => row.cluster],
    ['PLACEMENT', (row) => shortKey(row.placement)],
    ['STATUS', (row) => painted(row)],
    ['REVISION', (row) => row.revision],
    ['HEALTH', (row) => row.health],
    [
      'DRIFT',
      (row) =>
        row.drift.length > 0
          ? listSome(
              row.drift.map(({ path }) => path),
              layout.wide ? 20 : 2,
            )
          : 'none',
    ],
    ['LAST CONTACT', (row) => contact(row, layout)],
    messageColumn(rows, layout),
  ]);
}
