// A stage's checks run in rounds. A round begins once the whole stage is available with the revision, and ends when it no
// longer is. Only a report that names the round can pass, and the agent itself times how long each check has held. So no
// result of another revision, soak or query is ever taken for this one, whichever side restarts.
import {
  ANNOTATIONS,
  CAPABILITIES,
  listSome,
  parseDurationMs,
  QUERY_VARIABLE,
  shortHash,
  type CheckRound,
  type CheckStatus,
  type FailedCheck,
  type Placement,
  type RolloutPolicy,
  type StageStatus,
} from '@skein/common';
import { canonicalJson, nameKey, timestamp } from '@skein/kube';
import type { CheckProgress, ChecksMessage } from '../../model/checks.ts';
import type { ClusterIdentity } from '../../model/cluster-override.ts';
import type { Member, Members } from '../../model/member.ts';
import type { Plan } from '../../model/plan.ts';
import type { FailingCluster } from '../../model/rollout.ts';
import { ClusterVariables } from '../overrides/variables.ts';

type Stage = NonNullable<RolloutPolicy['stages']>[number];

const MAX_OVERDUE = 100;

export interface ChecksInput {
  placement: Placement;
  /** The number of the revision that brought the latest change. */
  revision: number;
  members: Pick<Members, 'get'>;
  identityOf: (cluster: string) => ClusterIdentity;
  /** Whether the division of replicas has left the cluster without any workload to run. */
  isIdle?: ((cluster: string) => boolean) | undefined;
  nowMs: number;
}

/** Where a stage's round stands. */
export interface RoundStep {
  round: CheckRound;
  /** Some query has given no result, so the soak has yet to begin. */
  interrupted: boolean;
  /** Which check has no result, and why. */
  message?: string | undefined;
  /** The clusters on which a check has had no result by the deadline. */
  overdue: string[];
  wakeAtMs: number;
}

/** A cluster's report on this very round. An agent that cannot make one has every check unknown. */
export function progressWith(asked: ChecksMessage, member: Member | undefined): CheckProgress | undefined {
  const { placement = '', round, revision = 0, stage = '', checks = [] } = asked;
  if (member?.capabilities?.includes(CAPABILITIES.checks) === false) {
    const message = 'its agent is too old to run checks; upgrade the agent';
    return {
      round,
      revision,
      stage,
      delayMs: 0,
      results: checks.map(({ name = '' }) => ({ name, state: 'Unknown', message })),
    };
  }
  const progress = member?.placements.get(placement)?.checks;
  return progress?.round === round ? progress : undefined;
}

/** A variable that has no value is left out, and the agent reports that as the check's result. */
function variablesOf({ checks = [] }: Stage, cluster: ClusterIdentity): Record<string, string> {
  const used = checks.flatMap(({ promql }) => [...promql.matchAll(QUERY_VARIABLE)]);
  return Object.fromEntries(
    used.flatMap(([whole, escaped, name]) => {
      try {
        return escaped ? [] : [[name, new ClusterVariables(cluster).text(whole)]];
      } catch {
        return [];
      }
    }),
  );
}

/** The first failure in full, and the other clusters by name. */
export function describeFailedChecks([first, ...others]: readonly FailingCluster[]): string {
  const also = others.length > 0 ? ` (checks have also failed on ${listSome(others.map(({ name }) => name))})` : '';
  return `check ${first?.check?.name} has failed on ${first?.name}: ${first?.check?.message}${also}`;
}

/** Why checks have halted the rollout, if they have, and the clusters of that stage on which they did. */
export function haltOfChecks({
  rollout,
}: Pick<Plan, 'rollout'>):
  | { failure: { reason: 'CheckFailed' | 'ProgressDeadlineExceeded'; message: string }; clusters: string[] }
  | undefined {
  const { reason, message = '', checks } = rollout?.status.stages.find(({ phase }) => phase === 'Halted') ?? {};
  if (reason === 'CheckFailed')
    return {
      failure: { reason, message },
      clusters: rollout?.halt?.clusters.flatMap(({ name, check }) => (check ? name : [])) ?? [],
    };
  return checks?.overdue && { failure: { reason: 'ProgressDeadlineExceeded', message }, clusters: checks.overdue };
}

/** The checks of one placement's latest change, at one moment. */
export class RolloutChecks {
  readonly #input: ChecksInput;
  readonly #digests = new Map<Stage, string>();

  constructor(input: ChecksInput) {
    this.#input = input;
  }

  /** Drops a failed check once its stage has other checks, or someone has asked for a retry. */
  review(failing: FailingCluster): FailingCluster {
    const stage = this.#stageNamed(failing.stage);
    return !failing.check || (stage && failing.check.digest === this.#digestOf(stage))
      ? failing
      : { ...failing, check: undefined };
  }

  /** The check that has failed on a cluster. Its round may have ended before the report came, as when the link was cut. */
  failureOn(cluster: string, before: StageStatus | undefined): FailedCheck | undefined {
    const { placement, members } = this.#input;
    const stage = this.#stageNamed(before?.name);
    const progress = members.get(cluster)?.placements.get(nameKey(placement.metadata))?.checks;
    const failed = progress?.results.find(({ state }) => state === 'Failed');
    if (!stage || !failed || !progress?.round.startsWith(this.#digestOf(stage))) return undefined;
    return { name: failed.name, message: failed.message ?? 'it is out of bounds', digest: this.#digestOf(stage) };
  }

  /** The stage's round at the last step, unless its checks have changed since. */
  #roundOf(stage: Stage, before: StageStatus | undefined): CheckRound | undefined {
    return before?.checks && before.checks.digest === this.#digestOf(stage) ? before.checks : undefined;
  }

  /** Goes on with the stage's round, or begins one. `undefined` if the stage has nothing to check. */
  step(stage: Stage, clusters: readonly { name: string }[], before: StageStatus | undefined): RoundStep | undefined {
    const { members, nowMs } = this.#input;
    if (!stage.checks?.length || clusters.length === 0) return undefined;
    const last = this.#roundOf(stage, before) ?? {
      digest: this.#digestOf(stage),
      startedAt: new Date(nowMs).toISOString(),
    };
    const calm = { interrupted: false, overdue: [], wakeAtMs: Infinity };
    if (last.passed) return { ...calm, round: last };

    const reports = this.#toAsk(clusters).map(({ name: cluster }) => ({
      cluster,
      progress: this.#progress(cluster, stage, last),
    }));
    const results = reports.flatMap(({ cluster, progress }) =>
      (stage.checks ?? []).map(({ name }): CheckStatus & { cluster: string } => ({
        cluster,
        ...(progress?.results.find((each) => each.name === name) ?? {
          name,
          state: 'Pending',
          message: 'its agent has not answered',
        }),
      })),
    );
    const open = results.filter(({ state }) => state !== 'Passing' && state !== 'Passed');
    const worst = open.find(({ state }) => state === 'Unknown') ?? open[0];
    if (!worst) {
      // A cluster that has just fallen silent may have a failure that it cannot report.
      const passed = results.every(
        ({ cluster, state }) => state === 'Passed' && members.get(cluster)?.liveness === 'Live',
      );
      return { ...calm, round: { digest: last.digest, startedAt: last.startedAt, passed: passed || undefined } };
    }

    // A check that has yet to be tried, as after a restart, neither starts the deadline nor lifts a halt.
    const interrupted = worst.state === 'Unknown';
    const unknownSince = last.unknownSince ?? (interrupted ? timestamp(Math.ceil(nowMs / 1000) * 1000) : undefined);
    const delayMs = Math.max(...reports.map(({ progress }) => progress?.delayMs ?? 0));
    const dueMs = unknownSince ? this.#deadlineMs(stage, Date.parse(last.startedAt) + delayMs, unknownSince) : Infinity;
    const late = open.filter(
      ({ cluster, state }) =>
        dueMs <= nowMs &&
        (last.overdue?.includes(cluster) || (state === 'Unknown' && members.get(cluster)?.liveness === 'Live')),
    );
    const overdue = [...new Set(late.map(({ cluster }) => cluster))].slice(0, MAX_OVERDUE);
    const alike = open.filter(({ name, message }) => name === worst.name && message === worst.message);
    return {
      round: { ...last, unknownSince, overdue: overdue.length > 0 ? overdue : undefined },
      interrupted,
      message: `check ${worst.name} has no result on ${listSome(alike.map(({ cluster }) => cluster))}: ${worst.message}`,
      overdue,
      wakeAtMs: dueMs > nowMs ? dueMs : Infinity,
    };
  }

  /** By cluster: what it is sent while the round lasts. */
  messagesFor(stage: Stage, clusters: readonly { name: string }[], round: CheckRound): Map<string, ChecksMessage> {
    return new Map(this.#toAsk(clusters).map(({ name }) => [name, this.#messageFor(name, stage, round)]));
  }

  /** An idle cluster has no metrics of the revision. If all are idle, all are asked, so that no stage passes unchecked. */
  #toAsk(clusters: readonly { name: string }[]): readonly { name: string }[] {
    const running = clusters.filter(({ name }) => !this.#input.isIdle?.(name));
    return running.length > 0 ? running : clusters;
  }

  #stageNamed(name: string | undefined): Stage | undefined {
    return this.#input.placement.spec.rollout?.stages?.find((stage) => stage.name === name);
  }

  #messageFor(cluster: string, stage: Stage, { digest, startedAt }: CheckRound): ChecksMessage {
    const { placement, revision, identityOf } = this.#input;
    const variables = variablesOf(stage, identityOf(cluster));
    return {
      placement: nameKey(placement.metadata),
      round: `${digest}-${shortHash(canonicalJson([Date.parse(startedAt), variables]), 16)}`,
      revision,
      stage: stage.name,
      soakMs: parseDurationMs(stage.soak ?? '0s'),
      variables,
      checks: (stage.checks ?? []).map(({ name, promql, min, max, interval = '30s' }) => ({
        name,
        promql,
        min: min === undefined ? undefined : Number(min),
        max: max === undefined ? undefined : Number(max),
        intervalMs: parseDurationMs(interval),
      })),
    };
  }

  /** Results that come and go start the soak again each time, so the deadline also counts from where it should have ended. */
  #deadlineMs({ soak = '0s' }: Stage, firstQueryMs: number, unknownSince: string): number {
    const { progressDeadline = '10m' } = this.#input.placement.spec.rollout ?? {};
    return Math.min(Date.parse(unknownSince), firstQueryMs + parseDurationMs(soak)) + parseDurationMs(progressDeadline);
  }

  #progress(cluster: string, stage: Stage, round: CheckRound): CheckProgress | undefined {
    return progressWith(this.#messageFor(cluster, stage, round), this.#input.members.get(cluster));
  }

  #digestOf(stage: Stage): string {
    const { placement, revision } = this.#input;
    const { uid, annotations } = placement.metadata;
    const digest =
      this.#digests.get(stage) ??
      shortHash(
        canonicalJson([uid, revision, stage.name, stage.soak, stage.checks, annotations?.[ANNOTATIONS.retry]]),
        16,
      );
    this.#digests.set(stage, digest);
    return digest;
  }
}
