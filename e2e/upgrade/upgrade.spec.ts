// One fleet goes from the last release to this checkout. Each test goes on from where the one before it ended.
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { across, expectAcross, expectOn, image, replicas } from '../placement/support.ts';
import {
  apply,
  deployment,
  eventually,
  expectCondition,
  expectGone,
  expectObject,
  expectQuiet,
  job,
  kubectl,
  newNamespace,
  patch,
  placement,
  pluginAt,
  PROGRAMS,
  remove,
  scratchDirectory,
  skein,
  startControlPlane,
  startTestFleet,
  type AnyObject,
  type ControlPlane,
  type Fleet,
  type Runner,
} from '../support/index.ts';
import {
  api,
  cleanUp,
  index,
  issued,
  lacking,
  library,
  migration,
  NAMESPACE,
  OBJECTS,
  staged,
  STEADY,
  store,
  web,
} from './estate.ts';
import { expectCorrectedInPlace, placeMisread, removeMisread } from './misread.ts';
import { buildRelease, replaceProgram } from './release.ts';
import { Witness } from './witness.ts';

const [OLD, NEW] = ['example.com/app:1', 'example.com/app:2'];
const onAll = <T>(value: T) => ({ east: value, west: value, north: value });
const backup = join(scratchDirectory('backup'), 'hub.backup');
const witness = new Witness(NAMESPACE);
const HOOKED = 'hooked';
const hook = {
  ...job(HOOKED, 'migrate'),
  metadata: { namespace: HOOKED, name: 'migrate', annotations: { 'skein.dev/hook': 'Before' } },
};

let fleet: Fleet;
let released: Runner;
/** The control plane of the hub that leads the fleet. */
let hub: ControlPlane;

function awaitsApproval(revision: number, stage: string, rollout = staged) {
  const stages = expect.arrayContaining([expect.objectContaining({ name: stage, phase: 'AwaitingApproval' })]);
  return expectObject(hub, rollout, { status: { revision, rollout: { stages } } });
}

async function approve(plugin: Runner, revision: number, stage: string, rollout = staged) {
  await awaitsApproval(revision, stage, rollout);
  await plugin(
    hub,
    `rollout approve placement/${rollout.metadata.name} -n ${NAMESPACE} --stage ${stage} --revision ${revision}`,
  );
}

/** Proves that the hub and every agent are at work, by a workload of its own, and then waits until they rest. */
async function settle() {
  const namespace = await newNamespace(hub, 'probe');
  await apply(hub, deployment(namespace), placement(namespace));
  await expectObject(hub, deployment(namespace), { status: { readyReplicas: fleet.members.length } });
  await expectQuiet([hub, ...fleet.members]);
}

async function expectSteady() {
  for (const each of STEADY) await expectCondition(hub, each, 'Ready');
  for (const each of [migration, cleanUp]) await expectCondition(hub, each, 'Complete');
  await expectObject(hub, api, { status: { readyReplicas: 5 } });
  expect(await across(fleet, api, replicas)).toEqual({ east: 3, west: 1, north: 1 });
}

async function expectHalfDone() {
  await awaitsApproval(2, 'second');
  expect(await across(fleet, web(NEW), image)).toEqual({ east: NEW, west: NEW, north: OLD });
}

async function expectUndisturbed(...intended: string[]) {
  await settle();
  expect((await witness.take()).sort()).toEqual(intended.sort());
  await expectSteady();
  await expectHalfDone();
}

beforeAll(async () => {
  const programs = await buildRelease();
  released = pluginAt(programs.plugin);
  fleet = await startTestFleet({ programs, members: 3, controllers: 'workloads' });
  hub = fleet.hub;
}, 900_000);

afterAll(async () => {
  witness.stop();
  await Promise.all([fleet?.stop(), hub !== fleet?.hub && hub.stop()]);
});

test('the release runs a fleet with a rollout half done and finished Jobs, and takes a backup', async () => {
  await apply(hub, ...OBJECTS, staged, ...STEADY);
  for (const stage of ['canary', 'second']) await approve(released, 1, stage);
  await approve(released, 1, 'canary', lacking);
  await expectCondition(hub, staged, 'Ready');
  await apply(hub, web(NEW), index('second'));
  await approve(released, 2, 'canary');
  await expectHalfDone();
  await expectSteady();
  await expectOn(fleet, cleanUp, []);
  await released(hub, ['backup', backup]);
  await placeMisread(fleet, released);
  await expectQuiet([hub, ...fleet.members]);
  await Promise.all([witness.watchHub(hub), ...fleet.members.map((member) => witness.watchMember(member))]);
});

test('upgrading the hub under the released agents disturbs nothing, and adds the dependencies that were lacking', async () => {
  await replaceProgram(fleet.hubProcess, PROGRAMS.hub);
  await expectObject(hub, lacking, { status: { revision: 2 } });
  await expectUndisturbed(
    'hub: made revision 2 of gateway',
    'west: created Secret pull',
    ...fleet.members.map(({ name }) => `${name}: created Secret issued`),
  );
});

test('a released agent is sent no revision that has a hook, and says so', async () => {
  await apply(hub, { apiVersion: 'v1', kind: 'Namespace', metadata: { name: HOOKED } });
  await apply(hub, hook, deployment(HOOKED), placement(HOOKED));
  await expectCondition(hub, placement(HOOKED), 'Ready', { status: 'False', reason: 'AgentTooOld' });
  await settle();
  for (const each of [hook, deployment(HOOKED)]) expect(await across(fleet, each, () => true)).toEqual({});
});

test('upgrading the agents disturbs nothing, and runs the hook that waited', async () => {
  for (const { agent } of fleet.members) await replaceProgram(agent, PROGRAMS.agent);
  await expectCondition(hub, placement(HOOKED), 'Ready');
  expect(await across(fleet, hook, ({ status }) => status.succeeded)).toEqual(onAll(1));
  await expectUndisturbed();
});

test('health that the release misread is corrected, and nothing moves or goes because of that', async () => {
  await expectCorrectedInPlace(fleet, settle);
  await removeMisread(fleet);
});

test('the next restart, which reads what the new programs have stored, disturbs nothing', async () => {
  await Promise.all([fleet.hubProcess, ...fleet.members.map(({ agent }) => agent)].map((each) => each.restart()));
  await expectUndisturbed();
});

test('the one approval that was due finishes the rollout, and rolls only the last cluster', async () => {
  await approve(skein, 2, 'second');
  await expectCondition(hub, staged, 'Ready');
  expect(await across(fleet, web(NEW), image)).toEqual(onAll(NEW));
  await expectQuiet(fleet.members);
  expect((await witness.take()).map((event) => event.replace(/ web-.*/, ' of web')).sort()).toEqual([
    'north: created Pod of web',
    'north: created ReplicaSet of web',
    'north: deleted Pod of web',
  ]);
});

test("an edit keeps the hub's default that the release gave a member, and so restarts no pod", async () => {
  const policyAndEdit = (live: AnyObject) => [
    live['spec'].template.spec.containers[0].imagePullPolicy,
    live.metadata.labels?.['edited'] ?? null,
  ];
  for (const edited of ['yes', null]) {
    await patch(hub, store, { metadata: { labels: { edited } } });
    await expectAcross(fleet, store, policyAndEdit, onAll(['IfNotPresent', edited]));
  }
  await expectQuiet(fleet.members);
  expect(await witness.take()).toEqual(['hub: made revision 2 of store', 'hub: made revision 3 of store']);
});

test('an undo goes back to a revision that the release stored', async () => {
  for (const edition of ['first', 'second']) {
    await skein(hub, `rollout undo placement/library -n ${NAMESPACE}`);
    await expectAcross(fleet, index(edition), (live) => live['data'].edition, onAll(edition));
  }
  await expectCondition(hub, library, 'Ready');
  expect(await witness.take()).toEqual(['hub: made revision 3 of library', 'hub: made revision 4 of library']);
});

test("the release's backup restores into a new hub, and members notice nothing", async () => {
  await fleet.hubProcess.kill();
  hub = await startControlPlane({ name: 'restored', controllers: 'housekeeping', admissionWebhooks: false });
  await skein(hub, ['restore', backup]);
  // As its controller would: the release did not place it, so the backup lacks it.
  await apply(hub, issued);
  await witness.watchHub(hub);
  const { grpcAddress } = await fleet.addHub({ plane: hub, bundle: PROGRAMS.hub });
  for (const { link } of fleet.members) if (link) link.target = grpcAddress;
  // A backup holds no revisions or approvals, so the first revision goes through the stages.
  for (const stage of ['canary', 'second']) await approve(skein, 1, stage);
  await approve(skein, 1, 'canary', lacking);
  await expectCondition(hub, staged, 'Ready');
  await settle();
  await expectSteady();
  // The hub learns that a member holds a StatefulSet with an undivided partition only from that member's refusal.
  const expected = /^restored: (made revision 1 of |asked for approval of |divided is HubBehind)/;
  expect((await witness.take()).filter((event) => !expected.test(event))).toEqual([]);
});

test('the witness sees a restart, a rerun, a deletion and a request for approval when they do happen', async () => {
  await kubectl(fleet.member('west'), `delete pod -n ${NAMESPACE} -l app=api`);
  await remove(hub, migration, index(''));
  await expectGone(fleet.member('east'), migration);
  await apply(hub, migration, web(OLD));
  const seen: string[] = [];
  const expected = [
    /^west: deleted Pod api-/,
    /^west: created Pod api-/,
    /^east: created Job migration$/,
    /^east: created Pod migration-/,
    /^north: deleted ConfigMap index$/,
    /^restored: made revision 2 of web$/,
    /^restored: asked for approval of web\/canary$/,
  ];
  await eventually(
    async () => {
      seen.push(...(await witness.take()));
      expect(seen).toEqual(expect.arrayContaining(expected.map((event) => expect.stringMatching(event))));
    },
    { intervalMs: 1000 },
  );
});
