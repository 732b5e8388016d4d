import type { Health, ManifestState, Reason } from '@skein/common';
import type { Holding } from '../../model/member.ts';
import { differs, isWritten, type Judgement, type Report } from '../../model/report.ts';
import type { WorkContent } from '../../model/works.ts';

/** Where one manifest stands on one cluster. */
export interface Standing {
  key: string;
  state: ManifestState;
  health: Health;
  /** Unset when it is applied and healthy. */
  reason: Reason | undefined;
  message: string | undefined;
  /** The report of this very manifest, and what was made of it. */
  report: Report | undefined;
  judgement: Judgement | undefined;
}

export interface Tally {
  selected: number;
  synchronized: number;
  available: number;
  drifted: number;
  /** Written, but their health has yet to be judged. */
  unjudged: number;
  /** Each that is not both applied and healthy. */
  open: Standing[];
}

export interface WorkTally extends Tally {
  standings: Standing[];
}

/** A fault, as opposed to work in progress. */
export function isFailure({ reason }: Standing): boolean {
  return reason !== undefined && reason !== 'Pending' && reason !== 'Progressing';
}

export function isUnavailable({ report, health }: Standing): boolean {
  return !isWritten(report) || health !== 'Healthy';
}

function standingOf(key: string, report: Report | undefined): Standing {
  const judgement = report?.run.judgement;
  const state = report?.state === undefined || report.state === 'Leftover' ? 'Pending' : report.state;
  const verdict = isWritten(report) || state === 'Held' ? judgement?.verdict : undefined;
  // Nothing is wrong with what rests by design, and nothing more will come of it.
  const health = verdict?.resting ? 'Healthy' : (verdict?.health ?? 'Unknown');
  const base = { key, state, health, report, judgement };
  if (state !== 'Applied') return { ...base, reason: state, message: report?.message || undefined };
  if (health === 'Healthy') {
    const notes = [verdict?.resting && `it rests, since ${verdict.resting}`, report?.message];
    return { ...base, reason: undefined, message: notes.filter(Boolean).join('; ') || undefined };
  }
  const reason = judgement?.retryAtMs ? 'InterpreterFailed' : health === 'Unhealthy' ? 'Unhealthy' : 'Progressing';
  return { ...base, reason, message: judgement?.verdict.message };
}

/** Each tally, with the holding's count of changes when it was last found right. */
const tallies = new WeakMap<Holding, WeakMap<WorkContent, { tally: WorkTally; changes: number }>>();

/** The same object for as long as nothing in it changes. Without a holding, every manifest is pending. */
export function tallyWork(work: WorkContent, holding: Holding | undefined): WorkTally {
  const reportOf = (key: string): Report | undefined => {
    const report = holding?.reports.get(key);
    return report?.digest === work.manifests.get(key)?.digest ? report : undefined;
  };
  const cached = holding && tallies.get(holding)?.get(work);
  const stands = ({ key, report, judgement }: Standing): boolean =>
    reportOf(key) === report && report?.run.judgement === judgement;
  const untouched = cached && holding.changedSince(cached.changes)?.every((key) => !work.manifests.has(key));
  if (cached && (untouched || cached.tally.standings.every(stands))) {
    cached.changes = holding.changes;
    return cached.tally;
  }

  const standings = Array.from(work.manifests.keys(), (key) => standingOf(key, reportOf(key)));
  const count = (test: (standing: Standing) => boolean): number =>
    standings.reduce((all, each) => all + Number(test(each)), 0);
  const tally = {
    standings,
    selected: standings.length,
    synchronized: count(({ state }) => state === 'Applied'),
    available: count((standing) => !isUnavailable(standing)),
    drifted: count(({ report }) => differs(report)),
    unjudged: count(({ report, judgement }) => isWritten(report) && !judgement),
    open: standings.filter(({ reason }) => reason !== undefined),
  };
  if (holding)
    tallies.set(holding, (tallies.get(holding) ?? new WeakMap()).set(work, { tally, changes: holding.changes }));
  return tally;
}

export function sumTallies(parts: readonly Tally[]): Tally {
  const sum: Tally = { selected: 0, synchronized: 0, available: 0, drifted: 0, unjudged: 0, open: [] };
  for (const part of parts) {
    sum.selected += part.selected;
    sum.synchronized += part.synchronized;
    sum.available += part.available;
    sum.drifted += part.drifted;
    sum.unjudged += part.unjudged;
    for (const standing of part.open) sum.open.push(standing);
  }
  return sum;
}
