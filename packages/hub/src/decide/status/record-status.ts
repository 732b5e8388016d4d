import {
  parseObjectKey,
  type BindingStatus,
  type ManifestStatus,
  type PlacementBinding,
  type Work,
  type WorkStatus,
} from '@skein/common';
import { stampConditions, stringifyJson, type Condition, type KubeObject } from '@skein/kube';
import type { Member } from '../../model/member.ts';
import type { Target } from '../../model/plan.ts';
import { openProblems, unreachable, type Assessment, type LeftoverInUse } from '../health/assess.ts';
import { conditionOf, type Problem } from '../health/problem.ts';
import { isFailure, type ManifestHealth, type WorkSummary } from '../health/summary.ts';

const FAILURES_LISTED = 20;
/** Leaves room for the spec under etcd's limit of 1.5 MiB. */
const WORK_STATUS_BYTES = 512 * 1024;

function conditionsOf(
  record: KubeObject & { status?: { conditions?: Condition[] } },
  unsynchronized: Problem | undefined,
  unavailable: Problem | undefined,
): Condition[] {
  const conditions = [
    conditionOf('Synchronized', [unsynchronized], { reason: 'Applied', message: 'every object is applied' }),
    conditionOf('Available', [unavailable], { reason: 'Available', message: 'every object is healthy' }),
  ];
  return stampConditions(
    conditions.map((condition) => ({ ...condition, observedGeneration: record.metadata.generation })),
    record.status?.conditions,
  );
}

export function bindingStatus(
  binding: PlacementBinding,
  target: Target,
  assessment: Assessment,
  inUse: readonly LeftoverInUse[],
  lastContact: string | undefined,
): BindingStatus {
  const { selected, synchronized, available, drifted, open } = assessment.summary;
  const failures = [...open.filter(isFailure), ...inUse];
  const listed = failures
    .slice(0, FAILURES_LISTED)
    .map(({ key, reason = 'Pending', message = '' }) => ({ ...parseObjectKey(key), reason, message }));
  return {
    observedGeneration: binding.metadata.generation,
    conditions: conditionsOf(binding, assessment.unsynchronized, assessment.unavailable),
    lastProcessedSnapshotName: target.revision?.snapshot.metadata.name,
    revision: target.revision?.snapshot.spec.revision,
    selected,
    synchronized,
    available,
    drifted,
    failures: listed.length > 0 ? listed : undefined,
    failuresTruncated: failures.length > listed.length || undefined,
    lastContact,
    memberRevision: assessment.aheadAt,
  };
}

export function manifestState({
  state,
  health,
  message,
  healthCheck,
}: ManifestHealth): Pick<ManifestStatus, 'state' | 'health' | 'healthRule' | 'healthField' | 'message'> {
  const { rule, field } = healthCheck?.healthResult ?? {};
  // Most objects are healthy ones of built-in kinds, and their entries stay small.
  const judged = state === 'Applied' && !(rule === 'built-in' && health === 'Healthy');
  return {
    state,
    health,
    healthRule: judged ? rule : undefined,
    healthField: judged ? field : undefined,
    message,
  };
}

function manifestStatus(manifest: ManifestHealth, withStatus: boolean): ManifestStatus {
  const { key, report, healthCheck } = manifest;
  return {
    ...parseObjectKey(key),
    ...manifestState(manifest),
    ...report?.details,
    status: withStatus ? (healthCheck?.status?.is ?? undefined) : undefined,
  };
}

export function workStatus(work: Work, summary: WorkSummary, member: Member, withStatus: boolean): WorkStatus {
  const silent = unreachable(member);
  const [unsynchronized, unavailable] = silent ? [silent, silent] : openProblems(summary, member.name);
  let bytes = 0;
  const manifests = summary.manifests.map((manifest) => {
    const full = manifestStatus(manifest, withStatus);
    const size = full.status === undefined && !full.drift ? 0 : Buffer.byteLength(stringifyJson(full));
    if (bytes + size > WORK_STATUS_BYTES) return { entry: { ...full, status: undefined, drift: undefined }, cut: true };
    bytes += size;
    return { entry: full, cut: false };
  });
  return {
    observedGeneration: work.metadata.generation,
    conditions: conditionsOf(work, unsynchronized, unavailable),
    objects: summary.selected,
    manifests: manifests.map(({ entry }) => entry),
    truncated: manifests.some(({ cut }) => cut) || undefined,
  };
}
