// What the engine stores of revisions, on a real API server.
import { randomBytes } from 'node:crypto';
import { gunzipSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from '@jest/globals';
import { ANNOTATIONS, HUB_NAMESPACE, PLACEMENTS, RESOURCE_SNAPSHOTS, WORKS, type Placement } from '@skein/common';
import { CONFIG_MAPS, loadEndpoint, SECRETS } from '@skein/kube';
import { consistently, eventually } from '@skein/sandbox';
import type { HistoryLimits } from '../controllers/history/collector.ts';
import { ANNOUNCES } from '../state/revisions/announcement.ts';
import { decodeShard } from '../state/revisions/shard-codec.ts';
import { readShardBytes, SHARD_SELECTOR, shardSecrets } from '../state/revisions/shard-secrets.ts';
import {
  client,
  east,
  EAST,
  engine,
  hold,
  lead,
  namespace,
  plane,
  put,
  readyOf,
  releases,
  useEngine,
} from './engine-rig.fixture.ts';
import { FencedClient } from './leadership/fenced-client.ts';

useEngine();

const KB = 1000;
const noise = (bytes: number) => randomBytes(bytes).toString('base64');
const putMap = (name: string, value: string, team = 'app') =>
  put(CONFIG_MAPS, name, { team }, { binaryData: { value } });
const partOf = (secret: any) => Buffer.from(secret.data.part, 'base64');

async function restart(limits: Partial<HistoryLimits> = {}) {
  await engine.stop();
  await lead(limits);
}

async function place(name = 'app', more: object = {}) {
  const resources = [{ kind: 'ConfigMap', labelSelector: { matchLabels: { team: name } } }];
  await put(PLACEMENTS, name, {}, { spec: { resources, clusters: EAST, ...more } });
}

function reaches(revision: number, name = 'app') {
  return eventually(
    async () =>
      expect((await plane.client.get<Placement>(PLACEMENTS, { namespace, name }))?.status?.revision).toBe(revision),
    { intervalMs: 20 },
  );
}

async function owned(resource: typeof SECRETS, options: object, name: string): Promise<any[]> {
  const all = await plane.client.list(resource, options);
  return all.filter(({ metadata }) => metadata.annotations?.[ANNOTATIONS.placement] === `${namespace}/${name}`);
}

const secrets = (name = 'app') => owned(SECRETS, { namespace: HUB_NAMESPACE, labelSelector: SHARD_SELECTOR }, name);
const snapshots = async (name = 'app') =>
  (await owned(RESOURCE_SNAPSHOTS, { namespace }, name)).sort((a, b) => a.spec.revision - b.spec.revision);
const revisions = async (name = 'app') => (await snapshots(name)).map(({ spec }) => spec.revision);
const storedBytes = async (name = 'app') => (await secrets(name)).reduce((sum, each) => sum + partOf(each).length, 0);

/** By name, the values in a revision of one shard, as the API server has them. */
async function contentOf(snapshot: any) {
  const read = (name: string) => readShardBytes(plane.client, name);
  const decoded = await decodeShard((await read(snapshot.spec.shards.slice(1))) ?? Buffer.of(), read);
  return Object.fromEntries(decoded.map(({ object }: any) => [object.metadata.name, object.binaryData.value]));
}

// These come first: they restart often, and each new leader reads what earlier tests have placed.
describe('a lone edit', () => {
  const sent = () => east.digests.get(`/ConfigMap/${namespace}/small`);
  const announcing = async () => (await secrets()).filter(({ metadata }) => metadata.annotations[ANNOUNCES]);
  const refuseSnapshots = () => {
    client.onTheWay = (method, plural) =>
      method === 'POST' && plural === 'resourcesnapshots' ? Promise.reject(new Error('cut off')) : undefined;
  };

  async function placed(limits: Partial<HistoryLimits> = {}) {
    await restart(limits);
    await putMap('small', 'AAAA');
    await place();
    await readyOf('app', { status: 'True' });
  }

  async function editAndSend(value: string) {
    const before = sent();
    await putMap('small', value);
    await eventually(() => sent() !== before);
  }

  /** Leaves revision 2 with the agent and in its announcement, and no leader. */
  async function crashBeforeSnapshot(limits: Partial<HistoryLimits> = {}) {
    await placed(limits);
    refuseSnapshots();
    await editAndSend('BBBB');
    await readyOf('app', { reason: 'ApplyFailed' });
    await engine.stop();
    client.onTheWay = undefined;
    expect(await revisions()).toEqual([1]);
  }

  test('is sent after one write and not before, and its status follows its snapshot', async () => {
    await placed();
    const [before, shard, snapshot] = [sent(), hold('POST', 'secrets'), hold('POST', 'resourcesnapshots')];
    await putMap('small', 'BBBB');
    await shard.reached;
    expect(sent()).toBe(before);
    shard.release();
    await snapshot.reached;
    await eventually(() => sent() !== before);
    await consistently(() => reaches(1), { forMs: 300 });
    snapshot.release();
    await reaches(2);
    expect(await Promise.all((await snapshots()).map(contentOf))).toEqual([{ small: 'AAAA' }, { small: 'BBBB' }]);
  });

  test('outlasts its leader and a collection, and is an ancestor of what was edited meanwhile', async () => {
    await crashBeforeSnapshot({ historyBytesPerPlacement: 0 });
    await putMap('small', 'CCCC');
    const [[first], snapshot] = [await snapshots(), hold('POST', 'resourcesnapshots')];
    await lead({ historyBytesPerPlacement: 0 });
    await snapshot.reached;
    expect(await announcing()).toHaveLength(1);
    snapshot.release();
    await reaches(3);
    const { ancestry } = (await snapshots()).at(-1).spec;
    expect(ancestry.slice(1)).toEqual([{ timeline: first.spec.ancestry[0].timeline, revision: 2 }]);
  });

  test('is kept from a collection while its snapshot is refused, and can be gone back to', async () => {
    await placed({ shardGraceMs: 0 });
    refuseSnapshots();
    await editAndSend('BBBB');
    const wanted = sent();
    // A collection follows this write, and takes the stray.
    const [stray] = shardSecrets(`${namespace}/app`, 'stray', Buffer.from('x'));
    await engine.stop();
    for (const work of await owned(WORKS, { namespace }, 'app')) await plane.client.delete(WORKS, work.metadata);
    await plane.client.create(SECRETS, stray);
    await lead({ shardGraceMs: 0 });
    await eventually(async () => expect(await secrets()).toHaveLength(2));
    expect(await announcing()).toHaveLength(1);
    client.onTheWay = undefined;
    await putMap('small', 'CCCC');
    await reaches(3);
    const undo = { metadata: { annotations: { [ANNOTATIONS.undo]: '3/2' } } };
    await plane.client.patch(PLACEMENTS, { namespace, name: 'app' }, 'merge', undo);
    await reaches(4);
    await eventually(() => sent() === wanted);
  });

  test('from a leader that was replaced joins the ancestry, also when it lands late', async () => {
    await crashBeforeSnapshot();
    const [[late], [first]] = [await announcing(), await snapshots()];
    await plane.client.delete(SECRETS, late.metadata);
    await putMap('small', 'CCCC');
    await lead();
    await reaches(2);
    await plane.client.create(SECRETS, { ...late, metadata: { ...late.metadata, resourceVersion: undefined } });
    await eventually(
      () =>
        engine.leaderState?.snapshots.announced(`${namespace}/app`).length === 1 ||
        revisions().then((all) => all.length > 2),
    );
    await putMap('small', 'DDDD');
    await eventually(async () => expect(await contentOf((await snapshots()).at(-1))).toEqual({ small: 'DDDD' }));
    const { ancestry } = (await snapshots()).at(-1).spec;
    expect(ancestry).toContainEqual({ timeline: first.spec.ancestry[0].timeline, revision: 2 });
  });

  test('whose write is stored but seems to fail is sent all the same, and has a snapshot', async () => {
    await placed();
    let lost = false;
    client.onTheWay = (method, plural) => {
      if (method !== 'ANSWER' || plural !== 'secrets' || lost) return undefined;
      lost = true;
      return Promise.reject(new Error('the answer is lost'));
    };
    await editAndSend('BBBB');
    await readyOf('app', { status: 'True' });
    expect(lost).toBe(true);
    await eventually(async () => expect(await contentOf((await snapshots()).at(-1))).toEqual({ small: 'BBBB' }));
  });

  test('is not taken from an announcement that someone has changed', async () => {
    await crashBeforeSnapshot();
    const [{ metadata }] = await announcing();
    const forged = { ...JSON.parse(metadata.annotations[ANNOUNCES]), revision: 7 };
    const patch = { metadata: { annotations: { [ANNOUNCES]: JSON.stringify(forged) } } };
    await plane.client.patch(SECRETS, metadata, 'merge', patch);
    await lead();
    await eventually(async () => expect(await revisions()).toEqual([1, 2]));
    expect((await snapshots())[1].spec.ancestry).toHaveLength(2);
  });

  test('that a restore of etcd takes away is noticed before the next write', async () => {
    await placed();
    await editAndSend('BBBB');
    const [{ metadata, ...secret }] = await announcing();
    let rolledBack = false;
    const settled = () => Promise.resolve();
    const fence = { role: 'leading', renewedAtMs: 0, whenLeading: settled, confirm: settled } as const;
    const endpoint = await loadEndpoint({ kubeconfig: plane.kubeconfig });
    const fenced = new FencedClient(endpoint, 'test', { ...fence, rolledBack: () => (rolledBack = true) });
    releases.push(() => fenced.close());
    const copy = { ...secret, metadata: { namespace, name: 'copy', annotations: metadata.annotations } };
    await fenced.create(SECRETS, copy);
    await plane.client.delete(SECRETS, copy.metadata);
    // A request that fails without an answer counts as a lost connection.
    await expect(fenced.open('GET', '/version', { accept: '\n' })).rejects.toThrow('Invalid character');
    await fenced.create(SECRETS, copy);
    expect(rolledBack).toBe(true);
  });

  test('does not hold up the deletion of its placement', async () => {
    await crashBeforeSnapshot();
    refuseSnapshots();
    await plane.client.delete(PLACEMENTS, { namespace, name: 'app' });
    await lead();
    await eventually(async () =>
      expect(await plane.client.get(PLACEMENTS, { namespace, name: 'app' })).toBeUndefined(),
    );
  });
});

test('the limit for all placements cuts the largest history, and leaves the small ones', async () => {
  await restart({ historyBytes: 350 * KB });
  for (const revision of [1, 2, 3, 4, 5]) {
    await putMap('large', noise(100 * KB));
    await putMap('small', noise(10), 'quiet');
    if (revision === 1) await Promise.all([place(), place('quiet')]);
    await Promise.all([reaches(revision), reaches(revision, 'quiet')]);
  }
  await eventually(async () => expect(await revisions()).toEqual([2, 3, 4, 5]));
  expect(await revisions('quiet')).toEqual([1, 2, 3, 4, 5]);
});

test('with no room, it keeps the revision that a cluster is bound to and the latest, and nothing else', async () => {
  await restart({ historyBytesPerPlacement: 0 });
  const values = [1, 2, 3, 4].map(() => noise(100 * KB));
  await putMap('large', values[0]);
  await place('app', { revisionHistoryLimit: 1 });
  await readyOf('app', { status: 'True' });
  await place('app', { revisionHistoryLimit: 1, paused: true });
  await readyOf('app', { status: 'True' });
  for (const revision of [2, 3, 4]) await putMap('large', values[revision - 1]).then(() => reaches(revision));
  await eventually(async () => expect(await revisions()).toEqual([1, 4]));
  // Revision 2 was past the count, and its content would have had an hour's grace.
  await eventually(async () => expect(await storedBytes()).toBeLessThan(210 * KB));
  expect(await Promise.all((await snapshots()).map(contentOf))).toEqual([{ large: values[0] }, { large: values[3] }]);
});

test('a collection leaves alone the content of a revision whose snapshot is still being written', async () => {
  await restart({ historyBytesPerPlacement: 0 });
  await putMap('large', noise(100 * KB));
  await place();
  await reaches(1);
  const snapshot = hold('POST', 'resourcesnapshots');
  await putMap('large', noise(100 * KB));
  await snapshot.reached;
  await consistently(async () => expect(await secrets()).toHaveLength(4), { forMs: 2000 });
  snapshot.release();
  await eventually(async () => expect(await secrets()).toHaveLength(2));
  expect(Object.keys(await contentOf((await snapshots())[0]))).toEqual(['large']);
});

test('a leader that ends between a block and its shard leaves no snapshot, and the next one goes on from there', async () => {
  await restart();
  const value = noise(100 * KB);
  await putMap('large', value);
  let writes = 0;
  client.onTheWay = (method, plural) =>
    method === 'POST' && plural === 'secrets' && ++writes > 1 ? Promise.reject(new Error('cut off')) : undefined;
  await place();
  await eventually(() => writes > 1);
  await engine.stop();
  const [block, ...others] = await secrets();
  expect([others, await snapshots()]).toEqual([[], []]);
  client.onTheWay = undefined;
  await lead();
  await reaches(1);
  expect(await secrets()).toContainEqual(block);
  expect(await contentOf((await snapshots())[0])).toEqual({ large: value });

  await plane.client.delete(SECRETS, block.metadata);
  await eventually(async () => expect(await contentOf((await snapshots())[0])).toEqual({ large: value }));
});

test('shards of format 1 count towards the limit, and can be gone back to', async () => {
  const values = [1, 2, 3].map(() => noise(100 * KB));
  await putMap('large', values[0]);
  await place();
  await reaches(1);
  for (const revision of [2, 3]) await putMap('large', values[revision - 1]).then(() => reaches(revision));
  await engine.stop();
  const read = (name: string) => readShardBytes(plane.client, name);
  const [stored, rewritten] = [await secrets(), []];
  for (const name of (await snapshots()).map(({ spec }) => spec.shards.slice(1))) {
    const [block] = JSON.parse(gunzipSync(await read(name)).toString()).blocks;
    const [, manifest] = gunzipSync(await read(block.name))
      .toString()
      .split('\n');
    rewritten.push(...shardSecrets(`${namespace}/app`, name, gzipSync(`{"format":1,"divided":[]}\n${manifest}`)));
  }
  for (const { metadata } of stored) await plane.client.delete(SECRETS, metadata);
  for (const secret of rewritten) {
    delete secret.metadata.annotations['skein.dev/bytes'];
    await plane.client.create(SECRETS, secret);
  }

  await lead({ historyBytesPerPlacement: 150 * KB });
  await eventually(async () => expect(await revisions()).toEqual([2, 3]));
  const key = `/ConfigMap/${namespace}/large`;
  const latest = await eventually(() => east.digests.get(key) ?? false);
  const undo = { metadata: { annotations: { [ANNOTATIONS.undo]: '3/2' } } };
  await plane.client.patch(PLACEMENTS, { namespace, name: 'app' }, 'merge', undo);
  await eventually(() => east.digests.get(key) !== latest);
  expect(await contentOf((await snapshots()).at(-1))).toEqual({ large: values[1] });
});

test.each([
  ['middling', 40, 30 * KB, 64 * KB],
  ['large', 14, 700 * KB, 2 * KB],
])('edits to a small object do not store its %s neighbours again', async (_, count, bytes, perEdit) => {
  await Promise.all(Array.from({ length: count }, (_, i) => putMap(`neighbour-${i}`, noise(bytes))));
  await putMap('small', noise(10));
  await restart();
  await place();
  await reaches(1);
  const before = await storedBytes();
  expect(before).toBeGreaterThan(count * bytes);
  for (let revision = 2; revision <= 11; revision++) await putMap('small', noise(10)).then(() => reaches(revision));
  expect((await storedBytes()) - before).toBeLessThan(10 * perEdit);
  expect(await revisions()).toHaveLength(11);
});
