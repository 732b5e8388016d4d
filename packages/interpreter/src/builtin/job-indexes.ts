// An Indexed Job lists its indexes as text, such as `1,3-5`.

type Range = [first: number, last: number];

function parse(text: unknown): Range[] {
  if (typeof text !== 'string') return [];
  return [...text.matchAll(/(\d+)(?:-(\d+))?/g)].map(([, first, last]) => [Number(first), Number(last ?? first)]);
}

/** The indexes below `limit` that at least `needed` of the lists hold. */
export function indexesIn(lists: readonly unknown[], needed: number, limit: number): string {
  const steps = new Map<number, number>();
  for (const [first, last] of lists.flatMap(parse)) {
    if (first >= limit) continue;
    const end = Math.min(last + 1, limit);
    steps.set(first, (steps.get(first) ?? 0) + 1);
    steps.set(end, (steps.get(end) ?? 0) - 1);
  }
  const ranges: string[] = [];
  let depth = 0;
  let start: number | undefined;
  for (const [index, step] of [...steps].sort(([a], [b]) => a - b)) {
    depth += step;
    if (depth >= needed) start ??= index;
    else if (start !== undefined) {
      ranges.push(start === index - 1 ? `${start}` : `${start}-${index - 1}`);
      start = undefined;
    }
  }
  return ranges.join(',');
}
