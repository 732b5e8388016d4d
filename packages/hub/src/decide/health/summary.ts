import type { Health, ManifestState, Reason } from '@skein/common';
import type { PlacementReports } from '../../model/member.ts';
import { differs, isWritten, type HealthCheck, type Report } from '../../model/report.ts';
import type { WorkContent } from '../../model/works.ts';
import { healthOf } from './object-health.ts';

/** Where one manifest stands on one cluster. */
export interface ManifestHealth {
  key: string;
  state: ManifestState;
  health: Health;
  /** Unset when it is applied and healthy. */
  reason: Reason | undefined;
  message: string | undefined;
  /** The report of this very manifest, and what was made of it. */
  report: Report | undefined;
  healthCheck: HealthCheck | undefined;
}

export interface HealthSummary {
  selected: number;
  synchronized: number;
  available: number;
  drifted: number;
  /** Written, but their health has yet to be checked. */
  unchecked: number;
  /** Each that is not both applied and healthy. */
  open: ManifestHealth[];
}

export interface WorkSummary extends HealthSummary {
  manifests: ManifestHealth[];
}

/** A fault, as opposed to work in progress. */
export function isFailure({ reason }: ManifestHealth): boolean {
  return reason !== undefined && reason !== 'Pending' && reason !== 'Progressing';
}

export function isUnavailable({ report, health }: ManifestHealth): boolean {
  return !isWritten(report) || health !== 'Healthy';
}

/** Why an applied object is not available. Health that no rule has judged yet is only a wait. */
function reasonOf(check: HealthCheck | undefined): Reason {
  if (check?.retryAtMs) return 'InterpreterFailed';
  const { health, rule } = check?.healthResult ?? {};
  if (health === 'Unhealthy') return 'Unhealthy';
  return health === 'Unknown' && rule ? 'HealthUnknown' : 'Progressing';
}

export function manifestHealth(key: string, report: Report | undefined): ManifestHealth {
  const healthCheck = report?.shared.healthCheck;
  const state = report?.state === undefined || report.state === 'Leftover' ? 'Pending' : report.state;
  const healthResult = isWritten(report) || state === 'Held' ? healthOf(report) : undefined;
  // An object that rests by design counts as healthy, since it will make no more progress.
  const health = healthResult?.resting ? 'Healthy' : (healthResult?.health ?? 'Unknown');
  // One literal gives them all one shape, and a fleet has one of these for each object on each cluster.
  const made = (reason: Reason | undefined, message: string | undefined, shown: Health = health): ManifestHealth => ({
    key,
    state,
    health: shown,
    reason,
    message,
    report,
    healthCheck,
  });
  if (report?.leaves?.reason) {
    const { reason, resting, health: worst } = report.leaves;
    return made(reason, report.message, resting && reason === 'Drifted' ? 'Healthy' : worst);
  }
  if (state !== 'Applied') return made(state, report?.message || undefined);
  if (health === 'Healthy') {
    const notes = [healthResult?.resting && `it rests, since ${healthResult.resting}`, report?.message];
    return made(undefined, notes.filter(Boolean).join('; ') || undefined);
  }
  return made(reasonOf(healthCheck), healthCheck?.healthResult.message);
}

/** Each summary, with the number of changes to the reports when it was last found right. */
const summaries = new WeakMap<WorkContent, WeakMap<PlacementReports, { summary: WorkSummary; changes: number }>>();

/** Returns the same object for as long as nothing in it changes. Without reports, every manifest is pending. */
export function summarizeWork(work: WorkContent, reported: PlacementReports | undefined): WorkSummary {
  const reportOf = (key: string): Report | undefined => {
    const report = reported?.reports.get(key);
    return report?.digest === work.manifests.get(key)?.digest ? report : undefined;
  };
  const cached = reported && summaries.get(work)?.get(reported);
  const stands = ({ key, report, healthCheck }: ManifestHealth): boolean =>
    reportOf(key) === report && report?.shared.healthCheck === healthCheck;
  const untouched = cached && reported.changedSince(cached.changes)?.every((key) => !work.manifests.has(key));
  if (cached && (untouched || cached.summary.manifests.every(stands))) {
    cached.changes = reported.changes;
    return cached.summary;
  }

  const manifests = Array.from(work.manifests.keys(), (key) => manifestHealth(key, reportOf(key)));
  const count = (test: (manifest: ManifestHealth) => boolean): number =>
    manifests.reduce((all, each) => all + Number(test(each)), 0);
  const summary = {
    manifests,
    selected: manifests.length,
    synchronized: count(({ state }) => state === 'Applied'),
    available: count((manifest) => !isUnavailable(manifest)),
    drifted: count(({ report }) => differs(report)),
    unchecked: count(({ report, healthCheck }) => isWritten(report) && !healthCheck),
    open: manifests.filter(({ reason }) => reason !== undefined),
  };
  if (reported)
    summaries.set(work, (summaries.get(work) ?? new WeakMap()).set(reported, { summary, changes: reported.changes }));
  return summary;
}

export function mergeSummaries(parts: readonly HealthSummary[]): HealthSummary {
  const sum: HealthSummary = { selected: 0, synchronized: 0, available: 0, drifted: 0, unchecked: 0, open: [] };
  for (const part of parts) {
    sum.selected += part.selected;
    sum.synchronized += part.synchronized;
    sum.available += part.available;
    sum.drifted += part.drifted;
    sum.unchecked += part.unchecked;
    for (const manifest of part.open) sum.open.push(manifest);
  }
  return sum;
}
