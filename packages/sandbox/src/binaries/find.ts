import { accessSync, constants, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { KUBERNETES_TOOLS, RELEASES, type Tool } from './releases.ts';

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The first program of this name in a list of folders such as `PATH`. */
export function findProgram(name: string, folders: string | undefined): string | undefined {
  const candidates = (folders ?? '').split(delimiter).filter(Boolean);
  return candidates.map((folder) => resolve(folder, name)).find(isProgram);
}

/** Holds a folder for each installed release. `v1` is the version of this layout. */
export function cacheDirectory(env: NodeJS.ProcessEnv): string {
  const root = env['SKEIN_SANDBOX_CACHE'] || join(env['XDG_CACHE_HOME'] || join(homedir(), '.cache'), 'skein');
  return resolve(root, 'v1', `${process.platform}-${process.arch}`);
}

/** Looks in `SKEIN_SANDBOX_BIN`, on `PATH`, then in the cache. */
export function findBinary(tool: Tool, env: NodeJS.ProcessEnv = process.env): string | undefined {
  const chosen = findProgram(tool, env['SKEIN_SANDBOX_BIN']);
  if (chosen) return chosen;
  if (tool !== 'kube-apiserver' && KUBERNETES_TOOLS.includes(tool)) {
    // These must match the API server's version, and most machines have a kubectl that does not.
    const apiServer = findBinary('kube-apiserver', env);
    if (!apiServer) return undefined;
    const sibling = findProgram(tool, dirname(apiServer));
    if (sibling) return sibling;
  }
  const cached = RELEASES.map(({ name }) => join(cacheDirectory(env), name, 'bin', tool));
  return findProgram(tool, env['PATH']) ?? cached.find(isProgram);
}

/** The path of a program that `ensureBinaries` has provided. */
export function binaryPath(tool: Tool): string {
  const path = findBinary(tool);
  if (!path) throw new Error(`${tool} is not in SKEIN_SANDBOX_BIN, on PATH or in ${cacheDirectory(process.env)}`);
  return path;
}
