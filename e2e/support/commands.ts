import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { binaryPath, killOnExit, scratchDirectory, type Exit } from '@skein/sandbox';
import { PROGRAMS, ROOT } from './paths.ts';

/** A control plane, a fleet, the path of a kubeconfig, or `undefined` for no cluster at all. */
export type Target = { kubeconfig: string } | string | undefined;

/** A string is split at white space, and knows no quoting. */
export type Args = string | string[];

export interface RunOptions {
  input?: string | Buffer;
  env?: NodeJS.ProcessEnv;
  /** Default: the root of the checkout. */
  cwd?: string;
  /** Then the command is killed. Default 90 s. */
  timeoutMs?: number;
}

export interface Result {
  /** The exit code, or the signal that ended it. */
  code: Exit;
  stdout: string;
  stderr: string;
}

/** A command under way. Its output grows as it prints. */
export interface Running {
  readonly pid: number;
  readonly stdout: string;
  readonly stderr: string;
  readonly running: boolean;
  readonly result: Promise<Result>;
  stop(signal?: NodeJS.Signals): Promise<Result>;
}

/** Starts any program, in a process group of its own. */
export function startCommand(command: string, args: string[], options: RunOptions = {}): Running {
  const { input, env, cwd = ROOT, timeoutMs = 90_000 } = options;
  const child = spawn(command, args, { cwd, env: { ...process.env, ...env }, detached: true });
  const release = child.pid === undefined ? undefined : killOnExit(child.pid);
  const timer = setTimeout(() => child.kill('SIGKILL'), timeoutMs);
  const state = { pid: child.pid ?? 0, stdout: '', stderr: '', running: true };
  child.stdout.setEncoding('utf8').on('data', (text: string) => (state.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text: string) => (state.stderr += text));
  child.stdin.on('error', () => {}).end(input);
  const result = once(child, 'close')
    .then(([code, signal]) => ({ code: (code ?? signal) as Exit, stdout: state.stdout, stderr: state.stderr }))
    .finally(() => {
      state.running = false;
      clearTimeout(timer);
      release?.();
    });
  const stop = (signal: NodeJS.Signals = 'SIGINT') => {
    child.kill(signal);
    return result;
  };
  return Object.assign(state, { result, stop });
}

export interface Runner {
  /** Its standard output. Throws, with all that it printed, unless it exits with 0. */
  (target: Target, args: Args, options?: RunOptions): Promise<string>;
  /** Its exit code and output, whatever they are. */
  try(target: Target, args: Args, options?: RunOptions): Promise<Result>;
  /** For a command that waits or watches. */
  start(target: Target, args: Args, options?: RunOptions): Running;
}

let home: string | undefined;

/** Keeps the tools away from the clusters, caches and plugins of whoever runs the tests. */
function isolated(target: Target): NodeJS.ProcessEnv {
  home ??= scratchDirectory('home');
  return {
    KUBECONFIG: (typeof target === 'string' ? target : target?.kubeconfig) ?? join(home, 'no-kubeconfig'),
    KUBERNETES_SERVICE_HOST: undefined,
    KUBECACHEDIR: join(home, 'kubectl'),
    KUBERC: 'off',
    HELM_CACHE_HOME: join(home, 'helm'),
    HELM_CONFIG_HOME: join(home, 'helm'),
    HELM_DATA_HOME: join(home, 'helm'),
  };
}

function words(args: Args): string[] {
  return typeof args === 'string' ? args.split(/\s+/).filter(Boolean) : args;
}

function runner(name: string, commandLine: () => [string, ...string[]]): Runner {
  const start: Runner['start'] = (target, args, options = {}) => {
    const [command, ...first] = commandLine();
    const env = { ...isolated(target), ...options.env };
    return startCommand(command, [...first, ...words(args)], { ...options, env });
  };
  const run = async (target: Target, args: Args, options?: RunOptions) => {
    const { code, stdout, stderr } = await start(target, args, options).result;
    if (code !== 0) throw new Error(`${name} ${words(args).join(' ')} ended with ${code}:\n${stderr}${stdout}`);
    return stdout;
  };
  return Object.assign(run, { start, try: (...call: Parameters<Runner>) => start(...call).result });
}

export const kubectl = runner('kubectl', () => [binaryPath('kubectl')]);
export const helm = runner('helm', () => [binaryPath('helm')]);

/** The `kubectl-skein` in this bundle. */
export function pluginAt(bundle: string): Runner {
  return runner('kubectl-skein', () => [process.execPath, bundle]);
}

/** The built `kubectl-skein`. */
export const skein = pluginAt(PROGRAMS.plugin);
