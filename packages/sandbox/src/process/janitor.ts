import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { testFile } from './test-file.ts';

// Each line that it reads lists the live process groups. Its input ends when we do, even by SIGKILL.
const SCRIPT = `
trap '' INT TERM HUP
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done
rm -rf "$1" || { sleep 1; rm -rf "$1"; }
`;

interface Janitor {
  root: string;
  child: ChildProcess;
  input: Socket;
}

const groups = new Set<number>();
let started: Janitor | undefined;

function janitor(): Janitor {
  if (started) return started;
  const root = mkdtempSync(join(tmpdir(), 'skein-sandbox-'));
  const child = spawn('/bin/sh', ['-c', SCRIPT, 'skein-janitor', root], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const input = child.stdin as Socket;
  input.on('error', () => {});
  input.unref();
  child.unref();
  testFile()?.afterwards.push(endSandbox);
  return (started = { root, child, input });
}

/** A new private directory, removed when this process ends. */
export function scratchDirectory(name: string): string {
  return mkdtempSync(join(janitor().root, `${name}-`));
}

/** Kills the process group if this process ends first, however it ends. Call the result once the group is gone. */
export function killOnExit(group: number): () => void {
  const tell = (): void => void started?.input.write(`${[...groups].join(' ')}\n`);
  janitor();
  groups.add(group);
  tell();
  return () => {
    groups.delete(group);
    tell();
  };
}

/** Does now, and waits for, what would happen just after this process has ended. */
export async function endSandbox(): Promise<void> {
  const { child, input } = started ?? {};
  started = undefined;
  if (!child || child.exitCode !== null || child.signalCode !== null) return;
  child.ref();
  input?.end();
  await once(child, 'exit');
}
