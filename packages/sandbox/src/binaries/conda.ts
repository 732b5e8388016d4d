import { readdir, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { findProgram } from './find.ts';
import { runStep, type Installer } from './installer.ts';

const PROGRESS_EVERY_MS = 10_000;

/** Finds a conda program. A shell that is set up for one has it as a function, and names the program in a variable. */
export function findConda(env: NodeJS.ProcessEnv): string | undefined {
  const onPath = ['micromamba', 'mamba', 'conda'].map((name) => findProgram(name, env['PATH']));
  return [...onPath, env['MAMBA_EXE'], env['CONDA_EXE']].find(Boolean);
}

export function condaInstaller(conda: string): Installer {
  return async ({ name, tools, condaPackages }, prefix, context) => {
    const { staging, onProgress } = context;
    onProgress(`installing ${name} from conda-forge with ${basename(conda)}`);
    const startedAt = Date.now();
    const report = (): void =>
      onProgress(`still installing ${name} (${Math.round((Date.now() - startedAt) / 1000)} s)`);
    const timer = setInterval(report, PROGRESS_EVERY_MS);
    // With a package cache of its own, an interrupted run cannot damage the user's, and two runs cannot meet.
    const env = {
      ...context.env,
      CONDA_PKGS_DIRS: join(staging, 'packages'),
      CONDA_REGISTER_ENVS: 'false',
      MAMBA_REGISTER_ENVS: 'false',
    };
    const args = ['create', '--yes', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
    await runStep(conda, [...args, ...condaPackages], { ...context, env }).finally(() => clearInterval(timer));

    // The packages bring some 400 MB of programs that the sandbox never runs.
    const unused = (await readdir(join(prefix, 'bin'))).filter((file) => !tools.some((tool) => tool === file));
    await Promise.all(unused.map((file) => rm(join(prefix, 'bin', file), { recursive: true })));
  };
}
