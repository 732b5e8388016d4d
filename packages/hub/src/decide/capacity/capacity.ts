import { CAPABILITIES, type Placement } from '@skein/common';
import { parseJson } from '@skein/kube';
import {
  isSameQuestions,
  type Answer,
  type Estimate,
  type MoveCause,
  type Question,
  type Questions,
} from '../../model/capacity.ts';
import type { ClusterIdentity } from '../../model/cluster-override.ts';
import type { Members } from '../../model/member.ts';
import type { Plan } from '../../model/plan.ts';
import type { Entries } from '../../model/records.ts';
import type { Selection } from '../../model/selection.ts';
import { CAPACITY } from '../../model/timing.ts';
import { findRendered } from '../../model/works.ts';
import type { PlacementHealth } from '../health/placement-health.ts';
import type { KindRules } from '../hooks/hooks.ts';
import { overridesDigest, overridesFor } from '../overrides/overrides.ts';
import type { Taker } from '../schedule/by-room.ts';
import { preferenceOf } from '../schedule/preference.ts';
import { readWorkload, workloadCandidates, type Workload } from './workloads.ts';

export interface CapacityInput {
  key: string;
  placement: Placement;
  nowMs: number;
  members: Members;
  /** For a caller that has no agents to ask. */
  estimates?: ((cluster: string, key: string) => Estimate | undefined) | undefined;
  last?: Plan | undefined;
  stored: { capacity?: Entries | undefined };
  kinds: KindRules;
  placementHealth: Pick<PlacementHealth, 'isLive' | 'isDone' | 'report'>;
  identityOf: (cluster: string) => ClusterIdentity;
}

/** Replicas were moved off a cluster. Until this expires, its estimate for that template counts for `by` less. */
interface Overrated {
  by: number;
  digest: string;
  untilMs: number;
}

/** What one cluster is asked. */
interface Asked {
  /** By key. */
  workloads: ReadonlyMap<string, Workload>;
  questions: readonly Question[];
}

/** One plan's view of clusters' room, with the clocks and the stored entries that keep its decisions steady. */
export class Capacity {
  readonly input: CapacityInput;
  /** The entries that this plan stores, and those of the last. An ID is `TABLE CLUSTER`, or `TABLE CLUSTER KEY`. */
  readonly entries = new Map<string, string>();
  readonly earlier: Entries;
  readonly clocks = new Map<string, number>();
  readonly moved: Record<MoveCause, number> = { Unschedulable: 0, Preferred: 0 };
  /** Set once a decision cannot be made without an answer that is due. The plan must then be discarded. */
  waits = false;
  guessed = false;
  awaitsHealth = false;
  wakeAtMs = Infinity;
  readonly #asked = new Map<string, Asked>();
  /** By cluster and pool: the part of the free room that this plan has given to other workloads, whose pods are still to come. */
  readonly #claimed = new Map<string, number>();

  constructor(input: CapacityInput) {
    this.input = input;
    this.earlier = (input.last ? input.last.capacity?.entries : input.stored.capacity) ?? new Map();
  }

  get questions(): Questions {
    return new Map(
      this.#asked.entries().flatMap(([name, { questions }]) => (questions.length > 0 ? [[name, questions]] : [])),
    );
  }

  /** Asks these clusters about the selected workloads. Only then are their estimates read. */
  ask(selection: Selection, clusters: readonly string[]): void {
    const { placement, last, kinds, identityOf } = this.input;
    const manifests = workloadCandidates(selection);
    const byOverrides = new Map<string, Asked>();
    for (const name of clusters) {
      const overrides = overridesFor(placement.spec.overrides ?? [], identityOf(name));
      // A cluster that a rollout holds back makes its pods from the template that it was sent.
      const works = placement.spec.rollout || placement.spec.paused ? last?.targets.get(name)?.works : undefined;
      let asked = works ? undefined : byOverrides.get(overridesDigest(overrides));
      if (!asked) {
        const workloads = manifests.flatMap((manifest) => {
          const { key, divided } = manifest;
          const sent = works && findRendered(works, key);
          return (
            readWorkload({ key, divided, kinds, content: sent ?? manifest, overrides: sent ? [] : overrides }) ?? []
          );
        });
        const questions = workloads.map(({ question }) => question);
        asked = { workloads: new Map(workloads.map((each) => [each.question.key, each])), questions };
        if (!works) byOverrides.set(overridesDigest(overrides), asked);
      }
      this.#asked.set(name, asked);
    }
  }

  workloadsOn(cluster: string): Workload[] {
    return [...(this.#asked.get(cluster)?.workloads.values() ?? [])];
  }

  estimate(cluster: string, key: string): Estimate | undefined {
    if (this.input.estimates) return this.input.estimates(cluster, key);
    const answer = this.#answer(cluster, key);
    return answer?.error === '' ? answer : undefined;
  }

  /** For a workload that has no estimate on this cluster. */
  whyUnknown(cluster: string, key: string): string {
    if (!this.input.members.get(cluster)?.reachable) return 'it is unreachable';
    if (!this.#canAnswer(cluster)) return 'its agent is too old to estimate it; upgrade the agent';
    return this.#answer(cluster, key)?.error ?? 'its agent has not answered';
  }

  /** Whether the cluster is asked, and its answer is still expected. */
  isPending(cluster: string): boolean {
    const { key, members, nowMs, estimates } = this.input;
    const { questions = [] } = this.#asked.get(cluster) ?? {};
    if (estimates || !this.#canAnswer(cluster) || questions.every((each) => this.#answer(cluster, each.key)))
      return false;
    const inquiry = members.get(cluster)?.inquiries.get(key);
    const dueMs =
      (inquiry && isSameQuestions(questions, inquiry.questions) ? inquiry.askedAtMs : nowMs) + CAPACITY.answerMs;
    if (dueMs > nowMs) this.wakeAtMs = Math.min(this.wakeAtMs, dueMs);
    return dueMs > nowMs;
  }

  /** Call before a decision that sticks and rests on these clusters' room. The plan is made again once they have answered. */
  waitFor(clusters: readonly string[]): void {
    this.waits ||= clusters.some((cluster) => this.isPending(cluster));
    if (!this.input.estimates) return;
    const isUnknown = (cluster: string): boolean =>
      this.workloadsOn(cluster).some(({ question }) => !this.estimate(cluster, question.key));
    this.guessed ||= clusters.some(isUnknown);
  }

  /** How many replicas the cluster can run in all. Where the scheduler has contradicted the estimate, the scheduler is right. */
  fits(cluster: string, key: string): number | undefined {
    const estimate = this.estimate(cluster, key);
    if (!estimate) return undefined;
    const { fits, scheduled, unschedulable } = estimate;
    const corrected = unschedulable > 0 ? 0 : fits - (this.overratedBy(cluster, key) ?? 0);
    return Math.min(fits, Math.max(scheduled, corrected));
  }

  /** `weights` has the clusters that take the workload, each with its weight from the spec. */
  takers(key: string, weights: ReadonlyMap<string, number>): Taker[] {
    const { placement, members, identityOf } = this.input;
    return Array.from(weights, ([name, weight]) => {
      const fits = this.fits(name, key);
      const free = Math.max(0, (fits ?? 0) - (this.estimate(name, key)?.scheduled ?? 0));
      return {
        name,
        group: preferenceOf(placement, identityOf(name)),
        weight: placement.spec.replicas?.weightBy === 'Capacity' ? Math.max(1, fits ?? 0) : weight,
        fits:
          fits && fits - Math.round(free * Math.min(1, this.#claimed.get(`${name} ${this.poolOf(name, key)}`) ?? 0)),
        held: 0,
        reachable: members.get(name)?.reachable === true,
      };
    });
  }

  /** Equal for workloads that take room from each other on this cluster. */
  poolOf(cluster: string, key: string): string {
    return this.estimate(cluster, key)?.pool || key;
  }

  /** Notes a cluster's share, so that the placement's next workload does not count on the same free room. */
  claim(cluster: string, key: string, replicas: number): void {
    const { fits = 0, scheduled = 0 } = this.estimate(cluster, key) ?? {};
    if (replicas <= scheduled || fits <= scheduled) return;
    const id = `${cluster} ${this.poolOf(cluster, key)}`;
    this.#claimed.set(id, (this.#claimed.get(id) ?? 0) + (replicas - scheduled) / (fits - scheduled));
  }

  /** How many of the replicas that the cluster was sent cannot be scheduled there. Without `replicas`, only pods count. */
  shortOn(cluster: string, key: string, replicas: number | undefined): number {
    const { placementHealth, last } = this.input;
    const estimate = this.estimate(cluster, key);
    if (!estimate || (estimate.unschedulable === 0 && !estimate.byAdmission)) return 0;
    const { fits, scheduled, unschedulable } = estimate;
    // The hub follows the count of the fleet's autoscaler, and of no other.
    const isMembers = placementHealth.report(cluster, key)?.autoscaled && !last?.autoscaling?.workloads.has(key);
    const isCounted = replicas !== undefined && !key.startsWith('batch/Job/') && !isMembers;
    // A rolling update that may take no pod away waits for ever on a full cluster. Room for one pod would let it go on.
    const lacksSurge = estimate.updating && unschedulable > 0 && scheduled === replicas;
    const runnable = unschedulable > 0 ? scheduled : Math.max(scheduled, fits);
    const short = Math.max(isCounted ? replicas - runnable : unschedulable, lacksSurge ? 1 : 0);
    if (short <= 0) return 0;
    this.awaitsHealth = true;
    return placementHealth.isDone(cluster, key) ? 0 : short;
  }

  /** Call when replicas leave a cluster that cannot schedule them, so that a wrong estimate does not bring them back. */
  noteOverrated(cluster: string, key: string): void {
    const { fits = 0, scheduled = 0 } = this.estimate(cluster, key) ?? {};
    const digest = this.#questionOf(cluster, key)?.digest ?? '';
    const untilMs = this.input.nowMs + CAPACITY.distrustMs;
    this.record(`overrated ${cluster} ${key}`, {
      by: Math.max(0, fits - scheduled),
      digest,
      untilMs,
    } satisfies Overrated);
  }

  /** `undefined` unless replicas of this template were moved off the cluster of late. */
  overratedBy(cluster: string, key: string): number | undefined {
    const noted = this.recall<Overrated>(`overrated ${cluster} ${key}`);
    const holds = noted && noted.untilMs > this.input.nowMs && noted.digest === this.#questionOf(cluster, key)?.digest;
    return holds ? noted.by : undefined;
  }

  /** Takes over the last plan's notes on overrated clusters, until they expire. */
  keepOverrated(): void {
    for (const [id, entry] of this.earlier) {
      if (!id.startsWith('overrated ') || this.entries.has(id)) continue;
      const { untilMs } = parseJson<Overrated>(entry);
      if (untilMs <= this.input.nowMs) continue;
      this.entries.set(id, entry);
      this.wakeAtMs = Math.min(this.wakeAtMs, untilMs);
    }
  }

  /** Whether every plan for this long has called it with this ID. If not yet, there is a plan when the time is up. */
  hasLasted(id: string, durationMs: number): boolean {
    const { last, nowMs } = this.input;
    const sinceMs = last?.capacity?.clocks.get(id) ?? nowMs;
    this.clocks.set(id, sinceMs);
    if (sinceMs + durationMs > nowMs) this.wakeAtMs = Math.min(this.wakeAtMs, sinceMs + durationMs);
    return sinceMs + durationMs <= nowMs;
  }

  /** This plan's entry, or else the last plan's. */
  recall<T>(id: string): T | undefined {
    const entry = this.entries.get(id) ?? this.earlier.get(id);
    return entry === undefined ? undefined : (JSON.parse(entry) as T);
  }

  record(id: string, value: unknown): void {
    this.entries.set(id, JSON.stringify(value));
  }

  #questionOf(cluster: string, key: string): Question | undefined {
    return this.#asked.get(cluster)?.workloads.get(key)?.question;
  }

  /** An agent that has yet to say Hello to this leader may have the capability. */
  #canAnswer(cluster: string): boolean {
    const member = this.input.members.get(cluster);
    return member?.reachable === true && (member.capabilities?.includes(CAPABILITIES.capacity) ?? true);
  }

  #answer(cluster: string, key: string): Answer | undefined {
    const answer = this.input.members.get(cluster)?.inquiries.get(this.input.key)?.answers.get(key);
    return answer?.digest === this.#questionOf(cluster, key)?.digest && this.#canAnswer(cluster) ? answer : undefined;
  }
}
