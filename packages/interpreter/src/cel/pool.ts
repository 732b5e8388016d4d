import { fork } from 'node:child_process';
import { MEMORY_MIB, WorkerPool, type PoolWorker } from '../hooks/pool.ts';
import type { HealthResult } from '../model/contract.ts';
import type { CelCall } from './worker.ts';

const MOST_PROCESSES = 2;
const WORKER = new URL(import.meta.url.endsWith('.ts') ? 'worker.ts' : 'cel/worker.js', import.meta.url);

function startProcess(): PoolWorker<CelCall> {
  const child = fork(WORKER, {
    env: {},
    execArgv: [`--max-old-space-size=${MEMORY_MIB}`, '--max-semi-space-size=1'],
    serialization: 'advanced',
    stdio: 'ignore',
  });
  return {
    events: child,
    send: (call) => void child.send(call),
    hold(held) {
      for (const handle of [child, child.channel]) handle?.[held ? 'ref' : 'unref']();
    },
    kill: () => void child.kill('SIGKILL'),
  };
}

/**
 * Processes for CEL. Its values are on the JavaScript heap, and one large allocation past a thread's limit would abort
 * the whole hub.
 */
export class CelPool extends WorkerPool<CelCall, HealthResult | undefined> {
  constructor() {
    super({ subject: 'the expression', size: MOST_PROCESSES, start: startProcess });
  }
}
