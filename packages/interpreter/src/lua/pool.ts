import { Worker } from 'node:worker_threads';
import { WorkerPool, type PoolWorker } from '../hooks/pool.ts';
import type { LuaCall } from './worker.ts';

const MOST_THREADS = 4;
const WORKER = new URL(import.meta.url.endsWith('.ts') ? 'worker.ts' : 'lua/worker.js', import.meta.url);

function startThread(): PoolWorker<LuaCall> {
  // The environment may hold credentials, and the thread needs none of it.
  const thread = new Worker(WORKER, { env: {}, execArgv: [], resourceLimits: { maxYoungGenerationSizeMb: 4 } });
  return {
    events: thread,
    send: (call) => thread.postMessage(call),
    hold: (held) => (held ? thread.ref() : thread.unref()),
    kill: () => void thread.terminate(),
  };
}

/** Threads for scripts. The Lua VM bounds its own memory. */
export class LuaPool extends WorkerPool<LuaCall, unknown[]> {
  constructor() {
    super({ subject: 'the script', size: MOST_THREADS, start: startThread });
  }
}
