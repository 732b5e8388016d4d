import { expect, test } from '@jest/globals';
import type { ManagedFieldsEntry } from '@skein/kube';
import { mayGetStatus, otherStatusOwner, slimManagers } from './status-owner.ts';

test.each<[string, string, string[] | undefined, boolean]>([
  ['apps/v1', 'Deployment', undefined, true],
  ['v1', 'Namespace', undefined, false],
  ['v1', 'ResourceQuota', ['ResourceQuota'], false],
  ['apps/v1', 'Deployment', ['deployment.apps'], true],
  ['example.com/v1', 'Deployment', ['Deployment.apps'], false],
])('%s %s with the list %j gets status: %s', (apiVersion, kind, allowed, expected) => {
  expect(mayGetStatus({ apiVersion, kind }, allowed)).toBe(expected);
});

const [CREATED, LATER] = ['2030-01-01T00:00:00Z', '2030-01-01T00:01:00Z'];

test.each<[ManagedFieldsEntry, string | undefined]>([
  [{ manager: 'operator', subresource: 'status' }, 'operator'],
  [{ manager: 'operator', time: LATER, fieldsV1: { 'f:state': {} } }, 'operator'],
  [{ manager: 'operator', time: LATER, fieldsV1: { 'f:spec': {} } }, undefined],
  [{ manager: 'operator', subresource: 'scale' }, undefined],
  [{ manager: 'installer', time: CREATED, fieldsV1: { 'f:state': {} } }, undefined],
  [{ manager: 'kubectl-patch', subresource: 'status' }, undefined],
  [{ manager: 'skein-hub', subresource: 'status' }, undefined],
])('with the manager %j, status belongs to %s', (entry, owner) => {
  const metadata = { name: 'one', creationTimestamp: CREATED, managedFields: [entry] };
  const cached = slimManagers({ apiVersion: 'example.com/v1', kind: 'Widget', metadata }, ['/state']);
  expect(otherStatusOwner(cached, ['/state'])).toBe(owner);
});
