// A process that evaluates CEL, one call at a time. The pool ends it when a call overruns.
import { createContext, Script } from 'node:vm';
import type { CelHealth } from '@skein/common';
import { TIME_LIMIT_MS, type Reply } from '../hooks/pool.ts';
import type { HealthResult } from '../model/contract.ts';
import { compile, judge } from './health.ts';

export interface CelCall {
  health: CelHealth;
  /** Without it, the expressions are only checked. */
  object?: object;
}

const context = createContext({});
const script = new Script('work()');

function answer({ health, object }: CelCall): Reply<HealthResult | undefined> {
  context['work'] = (): HealthResult | undefined => {
    const expressions = compile(health);
    return object && judge(expressions, object);
  };
  try {
    // This timeout ends a runaway whose parent was killed before it could end it.
    return { results: script.runInContext(context, { timeout: 10 * TIME_LIMIT_MS }) as HealthResult | undefined };
  } catch (error) {
    return { error: (error as Error).message };
  }
}

process.on('message', (call: CelCall) => process.send?.(answer(call)));
process.send?.('ready');
