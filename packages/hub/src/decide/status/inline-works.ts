// What `--record-works failing` writes in place of Works, and which Works it still keeps.
import type { BindingStatus, InlineWork, PlacementBinding } from '@skein/common';
import { asBound } from '../../model/inline-works.ts';
import { memoize } from '../../model/memoize.ts';
import type { WorkContent } from '../../model/works.ts';
import type { TargetRecord } from '../health/assess.ts';
import { isFailure, summarizeWork, type ManifestHealth, type WorkSummary } from '../health/summary.ts';
import { manifestState } from './record-status.ts';

/** A binding is written whole, so it holds no more keys and differences than this. Its other Works stay objects. */
export const INLINE_BYTES = 32 * 1024;
/** For one inline Work. Past it, the messages are left to a Work of its own. */
export const INLINE_MESSAGE_BYTES = 8 * 1024;
/** About what an inline Work takes beside its keys and differences. */
const OVERHEAD_BYTES = 256;

export interface ShortWork {
  inline: InlineWork;
  /** Something fails or has drifted, or there is more to say than `inline` holds. */
  needsWork: boolean;
}

const sizeOf = memoize(
  ({ manifests, differences }: WorkContent): number =>
    OVERHEAD_BYTES + Buffer.byteLength(JSON.stringify([...manifests.keys(), ...differences.values()])),
);

/** The last that was made of each content, which most clusters can share, and what it was made from. */
const byContent = new WeakMap<WorkContent, { short: ShortWork; summary: WorkSummary }>();

/** Whether two clusters' reports of one manifest are written alike. */
function readsAlike(one: ManifestHealth, other: ManifestHealth | undefined): boolean {
  const [result, otherResult] = [one.healthCheck?.healthResult, other?.healthCheck?.healthResult];
  return (
    one.state === other?.state &&
    one.health === other.health &&
    one.reason === other.reason &&
    one.message === other.message &&
    result?.rule === otherResult?.rule &&
    result?.field === otherResult?.field &&
    !one.report?.details === !other.report?.details
  );
}

function shorten(content: WorkContent, summary: WorkSummary): ShortWork {
  const last = byContent.get(content);
  const isAlike = (each: ManifestHealth, at: number): boolean => readsAlike(each, last?.summary.manifests[at]);
  if (last && (last.summary === summary || summary.manifests.every(isAlike))) return last.short;
  const states = summary.manifests.map((manifest) => ({ key: manifest.key, state: manifestState(manifest) }));
  const texts = new Set(states.map(({ state }) => JSON.stringify(state)));
  const cut = Buffer.byteLength([...texts].join()) > INLINE_MESSAGE_BYTES;
  const groups = new Map<string, InlineWork['objects'][number]>();
  for (const { key, state: whole } of states) {
    const state = cut ? { state: whole.state, health: whole.health } : whole;
    const id = JSON.stringify(state);
    const group = groups.get(id) ?? { keys: [], ...state };
    groups.set(id, group);
    group.keys.push(key);
  }
  const short = {
    inline: {
      bucket: content.shard.bucket,
      shard: content.shard.name,
      differences: content.differences.size > 0 ? [...content.differences.values()] : undefined,
      objects: [...groups.values()],
    },
    needsWork: cut || summary.manifests.some((each) => isFailure(each) || each.report?.details !== undefined),
  };
  byContent.set(content, { short, summary });
  return short;
}

/** By bucket: the Works that fit in the binding. Which do depends on what is sent alone, and not on any report. */
export function shortWorks({ plan, target, member }: Omit<TargetRecord, 'assessment'>): Map<string, ShortWork> {
  const reported = member.reachable ? member.placements.get(plan.key) : undefined;
  const works = new Map<string, ShortWork>();
  let room = INLINE_BYTES;
  for (const [bucket, content] of plan.placement.metadata.deletionTimestamp ? [] : target.works) {
    if (sizeOf(content) > room) continue;
    room -= sizeOf(content);
    works.set(bucket, shorten(content, summarizeWork(content, reported)));
  }
  return works;
}

/**
 * Whether a status may wait a little for the one that follows it. It must show only progress, and must replace no
 * status, or one that says that an earlier revision or spec was done. That one stays true, and reads as out of date.
 */
export function showsOnlyProgress(
  binding: PlacementBinding,
  { plan, target, assessment }: TargetRecord,
  status: BindingStatus,
): boolean {
  const problems = [assessment.unsynchronized, assessment.unavailable].filter((each) => each !== undefined);
  const isProgress = problems.every(({ reason }) => reason === 'Pending' || reason === 'Progressing');
  if (problems.length === 0 || !isProgress || status.failures || status.drifted) return false;
  // Under a pause, a new leader goes by the recorded revision.
  if (plan.placement.spec.paused) return false;
  if (!binding.status) return true;
  const { observedGeneration, conditions = [] } = binding.status;
  const isEarlier =
    observedGeneration !== binding.metadata.generation ||
    (!plan.placement.spec.rollout && asBound(binding).spec.snapshotName !== target.spec.snapshotName);
  return isEarlier && conditions.every((condition) => condition.status === 'True');
}
