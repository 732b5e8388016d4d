import { oneLine, paint, printable, textOf, type Text } from './terminal.ts';

export type Line = Text[];
export type Cell = Text | number | undefined;

const GAP = 3;

function toText(cell: Cell): Text {
  if (cell === undefined || cell === '') return '-';
  if (typeof cell === 'object') return paint(cell.tone, printable(oneLine(cell.text)));
  return printable(oneLine(String(cell)));
}

/** Columns as kubectl prints them. A cell stays on its line; an empty one is `-`, so that `awk` can count. */
export function table(headings: readonly string[], rows: readonly (readonly Cell[])[]): Line[] {
  const cells = [headings.map((heading): Text => paint('strong', heading)), ...rows.map((row) => row.map(toText))];
  const widths = headings.map((_, i) => cells.reduce((most, row) => Math.max(most, textOf(row[i] ?? '').length), 0));
  return cells.map((row) =>
    row.flatMap((cell, i) =>
      i === row.length - 1 ? [cell] : [cell, ' '.repeat((widths[i] ?? 0) - textOf(cell).length + GAP)],
    ),
  );
}

/** How long ago, as kubectl's AGE column has it: `45s`, `12m`, `5h`, `3d`. */
export function age(time: string | undefined, nowMs: number = Date.now()): string | undefined {
  const seconds = Math.max(0, Math.floor((nowMs - Date.parse(time ?? '')) / 1000));
  if (Number.isNaN(seconds)) return undefined;
  if (seconds < 120) return `${seconds}s`;
  if (seconds < 7200) return `${Math.floor(seconds / 60)}m`;
  return seconds < 172_800 ? `${Math.floor(seconds / 3600)}h` : `${Math.floor(seconds / 86_400)}d`;
}
