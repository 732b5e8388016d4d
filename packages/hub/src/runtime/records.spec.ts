import { afterAll, beforeEach, describe, expect, test } from '@jest/globals';
import {
  MEMBER_CLUSTERS,
  PLACEMENT_BINDINGS,
  PLACEMENTS,
  WORKS,
  type Placement,
  type PlacementBinding,
  type Work,
} from '@skein/common';
import { Cache, CONFIG_MAPS, findCondition, sleep } from '@skein/kube';
import { consistently, eventually } from '@skein/sandbox';
import {
  client,
  EAST,
  east,
  engine,
  hold,
  lead,
  namespace,
  plane,
  put,
  putPlacement,
  putWeb,
  readyOf,
  releases,
  useEngine,
} from './engine-rig.fixture.ts';

useEngine();

describe('when a member fails while Works are being written', () => {
  let works: ReturnType<typeof hold>;
  let reasons: unknown[];

  beforeEach(async () => {
    const placements = new Cache<Placement>(plane.client, PLACEMENTS, { namespace });
    releases.push(() => placements.stop());
    reasons = [];
    placements.onChange((current) => reasons.push(findCondition(current?.status?.conditions, 'Ready')?.reason));
    await placements.whenSynced();
    works = hold('POST', 'works');
    await putWeb('a');
    await putPlacement('app', ['a'], EAST);
    await works.reached;
    const key = `apps/Deployment/${namespace}/web`;
    const report = { placement: `${namespace}/app`, key, digest: east.digests.get(key), state: 'ApplyFailed' };
    east.say({ body: { case: 'reports', value: { objects: [report] } } });
  });

  test('the placement says so without waiting for them', async () => {
    await readyOf('app', { reason: 'ApplyFailed' });
    expect(await plane.client.list(WORKS, { namespace })).toEqual([]);
  });

  test('the placement is not called Ready on what was known before', async () => {
    await sleep(300);
    works.release();
    await eventually(() => reasons.includes('ApplyFailed'));
    expect(reasons).not.toContain('Ready');
  });
});

test("a rollout's step that is stored, and not yet sent, is not put back to the plan before", async () => {
  const binding = async () => (await plane.client.list<PlacementBinding>(PLACEMENT_BINDINGS, { namespace }))[0]!;
  await putWeb('a');
  await putPlacement('app', ['a'], EAST, { rollout: {} });
  await readyOf('app', { status: 'True' });
  const { metadata, spec } = await binding();
  hold('ANSWER', metadata.name);
  await putWeb('a', 'web:2');
  const hasMoved = async () => expect((await binding()).spec.snapshotName).not.toBe(spec.snapshotName);
  await eventually(hasMoved);
  await consistently(hasMoved, { forMs: 1000 });
});

describe('under --record-works failing', () => {
  const stored = async () => ({
    binding: (await plane.client.list<PlacementBinding>(PLACEMENT_BINDINGS, { namespace }))[0]!,
    works: await plane.client.list<Work>(WORKS, { namespace }),
  });
  const restart = (recordWorks: 'all' | 'failing') => engine.stop().then(() => lead({ recordWorks }));
  const expectStored = (expected) => eventually(async () => expect(await stored()).toMatchObject(expected));
  const web = () => `apps/Deployment/${namespace}/web`;
  const report = (state: string) => {
    const objects = [{ placement: `${namespace}/app`, key: web(), digest: east.digests.get(web()), state }];
    east.say({ body: { case: 'reports', value: { objects } } });
  };

  afterAll(() => restart('all'));

  test('a change writes only the status, a new leader goes by that, and a switch back completes the records', async () => {
    await putWeb('a');
    await putPlacement('app', ['a'], EAST);
    await readyOf('app', { status: 'True' });
    await expectStored({ works: [{ status: { objects: 1 } }] });
    await restart('failing');
    await expectStored({ works: [], binding: { status: { works: [{ objects: [{ keys: [web()] }] }] } } });
    const first = (await stored()).binding;

    await putWeb('a', 'web:2');
    const { generation } = first.metadata;
    await expectStored({ binding: { metadata: { generation }, status: { revision: 2, available: 1 } } });
    const { moved } = (await stored()).binding.status!;
    expect(moved).toEqual({ from: first.spec.snapshotName, to: expect.any(String) });

    // A paused placement keeps each cluster on the revision that its binding records.
    await putPlacement('app', ['a'], EAST, { paused: true });
    await readyOf('app', { status: 'True' });
    const [before, digest] = [await stored(), east.digests.get(web())];
    await restart('failing');
    await eventually(() => east.digests.has(web()));
    expect(east.digests.get(web())).toBe(digest);
    expect((await stored()).binding.status?.moved).toEqual(before.binding.status?.moved);

    await restart('all');
    await expectStored({ works: [{ status: { objects: 1 } }], binding: { spec: { snapshotName: moved!.to } } });
    await eventually(async () => {
      const { status } = (await stored()).binding;
      expect([status?.revision, status?.moved, status?.works]).toEqual([2, undefined, undefined]);
    });
  });

  test('a Work is an object only while something fails, and a lasting wait is shown without one', async () => {
    await restart('failing');
    const requests: string[] = [];
    client.onTheWay = (method, plural) => void requests.push(`${method} ${plural}`);
    east.stalled = true;
    await putWeb('a');
    await putPlacement('app', ['a'], EAST);
    await expectStored({ binding: { status: { works: [{ objects: [{ state: 'Pending' }] }] } } });
    expect(requests).not.toContain('POST works');
    report('ApplyFailed');
    await expectStored({ works: [{ status: { manifests: [{ state: 'ApplyFailed' }] } }] });
    report('Applied');
    await expectStored({ works: [], binding: { status: { synchronized: 1 } } });
  });
});

test("a Work's status is cut to its limit in bytes, says so, and still lists every object", async () => {
  const names = Array.from({ length: 30 }, (_, index) => `settings-${index}`);
  for (const name of names) await put(CONFIG_MAPS, name, {});
  await put(PLACEMENTS, 'app', {}, { spec: { resources: [{ kind: 'ConfigMap' }], clusters: EAST } });
  await readyOf('app', { status: 'True' });
  // Three bytes each.
  const text = '語'.repeat(256);
  const drift = Array.from({ length: 20 }, (_, index) => ({ path: `/data/${index}`, wanted: text, found: text }));
  const objects = names
    .map((name) => `/ConfigMap/${namespace}/${name}`)
    .map((key) => ({ placement: `${namespace}/app`, key, digest: east.digests.get(key), state: 'Drifted', drift }));
  east.say({ body: { case: 'reports', value: { objects } } });
  const { truncated, manifests } = await eventually(async () => {
    const [work] = await plane.client.list<Work>(WORKS, { namespace });
    expect(work?.status?.manifests?.map(({ state }) => state)).toEqual(names.map(() => 'Drifted'));
    return work!.status!;
  });
  expect(truncated).toBe(true);
  expect(manifests!.filter((manifest) => manifest.drift)).toHaveLength(16);
});

test('a placement lists 20 causes for passing clusters over, and says when there are more', async () => {
  const taint = (index: number) =>
    put(MEMBER_CLUSTERS, `spare-${index}`, {}, { spec: { taints: [{ key: `cause-${index}`, effect: 'NoSchedule' }] } });
  for (let index = 0; index < 21; index++) await taint(index);
  await putWeb('a');
  await putPlacement('app', ['a'], {});
  await eventually(async () => {
    const { status } = (await readyOf('app', {}))!;
    expect(status?.rejections).toHaveLength(20);
    expect(status?.rejectionsTruncated).toBe(true);
  });
});
