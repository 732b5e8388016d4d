import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '@skein/kube';
import { condaInstaller, findConda } from './conda.ts';
import { downloadInstaller } from './download.ts';
import { cacheDirectory, findBinary, findProgram } from './find.ts';
import type { InstallContext, Installer } from './installer.ts';
import { kubernetesRelease, RELEASES, type Release, type Tool } from './releases.ts';

const STAGING_PREFIX = 'partial-';
/** No installation takes this long, so an older staging folder is that of a process that was killed. */
const ABANDONED_AFTER_MS = 6 * 3_600_000;

export interface EnsureOptions {
  /** Default: a line on standard error. */
  onProgress?: (message: string) => void;
  signal?: AbortSignal | undefined;
  /** Where settings and `PATH` are read. Default: this process's. */
  env?: NodeJS.ProcessEnv;
}

let installing: Promise<unknown> = Promise.resolve();

/**
 * Installs into the cache whichever of the programs cannot be found. A release appears there whole or not at all, so
 * any number of processes may do this at once, and any may be killed.
 */
export function ensureBinaries(tools: Tool[], options: EnsureOptions = {}): Promise<void> {
  return inTurn(() => {
    const missing = tools.filter((tool) => !findBinary(tool, options.env));
    const releases = RELEASES.filter((each) => each.tools.some((tool) => missing.includes(tool)));
    return installMissing(missing, releases, options);
  });
}

/** Installs a version of Kubernetes, such as `1.29.4`, into the cache. Returns its folder, for `SKEIN_SANDBOX_BIN`. */
export async function ensureKubernetes(version: string, options: EnsureOptions = {}): Promise<string> {
  const release = kubernetesRelease(version);
  const folder = join(cacheDirectory(options.env ?? process.env), release.name, 'bin');
  const missing = (): Tool[] => release.tools.filter((tool) => !findProgram(tool, folder));
  await inTurn(() => installMissing(missing(), [release], options));
  return folder;
}

/** One installation at a time within a process: the control planes of a fleet all ask for the same. */
function inTurn(installation: () => Promise<void>): Promise<void> {
  const turn = installing.then(installation);
  installing = turn.catch(() => {});
  return turn;
}

async function installMissing(missing: Tool[], releases: Release[], options: EnsureOptions): Promise<void> {
  const { env = process.env, onProgress = (message) => void process.stderr.write(`${message}\n`), signal } = options;
  if (missing.length === 0) return;
  const cache = cacheDirectory(env);
  let staging: string | undefined;
  try {
    const installer = chooseInstaller(env);
    await mkdir(cache, { recursive: true });
    await removeAbandoned(cache);
    staging = await mkdtemp(join(cache, STAGING_PREFIX));
    onProgress(`installing ${missing.join(', ')} into ${cache}; this is needed only once`);
    for (const release of releases) await install(release, installer, cache, { env, staging, onProgress, signal });
  } catch (cause) {
    signal?.throwIfAborted();
    const advice = 'Put them on PATH or in SKEIN_SANDBOX_BIN, or set SKEIN_SANDBOX_INSTALLER to conda or download.';
    throw new Error(`cannot install ${missing.join(', ')}: ${messageOf(cause)}\n${advice}`, { cause });
  } finally {
    if (staging) await rm(staging, { recursive: true, force: true, maxRetries: 3 });
  }
}

function chooseInstaller(env: NodeJS.ProcessEnv): Installer {
  const conda = findConda(env);
  const choice = env['SKEIN_SANDBOX_INSTALLER'] || (conda ? 'conda' : 'download');
  if (choice === 'download') return downloadInstaller;
  if (choice === 'none') throw new Error('SKEIN_SANDBOX_INSTALLER is none');
  if (choice !== 'conda')
    throw new Error(`SKEIN_SANDBOX_INSTALLER is ${JSON.stringify(choice)}, which is no installer`);
  if (!conda) throw new Error('neither micromamba, mamba nor conda is on PATH');
  return condaInstaller(conda);
}

async function install(release: Release, installer: Installer, cache: string, context: InstallContext): Promise<void> {
  const [prefix, target] = [join(context.staging, release.name), join(cache, release.name)];
  const lacking = (root: string): Tool[] => release.tools.filter((tool) => !findProgram(tool, join(root, 'bin')));
  const complete = (): boolean => lacking(target).length === 0;
  if (complete()) return;
  // Remove an incomplete release. Check again first, since another process may just have installed a whole one.
  if (existsSync(target) && !complete()) await rm(target, { recursive: true, force: true });
  await installer(release, prefix, context);
  if (lacking(prefix).length > 0) throw new Error(`${release.name} came without ${lacking(prefix).join(', ')}`);
  await rename(prefix, target).catch((error: unknown) => {
    // Another process was quicker, which is as good.
    if (!complete()) throw error;
  });
}

async function removeAbandoned(cache: string): Promise<void> {
  for (const name of (await readdir(cache)).filter((each) => each.startsWith(STAGING_PREFIX))) {
    const changedAt = (await stat(join(cache, name)).catch(() => undefined))?.mtimeMs ?? 0;
    if (Date.now() - changedAt > ABANDONED_AFTER_MS) await rm(join(cache, name), { recursive: true, force: true });
  }
}
