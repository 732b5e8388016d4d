import { count, list, object, oneOf, optional, text, toggle, type Static } from './schema.ts';

const key = text('An object, as group/Kind/namespace/name.', { maxLength: 1024 });

export const ROLLBACK_REASONS = ['Unhealthy', 'HookFailed', 'CheckFailed', 'ProgressDeadlineExceeded'] as const;

export const rollback = object('The failure that onFailure Rollback has taken back, while any of it is pinned.', {
  revision: count('The revision that failed.'),
  to: count('The revision whose content came back.'),
  stage: text('The stage in which it failed.'),
  reason: oneOf('How it failed.', ROLLBACK_REASONS),
  clusters: list('Where it failed. At most 100.', text('A name.')),
  message: text('What failed.'),
});

export const pinned = object("What an undo or a rollback still keeps from following the hub's objects.", {
  count: count('How many objects and hooks. More than are listed when the list was cut.'),
  objects: list('At most 100. Each stays as it is until it changes on the hub.', key),
  overrides: optional(toggle('Earlier overrides hold until spec.overrides changes.')),
  helmRelease: optional(text("This release's objects and hooks stay until Helm makes its next revision.")),
});

export const MAX_UNSELECTED = 1000;

const unselected = object('One dependency.', {
  key,
  digest: optional(text("Of the hub's object, if that was not what the revision has.", { maxLength: 64 })),
});

export const hubObjects = object(
  "With pinnedOver: the revision that the hub's objects would have made. Whatever differs from it is pinned.",
  {
    shards: text('As in the revision.', { maxLength: 512 * 1024 }),
    overrides: optional(text('As in the revision.')),
    dataSources: optional(text('As in the revision.', { maxLength: 512 * 1024 })),
    steps: optional(text('As in the revision.', { maxLength: 64 })),
    clusterDependencies: optional(list('As in the revision.', key)),
    unselected: optional(
      list('Dependencies that only what is pinned brings with it. They follow later changes on the hub.', unselected, {
        maxItems: MAX_UNSELECTED,
      }),
    ),
  },
);

export type Rollback = Static<typeof rollback>;
export type HubObjects = Static<typeof hubObjects>;
