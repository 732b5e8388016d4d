import { execFile } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { binaryPath, scratchDirectory, writeKubeconfig, type Fleet } from '@skein/sandbox';
import { shellWord } from '../../shell/terminal.ts';

/** This code runs from the bundle in `dist/`, so paths start there. */
export function shipped(path: string): string {
  return fileURLToPath(new URL(path, import.meta.url));
}

export const PROGRAMS = { hub: shipped('skein-hub.js'), agent: shipped('skein-agent.js') };
export const TENANT_ROLES = shipped('../deploy/charts/skein-hub/tenant-roles.yaml');
export const EXAMPLE = { file: shipped('../examples/demo.yaml'), namespace: 'demo' };

/** What a user's second terminal needs, even on a machine with no kubectl. */
export interface Workspace {
  kubeconfig: string;
  /** Holds `kubectl` and `kubectl-skein`. */
  bin: string;
  /** Runs a command line as that terminal would, and gives its output. */
  run(commandLine: string): Promise<string>;
}

export async function createWorkspace(fleet: Fleet, signal: AbortSignal): Promise<Workspace> {
  const directory = scratchDirectory('demo');
  const planes = [fleet.hub, ...fleet.members].map(({ access }) => access);
  const contexts = [...planes, await fleet.throughProxy()].map((access) => ({
    ...access,
    namespace: EXAMPLE.namespace,
  }));
  const kubeconfig = writeKubeconfig(join(directory, 'kubeconfig'), contexts);

  const bin = join(directory, 'bin');
  mkdirSync(bin);
  symlinkSync(binaryPath('kubectl'), join(bin, 'kubectl'));
  const plugin = [process.execPath, shipped('kubectl-skein.js')].map(shellWord).join(' ');
  writeFileSync(join(bin, 'kubectl-skein'), `#!/bin/sh\nexec ${plugin} "$@"\n`, { mode: 0o755 });

  const env = {
    ...process.env,
    KUBECONFIG: kubeconfig,
    KUBECACHEDIR: join(directory, 'cache'),
    KUBERC: 'off',
    PATH: [bin, process.env['PATH']].join(delimiter),
  };
  const run = async (commandLine: string): Promise<string> =>
    (await promisify(execFile)('/bin/sh', ['-c', `exec ${commandLine}`], { env, signal })).stdout.trimEnd();
  return { kubeconfig, bin, run };
}
