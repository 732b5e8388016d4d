import { isRecord, ownField, setOwnField } from './json.ts';

/** The steps of a JSON Pointer (RFC 6901) such as `/spec/replicas`. */
export function splitPointer(pointer: string): string[] {
  const steps = pointer.split('/').slice(1);
  return pointer.includes('~') ? steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~')) : steps;
}

export function joinPointer(steps: readonly (string | number)[]): string {
  return steps.map((step) => `/${String(step).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}

function child(parent: unknown, step: string): unknown {
  if (Array.isArray(parent)) return /^\d+$/.test(step) ? parent[Number(step)] : undefined;
  return isRecord(parent) ? ownField(parent, step) : undefined;
}

/** The same few pointers are read of every report, so their steps are remembered. Past this many, all are forgotten. */
const MOST_REMEMBERED = 500;
const stepsOf = new Map<string, readonly string[]>();

export function getAt(root: unknown, pointer: string): unknown {
  let steps = stepsOf.get(pointer);
  if (!steps) {
    if (stepsOf.size >= MOST_REMEMBERED) stepsOf.clear();
    stepsOf.set(pointer, (steps = splitPointer(pointer)));
  }
  return steps.reduce(child, root);
}

/** Sets the value in place and makes missing parents. `undefined` removes it. */
export function setAt(root: object, pointer: string, value: unknown): void {
  const steps = splitPointer(pointer);
  const last = steps.pop();
  if (last === undefined) return;
  let parent = root;
  for (const step of steps) {
    let next = child(parent, step);
    if (typeof next !== 'object' || next === null) {
      if (value === undefined) return;
      next = {};
      setOwnField(parent, step, next);
    }
    parent = next as object;
  }
  if (value !== undefined) setOwnField(parent, last, value);
  else if (!Array.isArray(parent)) Reflect.deleteProperty(parent, last);
  else if (/^\d+$/.test(last)) parent.splice(Number(last), 1);
}
