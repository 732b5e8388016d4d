import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

/** Installs etcd, Kubernetes and Helm before any test's clock runs, and puts them on the tests' PATH. */
function installBinaries() {
  const options = { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] };
  const paths = execFileSync(process.execPath, [pathOf('../install-binaries.ts')], options);
  const known = process.env.PATH.split(delimiter);
  const added = new Set(paths.trim().split('\n').map(dirname)).difference(new Set(known));
  process.env.PATH = [...added, ...known].join(delimiter);
}

/** A run starts hundreds of programs, and the processor decides how long it takes. They all inherit these settings. */
function spareTheProcessor() {
  // Go programs collect half as often, and keep the memory that they free, since a page fault costs more than either.
  process.env.GOGC ??= '200';
  process.env.GODEBUG ??= 'madvdontneed=0';
  // Dozens run at once, so a second thread in each would only look for work.
  process.env.GOMAXPROCS ??= '1';
  process.env.NODE_COMPILE_CACHE ??= pathOf('../../node_modules/.cache/node');
  // Timers may fire 2 ms late. A busy Go program otherwise wakes a thread every 20 µs.
  try {
    writeFileSync('/proc/self/timerslack_ns', '2000000');
  } catch {
    // Only Linux has this setting, and a container may refuse it.
  }
}

async function startPool() {
  const pool = spawn(process.execPath, [pathOf('pool.ts')], { stdio: ['pipe', 'pipe', 'inherit'] });
  const exited = once(pool, 'exit');
  const [socket] = await Promise.race([once(createInterface(pool.stdout), 'line'), exited.then(() => [])]);
  if (!socket) throw new Error('the pool of API servers did not start');
  process.env.SKEIN_TEST_POOL = socket;
  globalThis.stopSkeinPool = () => (pool.stdin.end(), exited);
}

export default async function setUp() {
  spareTheProcessor();
  installBinaries();
  if (!process.env.SKEIN_TEST_POOL) await startPool();
}
