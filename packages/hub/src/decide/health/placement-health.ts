import { Receipt_Outcome, type PlacementBinding } from '@skein/common';
import { findCondition, hasFinished, type Condition } from '@skein/kube';
import { hasReceipt, type Member, type Members, type PlacementReports } from '../../model/member.ts';
import type { ObjectSource } from '../../model/object-source.ts';
import { sentSnapshot, type Plan, type Target } from '../../model/plan.ts';
import { isWritten, type Report } from '../../model/report.ts';
import type { ClusterHealth } from '../../model/rollout.ts';
import { inBucket, keyBits } from '../../model/shard.ts';
import { findRendered } from '../../model/works.ts';
import { assess, type Assessment } from './assess.ts';
import { hasFailedHook, hooksLeftOnLeaves } from './hook-health.ts';
import { hasRun, healthOf, isServing } from './object-health.ts';
import { isUnavailable } from './summary.ts';

/** Whether a cluster is told to run any replicas of a divided object. */
export function hasShare(target: Target | undefined, key: string): boolean {
  return Boolean(target && inBucket(target.works, keyBits(key))?.differences.get(key)?.replicas);
}

/** False only when the cluster was never sent anything, or has said that it does not have the object. */
export function mayHold(
  plan: Plan,
  { cluster, spec, works, assignment }: Target,
  members: Members,
  key: string,
): boolean {
  if (sentSnapshot(spec) === undefined) return false;
  const member = members.get(cluster);
  const reported = member?.placements.get(plan.key);
  const inStep = member?.liveness === 'Live' && hasReceipt(reported, 'ACCEPTED', assignment?.digest);
  return !inStep || findRendered(works, key) !== undefined || reported?.reports.has(key) === true;
}

export interface HealthInput {
  key: string;
  /** The last plan. Without one, nothing is known of any cluster. */
  plan: Plan | undefined;
  members: Members;
  /** By cluster: the stored bindings. */
  bindings: ReadonlyMap<string, PlacementBinding>;
  objects: Pick<ObjectSource, 'find'>;
  hasRollout: (placementKey: string) => boolean;
}

/** How each cluster does with what it was last sent, at one moment. Scheduling, failover and the rollout all ask this. */
export class PlacementHealth {
  readonly #input: HealthInput;
  readonly #assessments = new Map<string, Assessment | undefined>();

  constructor(input: HealthInput) {
    this.#input = input;
  }

  health(cluster: string): ClusterHealth {
    return this.#input.plan ? (this.#assess(cluster)?.health ?? 'Progressing') : 'Unheard';
  }

  /**
   * A cluster's health as the successor of another. A paused Deployment that never had pods cannot replace one that
   * has.
   */
  healthAsSuccessor(cluster: string): ClusterHealth {
    const health = this.health(cluster);
    const { plan } = this.#input;
    if (health !== 'Available' || !plan) return health;
    const lacksPods = ([key, report]: [string, Report]): boolean =>
      report.state !== 'Leftover' &&
      healthOf(report)?.health === 'Progressing' &&
      !isServing(report) &&
      plan.targets.keys().some((other) => isServing(this.report(other, key)));
    return this.#reported(cluster)?.reports.entries().some(lacksPods) ? 'Progressing' : health;
  }

  /** Whether an object or a hook of the revision that the cluster is bound to has failed there. */
  hasUnhealthyObject(cluster: string): boolean {
    const target = this.#input.plan?.targets.get(cluster);
    if (hasFailedHook(target, this.#reported(cluster)?.hooks)) return true;
    if (target?.spec.waiting) return false;
    return this.#assess(cluster)?.summary.open.some(({ reason }) => reason === 'Unhealthy') ?? false;
  }

  /** Without a plan, nothing says that a share is gone. */
  hasShare(cluster: string, key: string): boolean {
    const { plan } = this.#input;
    return !plan || hasShare(plan.targets.get(cluster), key);
  }

  failingShares(cluster: string): string[] {
    const open = this.#input.plan?.selection.divided.size ? this.#assess(cluster)?.summary.open : undefined;
    return open?.flatMap((each) => (isUnavailable(each) && this.hasShare(cluster, each.key) ? each.key : [])) ?? [];
  }

  waitsForSharer(cluster: string): boolean {
    const placements = [...(this.#input.members.get(cluster)?.placements.values() ?? [])];
    const isShared = (key: string): boolean => placements.some(({ reports }) => isWritten(reports.get(key)));
    const lacking = this.#assess(cluster)?.summary.open.filter(isUnavailable) ?? [];
    return lacking.length > 0 && lacking.every(({ key, report }) => report?.state === 'Pending' && isShared(key));
  }

  /**
   * Whether a rollout with an earlier placement key waits for this one here. That order lets only one of two give way.
   */
  holdsUpSharer(cluster: string): boolean {
    const member = this.#input.members.get(cluster);
    if (!member?.reachable) return false;
    return member.placements
      .entries()
      .filter(([other]) => other < this.#input.key && this.#input.hasRollout(other))
      .flatMap(([, { reports }]) => reports)
      .some(([key, { state }]) => state === 'Pending' && isWritten(this.report(cluster, key)));
  }

  isLive(cluster: string): boolean {
    return this.#input.members.get(cluster)?.liveness === 'Live';
  }

  /** Whether the cluster's last receipt says that it holds a revision that the hub does not know. */
  isAhead(cluster: string): boolean {
    return this.#reported(cluster)?.receipt?.outcome === Receipt_Outcome.AHEAD;
  }

  hasAccepted(cluster: string, assignmentDigest: string): boolean {
    return hasReceipt(this.#reported(cluster), 'ACCEPTED', assignmentDigest);
  }

  servedTypes(cluster: string): Member['types'] {
    return this.#input.members.get(cluster)?.types;
  }

  report(cluster: string, key: string): Report | undefined {
    return this.#reported(cluster)?.reports.get(key);
  }

  /** Whether the cluster has an object that some placement no longer wants there. */
  hasLeftover(cluster: string, key: string): boolean {
    const placements = this.#input.members.get(cluster)?.placements.values();
    return placements?.some(({ leftovers }) => leftovers.has(key)) ?? false;
  }

  isReleased(cluster: string): boolean {
    const { key, plan, members } = this.#input;
    const target = plan?.targets.get(cluster);
    if (hasReceipt(this.#reported(cluster), 'RELEASED', target?.assignment?.digest))
      return !hooksLeftOnLeaves(target, members.get(cluster), key);
    // The binding still shows a withdrawal that ended before the cluster fell silent.
    const binding = this.#input.bindings.get(cluster);
    const recorded: Condition | undefined = findCondition(binding?.status?.conditions, 'Synchronized');
    return (
      binding?.spec.withdrawn === true &&
      recorded?.reason === 'Withdrawn' &&
      recorded.observedGeneration === binding.metadata.generation
    );
  }

  mayHold(cluster: string, key: string): boolean {
    const { plan, members } = this.#input;
    const target = plan?.targets.get(cluster);
    return !plan || (target !== undefined && mayHold(plan, target, members, key));
  }

  /** Whether the object last sent is healthy or, for a Job, has finished. */
  isDone(cluster: string, key: string): boolean {
    if (key.startsWith('batch/Job/')) return this.#hasJobFinished(cluster, key);
    const [works, report] = [this.#input.plan?.targets.get(cluster)?.works, this.report(cluster, key)];
    const current = works !== undefined && findRendered(works, key)?.digest === report?.digest && isWritten(report);
    return current && this.#input.members.get(cluster)?.reachable === true && healthOf(report)?.health === 'Healthy';
  }

  finishedJobs(cluster: string, keys: Iterable<string>): string[] {
    return [...keys].filter((key) => key.startsWith('batch/Job/') && this.#hasJobFinished(cluster, key));
  }

  #hasJobFinished(cluster: string, key: string): boolean {
    return hasRun(key, this.report(cluster, key)) || hasFinished('batch/Job', this.#input.objects.find(key));
  }

  #reported(cluster: string): PlacementReports | undefined {
    return this.#input.members.get(cluster)?.placements.get(this.#input.key);
  }

  #assess(cluster: string): Assessment | undefined {
    if (this.#assessments.has(cluster)) return this.#assessments.get(cluster);
    const { plan, members } = this.#input;
    const [target, member] = [plan?.targets.get(cluster), members.get(cluster)];
    const assessment = plan && target && member && assess(plan, target, member);
    this.#assessments.set(cluster, assessment);
    return assessment;
  }
}
