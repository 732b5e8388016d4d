import { expect, test } from '@jest/globals';
import type { MemberCluster, Placement } from '@skein/common';
import { editMatters } from './cluster-edit.ts';

const cluster = (env: string, uid = 'first') =>
  ({ metadata: { name: 'east', uid, labels: { env } }, spec: {} }) as unknown as MemberCluster;
const PROD = { clusters: { selector: { matchLabels: { env: 'prod' } } } };

test.each([
  ['it matches neither before nor after', PROD, cluster('test'), cluster('dev'), false, false],
  ['it is not among the names', { clusters: { names: ['west'] } }, cluster('prod'), cluster('prod'), false, false],
  ['it comes to match', PROD, cluster('test'), cluster('prod'), false, true],
  ['it ceases to match', PROD, cluster('prod'), cluster('test'), false, true],
  ['it is still being left', PROD, cluster('test'), cluster('dev'), true, true],
  ['it joins', PROD, undefined, cluster('dev'), false, true],
  ['it leaves', PROD, cluster('dev'), undefined, false, true],
  ['it is made again', PROD, cluster('dev'), cluster('dev', 'second'), false, true],
  ['there are overrides', { ...PROD, overrides: [{}] }, cluster('test'), cluster('dev'), false, true],
  ['every cluster is taken', {}, cluster('test'), cluster('dev'), false, true],
])('an edit of a cluster, where %s', (_, spec, previous, current, isBound, matters) => {
  expect(editMatters({ spec } as Placement, { current, previous }, () => isBound)).toBe(matters);
});
