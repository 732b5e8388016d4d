/** Where one manifest stands on one cluster. */
export const MANIFEST_STATES = [
  'Pending',
  'Applied',
  'Drifted',
  'Held',
  'DryRun',
  'TypeMissing',
  'AlreadyExists',
  'Conflict',
  'ImmutableField',
  'Forbidden',
  'ApplyFailed',
  'Leftover',
] as const;

export type ManifestState = (typeof MANIFEST_STATES)[number];

/** `Unhealthy` has failed; `Progressing` may yet become healthy. */
export const HEALTHS = ['Healthy', 'Progressing', 'Unhealthy', 'Unknown'] as const;

export type Health = (typeof HEALTHS)[number];

/** Why a cluster was not chosen. */
export const REJECTIONS = [
  'NotMatched',
  'NamespaceNotAllowed',
  'Tainted',
  'TypeMissing',
  'CountReached',
  'NoRoom',
  'NotPreferred',
  'ClusterUnreachable',
  'Withdrawn',
  'Leaving',
] as const;

export type Rejection = (typeof REJECTIONS)[number];

/** Every reason on a Placement, binding or Work. docs/reference/reasons.md explains each. */
export const REASONS = [
  ...MANIFEST_STATES,
  'Scheduled',
  'Available',
  'Ready',
  'Progressing',
  'Unhealthy',
  'HealthUnknown',
  'NothingSelected',
  'NoClusterMatches',
  'NotEnoughClusters',
  'Unschedulable',
  'OverrideFailed',
  'LimitExceeded',
  'DivisionRefused',
  'InterpreterFailed',
  'ClusterUnreachable',
  'StatusRejected',
  'StatusOwnedElsewhere',
  'HubBehind',
  'Paused',
  'Frozen',
  'WaitingForStage',
  'Soaking',
  'AwaitingApproval',
  'ProgressDeadlineExceeded',
  'CheckFailed',
  'RolledBack',
  'RunningHooks',
  'HookFailed',
  'AgentTooOld',
  'ReleaseIncomplete',
  'Uninstalled',
  'WaitingForDependency',
  'DependencyMissing',
  'DependencyCycle',
  'Withdrawing',
  'Withdrawn',
] as const;

export type Reason = (typeof REASONS)[number];
