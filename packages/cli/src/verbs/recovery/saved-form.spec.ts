import { expect, it } from '@jest/globals';
import { ANNOTATIONS, type PlacementBinding } from '@skein/common';
import { isUsersObject, savedBinding, savedRecord } from './saved-form.ts';

const secret = (namespace: string, more: object = {}) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name: 'a', namespace, ...more },
});
const helmRecord = (namespace: string) => ({
  ...secret(namespace, { labels: { owner: 'helm' } }),
  type: 'helm.sh/release.v1',
});

it.each([
  ['an ordinary object', secret('shop'), true],
  ["Helm's record of a release", helmRecord('shop'), true],
  ["Helm's record of the hub itself", helmRecord('skein-system'), false],
  ['a system namespace', secret('kube-system'), false],
  ['a system namespace with a Placement', secret('kube-public'), true],
])('%s', (_, object, saved) => {
  expect(isUsersObject(object, new Set(['kube-public']))).toBe(saved);
});

it('drops consent that was given for a revision or a set of orphans', () => {
  const annotations = {
    [ANNOTATIONS.approved]: '1/canary',
    [ANNOTATIONS.approvedBy]: '1/canary=admin',
    [ANNOTATIONS.allowRevision]: 'shop/web/2',
    [ANNOTATIONS.undo]: '1/2',
    [ANNOTATIONS.prune]: 'x',
    team: 'shop',
  };
  expect(savedRecord(secret('shop', { annotations })).metadata.annotations).toEqual({ team: 'shop' });
});

it('keeps of a binding only the choice of its cluster', () => {
  const binding = (spec: object) => ({ ...secret('shop'), spec: { clusterName: 'east', ...spec } }) as PlacementBinding;
  expect(savedBinding(binding({ snapshotName: 's', rewindFrom: 't.1' }))[0]?.['spec']).toEqual({ clusterName: 'east' });
  expect(savedBinding(binding({ removal: 'Delete' }))).toEqual([]);
});
