import { API_VERSION, type PlacedResource, type Placement, type PlacementSpec } from '@skein/common';
import { invalid } from '../../shell/exit.ts';

export interface PlaceOptions {
  helmRelease?: string;
  all?: boolean;
  name?: string;
  kind?: string;
  clusters?: string[];
  clusterLabels?: Record<string, string>;
  canary?: string[];
  dependsOn?: string[];
}

/** What is to be placed. */
export interface Subject {
  name: string;
  clusterWide: boolean;
  /** Unset for a whole namespace. */
  resources: PlacedResource[] | undefined;
  /** Something that the user should know about the choice. */
  remark?: string | undefined;
}

export function parseLabels(text: string): Record<string, string> {
  const pairs = text.split(',').map((pair) => {
    const [, key, value] = /^\s*([\w./-]+)\s*==?\s*([\w.-]*)\s*$/.exec(pair) ?? [];
    if (key === undefined || value === undefined) throw new Error('Write KEY=VALUE, with commas between several.');
    return [key, value] as const;
  });
  return Object.fromEntries(pairs);
}

function dependency(word: string): NonNullable<PlacementSpec['dependsOn']>[number] {
  const [, type, name] = /^(?:((?:cluster)?placement)s?\/)?([^/]+)$/i.exec(word) ?? [];
  if (name === undefined) throw invalid(`--depends-on ${word} names no placement: write NAME or clusterplacement/NAME`);
  if (type === undefined) return { name };
  return { kind: type.toLowerCase() === 'placement' ? 'Placement' : 'ClusterPlacement', name };
}

export function placementFor(
  { name, clusterWide, resources }: Subject,
  namespace: string,
  options: PlaceOptions,
): Placement {
  const { clusters: names, clusterLabels, canary, dependsOn } = options;
  const outside = canary?.find((cluster) => names && !names.includes(cluster));
  if (outside) throw invalid(`the canary ${outside} is not among --clusters`);
  const clusters = { ...(names && { names }), ...(clusterLabels && { selector: { matchLabels: clusterLabels } }) };
  return {
    apiVersion: API_VERSION,
    kind: clusterWide ? 'ClusterPlacement' : 'Placement',
    metadata: { name: options.name ?? name, ...(!clusterWide && { namespace }) },
    spec: {
      ...(resources && { resources }),
      ...(dependsOn && { dependsOn: dependsOn.map(dependency) }),
      ...((names ?? clusterLabels) && { clusters }),
      ...(canary && { rollout: { stages: [{ name: 'canary', clusters: { names: canary }, approval: 'Manual' }] } }),
    },
  };
}
