// Runs a package script on a machine that has only Node 20 and npm: npx brings pnpm, and pnpm brings the pinned Node.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { constants } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const PNPM = 'pnpm@12.30.1';
const root = fileURLToPath(new URL('..', import.meta.url));

async function run(command, args, env) {
  const child = spawn(command, args, { cwd: root, stdio: 'inherit', env });
  // Stay until the child has cleaned up, so that the prompt returns only when nothing is left running.
  const forward = (signal) => child.kill(signal);
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'];
  for (const signal of signals) process.on(signal, forward);
  const [code, signal] = await once(child, 'exit');
  for (const name of signals) process.off(name, forward);
  if (signal) process.exit(128 + constants.signals[signal]);
  if (code !== 0) process.exit(code);
}

const [name, ...args] = process.argv.slice(2);
const { scripts } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
await run('npx', ['--yes', PNPM, 'install', '--frozen-lockfile', '--loglevel=error'], process.env);

const PATH = [join(root, 'node_modules', '.bin'), process.env.PATH].join(delimiter);
await run('sh', ['-c', `${scripts[name]} "$@"`, name, ...args], { ...process.env, PATH });
