// A manifest includes the defaults of the hub's API server. This module keeps them from replacing the member's
// defaults.
import { parseFilled, type LocalField } from '@skein/common';
import { cloneJson, getAt, isApiError, jsonEqual, setAt, splitPointer, type KubeObject } from '@skein/kube';
import { covers } from '../fields/field-set.ts';
import { counterpart } from '../fields/field-policy.ts';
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
 * Whether the agent has already applied this default. Leaving it out now would change the field, which restarts pods or
 * is refused as immutable. So it is sent until the field that it derives from changes.
 */
function isInPlace({ path, from }: LocalField, manifest: KubeObject, live: KubeObject): boolean {
  const isSame = (pointer: string): boolean => {
    const theirs = counterpart(pointer, manifest, live);
    return theirs !== undefined && jsonEqual(getAt(live, theirs), getAt(manifest, pointer));
  };
  if (!isSame(path)) return false;
  // Most fields of a Job or Pod are immutable, so theirs are kept even when the field that they derive from changes.
  if (from !== undefined && runDigest(manifest) === undefined && !isSame(from)) return false;
  const steps = splitPointer(counterpart(path, manifest, live) ?? '');
  return !live.metadata.managedFields || ownEntries(live).some(({ fieldsV1 = {} }) => covers(fieldsV1, live, steps));
}

/** Whether a field path from an API error, such as `.spec.ports[name="a"].x`, is at or below the JSON Pointer. */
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

/** The manifest without the fields that the hub's API server filled in. */
export function withoutFilled(manifest: KubeObject, filled: string | undefined): KubeObject {
  const { local, standard } = parseFilled(filled);
  return without(manifest, new Set([...local.map(({ path }) => path), ...standard]));
}

export interface FilledWrite {
  manifest: KubeObject;
  /** The owner's list of fields that the hub's API server filled in. */
  filled: string | undefined;
  /** The object that is written over. It must be given if there is one and the manifest has local fields. */
  live?: KubeObject | undefined;
}

/**
 * Sends the manifest without the defaults that each member chooses for itself. A default that the member's schema lacks
 * is left out too. A field that the member requires and does not default gets the hub's value.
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
