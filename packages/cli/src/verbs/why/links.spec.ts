import { expect, test } from '@jest/globals';
import { firstFailingLink } from './links.ts';

const [DB, SOURCE] = ['/Secret/shop/db', '/Secret/shop/db-eu'];

function link(key: string, ready: object) {
  const manifests = [{ group: '', kind: 'Secret', namespace: 'shop', name: 'db', state: 'Applied', health: 'Healthy' }];
  const work = { metadata: {}, spec: { differences: [{ key: DB, dataFrom: 'db-eu' }] }, status: { manifests } };
  const copy: any = {
    binding: { metadata: {}, spec: { snapshotName: 'one' }, status: { revision: 1 } },
    view: { cluster: 'east', reason: 'Ready', severity: 'good' },
    works: [work],
  };
  const status = { revision: 1, snapshotName: 'one', conditions: [{ type: 'Ready', ...ready }] };
  return firstFailingLink({ key: 'shop/app', placement: { spec: {}, status } as any, copies: [copy] }, copy, key);
}

test('an object that has the data of another says whose', () => {
  expect(link(DB, { status: 'True' })).toMatchObject({ severity: 'good', message: 'its data there is that of db-eu' });
});

test('an object that waits for a refused revision gives that cause', () => {
  const refused = { reason: 'OverrideFailed', message: 'every cluster would now get it' };
  expect(link(SOURCE, { status: 'False', ...refused })).toMatchObject(refused);
  expect(link(SOURCE, { status: 'False', reason: 'Progressing' }).reason).toBe('Pending');
});
