// Starts a bundle from dist/ on Node 24 with its V8 flags. This file itself must run on Node 20.
import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { constants } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

const NEEDED_NODE_MAJOR = 24;
/** Left alone, V8 sizes its young generation by the machine's memory, and lets the old one grow to four times its use. */
const heapFlags = (youngMiB) => [`--max-semi-space-size=${youngMiB}`, '--heap-growing-percent=50'];
/**
 * An agent mostly waits, and V8's optimising compilers cost it about 10 MiB. So it has only the lighter one, and only
 * for code that is as hot as in a long list of pods.
 */
const AGENT_FLAGS = ['--optimize-for-size', '--no-turbofan', '--invocation-count-for-maglev=30000'];
const V8_FLAGS = { 'skein-hub': heapFlags(16), 'skein-agent': [...heapFlags(1), ...AGENT_FLAGS] };
const v8Flags = (program) => V8_FLAGS[program] ?? heapFlags(2);
/**
 * glibc gives each thread a pool of its own, and those of V8's helpers cost an agent about 6 MiB. It also raises its
 * threshold once a large block is freed, and from then on keeps such blocks, unless the threshold is set.
 */
const AGENT_ENV = { MALLOC_ARENA_MAX: '1', MALLOC_MMAP_THRESHOLD_: '131072' };
const FORWARDED_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'];
/** Set for the child that `supervise` starts. */
const SUPERVISED = 'SKEIN_SUPERVISED';

export async function launch(program) {
  const bundle = fileURLToPath(new URL(`../dist/${program}.js`, import.meta.url));
  if (!existsSync(bundle)) fail(program, `${bundle} is missing: run "npm run build"`);
  if (process.env[SUPERVISED]) return runSupervised(bundle);

  const node = Number.parseInt(process.versions.node) >= NEEDED_NODE_MAJOR ? process.execPath : pinnedNode();
  if (!node) {
    fail(
      program,
      `this is Node ${process.versions.node}, and the Node ${NEEDED_NODE_MAJOR} that comes with Skein is not installed. ` +
        `Install Skein again and allow the install script of the package "node", or use Node ${NEEDED_NODE_MAJOR} or later.`,
    );
  }
  const env = { ...(program === 'skein-agent' ? AGENT_ENV : {}), ...process.env };
  if (process.execve && process.platform !== 'win32') {
    process.execve(node, [node, ...v8Flags(program), bundle, ...process.argv.slice(2)], env);
  }
  return supervise(program, node, env);
}

/** The `node` dependency fetches its binary in an install script, so it may have none. */
function pinnedNode() {
  const folders = createRequire(import.meta.url).resolve.paths('node') ?? [];
  const file = process.platform === 'win32' ? 'node.exe' : 'node';
  return folders.map((folder) => join(folder, 'node', 'bin', file)).find((path) => existsSync(path));
}

/** Where a process cannot replace itself, it stands in for a child: signals go down, and the way it ended comes up. */
function supervise(program, node, env) {
  const child = spawn(node, [...v8Flags(program), ...process.argv.slice(1)], {
    stdio: ['inherit', 'inherit', 'inherit', 'ipc'],
    env: { ...env, [SUPERVISED]: '1' },
  });
  const forward = (signal) => child.kill(signal);
  for (const signal of FORWARDED_SIGNALS) process.on(signal, forward);
  child.on('error', (error) => fail(program, `cannot start ${node}: ${error.message}`));
  child.on('exit', (code, signal) => {
    for (const name of FORWARDED_SIGNALS) process.off(name, forward);
    if (signal) process.kill(process.pid, signal);
    process.exit(code ?? 128 + constants.signals[signal]);
  });
}

/** The channel closes even when the supervisor is killed outright, so the program never outlives it. */
async function runSupervised(bundle) {
  delete process.env[SUPERVISED];
  const stop = () => process.kill(process.pid, 'SIGTERM');
  if (!process.connected) stop();
  process.on('disconnect', stop);
  process.channel?.unref();
  process.argv[1] = bundle;
  await import(pathToFileURL(bundle).href);
}

function fail(program, message) {
  console.error(`${program}: ${message}`);
  process.exit(1);
}
