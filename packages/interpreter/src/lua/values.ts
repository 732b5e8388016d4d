// Values cross into Lua as source text and come back as JSON, so that no script ever holds a JavaScript object.
import { isRecord, ownField, setOwnField } from '@skein/kube';

// oxlint-disable-next-line no-control-regex
const ESCAPED = /["\\\u0000-\u001f]/g;

function quote(text: string): string {
  return `"${text.replaceAll(ESCAPED, (c) => `\\${`${c.charCodeAt(0)}`.padStart(3, '0')}`)}"`;
}

/** A Lua expression. Null is nil, which a list cannot hold. */
export function toLua(value: unknown): string {
  if (typeof value === 'string') return quote(value);
  if (typeof value === 'boolean') return `${value}`;
  if (typeof value === 'number' || typeof value === 'bigint') return `${value}`.replace(/^-?\d+$/, '$&.0');
  if (Array.isArray(value))
    return `{${value
      .map(toLua)
      .filter((item) => item !== 'nil')
      .join(',')}}`;
  if (!isRecord(value)) return 'nil';
  return `{${Object.entries(value)
    .map(([key, item]) => `[${quote(key)}]=${toLua(item)}`)
    .join(',')}}`;
}

/** A number that is no 64-bit integer, as Karmada's Lua prints it: the shortest digits that read back the same. */
export function numberText(value: number): string {
  const size = Math.abs(value);
  const text = size < 1e-4 || size >= 1e6 ? value.toExponential() : `${value}`;
  return text.replace(/e([-+])(\d)$/, 'e$10$2');
}

function isEmptyList(value: unknown): boolean {
  return Array.isArray(value) && value.length === 0;
}

/**
 * Gives back what Lua cannot hold. A large integer that the script left alone gets its digits back from `inputs`.
 * An empty table, which arrives as `[]`, is dropped. With `keepEmpty` it becomes the `{}` or `[]` that `inputs` have in
 * that place (in any item of a list), if they have one. Karmada does that only where the result goes to a member.
 */
export function fromLua(value: unknown, inputs: readonly unknown[], keepEmpty: boolean = false): unknown {
  if (typeof value === 'number')
    return inputs.find((input) => typeof input === 'bigint' && Number(input) === value) ?? value;
  if (isEmptyList(value)) {
    if (!keepEmpty) return undefined;
    if (inputs.some((input) => isRecord(input) && Object.values(input).every((field) => field === null))) return {};
    return inputs.some(isEmptyList) ? [] : undefined;
  }
  if (Array.isArray(value)) {
    const lists = inputs.filter((input): input is unknown[] => Array.isArray(input));
    const items = lists.flat();
    const ownPlace = (i: number): unknown[] => lists.map((list) => list[i]);
    return value
      .map((item, i) => fromLua(item, items.length > 256 ? ownPlace(i) : [...ownPlace(i), ...items], keepEmpty))
      .filter((item) => item !== undefined);
  }
  if (!isRecord(value)) return value;
  const records = inputs.filter(isRecord);
  const result = {};
  for (const [key, field] of Object.entries(value)) {
    const restored = fromLua(
      field,
      records.map((record) => ownField(record, key)),
      keepEmpty,
    );
    if (restored !== undefined) setOwnField(result, key, restored);
  }
  return result;
}
