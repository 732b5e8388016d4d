import { randomBytes } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { FINALIZER, HUB_NAMESPACE } from '@skein/common';
import { NAMESPACES, SECRETS, timestamp } from '@skein/kube';
import {
  apply,
  configMap,
  eventually,
  expectCondition,
  expectGone,
  expectMetric,
  expectNoWrites,
  expectObject,
  expectQuiet,
  expectUntilSettled,
  expectWrites,
  find,
  job,
  newNamespace,
  patch,
  placement,
  read,
  remove,
  skein,
  useFleet,
} from '../support/index.ts';
import {
  across,
  bindingOn,
  bindings,
  expectAcross,
  expectOn,
  expectReason,
  holders,
  restartHub,
  snapshots,
  uid,
  works,
} from './support.ts';

const fleet = useFleet({
  members: ['east', 'west'],
  hubArgs: ['--shard-grace', '2s', '--status-grace', '30s', '--history-bytes-per-placement', '250k'],
});
const BOTH = ['east', 'west'];
const colour = (live) => live.data.colour;

async function placed(spec = {}) {
  const namespace = await newNamespace(fleet.hub);
  const [settings, app] = [configMap(namespace), placement(namespace, 'app', spec)];
  await apply(fleet.hub, settings, app);
  await expectCondition(fleet.hub, app, 'Ready');
  return { namespace, settings, app };
}

async function shardsOf(namespace: string) {
  const secrets = await fleet.hub.client.list(SECRETS, {
    namespace: HUB_NAMESPACE,
    labelSelector: 'skein.dev/stores=shard',
  });
  return secrets.filter(({ metadata }) => metadata.annotations?.['skein.dev/placement'] === `${namespace}/app`);
}

test('one changed object rewrites one shard and one Work per cluster, and a restart writes nothing', async () => {
  const namespace = await newNamespace(fleet.hub);
  await Promise.all(Array.from({ length: 200 }, (_, i) => apply(fleet.hub, configMap(namespace, `item-${i}`))));
  const app = placement(namespace);
  await apply(fleet.hub, app);
  await expectCondition(fleet.hub, app, 'Ready');
  expect((await bindingOn(fleet, namespace, 'east')).status).toMatchObject({
    selected: 200,
    synchronized: 200,
    available: 200,
    lastProcessedSnapshotName: (await snapshots(fleet, namespace))[0].metadata.name,
    revision: 1,
  });
  await expectQuiet(fleet.hub);
  const before = await works(fleet, namespace);
  expect(before.length).toBeGreaterThanOrEqual(8);

  const changed = configMap(namespace, 'item-7', { colour: 'red' });
  const edit = async () => {
    await apply(fleet.hub, changed);
    await expectObject(fleet.hub, app, { status: { revision: 2, availableClusters: 2 } });
    await expectAcross(fleet, changed, colour, { east: 'red', west: 'red' });
  };
  const content = { 'hub: POST secrets': 1, 'hub: POST resourcesnapshots': 1, 'hub: PUT works': 2 };
  await expectWrites(fleet.hub, edit, expect.objectContaining(content));
  expect((await works(fleet, namespace)).map(uid)).toEqual(before.map(uid));

  await expectNoWrites([fleet.hub, ...fleet.members], () => restartHub(fleet), { forMs: 4000 });
});

test('a binding lists 20 of its failures, and counts them all', async () => {
  const namespace = await newNamespace(fleet.hub);
  const taken = Array.from({ length: 21 }, (_, i) => configMap(namespace, `taken-${i}`));
  await apply(fleet.member('east'), { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } }, ...taken);
  await apply(fleet.hub, ...taken, configMap(namespace), placement(namespace));
  await eventually(async () => {
    const { status } = await bindingOn(fleet, namespace, 'east');
    expect(status).toMatchObject({ selected: 22, synchronized: 1, failuresTruncated: true });
    expect(status.failures).toEqual(
      Array(20).fill(expect.objectContaining({ kind: 'ConfigMap', reason: 'AlreadyExists' })),
    );
  });
});

test('keeps a bounded history of immutable revisions, and collects their shards', async () => {
  const { namespace, settings, app } = await placed({ revisionHistoryLimit: 1 });
  for (const revision of [2, 3, 4]) {
    await patch(fleet.hub, settings, { data: { colour: `shade-${revision}` } });
    await expectObject(fleet.hub, app, { status: { revision } });
  }
  await eventually(async () =>
    expect((await snapshots(fleet, namespace)).map(({ spec }) => spec.revision)).toEqual([3, 4]),
  );
  await eventually(async () => expect(await shardsOf(namespace)).toHaveLength(2));
  await expect(patch(fleet.hub, (await snapshots(fleet, namespace))[0], { spec: { objects: 9 } })).rejects.toThrow(
    'cannot be changed',
  );
});

test('drops the revisions that are past the limit in bytes, says so, and can go back to one that it keeps', async () => {
  const { namespace, app } = await placed();
  const versions = [2, 3, 4, 5].map(() => ({
    ...configMap(namespace, 'large', {}),
    binaryData: { noise: randomBytes(100_000).toString('base64') },
  }));
  for (const [index, version] of versions.entries()) {
    await apply(fleet.hub, version);
    await expectObject(fleet.hub, app, { status: { revision: index + 2 } });
  }
  await eventually(async () =>
    expect((await snapshots(fleet, namespace)).map(({ spec }) => spec.revision)).toEqual([3, 4, 5]),
  );
  // The collector counts once it has deleted the content too.
  await expectMetric(fleet.hubProcess, 'skein_stored_bytes{state="history"}', { atLeast: 200_000, atMost: 999_999 });
  expect(await skein.try(fleet, `rollout undo app -n ${namespace} --to-revision 2`)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/has no revision 2 any more \(it keeps: 3, 4, 5\).*--history-bytes/),
  });
  expect(await skein(fleet, `rollout history app -n ${namespace}`)).toMatch(/^4 .* changed ConfigMap \S+\/large$/m);
  await skein(fleet, `rollout undo app -n ${namespace} --to-revision 3`);
  for (const member of fleet.members) await expectObject(member, versions[1], { binaryData: versions[1].binaryData });
});

test('a change of sync policy reaches the Works without a revision', async () => {
  const { namespace, app } = await placed();
  await patch(fleet.hub, app, { spec: { sync: { whenDrifted: 'Report' } } });
  await eventually(async () =>
    expect((await works(fleet, namespace)).map(({ spec }) => spec.sync.whenDrifted)).toEqual(['Report', 'Report']),
  );
  expect(await snapshots(fleet, namespace)).toHaveLength(1);
});

test('puts back a Work, binding, snapshot or shard that someone edits or deletes, and members notice nothing', async () => {
  const { namespace, app } = await placed();
  const [edited, deleted] = await works(fleet, namespace);
  const [snapshot] = await snapshots(fleet, namespace);
  const [shard] = await shardsOf(namespace);
  const binding = await bindingOn(fleet, namespace, 'east');
  await expectNoWrites(fleet.members, async () => {
    await patch(fleet.hub, edited, { spec: { shard: 'another' } });
    await remove(fleet.hub, deleted, snapshot, shard, binding);
    for (const record of [edited, deleted, snapshot, binding])
      await expectObject(fleet.hub, record, { spec: record.spec });
    await expectObject(fleet.hub, shard, { data: shard.data });
    await eventually(async () => expect(uid(await read(fleet.hub, binding))).not.toBe(uid(binding)));
  });
  await expectObject(fleet.hub, app, { status: { revision: 1, availableClusters: 2 } });
});

test('a paused placement keeps its revision, and says so, until it is resumed', async () => {
  const { settings, app } = await placed();
  await patch(fleet.hub, app, { spec: { paused: true } });
  await expectCondition(fleet.hub, app, 'Ready');
  await patch(fleet.hub, settings, { data: { colour: 'red' } });
  await expectReason(fleet, app, 'Paused', 'east, west');
  expect(await across(fleet, settings, colour)).toEqual({ east: 'blue', west: 'blue' });
  await patch(fleet.hub, app, { spec: { paused: false } });
  await expectAcross(fleet, settings, colour, { east: 'red', west: 'red' });
});

test('a withdrawn binding takes the objects off its cluster until it is set back', async () => {
  const { namespace, settings, app } = await placed();
  const binding = await bindingOn(fleet, namespace, 'west');
  await patch(fleet.hub, binding, { spec: { withdrawn: true } });
  await expectCondition(fleet.hub, binding, 'Synchronized', { reason: 'Withdrawn' });
  expect(await holders(fleet, settings)).toEqual(['east']);
  await eventually(async () =>
    expect((await works(fleet, namespace)).map(({ spec }) => spec.clusterName)).toEqual(['east']),
  );
  await expectReason(fleet, app, 'Ready', '1 cluster');
  await patch(fleet.hub, binding, { spec: { withdrawn: false } });
  await expectOn(fleet, settings, BOTH);
});

test('a binding waits as soon as a revision is bound, and a deletion names the cluster that blocks it', async () => {
  const { namespace, settings, app } = await placed();
  const west = fleet.member('west');
  await west.agent.stop();
  await patch(fleet.hub, settings, { data: { colour: 'red' } });
  await expectObject(fleet.hub, await bindingOn(fleet, namespace, 'west'), {
    status: { revision: 2, selected: 1, synchronized: 0, available: 0 },
  });
  await remove(fleet.hub, app);
  await expectReason(fleet, app, 'Withdrawing', 'west: its agent is not connected');
  await expectOn(fleet, settings, ['west']);
  expect((await read(fleet.hub, app)).metadata.finalizers).toEqual([FINALIZER]);
  await west.agent.start();
  await expectGone(fleet.hub, app);
  expect(await holders(fleet, settings)).toEqual([]);
  expect([
    ...(await works(fleet, namespace)),
    ...(await bindings(fleet, namespace)),
    ...(await snapshots(fleet, namespace)),
  ]).toEqual([]);
});

test('an object that changes placement is never recreated, even when its new placement is paused', async () => {
  const namespace = await newNamespace(fleet.hub);
  const settings = configMap(namespace);
  settings.metadata.labels = { team: 'a' };
  const [a, b] = ['a', 'b'].map((team) =>
    placement(namespace, team, { resources: [{ kind: 'ConfigMap', labelSelector: { matchLabels: { team } } }] }),
  );
  await apply(fleet.hub, settings, a, b);
  await expectCondition(fleet.hub, a, 'Ready');
  await patch(fleet.hub, b, { spec: { paused: true } });
  await expectReason(fleet, b, 'NothingSelected');
  const uids = await across(fleet, settings, uid);

  await patch(fleet.hub, settings, { metadata: { labels: { team: 'b' } } });
  await expectObject(fleet.hub, a, { status: { revision: 2 } });
  await expectUntilSettled(fleet, async () => expect(await across(fleet, settings, uid)).toEqual(uids));
  await patch(fleet.hub, b, { spec: { paused: false } });
  await expectCondition(fleet.hub, b, 'Ready');
  await remove(fleet.hub, a);
  await expectGone(fleet.hub, a);
  expect(await across(fleet, settings, uid)).toEqual(uids);
});

test('a Job that is created anew on the hub runs again, also on a cluster that was away, and is not Complete before', async () => {
  const namespace = await newNamespace(fleet.hub);
  const [task, app] = [
    job(namespace),
    placement(namespace, 'app', { resources: [{ kind: 'Job' }], rollout: { maxUnavailable: 2 } }),
  ];
  const finish = (name: string) => {
    const now = timestamp();
    const conditions = ['SuccessCriteriaMet', 'Complete'].map((type) => ({
      type,
      status: 'True',
      lastTransitionTime: now,
    }));
    return patch(
      fleet.member(name),
      task,
      { status: { startTime: now, completionTime: now, succeeded: 1, conditions } },
      'status',
    );
  };
  await apply(fleet.hub, task, app);
  await expectOn(fleet, task, BOTH);
  await Promise.all(BOTH.map(finish));
  await expectCondition(fleet.hub, task, 'Complete');
  const first = await across(fleet, task, uid);
  const expectNewRun = (name: string) =>
    eventually(async () => expect(uid(await read(fleet.member(name), task))).not.toBe(first[name]));

  await fleet.member('west').agent.stop();
  await remove(fleet.hub, task);
  await apply(fleet.hub, task);
  await expectNewRun('east');
  await finish('east');
  await expectObject(fleet.hub, task, { status: { succeeded: 1 } });
  expect((await read(fleet.hub, task)).status.completionTime).toBeUndefined();
  await fleet.member('west').agent.start();
  await expectNewRun('west');
  await finish('west');
  await expectCondition(fleet.hub, task, 'Complete');
  await expectCondition(fleet.hub, app, 'Ready');
});

test("deleting a tenant's namespace withdraws its placements", async () => {
  const { namespace, settings, app } = await placed();
  await fleet.hub.client.delete(NAMESPACES, { name: namespace });
  await expectGone(fleet.hub, app);
  expect(await find(fleet.member('east'), settings)).toBeUndefined();
});

// Last, since west does not come back.
test('leave --force abandons the dead cluster that blocks a deletion', async () => {
  const { settings, app } = await placed();
  await fleet.member('west').agent.kill();
  await remove(fleet.hub, app);
  await expectReason(fleet, app, 'Withdrawing', 'kubectl skein leave --force west');
  await skein(fleet.hub, 'leave --force west --yes');
  await expectGone(fleet.hub, app);
  expect(await holders(fleet, settings)).toEqual(['west']);
});
