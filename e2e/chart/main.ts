// Takes a chart through its life on a fleet, with the real Helm, and beside it on a cluster without Skein.
import assert from 'node:assert/strict';
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { CLUSTER_PLACEMENTS, type Placement } from '@skein/common';
import { discover, findCondition, NAMESPACES } from '@skein/kube';
import { eventually, scratchDirectory, startControlPlane, startFleet, type ControlPlane } from '@skein/sandbox';
import { parseDocument } from 'yaml';
import { helm, kubectl, skein } from '../support/commands.ts';
import { PROGRAMS } from '../support/paths.ts';
import { step } from '../support/step.ts';
import { contentsOf, differences, isHook, without, type Contents } from './compare.ts';
import { API_SERVICES_ARE_HEALTHY, noteJobs, serveLoadBalancers } from './stand-ins.ts';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    values: { type: 'string', short: 'f', multiple: true, default: [] },
    set: { type: 'string', multiple: true, default: [] },
    'upgrade-set': { type: 'string', multiple: true, default: [] },
    patience: { type: 'string', default: '120' },
  },
});
const fromCaller = (path: string) => resolve(process.env['INIT_CWD'] ?? '.', path);
const folder = fromCaller(positionals[0] ?? '');
if (positionals.length !== 1 || !existsSync(join(folder, 'Chart.yaml')) || !(Number(flags.patience) > 0)) {
  console.error('Give one folder that holds a Chart.yaml:');
  console.error(
    '  npm run test:chart -- FOLDER [--values FILE] [--set KEY=VALUE] [--upgrade-set KEY=VALUE] [--patience SECONDS]',
  );
  process.exit(2);
}

const NAME = 'trial';
const timeoutMs = Number(flags.patience) * 1000;
const settings = (pairs: string[]) => pairs.flatMap((pair) => ['--set', pair]);
const values = [...flags.values.flatMap((file) => ['--values', fromCaller(file)]), ...settings(flags.set)];
/** Skein never deletes these unasked, since they hold data. */
const KEPT_KINDS = ['CustomResourceDefinition', 'PersistentVolumeClaim'];

/** A copy of the chart with its versions one higher, which changes the labels and images of most charts. */
function nextVersion(): string {
  const copy = join(scratchDirectory('chart'), 'chart');
  cpSync(folder, copy, { recursive: true, dereference: true });
  const chart = parseDocument(readFileSync(join(copy, 'Chart.yaml'), 'utf8'));
  console.log(['name', 'version'].map((field) => String(chart.get(field))).join(' '));
  for (const field of ['version', 'appVersion'].filter((each) => chart.has(each)))
    chart.set(
      field,
      String(chart.get(field)).replace(/\d+(?!.*\d)/, (last) => String(Number(last) + 1)),
    );
  writeFileSync(join(copy, 'Chart.yaml'), chart.toString());
  return copy;
}

const upgraded = nextVersion();
// No pod answers a webhook, so the API servers call none.
const plane = { controllers: 'workloads', admissionWebhooks: false } as const;
const [fleet, direct] = await Promise.all([
  startFleet({
    programs: PROGRAMS,
    members: ['canary', 'main', 'late'].map((name) => ({ name, ...plane, join: name !== 'late' })),
  }),
  startControlPlane({ name: 'direct', ...plane }),
]);
const { hub } = fleet;
const [canary, main, late] = [fleet.member('canary'), fleet.member('main'), fleet.member('late')];
const clusters = [direct, ...fleet.members];
const jobs = new Map(clusters.map((cluster) => [cluster, noteJobs(cluster)]));
const stops = [...clusters.map(serveLoadBalancers), ...jobs.values().map(({ stop }) => stop)];
const before = new Map<ControlPlane, Contents>();

const run = (target: ControlPlane, ...args: string[]) =>
  helm(target, [...args, '--namespace', NAME, '--timeout', `${flags.patience}s`], { timeoutMs: 3 * timeoutMs });
const jobsOn = (cluster: ControlPlane) => jobs.get(cluster)?.names ?? [];
const added = async (cluster: ControlPlane) =>
  without(await contentsOf(cluster), (_, key) => before.get(cluster)?.has(key));

function expectStatus(revision: number, ...reasons: string[]): Promise<string> {
  return eventually(
    async () => {
      const { status } = (await hub.client.get<Placement>(CLUSTER_PLACEMENTS, { name: NAME })) ?? {};
      const { reason = '', message } = findCondition(status?.conditions, 'Ready') ?? {};
      assert.ok(
        status?.revision === revision && reasons.includes(reason),
        `revision ${status?.revision} is ${reason}: ${message}`,
      );
      return reason;
    },
    { timeoutMs },
  );
}

/** A cluster that joined late has had other hooks than the direct one, so what they left is not compared there. */
function expectAsDirect(members: ControlPlane[], ignored: Parameters<typeof without>[1] = () => false): Promise<void> {
  const compare = async () => {
    const [wanted, onHub] = await Promise.all([added(direct), contentsOf(hub)]);
    for (const member of members) {
      const narrow = (contents: Contents) =>
        without(contents, (object, key) => ignored(object, key) || (member === late && isHook(object)));
      assert.deepEqual(differences(narrow(await added(member)), narrow(wanted), onHub), [], `${member.name} differs`);
      if (member !== late) assert.deepEqual(jobsOn(member), jobsOn(direct), `${member.name} ran other Jobs`);
    }
    console.log(`    ${wanted.size} objects; Jobs so far: ${jobsOn(direct).join(', ') || 'none'}`);
  };
  return eventually(compare, { timeoutMs, intervalMs: 1000 });
}

/** Runs a command on both sides. On the hub it makes one revision, which leaves the canary with one approval. */
async function rollOut(revision: number, ...args: string[]): Promise<void> {
  const [held, ran] = [await added(main), [...jobsOn(main)]];
  await run(direct, ...args, '--wait');
  const approve = async () => {
    await expectStatus(revision, 'AwaitingApproval');
    assert.deepEqual(
      [differences(await added(main), held, new Map()), jobsOn(main)],
      [[], ran],
      'main changed before its stage',
    );
    await skein(hub, `rollout approve clusterplacement/${NAME}`);
  };
  await Promise.all([run(hub, ...args, '--wait'), approve()]);
  await expectStatus(revision, 'Ready');
}

try {
  for (const cluster of clusters) before.set(cluster, await contentsOf(cluster));
  await kubectl(hub, 'apply -f -', { input: JSON.stringify(API_SERVICES_ARE_HEALTHY) });
  await skein(hub, `place --helm-release ${NAME} -n ${NAME} --canary canary`);
  let installJobs: string[] = [];
  await step('install', async () => {
    await rollOut(1, 'install', NAME, folder, '--create-namespace', ...values);
    await expectAsDirect([canary, main]);
    installJobs = [...jobsOn(direct)];
  });
  await step('staged upgrade', async () => {
    await rollOut(2, 'upgrade', NAME, upgraded, ...values, ...settings(flags['upgrade-set']));
    await expectAsDirect([canary, main]);
  });
  await step('late join', async () => {
    await late.agent.start();
    await expectAsDirect([late]);
    // Helm renders a chart once for each revision, so what is under `if .Release.IsInstall` is in no later one.
    const rendered = await helm(direct, ['get', 'all', NAME, '--namespace', NAME]);
    const { kept = [], dropped = [] } = Object.groupBy(installJobs, (name) =>
      rendered.includes(name) ? 'kept' : 'dropped',
    );
    if (dropped.length > 0)
      console.log(`    NOTE: late cannot run ${dropped.join(', ')}, which an upgrade does not render`);
    await eventually(() => assert.deepEqual(jobsOn(late), kept, 'late did not run the install hooks'), {
      timeoutMs,
    });
    await expectStatus(2, 'Ready');
  });
  await step('helm test', async () => {
    for (const target of [direct, hub]) await run(target, 'test', NAME);
    await expectAsDirect(fleet.members);
  });
  await step('rollback', async () => {
    await rollOut(3, 'rollback', NAME, '1');
    await expectAsDirect(fleet.members);
  });
  await step('the hub stays whole', async () => {
    assert.deepEqual((await discover(hub.client)).failed, []);
    await hub.client.create(NAMESPACES, { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'spare' } });
    await kubectl(hub, `delete namespace spare --timeout ${flags.patience}s`, { timeoutMs });
  });
  await step('uninstall', async () => {
    for (const target of [direct, hub]) await run(target, 'uninstall', NAME, '--wait');
    const wanted = await added(direct);
    for (const member of fleet.members) {
      const left = without(
        await added(member),
        (object, key) => wanted.has(key) || isHook(object) || KEPT_KINDS.includes(object.kind),
      );
      assert.deepEqual([...left.keys()], [], `Helm returned before ${member.name} was clean`);
    }
    await expectAsDirect(fleet.members, (object, key) => KEPT_KINDS.includes(object.kind) && !wanted.has(key));
    await expectStatus(4, 'Uninstalled');
  });
} catch (error) {
  console.error(
    error,
    `\n${(await skein.try(hub, `why clusterplacement/${NAME}`)).stdout}\n${fleet.hubProcess.tail(15)}`,
  );
  process.exitCode = 1;
} finally {
  for (const stop of stops) stop();
  await Promise.all([fleet.stop(), direct.stop()]);
}
// A command that was under way when a step failed would keep this process waiting.
process.exit();
