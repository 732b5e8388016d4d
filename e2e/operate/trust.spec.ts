import { cpSync, renameSync, rmSync } from 'node:fs';
import { status } from '@grpc/grpc-js';
import { afterEach, describe, expect, it } from '@jest/globals';
import {
  ANNOTATIONS,
  CHUNK_BYTES,
  HUB_NAMESPACE,
  MAX_AGENT_MESSAGE_BYTES,
  objectKey,
  PLACEMENT_BINDINGS,
  RESOURCE_SNAPSHOTS,
  WORKS,
  type Revision,
} from '@skein/common';
import { SECRETS, type ResourceRef } from '@skein/kube';
import {
  apply,
  configMap,
  consistently,
  eventually,
  expectCondition,
  expectObject,
  memberCluster,
  newNamespace,
  patch,
  placement,
  read,
  useFleet,
  type AnyObject,
} from '../support/index.ts';
import { Caller, closeCallers, enrol, type Stream } from './caller.ts';

const fleet = useFleet({ members: 0, hubPlane: { controllers: 'none', exclusive: true } });
afterEach(closeCallers);

/** A cluster that says it is well, serves ConfigMaps and holds nothing. */
async function connect(name: string, caller?: Caller): Promise<Stream> {
  const stream = (caller ?? (await enrol(fleet, name)).caller).sync();
  await stream.next('welcome');
  stream.send({ case: 'cluster', value: { kubernetesVersion: 'v1.34.0' } });
  stream.send({ case: 'types', value: { types: [{ groupKind: '/ConfigMap', versions: ['v1'] }] } });
  stream.send({ case: 'reports', value: { complete: true } });
  await expectCondition(fleet.hub, memberCluster(name), 'Ready');
  return stream;
}

/** Places one ConfigMap, in a namespace of its own, on one cluster. */
async function placeOn(cluster: string, value: string) {
  const namespace = await newNamespace(fleet.hub);
  const [object, app] = [
    configMap(namespace, 'settings', { value }),
    placement(namespace, 'app', { clusters: { names: [cluster] } }),
  ];
  await apply(fleet.hub, object, app);
  return { namespace, object, app };
}

function manifestsSent({ received }: Stream): string {
  const manifests = received.flatMap(({ body }) => (body.case === 'work' ? body.value.manifests : []));
  return manifests.map(({ key, json }) => `${key} ${Buffer.from(json).toString()}`).join('\n');
}

function expectSent(stream: Stream, value: string) {
  return eventually(() => expect(manifestsSent(stream)).toContain(value));
}

function recordIn(resource: ResourceRef, namespace: string): Promise<AnyObject> {
  return eventually(async () => (await fleet.hub.client.list<AnyObject>(resource, { namespace }))[0] ?? false) as never;
}

describe('an agent', () => {
  it("is sent only its own cluster's objects, and cannot report for another", async () => {
    const [honest, liar] = await Promise.all([connect('honest'), connect('liar')]);
    const { namespace, object, app } = await placeOn('honest', 'for-honest-only');
    const [{ manifests }, assignment] = [await honest.next('work'), await honest.next('assignment')];
    const claimApplied = (stream: Stream) => {
      const placementKey = `${namespace}/app`;
      const report = { placement: placementKey, key: objectKey(object), digest: manifests[0].digest, state: 'Applied' };
      stream.send({
        case: 'receipt',
        value: { placement: placementKey, assignmentDigest: assignment.digest, outcome: 1 },
      });
      stream.send({ case: 'reports', value: { objects: [{ ...report, observedJson: Buffer.from('{}') }] } });
    };

    await expectObject(fleet.hub, app, { status: { synchronizedClusters: 0 } });
    claimApplied(liar);
    liar.send({ case: 'cluster', value: { kubernetesVersion: 'v1.34.1' } });
    await expectObject(fleet.hub, memberCluster('liar'), { status: { kubernetesVersion: 'v1.34.1' } });
    await consistently(async () => expect((await read(fleet.hub, app))['status'].synchronizedClusters).toBe(0), {
      forMs: 1000,
    });
    expect(manifestsSent(liar)).toBe('');
    claimApplied(honest);
    await expectCondition(fleet.hub, app, 'Ready');
  });

  it('cannot give itself labels, or anything else that selects it', async () => {
    const stream = await connect('climber');
    const before = await read(fleet.hub, memberCluster('climber'));
    const attempt = '"},"metadata":{"labels":{"env":"prod"}},"x":{"y":"';
    stream.send({ case: 'cluster', value: { kubernetesVersion: attempt } });
    await expectObject(fleet.hub, before, { status: { kubernetesVersion: attempt } });
    const after = await read(fleet.hub, before);
    expect([after.metadata.labels, after.metadata.annotations, after['spec']]).toEqual([
      undefined,
      before.metadata.annotations,
      {},
    ]);
  });

  const piece = (bytes: number, more: boolean) => ({ chunk: Buffer.alloc(bytes), more });
  it.each<[string, (stream: Stream) => void]>([
    ['bytes that are no message', ({ call }) => call.write({ chunk: Buffer.from([0xff, 0xff, 0xff]) })],
    ['one piece that is too large', ({ call }) => call.write(piece(2 * 1024 * 1024, false))],
    [
      'a message that never ends',
      ({ call }) => {
        for (let sent = 0; sent <= MAX_AGENT_MESSAGE_BYTES; sent += CHUNK_BYTES) call.write(piece(CHUNK_BYTES, true));
      },
    ],
  ])('loses only its own stream by sending %s', async (_, misbehave) => {
    const [bystander, offender] = await Promise.all([connect('bystander'), connect('offender')]);
    misbehave(offender);
    expect([status.INVALID_ARGUMENT, status.RESOURCE_EXHAUSTED]).toContain((await offender.ended).code);
    const { namespace } = await placeOn('bystander', 'still-flowing');
    await expectSent(bystander, namespace);
    expect(bystander.open).toBe(true);
  });

  it('does not stop the hub with a report that is not what it should be', async () => {
    const stream = await connect('garbled');
    const { namespace, object } = await placeOn('garbled', 'anything');
    const [{ manifests }, assignment] = [await stream.next('work'), await stream.next('assignment')];
    const about = { placement: `${namespace}/app`, key: objectKey(object), digest: manifests[0].digest };
    stream.send({
      case: 'receipt',
      value: { placement: about.placement, assignmentDigest: assignment.digest, outcome: 1 },
    });
    stream.send({ case: 'cluster', value: { capacity: { cpuCores: Number.NaN, memoryBytes: -1 } } });
    stream.send({ case: 'orphans', value: { digest: 'x', total: 1, objects: [{ key: '', placement: '' }] } });
    for (const json of ['null', '[]', `{"status":${'['.repeat(50_000)}${']'.repeat(50_000)}}`, '{"status":']) {
      const objects = ['Applied', 'NoSuchState'].map((state) => ({ ...about, state, observedJson: Buffer.from(json) }));
      stream.send({ case: 'reports', value: { objects } });
    }
    const other = await connect('unharmed');
    await placeOn('unharmed', 'after-the-garbage');
    await expectSent(other, 'after-the-garbage');
    expect(fleet.hubProcess.running).toBe(true);
  });

  it('is told when the hub does not speak its protocol', async () => {
    const stream = (await enrol(fleet, 'from-the-future')).caller.sync(999);
    expect(await stream.ended).toMatchObject({ code: status.FAILED_PRECONDITION });
  });
});

describe('a tenant who can edit every Skein object in its namespace', () => {
  async function setUp(name: string) {
    const [own, vault] = await Promise.all([connect(`${name}-own`), connect(`${name}-vault`)]);
    const [tenant, victim] = await Promise.all([
      placeOn(`${name}-own`, 'mine'),
      placeOn(`${name}-vault`, 'classified'),
    ]);
    await patch(fleet.hub, memberCluster(`${name}-vault`), { spec: { allowedNamespaces: [victim.namespace] } });
    await Promise.all([expectSent(own, 'mine'), expectSent(vault, 'classified')]);
    /** A later change has gone all the way, so the hub has seen whatever was tried before it. */
    const expectContained = async () => {
      await apply(fleet.hub, configMap(tenant.namespace, 'settings', { value: 'afterwards' }));
      await expectSent(own, 'afterwards');
      expect(manifestsSent(own)).not.toMatch(/classified|kube-system/);
      expect(manifestsSent(vault)).not.toContain(tenant.namespace);
      const removals = vault.received.filter(
        ({ body }) => body.case === 'removal' || (body.case === 'assignment' && body.value.withdrawn),
      );
      expect(removals).toEqual([]);
    };
    return { tenant, victim, expectContained };
  }

  it("cannot reach another's content, namespace or cluster through a Work", async () => {
    const { tenant, victim, expectContained } = await setUp('work');
    const [mine, theirs] = await Promise.all([recordIn(WORKS, tenant.namespace), recordIn(WORKS, victim.namespace)]);
    const move = JSON.stringify([{ op: 'replace', path: '/metadata/namespace', value: 'kube-system' }]);
    const edits = [
      {
        metadata: { annotations: { [ANNOTATIONS.seal]: theirs.metadata.annotations?.[ANNOTATIONS.seal] } },
        spec: { shard: theirs['spec'].shard },
      },
      { spec: { differences: [{ key: objectKey(tenant.object), basis: 'x', patch: move }] } },
      { spec: { clusterName: 'work-vault' } },
    ];
    for (const edit of edits) {
      await patch(fleet.hub, mine, edit);
      await eventually(async () => expect((await read(fleet.hub, mine))['spec']).toEqual(mine['spec']));
    }
    await expectContained();
  });

  it('cannot do so through a binding or a snapshot of its own making', async () => {
    const { tenant, victim, expectContained } = await setUp('forge');
    const { namespace } = tenant;
    const [binding, snapshot] = await Promise.all([
      recordIn(PLACEMENT_BINDINGS, namespace),
      recordIn(RESOURCE_SNAPSHOTS, namespace),
    ]);
    const [theirBinding, theirSnapshot] = await Promise.all([
      recordIn(PLACEMENT_BINDINGS, victim.namespace),
      recordIn(RESOURCE_SNAPSHOTS, victim.namespace),
    ]);
    const copy = ({ apiVersion, kind, metadata: { labels, annotations } }: AnyObject, name: string, spec: object) => ({
      apiVersion,
      kind,
      metadata: { namespace, name, labels, annotations },
      spec,
    });
    const stolen = { ...theirSnapshot['spec'], placementUid: snapshot['spec'].placementUid, revision: 7 };
    await apply(
      fleet.hub,
      copy(snapshot, 'stolen', stolen),
      copy(theirSnapshot, theirSnapshot.metadata.name, theirSnapshot['spec']),
      copy(binding, 'onto-the-vault', { ...binding['spec'], clusterName: 'forge-vault' }),
      copy(theirBinding, theirBinding.metadata.name, { ...theirBinding['spec'], withdrawn: true, removal: 'Delete' }),
    );
    for (const snapshotName of ['stolen', theirSnapshot.metadata.name])
      await patch(fleet.hub, binding, { spec: { snapshotName } });
    await patch(fleet.hub, tenant.app, { spec: { clusters: { names: ['forge-own', 'forge-vault'] } } });
    await expectContained();
  });

  it("cannot have the hub's own Secrets placed", async () => {
    const stream = await connect('greedy');
    const app = placement(HUB_NAMESPACE, 'everything', { clusters: { names: ['greedy'] } });
    await apply(fleet.hub, app);
    await expectCondition(fleet.hub, app, 'Ready', { reason: 'NothingSelected' });
    expect(await fleet.hub.client.list(SECRETS, { namespace: HUB_NAMESPACE })).not.toEqual([]);
    expect(manifestsSent(stream)).toBe('');
  });
});

describe('an etcd that is set back under a running hub', () => {
  it('does not make its old content pass for a newer revision, even when the lease shows nothing', async () => {
    const { etcd, apiServer } = fleet.hub;
    const name = 'restored';
    fleet.hubProcess.args.push('--lease-duration=1h', '--lease-renew-deadline=30m', '--lease-renew-period=10m');
    await fleet.hubProcess.restart();
    const { certificate, caller } = await enrol(fleet, name);
    const before = await connect(name, caller);
    const { namespace } = await placeOn(name, 'older');
    const older = (await before.next('assignment')).revision as Revision;
    await recordIn(WORKS, namespace);

    const data = etcd.args.find((arg) => arg.startsWith('--data-dir='))?.split('=')[1] ?? '';
    etcd.pause();
    cpSync(data, `${data}.copy`, { recursive: true });
    etcd.resume();
    await apply(fleet.hub, configMap(namespace, 'settings', { value: 'newer' }));
    await eventually(async () => (await before.next('assignment')).revision.number > older.number);
    const held = (await before.next('assignment')).revision as Revision;

    await Promise.all([apiServer.kill(), etcd.kill()]);
    rmSync(data, { recursive: true });
    renameSync(`${data}.copy`, data);
    await etcd.start();
    await apiServer.start();

    await eventually(() => expect(before.open).toBe(false));
    expect((await before.next('assignment')).revision).toEqual(held);
    const after = await connect(name, await Caller.to(fleet, certificate));
    await expectSent(after, 'older');
    // An agent that holds a revision which is not among these keeps it, and the Placement reports HubBehind.
    const ancestry = (await after.next('assignment')).ancestry as Revision[];
    expect(ancestry.filter(({ timeline, number }) => timeline === held.timeline && number >= held.number)).toEqual([]);
  });
});
