import type { KubeObject } from '@skein/kube';
import { hubObjects, rollback } from './rollback.ts';
import { count, list, object, optional, rules, text, toggle, type KindDefinition, type Static } from './schema.ts';

const ancestor = object('The last revision of a timeline.', {
  timeline: text('The timeline.', { maxLength: 32 }),
  revision: count('The revision.'),
});

const lastCount = object('The replica count of one object.', {
  key: text('The object, as group/Kind/namespace/name.', { maxLength: 1024 }),
  replicas: count('Its total over all clusters.'),
});

export const MAX_LAST_COUNTS = 1000;

const spec = object(
  'The content of the revision.',
  {
    format: count('The version of this record.'),
    placementUid: text('The placement that it is a revision of.', { maxLength: 64 }),
    revision: count('Counts up from 1.'),
    ancestry: list(
      'The revisions that led here, this one first. An agent that holds another is ahead of the hub.',
      ancestor,
      { maxItems: 100 },
    ),
    digest: text('Of the shards, overrides, data sources and steps.', { maxLength: 64 }),
    objects: count('How many objects.'),
    // This is one string. As a list, it would be most of the API server's cost for each change to a large placement.
    shards: text(
      "Where they are, as BUCKET:NAME with spaces between. NAME is the content address of Secrets in skein-system, and BUCKET the hash prefix, in binary, of their objects' keys.",
      { maxLength: 512 * 1024 },
    ),
    overrides: optional(text("The placement's overrides, as JSON.")),
    dataSources: optional(
      text('Where the objects are that overrides take data from, in the form of shards. No cluster is sent them.', {
        maxLength: 512 * 1024,
      }),
    ),
    steps: optional(
      text('The content address of its hooks, and of what it knows of its Helm release.', { maxLength: 64 }),
    ),
    release: optional(
      object('The Helm revision that it holds.', {
        name: text("The release's name."),
        version: count("Helm's number for the revision."),
        content: text('A digest of the rendered chart.', { maxLength: 64 }),
        rollbackTo: optional(count('The Helm revision that it restores, or 0 if Helm no longer says which.')),
        uninstalled: optional(toggle('It takes the release off the clusters.')),
      }),
    ),
    clusterDependencies: optional(
      list(
        'Dependencies that a cluster is sent only if its objects, after overrides, refer to them.',
        text('An object, as group/Kind/namespace/name.', { maxLength: 1024 }),
      ),
    ),
    lastCounts: optional(
      list('Objects that are no longer divided, as they were before this revision. An undo needs them.', lastCount, {
        maxItems: MAX_LAST_COUNTS,
      }),
    ),
    continues: optional(
      count(
        "An earlier revision with the same change, whose rollout this one goes on with. It only adds data sources, or differs in dependencies: clusters' own, or those that an earlier release left out.",
      ),
    ),
    usage: optional(
      object("What this revision counts towards its namespace's limits. Unset where the hub has no such limits.", {
        objectKiB: count('The size of its objects and overrides.'),
        overrideKiB: count('The work of its overrides, for an average cluster.'),
      }),
    ),
    undoneTo: optional(count('The revision whose content this one brought back.')),
    pinnedOver: optional(
      text("While anything is pinned: the digest that the hub's own content had.", { maxLength: 64 }),
    ),
    hubObjects: optional(hubObjects),
    rollback: optional(rollback),
  },
  rules(['self == oldSelf', 'a ResourceSnapshot cannot be changed']),
);

export const resourceSnapshotDefinition: KindDefinition = {
  description: 'One immutable revision of a Placement or ClusterPlacement. The hub writes it.',
  spec,
  columns: [
    ['Placement', 'string', '.metadata.labels.skein\\.dev/placement'],
    ['Revision', 'integer', '.spec.revision'],
    ['Objects', 'integer', '.spec.objects'],
    ['Undone-To', 'integer', '.spec.undoneTo', 'wide'],
  ],
};

export interface ResourceSnapshot extends KubeObject {
  spec: Static<typeof spec>;
}

export interface ShardReference {
  bucket: string;
  name: string;
}

export function formatShards(shards: readonly ShardReference[]): string {
  return shards.map(({ bucket, name }) => `${bucket}:${name}`).join(' ');
}

export function parseShards(shards: string = ''): ShardReference[] {
  return Array.from(shards.matchAll(/(?<=^| )([01]*):(\w+)/g), ([, bucket = '', name = '']) => ({ bucket, name }));
}

/** The shards that hold objects of the hub: those that are placed, and the data sources. */
export function objectShards({
  shards,
  dataSources,
}: { shards?: string; dataSources?: string } = {}): ShardReference[] {
  return [...parseShards(shards), ...parseShards(dataSources)];
}
