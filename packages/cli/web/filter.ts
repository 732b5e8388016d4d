import type { FleetView, MemberView, PlacementView } from '../src/fleet/views.ts';

export interface Shown {
  placements: PlacementView[];
  clusters: MemberView[];
}

/**
 * Filters the grid. A word that matches a placement filters the rows. Any other filters the columns, by name or
 * `label=value`.
 */
export function narrow(fleet: FleetView, text: string, problemsOnly: boolean): Shown {
  let { placements, clusters } = fleet;
  for (const word of text.toLowerCase().split(/\s+/).filter(Boolean)) {
    const rows = placements.filter(({ key }) => key.includes(word));
    const has = ({ name, labels }: MemberView): boolean =>
      [name, ...Object.entries(labels).map((pair) => pair.join('='))].some((part) => part.toLowerCase().includes(word));
    if (rows.length > 0) placements = rows;
    else clusters = clusters.filter(has);
  }
  if (!problemsOnly) return { placements, clusters };
  const isProblem = ({ severity }: { severity: string }): boolean => severity === 'bad' || severity === 'unknown';
  const troubled = new Set(
    placements.flatMap((placement) => placement.clusters.filter(isProblem).map(({ cluster }) => cluster)),
  );
  return {
    placements: placements.filter((placement) => isProblem(placement) || placement.clusters.some(isProblem)),
    clusters: clusters.filter((cluster) => isProblem(cluster) || troubled.has(cluster.name)),
  };
}
