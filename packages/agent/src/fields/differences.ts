import { AGENT_MANAGER, compareText, truncate } from '@skein/common';
import {
  groupKindOf,
  isRecord,
  joinPointer,
  jsonEqual,
  ownField,
  stringifyJson,
  timestamp,
  type KubeObject,
} from '@skein/kube';
import { covers } from './field-set.ts';
import { MARKS } from './marks.ts';
import { contentOf } from './owned.ts';

export const MAX_DRIFTED_FIELDS = 20;
const MASK = '"(hidden)"';

export interface DriftedField {
  path: string;
  wanted: string;
  found: string;
  manager: string;
  firstSeen: string;
}

export interface Drift {
  drift: DriftedField[];
  driftTruncated: boolean;
}

interface Difference {
  steps: string[];
  wanted: unknown;
  found: unknown;
}

const nameOf = (item: unknown): unknown => (isRecord(item) ? item['name'] : undefined);

function* compare(wanted: unknown, found: unknown, steps: string[]): Generator<Difference> {
  if (jsonEqual(wanted, found)) return;
  if (isRecord(wanted) && isRecord(found)) {
    for (const key of new Set([...Object.keys(wanted), ...Object.keys(found)])) {
      yield* compare(ownField(wanted, key), ownField(found, key), [...steps, key]);
    }
  } else if (
    Array.isArray(wanted) &&
    Array.isArray(found) &&
    wanted.length === found.length &&
    wanted.every((item, i) => jsonEqual(nameOf(item), nameOf(found[i])))
  ) {
    for (const [i, item] of wanted.entries()) yield* compare(item, found[i], [...steps, String(i)]);
  } else {
    yield { steps, wanted, found };
  }
}

/** Who set the field. A removed field has no owner, so the last other writer is named. */
function managerOf(live: KubeObject, { steps, found }: Pick<Difference, 'steps' | 'found'>): string {
  const others = (live.metadata.managedFields ?? [])
    .filter(({ manager, subresource }) => manager !== AGENT_MANAGER && subresource !== 'status')
    .sort((a, b) => compareText(b.time ?? '', a.time ?? ''));
  const owner = others.find(({ fieldsV1 }) => fieldsV1 && covers(fieldsV1, live, steps));
  return owner?.manager ?? (found === undefined ? others[0]?.manager : undefined) ?? '';
}

export interface DriftOptions {
  /** The last report, for the times at which fields were first seen to differ. */
  earlier?: readonly Pick<DriftedField, 'path' | 'firstSeen'>[] | undefined;
  /** Whether a missing ownership label counts as drift. It does not for an object that the agent has yet to adopt. */
  owned: boolean;
}

/** How the live object differs from `wanted`, which is what a dry run made of it. */
export function driftBetween(wanted: KubeObject, live: KubeObject, { earlier, owned }: DriftOptions): Drift {
  const ignored = [MARKS.digest, MARKS.adopted, ...(owned ? [] : [MARKS.hub])] as string[];
  const drift: DriftedField[] = [];
  for (const difference of compare(contentOf(wanted), contentOf(live), [])) {
    const { steps } = difference;
    if (steps[0] === 'metadata' && ignored.includes(steps[2] ?? '')) continue;
    if (drift.length === MAX_DRIFTED_FIELDS) return { drift, driftTruncated: true };
    // Annotations are hidden too, since tools copy a Secret's data into them.
    const secret = groupKindOf(live) === '/Secret' && !(steps[0] === 'metadata' && steps[1] === 'labels');
    const show = (value: unknown): string =>
      value === undefined ? '' : secret ? MASK : truncate(stringifyJson(value), 256);
    const path = truncate(joinPointer(steps), 512);
    drift.push({
      path,
      wanted: show(difference.wanted),
      found: show(difference.found),
      manager: managerOf(live, difference),
      firstSeen: earlier?.find((field) => field.path === path)?.firstSeen ?? timestamp(),
    });
  }
  return { drift, driftTruncated: false };
}

/** The drift with more fields, which keep the times at which they were first seen. */
export function withFields(
  { drift, driftTruncated }: Drift,
  more: readonly DriftedField[],
  earlier: DriftOptions['earlier'],
): Drift {
  const all = [
    ...drift,
    ...more.map((field) => ({
      ...field,
      firstSeen: earlier?.find(({ path }) => path === field.path)?.firstSeen ?? field.firstSeen,
    })),
  ];
  return { drift: all.slice(0, MAX_DRIFTED_FIELDS), driftTruncated: driftTruncated || all.length > MAX_DRIFTED_FIELDS };
}
