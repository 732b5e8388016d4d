import { list, object, oneOf, optional, options, rules, text, textMap, type Static } from './schema.ts';

const requirement = object(
  'A test of one label.',
  {
    key: text('The label.', { minLength: 1, maxLength: 317 }),
    operator: oneOf('The test.', ['In', 'NotIn', 'Exists', 'DoesNotExist']),
    values: optional(list('For In and NotIn.', text('A value.', { maxLength: 63 }), { maxItems: 1000 })),
  },
  rules([
    "(self.operator == 'In' || self.operator == 'NotIn') == (has(self.values) && size(self.values) > 0)",
    'In and NotIn need values; Exists and DoesNotExist take none',
  ]),
);

const labelSelector = options('Labels that must all match.', {
  matchLabels: textMap('Exact values.', { maxProperties: 64 }),
  matchExpressions: list('Other tests.', requirement, { maxItems: 16 }),
});

export const resourceSelectorFields = {
  apiVersion: text('Such as apps/v1. It selects the whole group, and is the version that members are sent.', {
    pattern: '^([a-z0-9.-]+/)?[a-z][a-z0-9-]*$',
    maxLength: 317,
  }),
  kind: text('Such as Deployment.', { minLength: 1, maxLength: 63 }),
  name: text("The object's name.", { minLength: 1 }),
  labelSelector,
};

export const resourceSelector = options('Objects that match every part given.', resourceSelectorFields);

export const clusterSelectorFields = {
  names: list('Names of MemberClusters.', text('A name.', { minLength: 1, maxLength: 63 }), {
    minItems: 1,
    maxItems: 5000,
  }),
  selector: labelSelector,
};

export const clusterSelector = options('Clusters that match every part given. Default: all.', clusterSelectorFields);

export type ResourceSelector = Static<typeof resourceSelector>;
export type ClusterSelector = Static<typeof clusterSelector>;
