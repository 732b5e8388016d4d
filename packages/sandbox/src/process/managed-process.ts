import { spawn, type ChildProcess } from 'node:child_process';
import { closeSync, existsSync, openSync, readFileSync } from 'node:fs';
import { killOnExit } from './janitor.ts';
import { testFile } from './test-file.ts';
import { waitFor, type WaitOptions } from './wait.ts';

const STOP_GRACE_MS = 20_000;

export interface ProcessOptions {
  /** For messages, such as `east/etcd`. */
  name: string;
  command: string;
  args: string[];
  /** Added to this process's environment. */
  env?: NodeJS.ProcessEnv | undefined;
  /** Takes standard output and standard error, over all restarts. */
  logFile: string;
  /** `start` resolves once this is true. Default: at once. */
  ready?: () => Promise<boolean>;
  /** Aborts any wait for readiness. */
  signal?: AbortSignal | undefined;
}

/** How a process ended: its exit code, or the signal or the error that ended it. */
export type Exit = number | string;

const managed = (testFile()?.processes ?? new Set()) as Set<ManagedProcess>;

/** Every process that was started and not yet disposed of, for printing logs after a failure. */
export function managedProcesses(): ManagedProcess[] {
  return [...managed];
}

/** A program that can be stopped, killed, paused and started again. It never outlives this process. */
export class ManagedProcess {
  readonly name: string;
  readonly logFile: string;
  /** Both may be changed; the next start uses them. */
  args: string[];
  env: NodeJS.ProcessEnv;
  readonly #options: ProcessOptions;
  #child: ChildProcess | undefined;
  #exited: Promise<Exit> = Promise.resolve('not started');
  #exit: Exit = 'not started';

  constructor(options: ProcessOptions) {
    this.#options = options;
    this.name = options.name;
    this.logFile = options.logFile;
    this.args = options.args;
    this.env = options.env ?? {};
  }

  get running(): boolean {
    return this.#child !== undefined;
  }

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  /** Resolves when the current run has ended. */
  get exited(): Promise<Exit> {
    return this.#exited;
  }

  /** Starts it unless it runs, and waits until it is ready. Rejects, with the end of its log, if it exits first. */
  async start({ wait = true }: { wait?: boolean } = {}): Promise<void> {
    this.#options.signal?.throwIfAborted();
    if (!this.#child) this.#spawn();
    if (wait && this.#options.ready) await this.waitFor(`${this.name} to be ready`, this.#options.ready);
  }

  /** Waits for something that needs this process, and gives up as soon as it exits. */
  waitFor<T>(what: string, probe: () => Promise<T>, options: WaitOptions = {}): Promise<NonNullable<T>> {
    const giveUp = (): void => {
      if (!this.#child) throw new Error(`${this.name} ended (${this.#exit}). The end of its log:\n${this.tail(15)}`);
    };
    return waitFor(what, probe, { signal: this.#options.signal, ...options, giveUp });
  }

  /** SIGTERM, and SIGKILL if that has not ended it in time. */
  async stop(graceMs: number = STOP_GRACE_MS): Promise<Exit> {
    this.#child?.kill('SIGTERM');
    this.resume();
    const timer = setTimeout(() => void this.kill(), graceMs);
    return this.#exited.finally(() => clearTimeout(timer));
  }

  /** SIGKILL, also for its own children. */
  kill(): Promise<Exit> {
    try {
      if (this.pid !== undefined) process.kill(-this.pid, 'SIGKILL');
    } catch {
      // It has just ended by itself.
    }
    return this.#exited;
  }

  async restart(how: 'stop' | 'kill' = 'stop'): Promise<void> {
    await this[how]();
    await this.start();
  }

  /** SIGSTOP: its connections stay open and fall silent. */
  pause(): void {
    this.#child?.kill('SIGSTOP');
  }

  resume(): void {
    this.#child?.kill('SIGCONT');
  }

  /** Kills it for good. */
  async dispose(): Promise<void> {
    managed.delete(this);
    await this.kill();
  }

  log(): string {
    return existsSync(this.logFile) ? readFileSync(this.logFile, 'utf8') : '';
  }

  tail(lines: number): string {
    const last = this.log().trimEnd().split('\n').slice(-lines);
    return last.map((line) => line.slice(0, 600)).join('\n');
  }

  #spawn(): void {
    const log = openSync(this.logFile, 'a');
    // In its own process group, so that a Ctrl-C reaches only us and we decide the order of stopping.
    const child = spawn(this.#options.command, this.args, {
      detached: true,
      stdio: ['ignore', log, log],
      env: { ...process.env, ...this.env },
    });
    closeSync(log);
    const release = child.pid === undefined ? undefined : killOnExit(child.pid);
    managed.add(this);
    this.#child = child;
    this.#exited = new Promise<Exit>((resolve) => {
      child.on('error', (error) => resolve(error.message));
      child.on('exit', (code, signal) => resolve(code ?? signal ?? 'unknown'));
    }).then((exit) => {
      release?.();
      this.#child = undefined;
      return (this.#exit = exit);
    });
  }
}
