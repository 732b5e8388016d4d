import { create } from '@bufbuild/protobuf';
import { expect, test } from '@jest/globals';
import { ObjectReportSchema } from '@skein/common';
import { Digester } from '../../model/digester.ts';
import { toManifest } from '../../model/manifest.ts';
import { Member } from '../../model/member.ts';
import { toShard } from '../../model/shard.ts';
import { renderWork } from '../../model/works.ts';
import { summarizeWork } from './summary.ts';

const placement = 'shop/web';
const digester = new Digester(Buffer.from('key'));
const manifest = toManifest(
  { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace: 'shop', name: 'a' } },
  digester,
);
const work = renderWork(toShard(placement, '', [manifest], digester), new Map(), digester);

test('a summary follows each report that comes, is checked or goes, and is otherwise reused', () => {
  const member = new Member('east', 'Live', 0);
  const summary = () => summarizeWork(work, member.reportsOf(placement));
  const take = (key: string) =>
    member.take(create(ObjectReportSchema, { placement, key, digest: manifest.digest, state: 'Applied' }))!;
  expect(summary()).toMatchObject({ synchronized: 0, available: 0 });

  const report = take(manifest.key);
  expect(summary()).toMatchObject({ synchronized: 1, available: 0 });

  member.setHealthCheck(placement, manifest.key, report, {
    of: report,
    kindVersion: 0,
    healthResult: { health: 'Healthy' },
  });
  const healthy = summary();
  expect(healthy).toMatchObject({ synchronized: 1, available: 1 });

  take('/ConfigMap/shop/of-another-work');
  expect(summary()).toBe(healthy);

  member.forget(placement, manifest.key);
  for (let other = 0; other < 100; other++) take(`/ConfigMap/shop/other-${other}`);
  expect(summary()).toMatchObject({ synchronized: 0, available: 0 });

  take(manifest.key);
  take('/ConfigMap/shop/of-another-work');
  expect(summary()).toMatchObject({ synchronized: 1 });
  member.forget(placement, manifest.key);
  expect(summary()).toMatchObject({ synchronized: 0 });
});
