import { chmodSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { HUB_NAMESPACE, PLACEMENT_BINDINGS, readHubInfo, type PlacementBinding } from '@skein/common';
import { findCondition, parseJson } from '@skein/kube';
import type { HubProcess } from '@skein/sandbox';
import {
  apply,
  clusterPlacement,
  configMap,
  crd,
  deployment,
  eventually,
  expectCondition,
  expectGone,
  expectObject,
  expectQuiet,
  find,
  memberCluster,
  patch,
  placement,
  read,
  remove,
  scratchDirectory,
  skein,
  startControlPlane,
  useFleet,
  writesDuring,
  type AnyObject,
  type ControlPlane,
  type Reference,
} from '../support/index.ts';

const fleet = useFleet({ members: 2 });
const file = join(scratchDirectory('backup'), 'hub.backup');

const namespace = (name: string) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
const object = (apiVersion: string, kind: string, name: string, fields: object): AnyObject => ({
  apiVersion,
  kind,
  metadata: { namespace: 'steady', name },
  ...fields,
});

/** The same in the backup and on the members. */
const steady = {
  app: placement('steady', 'app', { resources: ['Deployment', 'Service', 'Widget'].map((kind) => ({ kind })) }),
  objects: [
    deployment('steady', 'web', { replicas: 0 }),
    object('v1', 'Service', 'web', { spec: { type: 'NodePort', ports: [{ port: 80 }] } }),
    object('v1', 'Secret', 'password', { data: { password: btoa('hunter2') } }),
    object('example.io/v1', 'Widget', 'large', { spec: { size: 9_007_199_254_740_993n, secret: 'password' } }),
  ],
};
/** Only this gets the Secret placed. */
const interpreter = {
  apiVersion: 'skein.dev/v1alpha1',
  kind: 'ResourceInterpreter',
  metadata: { name: 'widgets' },
  spec: {
    target: { apiVersion: 'example.io/v1', kind: 'Widget' },
    rules: { dependencies: [{ apiVersion: 'v1', kind: 'Secret', namePath: '/spec/secret' }] },
  },
};
const types = {
  app: clusterPlacement('types', { resources: [{ kind: 'CustomResourceDefinition' }] }),
  crd: crd('example.io', 'Widget', { subresources: {} }),
};
const sticky = { app: placement('sticky', 'app', { clusters: { count: 1 } }), object: configMap('sticky') };
/** Changed after the backup. */
const moved = {
  app: placement('moved'),
  before: configMap('moved', 'settings', { release: 'old' }),
  after: configMap('moved', 'settings', { release: 'new' }),
  added: configMap('moved', 'added'),
};
/** Made after the backup. */
const later = { app: placement('later'), object: configMap('later') };

const planes: ControlPlane[] = [];
let current: { plane: ControlPlane; hub: HubProcess };
let chosen: string[];

async function chosenClusters(plane: ControlPlane) {
  const bindings = await plane.client.list<PlacementBinding>(PLACEMENT_BINDINGS, { namespace: 'sticky' });
  return bindings.map(({ spec }) => spec.clusterName);
}

/** Loses the present hub. Returns an empty control plane. */
async function loseHub(): Promise<ControlPlane> {
  await current.hub.kill();
  await current.plane.stop();
  planes.push(await startControlPlane({ name: `hub-${planes.length + 2}`, admissionWebhooks: false }));
  return planes.at(-1) as ControlPlane;
}

async function startHub(plane: ControlPlane) {
  current = { plane, hub: await fleet.addHub({ plane }) };
  for (const { link } of fleet.members) if (link) link.target = current.hub.grpcAddress;
}

/** Members may write their agents' records, and nothing else. */
async function expectMembersUntouched(action: () => Promise<unknown>) {
  const andSettle = () => action().then(() => expectQuiet(current.plane, { forMs: 1000 }));
  const secrets = () => Promise.all(fleet.members.map((member) => read(member, steady.objects[2] as AnyObject)));
  const before = await secrets();
  expect(await writesDuring(fleet.members, andSettle, /secrets$/)).toEqual({});
  expect(await secrets()).toEqual(before);
}

async function expectRestored() {
  const { plane } = current;
  for (const { app } of [steady, types]) await expectCondition(plane, app, 'Synchronized');
  await expectCondition(plane, moved.app, 'Ready', { status: 'False', reason: 'HubBehind' });
  for (const { name } of fleet.members) {
    await eventually(async () => {
      const orphans: AnyObject[] = (await read(plane, memberCluster(name)))['status'].orphans.objects;
      expect(orphans.map((id) => `${id['namespace']}/${id['name']}`)).toEqual(
        expect.arrayContaining(['later/settings', 'moved/added']),
      );
    });
  }
}

/** Moves it off the cluster that the scheduler prefers, so that only its binding can explain where it is. */
async function placeSticky() {
  await apply(fleet.hub, namespace('sticky'), sticky.object, sticky.app);
  await expectCondition(fleet.hub, sticky.app, 'Ready');
  const preferred = await chosenClusters(fleet.hub);
  chosen = fleet.members.map(({ name }) => name).filter((name) => !preferred.includes(name));
  await patch(fleet.hub, sticky.app, { spec: { clusters: { names: chosen } } });
  await eventually(async () => expect(await chosenClusters(fleet.hub)).toEqual(chosen));
  await patch(fleet.hub, sticky.app, { spec: { clusters: { names: null } } });
  await expectCondition(fleet.hub, sticky.app, 'Ready');
}

/** By the bindings of the first three placements, since a Placement's own condition may be from before. */
async function expectAllSynchronized() {
  await eventually(async () => {
    const bindings = await fleet.hub.client.list<PlacementBinding>(PLACEMENT_BINDINGS);
    const states = bindings.map(({ status }) => findCondition(status?.conditions, 'Synchronized')?.status);
    expect(states).toEqual(Array.from({ length: 3 * fleet.members.length }, () => 'True'));
  });
}

/** Deletes things, and waits until the hub has put each back. */
async function expectPutBack(...things: Reference[]) {
  const uids = await Promise.all(things.map(async (thing) => (await read(fleet.hub, thing)).metadata.uid));
  await remove(fleet.hub, ...things);
  for (const thing of things)
    await eventually(async () => expect(uids).not.toContain((await read(fleet.hub, thing)).metadata.uid));
}

beforeAll(async () => {
  current = { plane: fleet.hub, hub: fleet.hubProcess };
  await apply(fleet.hub, ...['steady', 'moved'].map(namespace), types.crd, types.app, interpreter);
  await apply(fleet.hub, ...steady.objects, steady.app, moved.before, moved.app);
  for (const member of fleet.members) for (const each of steady.objects) await expectObject(member, each);
  await expectAllSynchronized();
  await skein(fleet, ['backup', file]);
});

afterAll(() => Promise.all(planes.map((plane) => plane.stop())));

describe("deleting the hub's own things only orphans", () => {
  const crdsOf = (...kinds: string[]) => kinds.map((kind) => crd('skein.dev', kind));

  it('and it puts back its interpreters, namespace, identity and records', async () => {
    const info = await readHubInfo(fleet.hub.client);
    const { uid } = (await read(fleet.hub, interpreter)).metadata;
    await expectMembersUntouched(async () => {
      await expectPutBack(...crdsOf('ResourceInterpreter'));
      await eventually(async () => expect((await read(fleet.hub, interpreter)).metadata.uid).not.toBe(uid));
      await expectPutBack(namespace(HUB_NAMESPACE), ...crdsOf('Work', 'ResourceSnapshot', 'PlacementBinding'));
      await eventually(async () => expect(await readHubInfo(fleet.hub.client)).toEqual(info));
      await expectAllSynchronized();
    });
  });

  it.each([[['Placement', 'ClusterPlacement']], [['MemberCluster']]])(
    'and a restore brings back each %j',
    async (kinds) => {
      await expectMembersUntouched(async () => {
        await expectPutBack(...crdsOf(...kinds));
        await skein(fleet, ['restore', file]);
        await expectAllSynchronized();
      });
    },
  );
});

describe('a backup', () => {
  it('can be read only by its owner, and is refused whole when it is cut short', async () => {
    await placeSticky();
    chmodSync(file, 0o644);
    await skein(fleet, ['backup', file]);
    expect(statSync(file).mode & 0o777).toBe(0o600);
    const lines = readFileSync(file, 'utf8').split('\n');
    const result = await skein.try(fleet, 'restore -', { input: lines.slice(0, -2).join('\n') });
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining('cut short') });
  });

  it('restored into a running hub brings agents back, rolls nothing back, and keeps the choice of clusters', async () => {
    await apply(fleet.hub, moved.after, moved.added, namespace('later'), later.object, later.app);
    for (const member of fleet.members) {
      await expectObject(member, moved.after, { data: moved.after['data'] });
      for (const each of [moved.added, later.object]) await expectObject(member, each);
    }
    const info = await readHubInfo(fleet.hub.client);
    await expectMembersUntouched(async () => {
      await startHub(await loseHub());
      await skein(current.plane, ['restore', file]);
      await expectRestored();
      await expectCondition(current.plane, sticky.app, 'Ready');
    });
    expect(await readHubInfo(current.plane.client)).toMatchObject({ hubId: info?.hubId });
    expect(await chosenClusters(current.plane)).toEqual(chosen);
  });

  it('restored in the worst order, with agents connected throughout, does no harm either', async () => {
    const [, ...objects] = readFileSync(file, 'utf8')
      .trim()
      .split('\n')
      .map((line) => parseJson<AnyObject>(line));
    const ofKind = (...kinds: string[]) => objects.filter(({ kind }) => kinds.includes(kind));
    const header = (count: number) => `${JSON.stringify({ skeinBackup: 1, objects: count })}\n`;
    const first = [objects[0], ...ofKind('Namespace', 'MemberCluster', 'Placement', 'ClusterPlacement')].filter(
      (each) => each?.metadata.namespace !== 'sticky',
    );
    await expectMembersUntouched(async () => {
      // Before any hub has started, and with none of what the placements select.
      const plane = await loseHub();
      await skein(plane, 'restore -', {
        input: header(first.length) + first.map((each) => JSON.stringify(each)).join('\n'),
      });
      await startHub(plane);
      for (const { name } of fleet.members) await expectCondition(plane, memberCluster(name), 'Ready');
      await expectQuiet(plane, { forMs: 1000 });
      await skein(plane, ['restore', file]);
      await expectRestored();
    });
  });
});

describe('after a restore', () => {
  it("rewind lets the hub's content through where it is asked to, and deletes nothing", async () => {
    const [east, west] = [fleet.member('east'), fleet.member('west')];
    // It reads each cluster's binding, and the Placement says HubBehind as soon as one cluster is ahead.
    await eventually(async () => {
      const { code, stdout } = await skein.try(current.plane, 'rewind -A');
      expect([code, stdout.match(/(?<=moved\/app +)\w+/g)?.sort()]).toEqual([2, ['east', 'west']]);
    });
    await skein(current.plane, 'rewind placement/app -n moved --cluster-name east --yes');
    await expectObject(east, moved.before, { data: moved.before['data'] });
    expect(await read(west, moved.after)).toMatchObject({ data: moved.after['data'] });
    await skein(current.plane, 'rewind -A --yes');
    await expectCondition(current.plane, moved.app, 'Ready');
    expect(await read(west, moved.before)).toMatchObject({ data: moved.before['data'] });
    for (const member of fleet.members) expect(await find(member, moved.added)).toBeDefined();
  });

  it('prune shows the orphans, and removes those of the clusters named', async () => {
    const [east, west] = [fleet.member('east'), fleet.member('west')];
    const shown = expect.stringMatching(/east +ConfigMap later\/settings +Placement later\/app/);
    expect(await skein.try(current.plane, 'prune')).toMatchObject({ code: 2, stdout: shown });
    await skein(current.plane, 'prune east --yes');
    for (const orphan of [later.object, moved.added]) {
      await expectGone(east, orphan);
      expect(await find(west, orphan)).toBeDefined();
    }
    for (const kept of [...steady.objects, moved.before]) expect(await find(east, kept)).toBeDefined();
  });

  it('deleting a restored Placement removes its objects as before', async () => {
    await remove(current.plane, moved.app);
    for (const member of fleet.members) await expectGone(member, moved.before);
  });
});
