// What the plain fields of a status say about an object's health, under the general rule.
import { truncate } from '@skein/common';
import { getAt, isRecord, type KubeObject } from '@skein/kube';
import type { HealthResult } from '../model/contract.ts';
import { fieldsOf, textOf, type Fields } from '../model/fields.ts';
import type { Part } from './status-parts.ts';
import { meaningOf, wordSet, wordsOf } from './words.ts';

const STATE_KEYS = wordSet('health phase state status');
const FLAG_KEYS = wordSet('available healthy ready readyToUse');
const ERROR_KEYS = wordSet('errMsg error errorMessage errorMsg failureMessage failureReason');
const PAUSE_KEYS = ['suspend', 'suspended', 'pause', 'paused'];

/** For these kinds `Running` means unfinished, as it does for a Job. */
const RUNS_ONCE = /^(?!.*(Cron|Schedule)).*(Backup|Job|Migration|Restore|Run|Task|Workflow)$/;

/** Says what a field holds, with the explanation that operators put beside it. */
function describeField({ field, fields }: Pick<Part, 'field' | 'fields'>, key: string, value: string): string {
  const cause = textOf(fields['message']) ?? textOf(fields['reason']);
  return truncate(`${field}.${key} is ${value}${cause ? `: ${cause}` : ''}`, 512);
}

function readState(object: KubeObject, part: Part, key: string, value: string): HealthResult {
  const field = `${part.field}.${key}`;
  const message = describeField(part, key, value);
  switch (meaningOf(value)) {
    case 'Failed':
      return { health: 'Unhealthy', field, message };
    case 'Busy':
      return { health: 'Progressing', field, message };
    case 'Idle': {
      const pause = PAUSE_KEYS.find((each) => fieldsOf(object['spec'])[each] === true);
      return { health: 'Progressing', field, message, ...(pause && { resting: `spec.${pause} is set` }) };
    }
    case 'Healthy':
      return /^running$/i.test(value) && RUNS_ONCE.test(object.kind)
        ? { health: 'Progressing', field, message }
        : { health: 'Healthy', field };
    case undefined:
      return { health: 'Unknown', field, message: truncate(`${field} is ${value}`, 256) };
  }
}

function readStates(
  object: KubeObject,
  part: Part,
  takes: (words: string[], value: string) => boolean,
): HealthResult[] {
  return Object.entries(part.fields).flatMap(([key, value]) =>
    typeof value === 'string' && value !== '' && takes(wordsOf(key), value) ? readState(object, part, key, value) : [],
  );
}

/** `phase`, `state`, `status` and `health`. */
export function readMainStates(object: KubeObject, part: Part): HealthResult[] {
  return readStates(object, part, (words) => STATE_KEYS.has(words.join('')));
}

/** Those four, and keys that end in one, such as `syncStatus`. A detail that is disabled or not understood says nothing. */
export function readOtherStates(object: KubeObject, part: Part): HealthResult[] {
  return readStates(
    object,
    part,
    (words, value) =>
      STATE_KEYS.has(words.at(-1) ?? '') &&
      !['desired', 'previous', 'target'].includes(words[0] ?? '') &&
      (meaningOf(value) ?? 'Idle') !== 'Idle',
  );
}

export function readFlags(part: Part): HealthResult[] {
  return [...FLAG_KEYS].flatMap((key): HealthResult | [] => {
    const [value, field] = [part.fields[key], `${part.field}.${key}`];
    if (typeof value !== 'boolean') return [];
    return value
      ? { health: 'Healthy', field }
      : { health: 'Progressing', field, message: describeField(part, key, 'false') };
  });
}

export function readErrors({ field, fields }: Part): HealthResult[] {
  return [...ERROR_KEYS].flatMap((key): HealthResult | [] => {
    const value = fields[key];
    const text = textOf(isRecord(value) ? value['message'] : value);
    return text ? { health: 'Unhealthy', field: `${field}.${key}`, message: truncate(text, 512) } : [];
  });
}

const COUNT_KEY = /^(ready|available|updated|upToDate)(Replicas|Instances|Members|Nodes|Pods)$/;

/**
 * Counts such as `readyReplicas`, against the wanted number in the spec or beside them. `absent` names those that
 * count as 0 when they are left out. A message gives no number, since each change of it is a write.
 */
export function readCounts({ field, fields }: Part, spec: Fields, absent: readonly string[] = []): HealthResult[] {
  return [...new Set([...Object.keys(fields), ...absent])].flatMap((key): HealthResult | [] => {
    const [, what, noun] = COUNT_KEY.exec(key) ?? [];
    const count = fields[key] ?? 0;
    if (!noun || typeof count !== 'number') return [];
    // An update strategy may leave some replicas as they are, for good.
    if (what?.startsWith('up') && getAt(spec, '/updateStrategy') !== undefined) return [];
    const plain = noun.toLowerCase();
    const wanted = [
      { name: `spec.${plain}`, value: spec[plain] },
      ...[`desired${noun}`, `expected${noun}`, plain].map((each) => ({
        name: `${field}.${each}`,
        value: fields[each],
      })),
    ].find(({ value }) => typeof value === 'number');
    if (!wanted) return [];
    const at = `${field}.${key}`;
    return count < Number(wanted.value)
      ? { health: 'Progressing', field: at, message: `${at} is below ${wanted.name}` }
      : { health: 'Healthy', field: at };
  });
}
