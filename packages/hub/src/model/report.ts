import {
  HEALTHS,
  MANIFEST_STATES,
  truncate,
  type Health,
  type HookReport,
  type ManifestState,
  type ManifestStatus,
  type ObjectReport,
  type Reason,
} from '@skein/common';
import type { HealthResult, MemberHints } from '@skein/interpreter';
import { getAt, isRecord, ownField, parseJson, setOwnField, type KubeObject } from '@skein/kube';
import { shareText, shareTextsIn } from './share-text.ts';

const MAX_OBSERVED_BYTES = 2 * 1024 * 1024;
const MAX_NESTING = 200;
const MAX_DRIFT = 20;

/** What the interpreter made of a report. */
export interface HealthCheck {
  of: Report;
  /** Differs once the meaning of the object's kind has changed. */
  kindVersion: number;
  healthResult: HealthResult;
  /** The hook failed, and is asked again after this time. */
  retryAtMs?: number;
  /** The answer depends on the clock, and is worked out again after this time. */
  expiresAtMs?: number | undefined;
  /** Only with `statusReporting.toWork`. */
  status?: { is: unknown };
}

/** How an object does on the members of a region. */
export interface Leaves {
  /** Why the worst of them is not done. */
  reason?: Reason | undefined;
  health: Health;
  resting?: string | undefined;
  retried: boolean;
  /** Several of them run all its replicas. */
  duplicated: boolean;
}

const LEAF_REASONS: readonly Reason[] = [
  ...MANIFEST_STATES,
  'Progressing',
  'Unhealthy',
  'HealthUnknown',
  'InterpreterFailed',
  'ClusterUnreachable',
];

/** What one agent last reported about one object of one placement. */
export interface Report {
  digest: string;
  state: ManifestState;
  message: string;
  observed: Record<string, unknown> | undefined;
  autoscaled: boolean;
  awaitsConsumer: boolean;
  failingPod: MemberHints['failingPod'];
  details: Pick<ManifestStatus, 'drift' | 'driftTruncated' | 'pods'> | undefined;
  /** Only from a region. */
  leaves: Leaves | undefined;
  bytes: number;
  /** Shared by successive reports of the same written manifest, so that one keeps its health until the next is checked. */
  shared: { healthCheck?: HealthCheck };
}

/** Whether the manifest that the report names has been written to the member. */
export function isWritten(report: Pick<Report, 'state'> | undefined): boolean {
  return report?.state === 'Applied' || report?.state === 'Drifted';
}

/** Whether the member's object differs from the manifest. An applied one does where an edit there cannot be undone. */
export function differs(report: Report | undefined): boolean {
  return report?.state === 'Drifted' || (report?.state === 'Applied' && report.details?.drift !== undefined);
}

function readObserved(bytes: Uint8Array): Report['observed'] {
  if (bytes.length === 0 || bytes.length > MAX_OBSERVED_BYTES) return undefined;
  const observed = parseJson<unknown>(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString());
  return isRecord(observed) && shareTextsIn(observed, MAX_NESTING) ? observed : undefined;
}

function bounded(text: string, max: number): string | undefined {
  return text === '' ? undefined : truncate(text, max);
}

function readDetails({ drift, driftTruncated, pods }: ObjectReport): Report['details'] {
  if (drift.length + pods.length === 0) return undefined;
  const fields = drift.slice(0, MAX_DRIFT).map(({ path, wanted, found, manager, firstSeen }) => ({
    path: truncate(path, 512),
    wanted: bounded(wanted, 256),
    found: bounded(found, 256),
    manager: bounded(manager, 128),
    firstSeen: bounded(firstSeen, 40),
  }));
  const failing = pods.slice(0, 3).map(({ name, container, reason, exitCode, restarts, missing }) => ({
    name: truncate(name, 253),
    container: bounded(container, 63),
    reason: truncate(reason, 256),
    exitCode,
    restarts,
    missing: bounded(missing, 300),
  }));
  return {
    drift: fields.length > 0 ? fields : undefined,
    driftTruncated: driftTruncated || drift.length > MAX_DRIFT || undefined,
    pods: failing.length > 0 ? failing : undefined,
  };
}

/** What this release does not know is never taken for done, and nor is an object whose reason is about its health. */
function readLeaves({ leaves }: ObjectReport): Leaves | undefined {
  if (!leaves) return undefined;
  const { reason, health, resting, retried, duplicated } = leaves;
  const mayBeWell = reason === '' || MANIFEST_STATES.some((known) => known === reason);
  return {
    reason: reason === '' ? undefined : (LEAF_REASONS.find((known) => known === reason) ?? 'HealthUnknown'),
    health: HEALTHS.find((known) => known === health && (mayBeWell || known !== 'Healthy')) ?? 'Unknown',
    resting: mayBeWell ? bounded(resting, 256) : undefined,
    retried,
    duplicated,
  };
}

/** Bounds all that an agent sent. Throws when it is malformed. */
export function readReport(message: ObjectReport, previous: Report | undefined): Report {
  const state = MANIFEST_STATES.find((known) => known === message.state) ?? 'ApplyFailed';
  const continues = previous?.digest === message.digest && isWritten(previous) && isWritten({ state });
  const details = readDetails(message);
  return {
    digest: continues ? previous.digest : shareText(truncate(message.digest, 64)),
    state,
    message: truncate(message.message, 1024),
    observed: readObserved(message.observedJson),
    autoscaled: message.autoscaled,
    awaitsConsumer: message.awaitsConsumer,
    failingPod: message.pods[0]?.failing ? details?.pods?.[0] : undefined,
    details,
    leaves: readLeaves(message),
    bytes:
      256 +
      message.key.length +
      message.placement.length +
      message.observedJson.length +
      message.message.length +
      message.drift.length * 512,
    shared: continues ? previous.shared : {},
  };
}

function overlay(base: unknown, part: unknown): unknown {
  if (!isRecord(base) || !isRecord(part)) return part;
  const result = { ...base };
  for (const field of Object.keys(part)) setOwnField(result, field, overlay(ownField(base, field), part[field]));
  return result;
}

/** The member's object: the report merged over the manifest. Its name, kind and metadata come from the manifest. */
export function observedOf(base: KubeObject | undefined, report: Report | undefined): KubeObject | undefined {
  if (!base || !report?.observed) return undefined;
  const generation = getAt(report.observed, '/metadata/generation');
  const { apiVersion, kind, metadata } = base;
  return {
    ...(overlay(base, report.observed) as object),
    apiVersion,
    kind,
    metadata: typeof generation === 'number' ? { ...metadata, generation } : metadata,
  };
}

/** How far an agent has come with one placement's hooks. */
export type HookProgress = Omit<HookReport, '$typeName' | '$unknown' | 'placement' | 'test'> & { bytes: number };

/** Bounds all that an agent sent. */
export function readHookReport(report: HookReport): HookProgress {
  const texts = {
    run: truncate(report.run, 256),
    finishedRun: truncate(report.finishedRun, 256),
    aheadAt: truncate(report.aheadAt, 64),
    digest: truncate(report.digest, 64),
    key: truncate(report.key, 1024),
    message: truncate(report.message, 1024),
  };
  const { step, state, succeeded } = report;
  const bytes = [...Object.values(texts), ...succeeded].reduce((all, text) => all + 32 + text.length, 0);
  return { ...texts, step, state, succeeded, bytes };
}
