// Installs Skein as users do, outside the checkout and on Node 20, and runs it. The git installs take the last commit.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { VERSION } from '@skein/common';
import { eventually, scratchDirectory } from '@skein/sandbox';
import { startCommand } from '../support/commands.ts';
import { ROOT } from '../support/paths.ts';
import { step } from '../support/step.ts';

const PROGRAMS = ['skein-hub', 'skein-agent', 'kubectl-skein'];
const SLOW = { timeoutMs: 600_000, intervalMs: 500 };

const { values: flags } = parseArgs({
  options: {
    from: { type: 'string', multiple: true, default: ['archive', 'archive-global', 'git', 'git-global'] },
    'no-demo': { type: 'boolean', default: false },
  },
});

/** The user's environment: their own Node comes first, and nothing of the checkout is in it. */
const env: NodeJS.ProcessEnv = Object.fromEntries(
  Object.keys(process.env)
    .filter((name) =>
      /^npm_(command|package_|lifecycle_|execpath|node_execpath|config_(local_prefix|user_agent))/.test(name),
    )
    .map((name) => [name, undefined]),
);
const folders = (process.env['PATH'] ?? '').split(delimiter).filter((folder) => !folder.includes('node_modules'));
env['PATH'] = folders.join(delimiter);

async function run(cwd: string, command: string, ...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await startCommand(command, args, { cwd, env, ...SLOW }).result;
  assert.equal(code, 0, `${command} ${args.join(' ')}:\n${stderr}${stdout}`);
  return stdout.trim();
}

/** Returns the folder with the installed commands. */
async function install(source: string, global: boolean): Promise<string> {
  const project = scratchDirectory('project');
  writeFileSync(join(project, 'package.json'), '{}');
  if (global) mkdirSync(join(project, 'lib'));
  await run(project, 'npm', 'install', ...(global ? ['--global', '--prefix', project] : []), source);
  return join(project, global ? 'bin' : 'node_modules/.bin');
}

function descendants(pid: number): number[] {
  const table = execFileSync('ps', ['-A', '-o', 'ppid=,pid='], { encoding: 'utf8' }).trim().split('\n');
  const pairs = table.map((line) => line.trim().split(/\s+/).map(Number) as [number, number]);
  const below = (parent: number): number[] =>
    pairs.filter(([ppid]) => ppid === parent).flatMap(([, child]) => [child, ...below(child)]);
  return below(pid);
}

function isRunning(pid: number): boolean {
  const states = execFileSync('ps', ['-A', '-o', 'pid=,stat='], { encoding: 'utf8' });
  return new RegExp(`^\\s*${pid}\\s+[^Z\\s]`, 'm').test(states);
}

async function checkCommands(bin: string): Promise<void> {
  for (const program of PROGRAMS) {
    const version = program === 'kubectl-skein' ? ['version', '--client'] : ['--version'];
    assert.ok((await run(bin, join(bin, program), ...version)).includes(VERSION));
    const refused = await startCommand(join(bin, program), ['--no-such-flag'], { cwd: bin, env }).result;
    assert.equal(refused.code, program === 'kubectl-skein' ? 2 : 1, refused.stderr);
  }
  const installed = dirname(dirname(realpathSync(join(bin, 'kubectl-skein'))));
  for (const chart of ['skein-hub', 'skein-agent'])
    assert.ok(existsSync(join(installed, 'deploy/charts', chart, 'values.schema.json')));
  assert.ok(readFileSync(join(installed, 'Dockerfile'), 'utf8').includes('COPY dist'));
}

/** The demo runs the hub and the agents from the same installation. Ctrl-C must leave nothing of it. */
async function checkDemo(bin: string): Promise<void> {
  const demo = startCommand(join(bin, 'kubectl-skein'), ['demo'], { cwd: bin, env, ...SLOW });
  await eventually(() => !demo.running || demo.stdout.includes('The demo is ready'), SLOW);
  assert.ok(demo.running, demo.stderr);
  assert.match(demo.stdout, /^web +6\//m, 'the hub counts two ready replicas on each of three members');
  const processes = descendants(demo.pid);
  process.kill(-demo.pid, 'SIGINT');
  assert.equal((await demo.result).code, 0, demo.stderr);
  await eventually(() => assert.deepEqual(processes.filter(isRunning), []), { timeoutMs: 10_000 });
}

const node = await run(ROOT, 'node', '--version');
assert.match(node, /^v20\./, `this checks an installation on Node 20, but the first node on PATH is ${node}`);

let archive: string | undefined;
for (const from of flags.from) {
  assert.match(from, /^(archive|git)(-global)?$/);
  if (from.startsWith('archive')) {
    const folder = scratchDirectory('archive');
    archive ??= join(
      folder,
      await step('npm pack', () => run(ROOT, 'npm', 'pack', '--silent', '--pack-destination', folder)),
    );
  }
  const bin = await step(`${from}: install`, () =>
    install(from.startsWith('git') ? `git+file://${ROOT}` : archive!, from.endsWith('global')),
  );
  await step(`${from}: run the three programs`, () => checkCommands(bin));
  if (!flags['no-demo']) await step(`${from}: run the demo`, () => checkDemo(bin));
}
