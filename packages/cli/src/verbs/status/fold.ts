import type { Line } from '../../shell/table.ts';
import { paint } from '../../shell/terminal.ts';

const FOLD_ABOVE = 30;
const KEPT_OF_EACH = 5;

export interface Folded<T> {
  shown: T[];
  /** Lines that count the rows left out. Empty if none were. */
  rest: Line[];
}

/** Keeps a long table to a screen: the first few rows of each state stay, so a common fault cannot hide a rare one. */
export function fold<T>(rows: readonly T[], stateOf: (row: T) => string, all: boolean | undefined): Folded<T> {
  if (all || rows.length <= FOLD_ABOVE) return { shown: [...rows], rest: [] };
  const groups = [...Map.groupBy(rows, stateOf)];
  const kept = new Set(groups.flatMap(([, group]) => group.slice(0, KEPT_OF_EACH)));
  const counts = groups
    .filter(([, group]) => group.length > KEPT_OF_EACH)
    .map(([state, group]) => `${group.length - KEPT_OF_EACH} ${state}`);
  const rest = `… and ${rows.length - kept.size} more: ${counts.join(', ')}. --all lists them.`;
  return { shown: rows.filter((row) => kept.has(row)), rest: counts.length > 0 ? [[paint('faint', rest)]] : [] };
}
