import type { KubeObject } from '@skein/kube';
import { count, list, object, optional, rules, text, type KindDefinition, type Static } from './schema.ts';

const shard = object('A group of manifests, stored in Secrets in skein-system.', {
  bucket: text("The hash prefix, in binary, of its objects' keys.", { maxLength: 64 }),
  name: text('Its content address.', { maxLength: 63 }),
});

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
    digest: text('Of the shards and overrides.', { maxLength: 64 }),
    objects: count('How many objects.'),
    shards: list('Where they are.', shard, { maxItems: 8192 }),
    overrides: optional(text("The placement's overrides, as JSON.")),
    lastCounts: optional(
      list('Objects that are no longer divided, as they were before this revision. An undo needs them.', lastCount, {
        maxItems: MAX_LAST_COUNTS,
      }),
    ),
    undoneTo: optional(count('The revision whose content this one brought back.')),
    pinnedOver: optional(
      text("After an undo: no new revision is made while the hub's content has this digest.", { maxLength: 64 }),
    ),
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
