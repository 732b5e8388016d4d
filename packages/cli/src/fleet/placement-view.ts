import {
  ANNOTATIONS,
  compareText,
  describeObject,
  matchesCluster,
  parseDurationMs,
  type MemberCluster,
  type Placement,
  type PlacementBinding,
  type PlacementStatus,
  type StageStatus,
} from '@skein/common';
import { asBound } from '@skein/hub';
import { findCondition, nameKey, timestamp } from '@skein/kube';
import { checkViews } from './check-view.ts';
import { bySeverity, statusView, conditionStatus } from './severity.ts';
import type { BindingView, PlacementView, Severity, StageView, StatusView } from './views.ts';

export type Members = ReadonlyMap<string, MemberCluster>;

const STAGE_SEVERITIES: Record<StageStatus['phase'], Severity> = {
  Waiting: 'idle',
  Progressing: 'busy',
  Halted: 'bad',
  Soaking: 'idle',
  AwaitingApproval: 'idle',
  Complete: 'good',
};

export function byName(members: readonly MemberCluster[] | undefined): Members {
  return new Map(members?.map((member) => [member.metadata.name, member]));
}

/** Why the placement's status is out of date, or `undefined` if it is current. */
export function unobserved({ metadata, status }: Placement): string | undefined {
  if ((status?.observedGeneration ?? -1) < (metadata.generation ?? 0))
    return 'The hub has not yet seen its latest spec.';
  if (status?.pinned && metadata.annotations?.[ANNOTATIONS.unpin] === String(status.revision))
    return 'The hub has not yet ended its pins.';
  const [from, to] = metadata.annotations?.[ANNOTATIONS.undo]?.split('/') ?? [];
  return to && Number(from) === status?.revision ? `The hub has not yet brought back revision ${to}.` : undefined;
}

/** What is pinned, in words. */
export function pinnedNames({ pinned }: PlacementStatus): string[] | undefined {
  if (!pinned) return undefined;
  const { count, objects, overrides, helmRelease } = pinned;
  return [
    ...(helmRelease ? [`the Helm release ${helmRelease}`] : []),
    ...(overrides ? ['spec.overrides'] : []),
    ...objects.map(describeObject),
    ...(count > objects.length ? [`${count - objects.length} more`] : []),
  ];
}

export function placementStatus(placement: Placement): StatusView {
  const behind = unobserved(placement);
  return behind ? statusView('Pending', behind) : conditionStatus(findCondition(placement.status?.conditions, 'Ready'));
}

/** The rollout stage of a cluster, or `undefined` where that depends on labels that the user may not read. */
function stageOf(placement: Placement, name: string, members: Members): string | undefined {
  const stages = placement.spec.rollout?.stages ?? [];
  const member = members.get(name);
  for (const stage of stages) {
    if (!member && stage.clusters?.selector) return undefined;
    if (matchesCluster(stage.clusters, { name, labels: member?.metadata.labels })) return stage.name;
  }
  return stages.length > 0 ? '(rest)' : undefined;
}

/** Whether the cluster is still to be given the latest revision. */
export function isBehind(binding: PlacementBinding, placement: Placement): boolean {
  const { spec } = asBound(binding);
  return spec.snapshotName === undefined || spec.snapshotName !== placement.status?.snapshotName;
}

/** What the cluster reports of the revision that it has. */
export function reportedStatus({ metadata, spec, status }: PlacementBinding): StatusView {
  if ((status?.observedGeneration ?? 0) < (metadata.generation ?? 0)) return statusView('Pending');
  const conditions = ['Synchronized', 'Available'].map((type) => findCondition(status?.conditions, type));
  const unmet = conditions.filter((condition) => condition?.status !== 'True');
  if (unmet.length === 0) return statusView('Available');
  const { reason, message } = conditionStatus(unmet[0]);
  // A message begins `OBJECT on CLUSTER: ` or `CLUSTER: `. Whoever shows it has named the cluster already.
  const [lead = '', ...cause] = message?.split(': ') ?? [];
  const subject = lead === spec.clusterName ? [] : [lead.replace(` on ${spec.clusterName}`, '')];
  return statusView(reason, [...subject, ...cause].join(': '));
}

function bindingStatus(binding: PlacementBinding, placement: Placement): StatusView {
  const reported = reportedStatus(binding);
  const failed = placement.status?.halt?.clusters.find(({ name }) => name === binding.spec.clusterName)?.check;
  if (failed && reported.severity === 'good') return statusView('CheckFailed', `for ${failed.name}, ${failed.message}`);
  if (reported.severity !== 'good' || !isBehind(binding, placement)) return reported;
  if (placement.spec.paused) return statusView('Paused');
  return statusView(placement.spec.rollout ? 'WaitingForStage' : 'Pending');
}

export function bindingView(binding: PlacementBinding, placement: Placement, members: Members): BindingView {
  const { revision, selected = 0, synchronized = 0, available = 0, drifted = 0, lastContact } = binding.status ?? {};
  const cluster = binding.spec.clusterName;
  const stage = stageOf(placement, cluster, members);
  return {
    cluster,
    ...bindingStatus(binding, placement),
    revision,
    stage,
    selected,
    synchronized,
    available,
    drifted,
    lastContact,
    checks: checkViews(binding, placement),
  };
}

function stageView({ soakStartedAt, ...stage }: StageStatus, placement: Placement): StageView {
  const soak = placement.spec.rollout?.stages?.find(({ name }) => name === stage.name)?.soak;
  const soaking = stage.phase === 'Soaking' && soak && soakStartedAt;
  const soakEndsAt = soaking ? timestamp(Date.parse(soakStartedAt) + parseDurationMs(soak)) : undefined;
  return { ...stage, severity: STAGE_SEVERITIES[stage.phase], soakEndsAt };
}

export function placementView(
  placement: Placement,
  bindings: readonly PlacementBinding[],
  members: Members,
): PlacementView {
  const { metadata, spec, status = {} } = placement;
  return {
    key: nameKey(metadata),
    namespace: metadata.namespace,
    name: metadata.name,
    ...placementStatus(placement),
    createdAt: metadata.creationTimestamp,
    revision: status.revision,
    objects: status.objects ?? 0,
    scheduledClusters: status.scheduledClusters ?? 0,
    availableClusters: status.availableClusters ?? 0,
    paused: spec.paused ?? false,
    stages: status.rollout?.stages.map((stage) => stageView(stage, placement)) ?? [],
    pinned: pinnedNames(status),
    clusters: bindings
      .map((binding) => bindingView(binding, placement, members))
      .sort((a, b) => bySeverity(a, b) || compareText(a.cluster, b.cluster)),
    notChosen: status.rejections ?? [],
  };
}
