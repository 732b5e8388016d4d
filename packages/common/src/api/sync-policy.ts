import { SERVICE_ACCOUNT_PATTERN } from './names.ts';
import { list, oneOf, options, text, toggle, type Static } from './schema.ts';
import { resourceSelectorFields } from './selectors.ts';

const ignoredFields = options(
  'Fields of the matching objects.',
  {
    ...resourceSelectorFields,
    paths: list('JSON Pointers, such as /spec/replicas.', text('A pointer.', { pattern: '^/.+', maxLength: 512 }), {
      minItems: 1,
      maxItems: 64,
    }),
  },
  { required: ['paths'] },
);

export const syncPolicy = options('How members apply the objects. A change takes effect at once, without a revision.', {
  whenDrifted: oneOf('What to do when someone changes an object on a member.', ['Repair', 'Report'], {
    default: 'Repair',
  }),
  whenAlreadyExists: oneOf('What to do when a member already has the object.', ['Refuse', 'AdoptIfSame', 'Adopt'], {
    default: 'Refuse',
  }),
  whenImmutable: oneOf('What to do when a change touches an immutable field.', ['Report', 'Recreate'], {
    default: 'Report',
  }),
  whenTypeMissing: oneOf(
    'Whether a cluster that lacks a selected type can be chosen. One already chosen stays.',
    ['Wait', 'SkipCluster'],
    { default: 'Wait' },
  ),
  whenRemoved: oneOf('What becomes of an object that is no longer placed on a member.', ['Delete', 'Keep'], {
    default: 'Delete',
  }),
  // It has no default in the schema. The API server would add that to stored Works too, and so break their seals.
  whenConfigChanges: oneOf(
    'Whether a Deployment, StatefulSet or DaemonSet rolls its pods when the data of a ConfigMap or Secret that they use changes. Default: Ignore.',
    ['Ignore', 'Restart'],
  ),
  ignoreFields: list('Fields that are set at creation, and then belong to the member.', ignoredFields, {
    maxItems: 64,
  }),
  dryRun: toggle('Write nothing on members, and report the differences.', { default: false }),
  serviceAccountName: text(
    "In a Placement: write as this service account of its namespace, so that the member's RBAC decides. Default: the agent's --default-service-account, or else the agent's own rights.",
    { pattern: SERVICE_ACCOUNT_PATTERN.source, maxLength: 253 },
  ),
});

export type SyncPolicy = Static<typeof syncPolicy>;
