// Builds the programs of an earlier commit. They run in this checkout's sandbox: `startFleet({ programs })`.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { cacheDirectory, type AgentProcess } from '@skein/sandbox';
import { startCommand } from '../support/commands.ts';
import { programsIn, ROOT, type Programs } from '../support/paths.ts';

/** The last release: what people run, and upgrade from. */
export const RELEASED_COMMIT = '356d183';

const BUILD_TIMEOUT_MS = 600_000;

/** The programs of a commit of this repository, built once and then taken from the sandbox's cache. */
export async function buildRelease(
  commit: string = RELEASED_COMMIT,
  onProgress: (message: string) => void = console.error,
): Promise<Programs> {
  const hash = await resolveCommit(commit);
  const cache = cacheDirectory(process.env);
  const target = join(cache, `skein-${hash}`);
  const programs = programsIn(target);
  const complete = (): boolean => Object.values(programs).every((path) => existsSync(path));
  if (complete()) return programs;

  onProgress(`building ${commit} into ${target}; this is needed only once`);
  await mkdir(cache, { recursive: true });
  // The sandbox removes folders with this prefix that a killed process has left.
  const staging = await mkdtemp(join(cache, 'partial-'));
  try {
    const [archive, source, built] = [join(staging, 'source.tar'), join(staging, 'source'), join(staging, 'built')];
    await Promise.all([mkdir(source), mkdir(built)]);
    await run(ROOT, 'git', ['archive', '--output', archive, hash]);
    await run(source, 'tar', ['-xf', archive]);
    // The commit's own launcher installs from its frozen lockfile, then builds.
    await run(source, process.execPath, ['scripts/run.js', 'do:build']);
    // Without package.json, Node would not know that the bundles are modules.
    for (const name of ['dist', 'package.json']) await rename(join(source, name), join(built, name));
    if (!complete()) await rm(target, { recursive: true, force: true });
    await rename(built, target).catch((error: unknown) => {
      // Another process was quicker, which is as good.
      if (!complete()) throw error;
    });
    return programs;
  } finally {
    await rm(staging, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Stops a hub or an agent, and starts another bundle in its place with the same flags and ports. */
export async function replaceProgram(program: AgentProcess, bundle: string): Promise<void> {
  await program.stop();
  program.args = [bundle, ...program.args.slice(1)];
  await program.start();
}

async function resolveCommit(commit: string): Promise<string> {
  const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${commit}^{commit}`];
  try {
    return (await promisify(execFile)('git', args, { cwd: ROOT })).stdout.trim();
  } catch (cause) {
    throw new Error(`${commit} is not a commit of this checkout. In a shallow clone, run "git fetch --unshallow".`, {
      cause,
    });
  }
}

async function run(cwd: string, command: string, args: string[]): Promise<void> {
  const { code, stdout, stderr } = await startCommand(command, args, { cwd, timeoutMs: BUILD_TIMEOUT_MS }).result;
  if (code !== 0) throw new Error(`${[command, ...args].join(' ')} ended with ${code}:\n${stderr}${stdout}`);
}
