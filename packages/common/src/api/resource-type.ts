import type { KubeObject } from '@skein/kube';
import { list, object, oneOf, optional, text, toggle, type KindDefinition, type Static } from './schema.ts';

const PRESENCES = ['Present', 'NotPresent', 'VersionNotServed', 'Unknown'] as const;

const clusterPresence = object('The type on one cluster.', {
  name: text('The MemberCluster.'),
  state: oneOf('Unknown means that the cluster is offline or its discovery fails.', PRESENCES),
  versions: optional(list('The versions that it serves.', text('A version.'))),
});

const status = object('Where the type is served.', {
  group: text('The API group; empty for the core group.'),
  kind: text('The kind.'),
  versions: list('The versions that placements send.', text('A version.')),
  overall: oneOf('Over all member clusters.', ['PresentInAllClusters', 'NotPresentInAllClusters', 'Unknown']),
  hub: oneOf('On the hub.', PRESENCES),
  summary: text('The clusters that lack it, in brief.'),
  clusters: list('Up to 1,000 clusters by name. When there are more, those with a problem are kept.', clusterPresence),
  truncated: optional(toggle('Not every cluster is listed.')),
});

export const resourceTypeDefinition: KindDefinition = {
  description: 'Where a type that some placement selects is served. The hub writes it.',
  status,
  columns: [
    ['Kind', 'string', '.status.kind'],
    ['Hub', 'string', '.status.hub'],
    ['Overall', 'string', '.status.overall'],
    ['Clusters', 'string', '.status.summary'],
  ],
};

export interface ResourceType extends KubeObject {
  status?: Static<typeof status>;
}
export type Presence = (typeof PRESENCES)[number];
