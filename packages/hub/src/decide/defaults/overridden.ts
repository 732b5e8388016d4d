// An override is applied to an object that has its defaults, yet must act as if it had been written into the file.
import { formatFilled, parseFilled } from '@skein/common';
import {
  cloneJson,
  getAt,
  isRecord,
  joinPointer,
  jsonEqual,
  ownField,
  setAt,
  splitPointer,
  type KubeObject,
} from '@skein/kube';
import { builtInRules } from './built-in.ts';
import { rulesAt, rulesIn, type Rules } from './rules.ts';

/** No API server stores a NUL in a place that has a default. */
const MARK = '\0filled ';

function* refusedIn(before: unknown, after: unknown, rules: Rules | undefined, path: string): Generator<string> {
  if (!rules || typeof after !== 'object' || after === null) return;
  for (const [step, value] of Object.entries(after)) {
    const inner = rulesIn(rules, step);
    const old = getAt(before, joinPointer([step]));
    const refused = inner?.own?.some(
      (rule) =>
        rule.by === 'Kubernetes' &&
        isRecord(after) &&
        rule.refusedIn?.(after) &&
        jsonEqual(value, old) &&
        jsonEqual(value, rule.value(after)),
    );
    if (refused) yield path + joinPointer([step]);
    else yield* refusedIn(old, value, inner, path + joinPointer([step]));
  }
}

/**
 * `overridden` without the defaults that its overrides have made invalid, or itself if there are none. This depends on
 * the content alone, not on who wrote it, so that a revision always renders the same.
 */
export function withoutRefusedDefaults(object: KubeObject, overridden: KubeObject): KubeObject {
  const paths = [...refusedIn(object, overridden, builtInRules(object), '')];
  if (paths.length === 0) return overridden;
  const result = cloneJson(overridden);
  for (const path of paths) setAt(result, path, undefined);
  return result;
}

const parentOf = (pointer: string): string => pointer.slice(0, pointer.lastIndexOf('/'));

/** The same shape, with each plain value replaced by a mark that names its place. A patch may add to an empty one. */
function marked(value: unknown, path: string): unknown {
  if (typeof value !== 'object' || value === null) return MARK + path;
  const steps = Object.keys(value).length > 0 ? Object.keys(value) : [MARK];
  const entries = steps.map((step) => [step, marked(getAt(value, joinPointer([step])), path + joinPointer([step]))]);
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

/** The place that a value was marked in, if it is still whole. */
function originOf(value: unknown, source: KubeObject): string | undefined {
  if (typeof value === 'string') return value.startsWith(MARK) ? value.slice(MARK.length) : undefined;
  if (typeof value !== 'object' || value === null) return undefined;
  const inner = Object.values(value)
    .map((item) => originOf(item, source))
    .find((path) => path !== undefined);
  const path = inner && parentOf(inner);
  return path && jsonEqual(value, getAt(source, path)) ? path : undefined;
}

/** Pairs of a place in `result` and the place in `source` that its untouched value came from, outermost only. */
function* survivors(
  value: unknown,
  path: string,
  source: KubeObject,
  roots: ReadonlySet<string>,
): Generator<[string, string]> {
  if (typeof value !== 'object' || value === null) return;
  for (const [step, item] of Object.entries(value)) {
    const at = path + joinPointer([step]);
    const origin = isRecord(value) ? originOf(item, source) : undefined;
    // A value that was copied to a field of another name is meant to be there.
    if (origin && splitPointer(origin).at(-1) === step && rootOf(origin, source, roots)) yield [at, origin];
    else yield* survivors(item, at, source, roots);
  }
}

/** The filled field that a place is part of. What is left of a list that an override has changed is part of none. */
function rootOf(path: string, source: KubeObject, roots: ReadonlySet<string>): string | undefined {
  if (roots.has(path)) return path;
  return path === '' || Array.isArray(getAt(source, parentOf(path)))
    ? undefined
    : rootOf(parentOf(path), source, roots);
}

/** The sibling that a default follows from, if the overrides have changed it so that the default would be another. */
function outdatedBy(object: KubeObject, origin: string, rendered: KubeObject, path: string): string | undefined {
  const [before, after] = [getAt(object, parentOf(origin)), getAt(rendered, parentOf(path))];
  if (!isRecord(before) || !isRecord(after)) return undefined;
  const value = ownField(before, splitPointer(origin).at(-1) ?? '');
  for (const rule of rulesAt(builtInRules(object), origin)) {
    if (
      rule.by === 'Kubernetes' &&
      rule.from &&
      jsonEqual(value, rule.value(before)) &&
      !jsonEqual(value, rule.value(after))
    )
      return parentOf(path) + joinPointer([rule.from]);
  }
  return undefined;
}

export interface OverriddenInput {
  object: KubeObject;
  filled: string;
  /** Applies the cluster's overrides, without their tests. */
  override: (object: KubeObject) => KubeObject | undefined;
  /** What the cluster is sent. */
  rendered: KubeObject;
}

/**
 * The `Filled` of an overridden object. A field that an override sets is written, even with the value that it had.
 * So the overrides are applied again, to a copy in which the filled values are marked, and the marks that survive count.
 */
export function filledAfterOverrides({ object, filled, override, rendered }: OverriddenInput): string {
  const before = parseFilled(filled);
  const local = new Set(before.local.map(({ path }) => path));
  const standard = new Set(before.standard);
  const roots = new Set([...local, ...standard, ...before.unsure]);
  if (roots.size === 0) return filled;
  const source = cloneJson(object);
  for (const path of roots) {
    // A patch finds a built-in kind's port by its protocol.
    const isKey = standard.has(path) && path.endsWith('/protocol');
    if (!isKey && getAt(object, path) !== undefined) setAt(source, path, marked(getAt(object, path), path));
  }
  const after = parseFilled(undefined);
  for (const [path, origin] of survivors(override(source), '', source, roots)) {
    const value = getAt(object, origin);
    if (value === undefined || !jsonEqual(getAt(rendered, path), value)) continue;
    const root = rootOf(origin, source, roots) ?? '';
    const from = standard.has(root) ? outdatedBy(object, origin, rendered, path) : undefined;
    if (local.has(root) || from) after.local.push({ path, from });
    else (standard.has(root) ? after.standard : after.unsure).push(path);
  }
  return formatFilled(after);
}
