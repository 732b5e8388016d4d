// Runs each supported version of Kubernetes as a hub and as a member, against both ends of the range. The members start
// once, and each hub gets its own agents on them.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { OLDEST_KUBERNETES } from '@skein/kube';
import { createAgentProcess, createHubProcess, ensureKubernetes } from '@skein/sandbox';
import { parseAllDocuments } from 'yaml';
import { container, expectAgentQuiet } from '../agent/member-state.ts';
import { install, OPTIONAL_PARTS, prepareNamespace } from '../install/charts.ts';
import {
  apply,
  clusterPlacement,
  crd,
  deployment,
  eventually,
  expectCondition,
  expectGone,
  expectObject,
  expectQuiet,
  job,
  kubectl,
  memberCluster,
  metric,
  newNamespace,
  patch,
  placement,
  PROGRAMS,
  remove,
  scratchDirectory,
  skein,
  startControlPlane,
  startTestFleet,
  type AnyObject,
  type ControlPlane,
  type Fleet,
  type Member,
} from '../support/index.ts';

const VERSIONS = ['1.29.4', '1.30.3', '1.31.4', '1.32.3', '1.33.4', '1.34.3'];
/** The newest version below the range that conda-forge has. */
const TOO_OLD = '1.25.3';
const ENDS = [VERSIONS[0]!, VERSIONS.at(-1)!];
const INSTALL_TIMEOUT_MS = 1_800_000;
const JOIN = { hub: { address: 'hub.example.com:8443' }, clusterName: 'east', token: 'unused' };

const minorOf = (version: string) => version.split('.', 2).join('.');
const nameOf = (version: string) => `v${minorOf(version).replace('.', '-')}`;
const folders = new Map<string, string>();
const planes = new Map<string, ControlPlane>();

/** Makes the sandbox start this version's programs from now on, and run its kubectl. */
function use(version: string): void {
  process.env['SKEIN_SANDBOX_BIN'] = folders.get(version);
}

beforeAll(async () => {
  for (const version of [...VERSIONS, TOO_OLD]) folders.set(version, await ensureKubernetes(version));
  for (const version of VERSIONS) {
    use(version);
    planes.set(version, await startControlPlane({ name: nameOf(version), controllers: 'workloads' }));
  }
}, INSTALL_TIMEOUT_MS);
afterAll(() => Promise.all([...planes.values()].map((plane) => plane.stop())));

// Jest reports only when the file ends, which is minutes away.
afterEach(() => void process.stderr.write(`ran: ${expect.getState().currentTestName}\n`));

test('the range starts where the programs say that it does', () => {
  expect(minorOf(VERSIONS[0]!)).toBe(OLDEST_KUBERNETES);
});

const MIXES = VERSIONS.map((version) => [version, ENDS.includes(version) ? VERSIONS : ENDS] as const);

describe.each(MIXES)('a hub of %s with members of %j', (version, memberVersions) => {
  const hubName = nameOf(version);
  const members: Member[] = [];
  let fleet: Fleet;
  const onEach = (check: (member: Member) => Promise<unknown>) => Promise.all(members.map(check));

  beforeAll(async () => {
    use(version);
    fleet = await startTestFleet({ members: 0 });
    for (const plane of memberVersions.map((each) => planes.get(each)!)) {
      const [tokenFile, clusterName] = [join(plane.directory, `token-${hubName}`), plane.name];
      writeFileSync(tokenFile, await fleet.createToken({ clusterName }));
      const options = { bundle: PROGRAMS.agent, hubAddress: fleet.hubProcess.grpcAddress, tokenFile, clusterName };
      const agent = await createAgentProcess(plane, { ...options, args: [`--namespace=agent-${hubName}`] });
      members.push({ ...plane, agent, tokenFile, link: undefined });
    }
    await onEach(({ agent }) => agent.start());
    await onEach(({ name }) => expectCondition(fleet.hub, memberCluster(name), 'Ready'));
  }, 240_000);
  afterAll(() => Promise.all([onEach(({ agent }) => agent.dispose()), fleet?.stop()]));

  test('really runs those versions, and passes check', async () => {
    const of = (each: string) => expect.stringMatching(`^v${minorOf(each)}\\.`);
    expect(await fleet.hub.client.request('GET', '/version')).toMatchObject({ gitVersion: of(version) });
    for (const [i, { name }] of members.entries())
      await expectObject(fleet.hub, memberCluster(name), { status: { kubernetesVersion: of(memberVersions[i]!) } });
    expect(await skein(fleet.hub, 'check')).not.toMatch(/\b(fail|warn|skip)\b/);
  });

  test('places each namespaced built-in kind and a custom one, sees no drift in them, and removes them', async () => {
    const namespace = await newNamespace(fleet.hub);
    const objects = parseAllDocuments(readFileSync(new URL('../agent/built-in-kinds.yaml', import.meta.url), 'utf8'))
      .map((document) => document.toJS() as AnyObject)
      .filter(({ metadata }) => metadata.namespace)
      .map((object) => ({ ...object, metadata: { ...object.metadata, namespace } }));
    const things = crd(`${hubName}.example.com`, 'Thing');
    objects.push({ apiVersion: `${hubName}.example.com/v1`, kind: 'Thing', metadata: { namespace, name: 'one' } });
    const { apiVersion, kind, metadata } = things;
    const types = clusterPlacement('types', { resources: [{ apiVersion, kind, name: metadata.name }] });
    await apply(fleet.hub, things, types);
    for (const object of objects) await eventually(() => apply(fleet.hub, object));
    await apply(fleet.hub, placement(namespace));
    await expectCondition(fleet.hub, placement(namespace), 'Synchronized');
    await onEach(async (member) => {
      for (const object of objects) await expectObject(member, object);
      await expectAgentQuiet(member);
      expect(await metric(member.agent, /^skein_agent_drift_detected_total/)).toBe(0);
    });

    await remove(fleet.hub, placement(namespace));
    await expectGone(fleet.hub, placement(namespace));
    await onEach((member) => expectGone(member, objects.at(-1)!));
  });

  test("rolls out, repairs drift, and gives kubectl the fleet's status", async () => {
    const namespace = await newNamespace(fleet.hub);
    const web = deployment(namespace);
    const db = { ...deployment(namespace, 'db'), kind: 'StatefulSet' };
    await apply(fleet.hub, web, db, placement(namespace));
    const changed = container({ image: 'example.com/app:2' });
    await expectCondition(fleet.hub, placement(namespace), 'Ready');
    await patch(fleet.hub, web, changed);
    for (const name of ['deployment/web', 'statefulset/db'])
      await kubectl(fleet.hub, `-n ${namespace} rollout status ${name} --timeout=60s`);
    const count = members.length;
    await expectObject(fleet.hub, web, { status: { readyReplicas: count, updatedReplicas: count } });

    await onEach(async (member) => {
      await patch(member, web, { spec: { paused: true, replicas: 2 } });
      await expectObject(member, web, { spec: { replicas: 1, ...(changed as AnyObject)['spec'] } });
    });
    expect(await skein(fleet.hub, `status -n ${namespace}`)).toContain('app');
  });

  // What an API server accepts as a Job's status, and what a Job's controller writes, both changed within the range.
  test('takes the end of a Job from each member alone, from all and from a hook, and then rests', async () => {
    const namespace = await newNamespace(fleet.hub);
    const ends: [AnyObject, string][] = [];
    for (const names of [...members.map(({ name }) => [name]), members.map(({ name }) => name)]) {
      const name = names.length > 1 ? 'all' : names[0]!;
      const [good, bad] = [job(namespace, `${name}-good`), job(namespace, `${name}-bad`, { image: 'broken' })];
      const resources = [good, bad].map(({ apiVersion, kind, metadata }) => ({
        apiVersion,
        kind,
        name: metadata.name,
      }));
      await apply(fleet.hub, good, bad, placement(namespace, name, { resources, clusters: { names } }));
      ends.push([good, 'Complete'], [bad, 'Failed']);
    }
    for (const [name, image, type] of [
      ['good-hook', 'example.com/app:1', 'Complete'],
      ['bad-hook', 'broken', 'Failed'],
    ] as const) {
      const hook = job(namespace, name, { image });
      hook.metadata.annotations = { 'skein.dev/hook': 'Before' };
      await apply(fleet.hub, hook, placement(namespace, name, { resources: [{ kind: 'Job', name }] }));
      ends.push([hook, type]);
    }
    for (const [object, type] of ends) await expectCondition(fleet.hub, object, type);
    await expectQuiet(fleet.hub);
    expect(fleet.hubProcess.log()).not.toMatch(/"level":"(warn|error)"/);
  });
});

test('both charts install on the oldest version', async () => {
  const oldest = planes.get(VERSIONS[0]!)!;
  for (const [chart, namespace, values] of [
    ['skein-hub', 'skein-system', { replicas: 2 }],
    ['skein-agent', 'skein-agent', JOIN],
  ] as const) {
    await prepareNamespace(oldest, namespace);
    expect(await install(oldest, chart, { ...OPTIONAL_PARTS, ...values })).toContain('STATUS: deployed');
  }
});

test(`the hub, the agent, check and the charts each say that ${TOO_OLD} is too old`, async () => {
  // This API server is older than two of the sandbox's flags.
  const folder = scratchDirectory('too-old');
  const dropFlags =
    'for a; do shift; case $a in --feature-gates=*|--shutdown-watch-*) ;; *) set -- "$@" "$a"; esac; done';
  const script = `#!/bin/sh\n${dropFlags}\nexec '${folders.get(TOO_OLD)}/kube-apiserver' "$@"\n`;
  writeFileSync(join(folder, 'kube-apiserver'), script, { mode: 0o700 });
  process.env['SKEIN_SANDBOX_BIN'] = folder;
  const old = await startControlPlane({ name: 'too-old' });
  planes.set(TOO_OLD, old);
  const cause = new RegExp(`runs Kubernetes v${minorOf(TOO_OLD)}\\.\\d+, but ${OLDEST_KUBERNETES} or later is needed`);

  const hub = await createHubProcess(old, { bundle: PROGRAMS.hub });
  const joining = { hubAddress: hub.grpcAddress, tokenFile: join(folder, 'token'), clusterName: 'old' };
  for (const program of [hub, await createAgentProcess(old, { bundle: PROGRAMS.agent, ...joining })]) {
    // The hub's start waits for it to be ready, which it never is.
    const starting = program.start().catch(() => {});
    await eventually(async () => expect(await (await fetch(`${program.httpUrl}/readyz`)).text()).toMatch(cause));
    await eventually(() => expect(program.log()).toMatch(cause));
    await program.dispose();
    await starting;
  }
  expect(await skein.try(old, 'check')).toMatchObject({ code: 2, stderr: expect.stringMatching(cause) });
  await expect(install(old, 'skein-agent', JOIN)).rejects.toThrow(`kubeVersion: >=${OLDEST_KUBERNETES}`);
  await expect(install(old, 'skein-hub', {})).rejects.toThrow(`kubeVersion: >=${OLDEST_KUBERNETES}`);
});
