// Runs a package script on a machine that has only Node 20 and npm: npx brings pnpm, and pnpm brings the pinned Node.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { constants } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const PNPM = 'pnpm@12.30.1';
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];
const root = fileURLToPath(new URL('..', import.meta.url));

/** Passes signals on and stays until the child has cleaned up, so that the prompt returns when nothing is left. */
async function run(command, args, options) {
  const child = spawn(command, args, { cwd: root, stdio: 'inherit', ...options });
  let interrupted = false;
  const forward = (signal) => {
    interrupted = true;
    if (options.detached) process.kill(-Number(child.pid), signal);
    else child.kill(signal);
  };
  for (const signal of SIGNALS) process.on(signal, forward);
  const [code, signal] = await once(child, 'exit');
  for (const name of SIGNALS) process.off(name, forward);
  if (signal) process.exit(128 + constants.signals[signal]);
  if (code !== 0 || interrupted) process.exit(code);
}

const [name, ...args] = process.argv.slice(2);
const { scripts } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

if (!existsSync(join(root, 'node_modules'))) console.error('installing dependencies with pnpm');
// In a process group of its own, since npx does not pass a signal on to all that it has started.
await run('npx', ['--yes', PNPM, 'install', '--frozen-lockfile', '--loglevel=error'], { detached: true });

// Step by step, each replacing its shell, since a shell in between would swallow a signal.
const env = { ...process.env, PATH: [join(root, 'node_modules', '.bin'), process.env.PATH].join(delimiter) };
for (const step of `${scripts[name]} "$@"`.split(' && '))
  await run('sh', ['-c', `exec ${step}`, name, ...args], { env });
