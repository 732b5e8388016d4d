import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { ALL_TOOLS, binaryPath } from '@skein/sandbox';
import { eventually, PROGRAMS, scratchDirectory, startCommand } from '../support/index.ts';
import { ANY_OUTPUT, guideSteps, withoutWhatVaries } from './guide.ts';

const MEMBERS = ['east', 'west', 'north'];
/** Neither the right kubectl nor the plugin is on it. */
const PATH = '/usr/bin:/bin';

function startDemo() {
  // Every process of the demo names a file of this folder on its command line.
  const folder = scratchDirectory('a demo');
  const SKEIN_SANDBOX_BIN = ALL_TOOLS.map((tool) => dirname(binaryPath(tool))).join(delimiter);
  const env = { TMPDIR: folder, PATH, SKEIN_SANDBOX_BIN };
  const command = startCommand(process.execPath, [PROGRAMS.plugin, 'demo'], { env, timeoutMs: 600_000 });
  const processes = () =>
    execFileSync('ps', ['-A', '-ww', '-o', 'args'], { encoding: 'utf8' })
      .split('\n')
      .filter((line) => line.includes(folder));
  return { command, processes, leftovers: () => [...processes(), ...readdirSync(folder)] };
}

describe('the demo', () => {
  let demo: ReturnType<typeof startDemo>;
  const printed = (prefix: string) => demo.command.stdout.split('\n').filter((line) => line.startsWith(prefix));

  /** Runs a line in a terminal that has been set up as the demo says. */
  async function run(line: string): Promise<string> {
    const env = { PATH, HOME: home, KUBECONFIG: undefined };
    const { code, stdout, stderr } = await startCommand('/bin/sh', ['-c', [...printed('export '), line].join('\n')], {
      env,
    }).result;
    if (code !== 0) throw new Error(`${line} ended with ${code}:\n${stderr}${stdout}`);
    return stdout;
  }
  const home = scratchDirectory('home');
  const web = async (context: string) => JSON.parse(await run(`kubectl --context ${context} get deploy web -o json`));
  const imageOf = (deployment: any) => deployment.spec.template.spec.containers[0].image;

  beforeAll(async () => {
    demo = startDemo();
    const ready = () => demo.command.stdout.includes('The demo is ready.');
    await eventually(() => ready() || !demo.command.running, { timeoutMs: 240_000 });
    if (!ready()) throw new Error(`the demo ended:\n${demo.command.stderr}`);
  }, 250_000);
  afterAll(() => demo.command.stop('SIGKILL'));

  test('shows three members and their summed status, and says that pods are simulated', () => {
    for (const member of MEMBERS) expect(demo.command.stdout).toMatch(new RegExp(`^${member} +True +True`, 'm'));
    expect(demo.command.stdout).toMatch(/^web +6\/2 +6 +6 /m);
    expect(demo.command.stdout).toContain('Pods are simulated');
  });

  test('tells kubectl the truth', async () => {
    expect((await web('hub')).status).toMatchObject({ readyReplicas: 6, observedGeneration: 1 });
    expect(await run('kubectl rollout status deploy/web')).toContain('successfully rolled out');
    expect(await run('kubectl wait placement --all --for condition=Ready')).toContain('condition met');
    const all = await run('kubectl get skein -A');
    for (const kind of ['membercluster', 'placement', 'resourcesnapshot', 'placementbinding', 'work']) {
      expect(all).toContain(`${kind}.skein.dev/`);
    }
    expect(await run('kubectl get pods -A -o name')).toBe('');
    expect((await run('kubectl --context proxy get pods')).match(/^web-\S+\.(east|west|north) /gm)).toHaveLength(6);
    for (const member of MEMBERS) {
      expect((await web(member)).status.readyReplicas).toBe(2);
      expect(await run(`kubectl --context ${member} get configmap web -o name`)).toBe('configmap/web\n');
    }
  });

  test("has the chart's roles, so whoever may edit a namespace may place there, and no more", async () => {
    await run('kubectl create namespace team && kubectl -n team create rolebinding ann --clusterrole edit --user ann');
    const can = (request: string) => run(`kubectl --as ann auth can-i ${request} || true`);
    await eventually(async () => expect(await can('create placements -n team')).toBe('yes\n'));
    expect(await can('get configmap/skein-hub-info -n skein-system')).toBe('yes\n');
    expect(await can('create clusterplacements')).toBe('no\n');
  });

  test('reads as rolled out only when a new image runs everywhere', async () => {
    const annotate = (value: string) =>
      run(`kubectl --context north annotate node simulated sandbox.skein.dev/behaviour${value}`);
    await annotate('=Hold');
    await run('kubectl set image deploy/web web=nginx:held');
    for (const member of MEMBERS) await eventually(async () => expect(imageOf(await web(member))).toBe('nginx:held'));
    for (const member of ['east', 'west']) await run(`kubectl --context ${member} rollout status deploy/web`);
    await expect(run('kubectl rollout status deploy/web --timeout 2s')).rejects.toThrow('timed out');
    await expect(run('kubectl wait placement/web --for condition=Ready --timeout 1s')).rejects.toThrow('timed out');

    await annotate('-');
    await run('kubectl rollout status deploy/web');
    expect((await web('north')).status).toMatchObject({ replicas: 2, updatedReplicas: 2, availableReplicas: 2 });
    await run('kubectl wait placement/web --for condition=Ready --timeout 60s');
  });

  test('undoes an edit and a deletion on a member', async () => {
    await run('kubectl --context east set image deploy/web web=nginx:by-hand');
    await run('kubectl --context west delete configmap web');
    await eventually(async () => expect(imageOf(await web('east'))).toBe(imageOf(await web('hub'))));
    await eventually(() => run('kubectl --context west get configmap web'));
  });

  test('prints commands that work as they stand', async () => {
    const lines = printed('kubectl ');
    const why = lines.find((line) => line.includes(' why ')) ?? '';
    for (const line of lines) await run(line);
    await eventually(async () => expect((await web('west')).spec.replicas).toBe(2));
    await eventually(async () => expect(await run(why)).toContain('CrashLoopBackOff'));
  });

  test('does what the guide shows, command by command', async () => {
    const steps = guideSteps();
    expect(steps.filter(({ output }) => output !== ANY_OUTPUT).length).toBeGreaterThan(10);
    for (const { script, output, onlyReads } of steps) {
      const attempt = async () => {
        const seen = await run(`set -e; exec 2>&1\n${script}`);
        expect(withoutWhatVaries(seen)).toMatch(output);
      };
      // The guide tells its reader to look again. A command that changes something gets one try.
      await (onlyReads ? eventually(attempt, { intervalMs: 500 }) : attempt());
    }
  });

  test('leaves nothing behind at Ctrl-C', async () => {
    expect(demo.processes().length).toBeGreaterThan(15);
    expect(await demo.command.stop('SIGINT')).toMatchObject({ code: 0 });
    expect(demo.leftovers()).toEqual([]);
  });
});

describe('a demo that is still starting', () => {
  async function starting() {
    const demo = startDemo();
    await eventually(() => demo.processes().some((line) => line.includes('kube-apiserver')));
    return demo;
  }

  test.each(['SIGINT', 'SIGTERM', 'SIGHUP'] as const)('leaves nothing behind at %s', async (signal) => {
    const demo = await starting();
    expect(await demo.command.stop(signal)).toMatchObject({ code: 0 });
    expect(demo.leftovers()).toEqual([]);
  });

  test('is cleared away even after SIGKILL', async () => {
    const demo = await starting();
    await demo.command.stop('SIGKILL');
    await eventually(() => expect(demo.leftovers()).toEqual([]));
  });
});
