// A manifest has the defaults of the hub's API server in it. This keeps them from replacing the member's own.
import { parseFilled, type LocalField } from '@skein/common';
import { cloneJson, getAt, isApiError, jsonEqual, setAt, splitPointer, type KubeObject } from '@skein/kube';
import { covers } from '../fields/field-set.ts';
import { counterpart } from '../fields/lens.ts';
import { ownEntries } from '../fields/owned.ts';
import { runDigest } from '../fields/run-once.ts';

const UNDECLARED = /(\.\S.*): field not declared in schema/g;

export function hasLocalFields(filled: string | undefined): boolean {
  return parseFilled(filled).local.length > 0;
}

/** Whether somebody has since written, with the same value, a field that the last write left to the member. */
export function hasBeenWritten(before: string | undefined, now: string | undefined): boolean {
  if (before === now || now === undefined) return false;
  const { local, standard, unsure } = parseFilled(now);
  const filled = [...local.map(({ path }) => path), ...standard, ...unsure];
  return parseFilled(before).local.some(({ path }) => !filled.some((root) => `${path}/`.startsWith(`${root}/`)));
}

/**
 * Whether the agent has given the member this value already. Leaving it out now would change it, and so restart pods or
 * be refused as immutable. It is let go when the field that it follows from changes.
 */
function isInPlace({ path, from }: LocalField, manifest: KubeObject, live: KubeObject): boolean {
  const isSame = (pointer: string): boolean => {
    const theirs = counterpart(pointer, manifest, live);
    return theirs !== undefined && jsonEqual(getAt(live, theirs), getAt(manifest, pointer));
  };
  if (!isSame(path)) return false;
  // Little of a Job or Pod can change.
  if (from !== undefined && runDigest(manifest) === undefined && !isSame(from)) return false;
  const steps = splitPointer(counterpart(path, manifest, live) ?? '');
  return !live.metadata.managedFields || ownEntries(live).some(({ fieldsV1 = {} }) => covers(fieldsV1, live, steps));
}

/** Whether a field in an API server's words, such as `.spec.ports[name="a"].x`, is the pointer's or inside it. */
function isWithin(field: string, pointer: string): boolean {
  const named = `${field.replaceAll(/\[.*?\](?=[.[]|$)/g, '.*')}.`;
  const steps = splitPointer(pointer).map((step) => (/^\d+$/.test(step) ? '.*' : `.${step}`));
  return named.startsWith(`${steps.join('')}.`);
}

function undeclaredFields(error: unknown): string[] {
  if (!isApiError(error, 400, 500)) return [];
  const text = error.message.replace(/^failed to create typed patch object \(.*?\): /, '');
  return Array.from(text.matchAll(UNDECLARED), ([, field = '']) => field);
}

function requiredFields(error: unknown): string[] {
  const causes = isApiError(error, 422) ? (error.details.causes ?? []) : [];
  return causes.filter(({ reason }) => reason === 'FieldValueRequired').map(({ field }) => `.${field}`);
}

function without(manifest: KubeObject, paths: ReadonlySet<string>): KubeObject {
  if (paths.size === 0) return manifest;
  const result = cloneJson(manifest);
  for (const path of paths) setAt(result, path, undefined);
  return result;
}

/** What people wrote of the manifest. */
export function withoutFilled(manifest: KubeObject, filled: string | undefined): KubeObject {
  const { local, standard } = parseFilled(filled);
  return without(manifest, new Set([...local.map(({ path }) => path), ...standard]));
}

export interface FilledWrite {
  manifest: KubeObject;
  /** The claim's. */
  filled: string | undefined;
  /** The object that is written over. It must be given if there is one and the manifest has local fields. */
  live?: KubeObject | undefined;
}

/**
 * Sends the manifest without the fields that are the member's to fill in. If the member turns out to lack a filled field,
 * that is left out too. If it requires one and has no default for it, it gets the hub's.
 */
export async function sendUnfilled<T>(
  { manifest, filled, live }: FilledWrite,
  send: (manifest: KubeObject) => Promise<T>,
): Promise<T> {
  const { local, standard, unsure } = parseFilled(filled);
  const left = local.filter((field) => !live || !isInPlace(field, manifest, live)).map(({ path }) => path);
  const omitted = new Set(left);
  const undecided = new Set([...left, ...standard, ...unsure]);
  for (;;) {
    try {
      return await send(without(manifest, omitted));
    } catch (error) {
      const [undeclared, required] = [undeclaredFields(error), requiredFields(error)];
      const wrong = [...undecided].filter((path) =>
        (omitted.has(path) ? required : undeclared).some((field) => isWithin(field, path)),
      );
      if (wrong.length === 0) throw error;
      for (const path of wrong) {
        undecided.delete(path);
        if (!omitted.delete(path)) omitted.add(path);
      }
    }
  }
}
