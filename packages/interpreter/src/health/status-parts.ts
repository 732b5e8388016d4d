// Finds the places in a status where operators report, each with the name by which `why` points at it.
import { isRecord, type Condition } from '@skein/kube';
import { recordsOf, textOf, type Fields } from '../model/fields.ts';
import { wordSet, wordsOf } from './words.ts';

/** The status itself, or a record in it, such as one parent, listener or component. */
export interface Part {
  field: string;
  fields: Fields;
  inList: boolean;
}

export interface FoundCondition extends Condition {
  field: string;
}

const DEEPEST = 3;

/** What is under a key with one of these words describes the past, or copies a spec. */
const NOT_PRESENT = wordSet('conditions deprecated events history last past previous recent spec template');

/** The records inside a status, outermost first. */
export function partsOf({ field, fields, inList }: Part, depth: number = DEEPEST): Part[] {
  if (depth === 0) return [];
  const parts = Object.entries(fields).flatMap(([key, value]): Part[] => {
    if (typeof value !== 'object' || wordsOf(key).some((word) => NOT_PRESENT.has(word))) return [];
    if (isRecord(value)) return [{ field: `${field}.${key}`, fields: value, inList }];
    return recordsOf(value).map((item, i) => ({ field: `${field}.${key}[${i}]`, fields: item, inList: true }));
  });
  return [...parts, ...parts.flatMap((part) => partsOf(part, depth - 1))];
}

const TRUTH = new Map([
  ['true', 'True'],
  ['false', 'False'],
]);

/** A part's conditions. Some operators write `status` as a boolean, or in lower case. */
export function conditionsIn({ field, fields }: Pick<Part, 'field' | 'fields'>): FoundCondition[] {
  return recordsOf(fields['conditions']).flatMap((condition) => {
    const type = textOf(condition['type']);
    const given = condition['status'];
    const status = typeof given === 'boolean' ? `${given}` : textOf(given);
    if (!type || !status) return [];
    return {
      ...condition,
      type,
      status: TRUTH.get(status.toLowerCase()) ?? status,
      reason: textOf(condition['reason']),
      message: textOf(condition['message']),
      field: `${field}.conditions[${type}]`,
    } as FoundCondition;
  });
}
