/** JSON as Kubernetes stores it. An integer beyond 2^53 is a `bigint`, so that it survives a round trip. */
export type Json = null | boolean | number | bigint | string | Json[] | { [key: string]: Json | undefined };

/** V8 skips through a text several times faster for this than for a counted repetition. */
const SIXTEEN_DIGITS = new RegExp(String.raw`\d`.repeat(16));
const MAY_HOLD_LARGE_INTEGER = /(?:^|[:,[])\s*-?\d{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[-+.\deE]*/g;
const INTEGER = /^-?\d+$/;
const { rawJSON } = JSON as unknown as { rawJSON: (text: string) => unknown };

function keepLargeInteger(_key: string, value: unknown, context?: { source?: string }): unknown {
  if (typeof value !== 'number' || Number.isSafeInteger(value)) return value;
  return context?.source !== undefined && INTEGER.test(context.source) ? BigInt(context.source) : value;
}

/**
 * Parses without recursion, but more slowly. A reviver recurses, and the API server accepts nesting that overflows the
 * stack.
 */
function parseDeepJson(text: string): unknown {
  const mark = crypto.randomUUID();
  const quote = (token: string): string =>
    INTEGER.test(token) && !Number.isSafeInteger(Number(token)) ? `"${mark}${token}"` : token;
  const root = [JSON.parse(text.replaceAll(STRING_OR_NUMBER, quote)) as unknown];
  const parents: object[] = [root];
  for (const parent of parents) {
    for (const [key, value] of Object.entries(parent) as [string, unknown][]) {
      if (typeof value === 'object' && value !== null) parents.push(value);
      else if (typeof value === 'string' && value.startsWith(mark))
        setOwnField(parent, key, BigInt(value.slice(mark.length)));
    }
  }
  return root[0];
}

/** `JSON.parse` that keeps every integer exact. */
export function parseJson<T = Json>(text: string): T {
  if (!SIXTEEN_DIGITS.test(text) || !MAY_HOLD_LARGE_INTEGER.test(text)) return JSON.parse(text) as T;
  try {
    return JSON.parse(text, keepLargeInteger) as T;
  } catch (error) {
    if ((error as Error).name !== 'RangeError') throw error;
    return parseDeepJson(text) as T;
  }
}

/** Whether there are more than `levels` objects or lists inside each other. It recurses no further than that. */
export function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((item) => nestsDeeperThan(item, levels - 1));
}

/** `JSON.stringify` for what {@link parseJson} returns. */
export function stringifyJson(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, undefined, indent);
  } catch {
    return JSON.stringify(value, (_, item: unknown) => (typeof item === 'bigint' ? rawJSON(`${item}`) : item), indent);
  }
}

/** JSON with sorted keys: equal values give equal text. */
export function canonicalJson(value: unknown): string {
  if (typeof value === 'bigint') return `${value}`;
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(',')}]`;
  if (!isRecord(value)) return JSON.stringify(value) ?? 'null';
  const fields: string[] = [];
  for (const key of Object.keys(value).sort()) {
    if (value[key] !== undefined) fields.push(`${JSON.stringify(key)}:${canonicalJson(value[key])}`);
  }
  return `{${fields.join(',')}}`;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Deep equality, in which an undefined field equals an absent one. */
export function jsonEqual(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, i) => jsonEqual(item, b[i]));
  if (!isRecord(a) || !isRecord(b)) return false;
  for (const key in a) if (!jsonEqual(a[key], ownField(b, key))) return false;
  for (const key in b) if (b[key] !== undefined && !Object.hasOwn(a, key)) return false;
  return true;
}

/** A field of users' data. Names such as `constructor` are legal keys, so the prototype must not answer. */
export function ownField<T>(record: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined;
}

/** Sets a field of users' data, even one named `__proto__`. */
export function setOwnField(record: object, key: string, value: unknown): void {
  if (key !== '__proto__') (record as Record<string, unknown>)[key] = value;
  else Object.defineProperty(record, key, { value, enumerable: true, writable: true, configurable: true });
}

export function cloneJson<T>(value: T): T {
  if (Array.isArray(value)) return value.map(cloneJson) as T;
  if (!isRecord(value)) return value;
  const copy: Record<string, unknown> = { ...value };
  for (const key in copy) if (typeof copy[key] === 'object') copy[key] = cloneJson(copy[key]);
  return copy as T;
}
