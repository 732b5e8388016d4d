import { canonicalJson, jsonEqual, parseJson, type KubeObject } from '@skein/kube';
import { structuredPatch } from 'diff';
import type { ObjectView } from '../../fleet/views.ts';
import { formatData } from '../../shell/output.ts';
import { oneLine } from '../../shell/terminal.ts';
import { masked } from './mask.ts';

/** Past this many changed lines the search for the shortest diff takes too long, and helps no reader. */
const MAX_EDITS = 2000;

function text(object: KubeObject | undefined, other: KubeObject | undefined, side: 'before' | 'after'): string {
  return object ? formatData(parseJson(canonicalJson(masked(object, other, side))), 'yaml') : '';
}

/** The lines of a unified diff between two versions of an object, either of which may be absent. */
export function contentHunks(before: KubeObject | undefined, after: KubeObject | undefined): string[] {
  if (jsonEqual(before, after)) return [];
  const [from, to] = [text(before, after, 'before'), text(after, before, 'after')];
  const patch = structuredPatch('', '', from, to, '', '', { context: 3, maxEditLength: MAX_EDITS });
  if (patch)
    return patch.hunks.flatMap((hunk) => [
      `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
      ...hunk.lines,
    ]);
  const whole = (sign: string, all: string): string[] =>
    all
      .split('\n')
      .slice(0, -1)
      .map((line) => sign + line);
  return ['@@ the whole object @@', ...whole('-', from), ...whole('+', to)];
}

/** How the member's object differs from what it was sent, as far as its agent has said. */
export function memberHunks({ state, reason, message, drift, driftTruncated }: ObjectView): string[] {
  const fields = drift.flatMap(({ path, found, wanted, manager }) => [
    `@@ ${path} on the member${manager ? `, set by ${manager}` : ''} @@`,
    ...(found ? [`-${found}`] : []),
    ...(wanted ? [`+${wanted}`] : []),
  ]);
  if (driftTruncated) fields.push('@@ more fields differ @@');
  const applied = state === 'Applied' && !['ClusterUnreachable', 'HubBehind', 'Pending'].includes(reason);
  return (applied || fields.length > 0 ? fields : [`@@ ${reason}${message ? `: ${message}` : ''} @@`]).map(oneLine);
}
