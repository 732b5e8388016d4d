import { expect, test } from '@jest/globals';
import type { Placement } from '@skein/common';
import { Digester } from '../../model/digester.ts';
import { toManifest } from '../../model/manifest.ts';
import type { Selection } from '../../model/selection.ts';
import { toShard } from '../../model/shard.ts';
import { divideObjects, unknownShare } from './division.ts';

const digester = new Digester(Buffer.alloc(32));
const web = toManifest(
  { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { namespace: 'shop', name: 'web' } },
  digester,
  true,
);
const revision = { shards: [toShard('shop/app', '', [web], digester)], overrides: [] };

test.each([
  ['a chosen cluster gets a share of the last recorded count', true, 3, undefined],
  ['no share is guessed where no count is known', true, undefined, web.key],
  ['nor for a cluster on its way out whose Work is missing', false, 3, web.key],
])('%s', (_, chosen, lastCount, unknown) => {
  const each = { cluster: { name: 'east' }, chosen, revision, previous: new Map(), isDone: () => false };
  const selection = { divided: new Map() } as Selection;
  const division = divideObjects({ spec: {} } as Placement, selection, [each], () => lastCount);
  expect(unknownShare(division, each, revision)).toBe(unknown);
  expect(division.shares.get(web.key)?.byCluster.get('east')?.replicas).toBe(unknown ? undefined : 3);
});
