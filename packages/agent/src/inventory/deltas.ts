import type { Assignment } from '@skein/common';
import type { AcceptedAssignment, ManifestRef } from './model.ts';
import type { Received, Staged, StagedManifest } from './staged-works.ts';

function wholeWork(base: readonly ManifestRef[], changed: readonly StagedManifest[]): StagedManifest[] | undefined {
  const byKey = new Map(changed.map((manifest) => [manifest.key, manifest]));
  if (!changed.every(({ key }) => base.some(([held]) => held === key))) return undefined;
  return base.map(([key, digest, sourceDigest]) => byKey.get(key) ?? { key, digest, sourceDigest, json: '' });
}

/** What the hub would have sent without the capability `deltas`. `undefined` if it builds on something that is not held. */
export function withoutDeltas(
  held: AcceptedAssignment | undefined,
  assignment: Assignment,
  received: Received,
): [Assignment, Staged] | undefined {
  const { baseDigest, workDigests, droppedWorkDigests } = assignment;
  const works = held?.digest ? held.works : new Map<string, ManifestRef[]>();
  if (baseDigest && baseDigest !== held?.digest) return undefined;
  const staged = new Map<string, StagedManifest[]>();
  for (const [digest, work] of received) {
    const base = 'base' in work ? works.get(work.base) : undefined;
    const whole = 'base' in work ? base && wholeWork(base, work.changed) : work;
    if (!whole) return undefined;
    staged.set(digest, whole);
  }
  if (!baseDigest) return [assignment, staged];
  const dropped = new Set(droppedWorkDigests);
  const kept = [...works.keys()].filter((digest) => !dropped.has(digest));
  return [{ ...assignment, workDigests: [...kept, ...workDigests] }, staged];
}
