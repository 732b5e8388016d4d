import { Receipt_Outcome } from '@skein/common';
import { findCondition, getAt, type Condition } from '@skein/kube';
import type { Plan, Target } from '../../model/plan.ts';
import { isWritten, type Report } from '../../model/report.ts';
import type { ClusterHealth } from '../../model/rollout.ts';
import { inBucket, keyBits } from '../../model/shard.ts';
import { findRendered } from '../../model/works.ts';
import type { Context } from '../../state/context.ts';
import type { RolloutFacts } from '../rollout/advance.ts';
import { assess } from './assess.ts';
import { isUnavailable } from './tally.ts';

function isFinishedJob(job: unknown): boolean {
  const conditions = getAt(job, '/status/conditions');
  return (
    Array.isArray(conditions) &&
    ['Complete', 'Failed'].some((type) =>
      conditions.some((each) => getAt(each, '/type') === type && getAt(each, '/status') === 'True'),
    )
  );
}

/** Whether a cluster is told to run any replicas of a divided object. */
export function hasShare(target: Target | undefined, key: string): boolean {
  return Boolean(target && inBucket(target.works, keyBits(key))?.differences.get(key)?.replicas);
}

/** How members do with the last plan. With no such plan, nothing is known of any. */
export class MemberFacts implements RolloutFacts {
  readonly #context: Context;
  readonly #key: string;
  readonly #plan: Plan | undefined;

  constructor(context: Context, key: string, plan: Plan | undefined) {
    this.#context = context;
    this.#key = key;
    this.#plan = plan;
  }

  health(cluster: string): ClusterHealth {
    const target = this.#plan?.targets.get(cluster);
    const member = this.#context.fleet.get(cluster);
    if (!this.#plan) return 'Unheard';
    return target && member ? assess(this.#plan, target, member).health : 'Progressing';
  }

  /** Its health as the successor of another cluster. A paused Deployment that never had pods replaces none that has. */
  healthAsSuccessor(cluster: string): ClusterHealth {
    const health = this.health(cluster);
    const { fleet } = this.#context;
    const plan = this.#plan;
    if (health !== 'Available' || !plan) return health;
    const serves = (report: Report | undefined): boolean =>
      Boolean(getAt(report?.observed, '/status/availableReplicas'));
    const lacksPods = ([key, report]: [string, Report]): boolean =>
      report.state !== 'Leftover' &&
      report.run.healthCheck?.healthResult.health === 'Progressing' &&
      !serves(report) &&
      plan.targets.keys().some((other) => serves(fleet.get(other)?.report(this.#key, key)));
    return fleet.get(cluster)?.placements.get(this.#key)?.reports.entries().some(lacksPods) ? 'Progressing' : health;
  }

  /** Without a plan, nothing says that a share is gone. */
  hasShare(cluster: string, key: string): boolean {
    return !this.#plan || hasShare(this.#plan.targets.get(cluster), key);
  }

  failingShares(cluster: string): string[] {
    const target = this.#plan?.targets.get(cluster);
    const member = this.#context.fleet.get(cluster);
    if (!this.#plan?.selection.divided.size || !target || !member) return [];
    const { open } = assess(this.#plan, target, member).tally;
    return open.flatMap((each) => (isUnavailable(each) && this.hasShare(cluster, each.key) ? each.key : []));
  }

  waitsForSharer(cluster: string): boolean {
    const target = this.#plan?.targets.get(cluster);
    const member = this.#context.fleet.get(cluster);
    if (!this.#plan || !target || !member) return false;
    const isShared = (key: string): boolean =>
      member.placements.values().some(({ reports }) => isWritten(reports.get(key)));
    const lacking = assess(this.#plan, target, member).tally.open.filter(isUnavailable);
    return lacking.length > 0 && lacking.every(({ key, report }) => report?.state === 'Pending' && isShared(key));
  }

  /** Rollouts go in the order of their placements' keys, so that of two only one gives way. */
  holdsUpSharer(cluster: string): boolean {
    const { fleet, stores } = this.#context;
    const member = fleet.get(cluster);
    if (!member?.reachable) return false;
    return member.placements
      .entries()
      .filter(([other]) => other < this.#key && stores.placement(other)?.spec.rollout)
      .flatMap(([, { reports }]) => reports)
      .some(([key, { state }]) => state === 'Pending' && isWritten(member.report(this.#key, key)));
  }

  isLive(cluster: string): boolean {
    return this.#context.fleet.get(cluster)?.liveness === 'Live';
  }

  /** Whether its last answer was that it holds a revision that the hub does not know. */
  isAhead(cluster: string): boolean {
    return this.#context.fleet.get(cluster)?.placements.get(this.#key)?.receipt?.outcome === Receipt_Outcome.AHEAD;
  }

  hasAccepted(cluster: string, assignmentDigest: string): boolean {
    const receipt = this.#context.fleet.get(cluster)?.placements.get(this.#key)?.receipt;
    return receipt?.outcome === Receipt_Outcome.ACCEPTED && receipt.assignmentDigest === assignmentDigest;
  }

  /** The digest of the manifest that the cluster reports for an object. */
  heldDigest(cluster: string, key: string): string | undefined {
    return this.#context.fleet.get(cluster)?.report(this.#key, key)?.digest;
  }

  isReleased(cluster: string): boolean {
    const receipt = this.#context.fleet.get(cluster)?.placements.get(this.#key)?.receipt;
    const assignment = this.#plan?.targets.get(cluster)?.assignment;
    if (receipt?.outcome === Receipt_Outcome.RELEASED && receipt.assignmentDigest === assignment?.digest) return true;
    // A withdrawal that ended before the cluster fell silent.
    const binding = this.#context.stores.binding(this.#key, cluster);
    const recorded: Condition | undefined = findCondition(binding?.status?.conditions, 'Synchronized');
    return (
      binding?.spec.withdrawn === true &&
      recorded?.reason === 'Withdrawn' &&
      recorded.observedGeneration === binding.metadata.generation
    );
  }

  /** False only when the cluster was never sent anything, or has said that it does not have the object. */
  mayHold(cluster: string, key: string): boolean {
    if (!this.#plan) return true;
    const target = this.#plan.targets.get(cluster);
    if (target?.spec.snapshotName === undefined) return false;
    const reported = this.#context.fleet.get(cluster)?.placements.get(this.#key);
    const { outcome, assignmentDigest } = reported?.receipt ?? {};
    const inStep =
      this.isLive(cluster) && outcome === Receipt_Outcome.ACCEPTED && assignmentDigest === target.assignment?.digest;
    return !inStep || findRendered(target.works, key) !== undefined || reported?.reports.has(key) === true;
  }

  /** Whether the object last sent is healthy or, for a Job, has finished. */
  isDone(cluster: string, key: string): boolean {
    const member = this.#context.fleet.get(cluster);
    const report = member?.report(this.#key, key);
    if (key.startsWith('batch/Job/')) return this.#hasFinished(key, report);
    const works = this.#plan?.targets.get(cluster)?.works;
    const current = works !== undefined && findRendered(works, key)?.digest === report?.digest && isWritten(report);
    return current && member?.reachable === true && report?.run.healthCheck?.healthResult.health === 'Healthy';
  }

  finishedJobs(cluster: string, keys: Iterable<string>): string[] {
    const member = this.#context.fleet.get(cluster);
    return [...keys].filter(
      (key) => key.startsWith('batch/Job/') && this.#hasFinished(key, member?.report(this.#key, key)),
    );
  }

  #hasFinished(key: string, report: Report | undefined): boolean {
    return isFinishedJob(report?.observed) || isFinishedJob(this.#context.index.find(key)?.object);
  }
}
