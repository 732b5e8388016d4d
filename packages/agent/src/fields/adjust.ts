// The two ways to make a refused apply acceptable: to drop an extra of the member's, and to keep the member's value
// where the manifest has another.
import { cloneJson, getAt, joinPointer, setAt, type KubeObject } from '@skein/kube';
import type { FieldPath } from './field-paths.ts';
import type { Extra, Mismatch, Preview } from './preview.ts';

export type Adjustment = Extra | Mismatch;

export const isExtra = (adjustment: Adjustment): adjustment is Extra => 'path' in adjustment;
export const isMismatch = (adjustment: Adjustment): adjustment is Mismatch => !isExtra(adjustment);

/** The extras that stay, and the fields that go: a map or list goes whole when nothing in it stays. */
export function fieldsDropped(
  { extras }: Preview,
  chosen: readonly Adjustment[],
): { dropped: Pick<Extra, 'steps' | 'path'>[]; unownedNeighbours: FieldPath[] } {
  const going = new Set(chosen.filter(isExtra));
  const staying = extras.filter((extra) => !going.has(extra));
  const prefix = ({ steps }: Extra, length: number): string => joinPointer(steps.slice(0, length));
  const occupied = new Set(staying.flatMap((extra) => extra.steps.map((_, i) => prefix(extra, i + 1))));
  const dropped = new Map<string, Pick<Extra, 'steps' | 'path'>>();
  const roots = new Set<string>();
  for (const extra of going) {
    let length = extra.depth;
    while (occupied.has(prefix(extra, length))) length++;
    dropped.set(prefix(extra, length), { steps: extra.steps.slice(0, length), path: extra.path.slice(0, length) });
    roots.add(prefix(extra, extra.depth));
  }
  const neighbours = staying.filter((extra) => !extra.owned && roots.has(prefix(extra, extra.depth)));
  return { dropped: [...dropped.values()], unownedNeighbours: neighbours.map(({ path }) => path) };
}

/** A copy with these values. `undefined` removes one. */
function withValues(object: KubeObject, values: readonly [steps: readonly string[], value: unknown][]): KubeObject {
  const result = cloneJson(object);
  const gone = Symbol('gone');
  const lists = new Set<unknown[]>();
  // List items are removed last, so that the indexes in the other paths stay valid.
  for (const [steps, value] of values) {
    const parent = getAt(result, joinPointer(steps.slice(0, -1)));
    const removesItem = value === undefined && Array.isArray(parent);
    if (removesItem) lists.add(parent);
    setAt(result, joinPointer(steps), removesItem ? gone : value);
  }
  for (const list of lists) list.splice(0, list.length, ...list.filter((item) => item !== gone));
  return result;
}

/** The object that the member would have after an apply with these adjustments. */
export function adjustedPreview(preview: Preview, chosen: readonly Adjustment[]): KubeObject {
  return withValues(preview.object, [
    ...fieldsDropped(preview, chosen).dropped.map(({ steps }): [readonly string[], unknown] => [steps, undefined]),
    ...chosen.filter(isMismatch).map(({ steps, found }): [readonly string[], unknown] => [steps, found]),
  ]);
}

/** The manifest with the member's value in each of the chosen mismatches. */
export function adjustedManifest(manifest: KubeObject, chosen: readonly Adjustment[]): KubeObject {
  return withValues(
    manifest,
    chosen.filter(isMismatch).map(({ manifestSteps, found }) => [manifestSteps, found]),
  );
}
