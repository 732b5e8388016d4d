import { describeObject, describeStep, SkeinError, type ResourceSnapshot, type TimelineEntry } from '@skein/common';
import type { KubeClient } from '@skein/kube';
import { directReader } from '../../fleet/reader.ts';
import { ifPermitted, readPlacement, readSnapshots } from '../../fleet/records.ts';
import { Shards } from '../../fleet/shards.ts';
import type { ChangeView, RevisionView, Severity } from '../../fleet/views.ts';
import { contentHunks } from '../render/hunks.ts';
import { changesOf } from '../rollout/history.ts';

const MAX_REVISIONS = 10;
const MAX_OBJECTS = 20;
const MAX_LINES = 200;

const SEVERITIES: Partial<Record<TimelineEntry['step'], Severity>> = {
  StageFrozen: 'idle',
  StageAwaitingApproval: 'idle',
  ChecksPassed: 'good',
  StageApproved: 'good',
  StagePassed: 'good',
  RolloutHalted: 'bad',
  RolloutRolledBack: 'bad',
  RolloutCompleted: 'good',
};

/** A placement's latest revisions, newest first, with the steps that the hub has recorded for each. */
export async function readTimeline(client: KubeClient, key: string): Promise<RevisionView[]> {
  const reader = directReader(client);
  const placement = await readPlacement(reader, key);
  const snapshots = await readSnapshots(reader, placement);
  const steps = Map.groupBy(placement.status?.timeline ?? [], ({ revision }) => revision);
  const revisions = new Set([...snapshots.map(({ spec }) => spec.revision), ...steps.keys()]);
  return [...revisions]
    .sort((a, b) => b - a)
    .slice(0, MAX_REVISIONS)
    .map((revision) => ({
      revision,
      createdAt: snapshots.find(({ spec }) => spec.revision === revision)?.metadata.creationTimestamp,
      steps: (steps.get(revision) ?? []).map((entry) => ({
        time: entry.time,
        step: entry.step,
        severity: SEVERITIES[entry.step] ?? 'busy',
        text: describeStep(entry),
      })),
    }));
}

/** How a revision differs from the one before it. Secret values are masked. */
export async function readChanges(client: KubeClient, key: string, revision: number): Promise<ChangeView> {
  const reader = directReader(client);
  const snapshots = await readSnapshots(reader, await readPlacement(reader, key));
  const numbered = (wanted: number): ResourceSnapshot | undefined =>
    snapshots.find(({ spec }) => spec.revision === wanted);
  const [from, to] = [numbered(revision - 1), numbered(revision)];
  if (!from || !to) {
    const note =
      revision === 1 ? 'It is the first revision.' : `Revision ${to ? revision - 1 : revision} is no longer stored.`;
    return { summary: [], objects: [], note };
  }
  const shards = new Shards(client);
  const [summary, versions] = await Promise.all([
    changesOf(shards, to, from),
    shards.versions(from, to).catch((error: unknown) => (error instanceof SkeinError ? error : ifPermitted(error))),
  ]);
  if (!versions || versions instanceof SkeinError) {
    const note =
      versions?.message ?? "To compare the objects, you need the right to read the hub's Secrets in skein-system.";
    return { summary, objects: [], note };
  }
  const objects = versions.slice(0, MAX_OBJECTS).map(({ key: objectKey, before, after }) => {
    const lines = contentHunks(before, after);
    const rest = lines.length > MAX_LINES ? [`@@ ${lines.length - MAX_LINES} more lines @@`] : [];
    return { object: describeObject(objectKey), lines: [...lines.slice(0, MAX_LINES), ...rest] };
  });
  const note =
    versions.length > MAX_OBJECTS ? `Only ${MAX_OBJECTS} of ${versions.length} objects are shown.` : undefined;
  return { summary, objects, note };
}
