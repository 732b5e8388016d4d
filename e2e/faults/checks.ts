/** Every promise that a fault run holds Skein to. docs/faults.md says what each means. */
export const CHECKS = [
  'wanted-copy-stays',
  'rollout-status-true',
  'ready-true',
  'no-crash',
  'converges',
  'goes-quiet',
  'change-arrives',
  'withdrawal-ends',
  'dependency-outlasts-refusal',
  'dependency-outlasts-old-pods',
  'required-dependency-stays',
  'owned-dependency-placed',
  'unused-dependency-goes',
  'keep-survives-restart',
  'recreated-job-runs',
  'job-runs-once',
  'hooks-in-order',
  'hook-runs-once',
  'hook-status-true',
  'release-is-one-revision',
  'list-key-repaired',
  'alternative-repaired',
  'addition-stays',
  'later-restart-wins',
  'grown-claim-updated',
  'override-applied',
  'override-beats-default',
  'member-default-stays',
  'override-dependency-follows',
  'stage-needs-evidence',
  'halt-holds',
  'rollback-returns',
  'rollback-holds',
  'rollback-status-true',
  'resting-claim-passes',
  'freeze-holds',
  'config-restarts-once',
  'replicas-add-up',
  'counts-divided',
  'failover-replaces',
  'capacity-stays',
  'storage-follows-edits',
  'restore-changes-nothing',
  'restore-recovers',
] as const;

/** Only the run through a region has `stage-waits`. */
export type Check = (typeof CHECKS)[number] | 'stage-waits';

export interface Violation {
  check: Check;
  what: string;
  at: Date;
}

/** What each check has found. A violation ends nothing, so that one fault does not hide the next. */
export class Verdicts {
  readonly violations: Violation[] = [];
  /** How many cases each check has looked at. One that has had none has shown nothing. */
  readonly cases = new Map<Check, number>(CHECKS.map((check) => [check, 0]));

  count(check: Check, cases: number = 1): void {
    this.cases.set(check, (this.cases.get(check) ?? 0) + cases);
  }

  fail(check: Check, what: string): void {
    if (!this.violations.some((known) => known.what === what)) this.violations.push({ check, what, at: new Date() });
  }

  failures(check: Check): string[] {
    return this.violations.filter((each) => each.check === check).map(({ what }) => what);
  }
}
