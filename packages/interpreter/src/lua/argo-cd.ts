// Runs a health script of Argo CD, and gives its status as one of Skein's four answers.
import { truncate } from '@skein/common';
import { isRecord, type KubeObject } from '@skein/kube';
import type { HealthResult } from '../model/contract.ts';
import { fieldsOf, textOf } from '../model/fields.ts';
import { HEALTHY, progressing, unhealthy, unknown, type Hooks } from '../model/interpretation.ts';
import type { LuaPool } from './pool.ts';

const PAUSE_WORD = /^(paused?|paused-replicas|suspend(ed)?|hibernation|stop(ped)?)$/;

function isPaused(fields: unknown): boolean {
  return (
    isRecord(fields) &&
    Object.entries(fields).some(([key, value]) => (value === true ? PAUSE_WORD.test(key) : isPaused(value)))
  );
}

/** Whether the manifest itself asks the object to do nothing. */
function asksToRest({ spec, metadata }: KubeObject): boolean {
  const { enabled, running, runStrategy, replicas } = fieldsOf(spec);
  const isOff = enabled === false || running === false || runStrategy === 'Halted' || replicas === 0;
  const isAnnotated = Object.entries(metadata?.annotations ?? {}).some(
    ([key, value]) => PAUSE_WORD.test(key.slice(key.indexOf('/') + 1)) && /^(true|on|\d+)$/i.test(value),
  );
  return isOff || isAnnotated || isPaused(spec);
}

function toHealthResult(answer: unknown, object: KubeObject): HealthResult {
  if (typeof answer !== 'object' && answer !== undefined)
    throw new Error(`it must return a table, not a ${typeof answer}`);
  // Argo CD reads the table's keys in any letter case.
  const fields = new Map(Object.entries(fieldsOf(answer)).map(([key, value]) => [key.toLowerCase(), value]));
  const status = textOf(fields.get('status'));
  const text = textOf(fields.get('message'));
  const message = truncate(text ?? `its script says ${status}`, 512);
  switch (status) {
    case 'Healthy':
      return HEALTHY;
    case 'Progressing':
    case 'Missing':
      return progressing(message);
    // Scripts also say Suspended of a canary at a pause step, or of an object that awaits approval. Those are waits.
    case 'Suspended':
      return asksToRest(object) ? { ...progressing(message), resting: 'it is suspended' } : progressing(message);
    case 'Degraded':
      return unhealthy(message);
    case 'Unknown':
      return unknown(message);
    case undefined:
      return unknown('its script gives no status');
    default:
      return unknown(`its script gives the status ${truncate(status, 64)}, which Argo CD does not have`);
  }
}

export function argoHooks(source: string, pool: LuaPool): Partial<Hooks> {
  const readsClock = /\bos\b/.test(source) && /\.(time|date)\b/.test(source);
  return {
    async InterpretHealth(object) {
      // Of several results, Argo CD takes the last.
      const result = toHealthResult((await pool.run({ source, parameters: [object] })).at(-1), object);
      return readsClock ? { ...result, changesWithTime: true } : result;
    },
  };
}
