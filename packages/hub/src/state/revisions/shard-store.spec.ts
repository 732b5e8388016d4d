import { gunzipSync, gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { HUB_NAMESPACE } from '@skein/common';
import { ensureNamespace, silentLog } from '@skein/kube';
import { startControlPlane, type ControlPlane } from '@skein/sandbox';
import * as fc from 'fast-check';
import { Digester } from '../../model/digester.ts';
import { toManifest } from '../../model/manifest.ts';
import { toShard } from '../../model/shard.ts';
import { encodeShard } from './shard-codec.ts';
import { shardSecrets } from './shard-secrets.ts';
import { ShardStore } from './shard-store.ts';

const PLACEMENT = 'shop/app';
const digester = new Digester(Buffer.alloc(32));
const manifests = ['a', 'b'].map((name) =>
  toManifest(
    { apiVersion: 'v1', kind: 'Secret', metadata: { name }, data: { key: 'hunter2' } },
    digester,
    name === 'b',
  ),
);
const shard = toShard(PLACEMENT, '', manifests, digester);
const logged: unknown[] = [];

let plane: ControlPlane;
let store: ShardStore;

beforeAll(async () => {
  plane = await startControlPlane();
  await ensureNamespace(plane.client, HUB_NAMESPACE);
  store = new ShardStore(plane.client, digester, { ...silentLog, error: (...line) => logged.push(line) });
  await store.secrets.whenSynced();
}, 120_000);

afterAll(async () => {
  store?.secrets.stop();
  await plane?.stop();
});

async function loadAs(bytes: Buffer) {
  for (const secret of store.secrets.all()) await store.secrets.delete(secret);
  for (const secret of shardSecrets(PLACEMENT, shard.name, bytes)) await store.secrets.create(secret);
  return store.load(PLACEMENT, shard);
}

test('a shard that is damaged, before or after compression, is read as it was or not at all, and is never quoted', async () => {
  const stored = encodeShard(shard.manifests);
  expect(await loadAs(stored)).toEqual(shard);
  const damage = fc.record({
    inside: fc.boolean(),
    at: fc.nat(),
    cut: fc.nat(80),
    put: fc.uint8Array({ maxLength: 3 }),
  });
  const property = fc.asyncProperty(damage, async ({ inside, at, cut, put }) => {
    const bytes = inside ? gunzipSync(stored) : stored;
    const damaged = Buffer.concat([
      bytes.subarray(0, at % bytes.length),
      put,
      bytes.subarray((at % bytes.length) + cut),
    ]);
    expect((await loadAs(inside ? gzipSync(damaged) : damaged)) ?? shard).toEqual(shard);
  });
  await fc.assert(property, { seed: 7, numRuns: 150 });
  expect(logged.length).toBeGreaterThan(100);
  expect(JSON.stringify(logged)).not.toContain('hunter2');
});

test('a shard keeps what was filled in of each manifest', async () => {
  const marked = manifests.map((manifest, i) => ({ ...manifest, filled: i ? '{"standard":["/type"]}' : undefined }));
  expect((await loadAs(encodeShard(marked)))?.manifests).toEqual(marked);
});
