import type { FleetView, MemberView, PlacementView, StatusView } from '../src/fleet/views.ts';

export interface Shown {
  placements: PlacementView[];
  clusters: MemberView[];
  /** The keys of the placements, and the names of the clusters, that a word of the filter is found in. */
  found: ReadonlySet<string>;
}

export function isProblem({ severity }: StatusView): boolean {
  return severity === 'bad' || severity === 'unknown';
}

/**
 * Keeps the rows and columns that the words lead to. A cell matches if each word is in its placement's name, or in its
 * cluster's name or a `label=value`. An empty cell counts only if the words name both its row and its column.
 */
function matching({ placements, clusters }: FleetView, words: readonly string[]): Shown {
  const wordsIn = (...texts: string[]): string[] =>
    words.filter((word) => texts.some((text) => text.toLowerCase().includes(word)));
  const columns = clusters.map(({ name, labels }) => ({
    name,
    has: wordsIn(name, ...Object.entries(labels).map((pair) => pair.join('='))),
  }));
  // A placement's key has a slash and a cluster's name has none, so one set can hold both.
  const [kept, found] = [new Set<string>(), new Set<string>()];
  const note = (id: string, has: readonly string[]): void => {
    if (has.length > 0) found.add(id);
    if (has.length === words.length) kept.add(id);
  };
  for (const { name, has } of columns) note(name, has);
  for (const { key, clusters: bindings, clustersOmitted } of placements) {
    const inRow = wordsIn(key);
    const placed = new Set(bindings.map(({ cluster }) => cluster));
    note(key, inRow);
    for (const { name, has } of clustersOmitted ? [] : columns) {
      const counts = placed.has(name) || (inRow.length > 0 && has.length > 0);
      if (counts && words.every((word) => inRow.includes(word) || has.includes(word))) kept.add(key).add(name);
    }
  }
  return {
    placements: placements.filter(({ key }) => kept.has(key)),
    clusters: clusters.filter(({ name }) => kept.has(name)),
    found,
  };
}

function withProblems({ placements, clusters, found }: Shown): Shown {
  const troubled = new Set(
    placements.flatMap((placement) => placement.clusters.filter(isProblem).map(({ cluster }) => cluster)),
  );
  return {
    placements: placements.filter((placement) => isProblem(placement) || placement.clusters.some(isProblem)),
    clusters: clusters.filter((cluster) => isProblem(cluster) || troubled.has(cluster.name)),
    found,
  };
}

export function narrow(fleet: FleetView, text: string, problemsOnly: boolean): Shown {
  const shown = matching(fleet, text.toLowerCase().split(/\s+/).filter(Boolean));
  return problemsOnly ? withProblems(shown) : shown;
}
