// A `copy` in a JSON Patch is the one change whose result can be far larger than its text.
import type { Override } from '@skein/common';
import { splitPointer } from '@skein/kube';
import { memoize } from '../../model/memoize.ts';

/** About the size at which a copy fails. */
const MOST_BYTES = 8 * 1024 * 1024;
/** Paths that agree in this many steps count as the same. */
const STEPS = 8;

/** The path and each of its parents, from the root down. Items move within a list, so all of its places are one. */
function pathsDownTo(pointer: string): string[] {
  // With a variable in it, it may lead anywhere.
  const steps = splitPointer(pointer.includes('${') ? '' : pointer)
    .slice(0, STEPS)
    .map((step) => (/^(\d+|-)$/.test(step) ? '-' : step));
  return Array.from({ length: steps.length + 1 }, (_, length) => steps.slice(0, length).join('/'));
}

/** For each override, and each of its copies: whether that may copy what an earlier one has copied. */
export const copiesOf = memoize((overrides: readonly Override[]): boolean[][] => {
  const [written, aboveWritten] = [new Set<string>(), new Set<string>()];
  return overrides.map(({ jsonPatch = [] }) =>
    jsonPatch.flatMap(({ op, from = '', path }) => {
      if (op !== 'copy' && op !== 'move') return [];
      const [source, target] = [pathsDownTo(from), pathsDownTo(path)];
      const again = source.some((each) => written.has(each)) || aboveWritten.has(source.at(-1) ?? '');
      if (op === 'move' && !again) return [];
      written.add(target.at(-1) ?? '');
      for (const each of target) aboveWritten.add(each);
      return op === 'copy' ? again : [];
    }),
  );
});

/** The most that copies have added to an object of `bytes` after these, given what earlier ones added. */
export function afterCopies(copies: readonly boolean[], bytes: number, copiedBytes: number): number {
  return copies.reduce((copied, again) => Math.min(copied + bytes + (again ? copied : 0), MOST_BYTES), copiedBytes);
}
