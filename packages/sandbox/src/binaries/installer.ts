import { basename, join } from 'node:path';
import { ManagedProcess } from '../process/managed-process.ts';
import type { Release } from './releases.ts';

export interface InstallContext {
  env: NodeJS.ProcessEnv;
  /** For temporary files. It is on the cache's file system, and is removed afterwards. */
  staging: string;
  onProgress: (message: string) => void;
  signal: AbortSignal | undefined;
}

/** Puts a release's programs into `prefix/bin`. `prefix` does not exist yet, and is moved afterwards. */
export type Installer = (release: Release, prefix: string, context: InstallContext) => Promise<void>;

/** Runs one step of an installation to its end. A failure quotes the end of its output. */
export async function runStep(
  command: string,
  args: string[],
  { env, staging, signal }: InstallContext,
): Promise<void> {
  const name = basename(command);
  const step = new ManagedProcess({ name, command, args, env, logFile: join(staging, `${name}.log`), signal });
  const interrupt = (): void => void step.kill();
  signal?.addEventListener('abort', interrupt);
  try {
    await step.start();
    const exit = await step.exited;
    signal?.throwIfAborted();
    if (exit !== 0) throw new Error(`${name} ended (${exit}):\n${step.tail(15)}`);
  } finally {
    signal?.removeEventListener('abort', interrupt);
    await step.dispose();
  }
}
