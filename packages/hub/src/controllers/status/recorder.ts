import type { Placement, PlacementStatus, Reason } from '@skein/common';
import { findCondition, jsonEqual, sleep, WorkQueue, type EventRecorder, type Outcome } from '@skein/kube';
import { assess, type TargetRecord } from '../../decide/health/assess.ts';
import { needsAttention, type Problem } from '../../decide/health/problem.ts';
import { expiredSnapshots } from '../../decide/snapshot/next-revision.ts';
import { placementStatus, readiness, withConditions } from '../../decide/status/placement-status.ts';
import type { Fault } from '../../model/fault.ts';
import type { Plan, Plans } from '../../model/plan.ts';
import type { Context } from '../../state/context.ts';
import { writeAll } from '../../state/write-all.ts';
import { snapshotsInUse } from '../history/collector.ts';
import { worksWaitMs, type Pace } from './pace.ts';
import { recordBinding } from './record-binding.ts';
import { recordWorks } from './record-works.ts';

/** Records trail a change by this much, which leaves the processor to the change and often spares a write. */
const TRAIL_MS = 100;
const BURST_CHECK_MS = 500;
/** However busy the hub is, a placement's news is looked at this often. */
const LONGEST_REST_MS = 2000;

export interface RecorderOptions {
  context: Context;
  plans: Plans;
  pace: Pace;
  /** Whether many reports wait to be judged, as they do for a while after a burst. */
  isJudging: () => boolean;
  events: EventRecorder;
  statusFaults: (plan: Plan) => Fault[];
}

/** What would be written of one placement, at one moment. */
interface View {
  placement: Placement;
  plan: Plan;
  records: TargetRecord[];
  status: PlacementStatus;
  /** The stored status is of this generation and revision. */
  published: boolean;
  /** It is the last leader's, and stands until every cluster is heard. */
  keepStatus: boolean;
}

function isReady(status: PlacementStatus | undefined): boolean {
  return findCondition(status?.conditions, 'Ready')?.status === 'True';
}

/** Writes down what was planned and what members say of it: Works, and the status of bindings and placements. */
export class Recorder {
  readonly #options: RecorderOptions;
  readonly #queue: WorkQueue;
  /** Since when each placement has had records that are yet to be written. */
  readonly #owedSince = new Map<string, number>();
  readonly #running = new Map<string, Promise<unknown>>();

  constructor(options: RecorderOptions) {
    this.#options = options;
    const reconcile = (key: string): Promise<Outcome> => {
      const run = this.#reconcile(key).finally(() => this.#running.delete(key));
      this.#running.set(
        key,
        run.catch(() => {}),
      );
      return run;
    };
    const restMs = (tookMs: number): number => {
      if (options.isJudging()) return LONGEST_REST_MS;
      return options.pace.busy ? Math.min(BURST_CHECK_MS + tookMs, LONGEST_REST_MS) : 20;
    };
    this.#queue = new WorkQueue({
      name: 'record',
      reconcile,
      concurrency: 4,
      maxDelayMs: 5000,
      restMs,
      log: options.context.log,
    });
  }

  add(key: string): void {
    this.#queue.add(key);
  }

  /** Resolves when no write for this placement is under way. */
  async whenIdle(key: string): Promise<void> {
    await this.#running.get(key);
  }

  stop(): Promise<void> {
    return this.#queue.stop();
  }

  async #reconcile(key: string): Promise<Outcome> {
    const { context, plans, pace, isJudging } = this.#options;
    const view = this.#view(key);
    if (!view) {
      this.#owedSince.delete(key);
      const [placement, failure] = [context.stores.placement(key), this.#failureOf(key)];
      if (placement && failure)
        await this.#writeStatus(placement, {
          ...placement.status,
          ...withConditions(placement, placement.metadata.generation, readiness([failure], '')),
        });
      return undefined;
    }

    // Bad news goes out at once. Ready waits until the records agree with it.
    const { placement, plan, records, status, published, keepStatus } = view;
    const ready = isReady(status);
    const owedSince = this.#owedSince.get(key) ?? Date.now();
    const owedMs = Date.now() - owedSince;
    this.#owedSince.set(key, owedSince);
    if (!ready && !keepStatus && (owedMs >= TRAIL_MS || isReady(placement.status) || !published))
      await this.#writeStatus(placement, status);
    if (owedMs < TRAIL_MS) return { afterMs: TRAIL_MS - owedMs };

    const works = records.reduce((all, { target }) => all + target.works.size, 0);
    const worksWait =
      (pace.busy || isJudging()) && !(ready && !isReady(placement.status)) && owedMs < worksWaitMs(works);
    const startedAt = Date.now();
    const written = await this.#writeRecords(view, !worksWait);
    // Members may have said something else meanwhile.
    const latest = ready && Date.now() - startedAt > TRAIL_MS ? this.#view(key) : view;
    if (ready && latest && isReady(latest.status) && plans.get(key) === plan)
      await this.#writeStatus(placement, latest.status);
    for (const result of written) if (result.status === 'rejected') throw result.reason;
    if (worksWait) return { afterMs: BURST_CHECK_MS };
    this.#owedSince.delete(key);
    return this.#trimHistory(plan);
  }

  #failureOf(key: string): Problem | undefined {
    const cause = this.#options.plans.failure(key);
    return cause === undefined
      ? undefined
      : { reason: 'ApplyFailed', message: `the hub cannot store the next step, and keeps trying: ${cause}` };
  }

  /** `undefined` while the placement has no plan. */
  #view(key: string): View | undefined {
    const { context, plans, statusFaults } = this.#options;
    const [placement, plan] = [context.stores.placement(key), plans.get(key)];
    if (!placement || !plan || plan.placement.metadata.uid !== placement.metadata.uid) return undefined;
    const records = [...plan.targets.values()].flatMap((target): TargetRecord[] => {
      const member = context.fleet.get(target.cluster);
      return member ? [{ plan, target, member, assessment: assess(plan, target, member) }] : [];
    });
    const assessed = records.map(({ target, assessment }) => [target, assessment] as const);
    const failure = this.#failureOf(key);
    const status = placementStatus({ placement, plan, assessed, statusFaults: statusFaults(plan), failure });
    const { observedGeneration, snapshotName } = placement.status ?? {};
    const published =
      observedGeneration === status.observedGeneration &&
      snapshotName === status.snapshotName &&
      !plan.settling &&
      !failure;
    const keepStatus = published && records.some(({ assessment }) => assessment.health === 'Unheard');
    return { placement, plan, records, status, published, keepStatus };
  }

  /** Many records take long to write. Meanwhile, the news of a placement that is not Ready still goes out. */
  async #writeRecords(view: View, withWorks: boolean): Promise<PromiseSettledResult<void>[]> {
    const { plan, records } = view;
    const ended = new AbortController();
    let writingBindings = true;
    const written = Promise.allSettled([
      withWorks ? recordWorks(this.#options.context, plan, records) : undefined,
      this.#writeBindings(view).finally(() => (writingBindings = false)),
    ]).finally(() => ended.abort());
    while (await sleep(LONGEST_REST_MS, ended.signal).then(() => !ended.signal.aborted)) {
      const now = this.#view(plan.key);
      if (!now || isReady(now.status)) continue;
      // A failure here is met again by the next pass.
      await Promise.allSettled([
        now.keepStatus ? undefined : this.#writeStatus(now.placement, now.status),
        writingBindings ? undefined : this.#writeBindings(now),
      ]);
    }
    return written;
  }

  async #writeBindings({ plan, records }: View): Promise<void> {
    const { context, plans } = this.#options;
    const isCurrent = (record: TargetRecord): boolean =>
      plans.get(plan.key)?.targets.get(record.target.cluster)?.spec.snapshotName === record.target.spec.snapshotName;
    await writeAll(records, (record) => recordBinding(context, record, () => isCurrent(record)));
  }

  async #writeStatus(placement: Placement, status: PlacementStatus): Promise<void> {
    const { context, events } = this.#options;
    const cache = placement.metadata.namespace ? context.stores.placements : context.stores.clusterPlacements;
    const stored = cache.get(placement.metadata);
    if (!stored || stored.metadata.uid !== placement.metadata.uid) return;
    // The halt is stored ahead of the plan that this status describes.
    const next = { ...status, halt: stored.status?.halt };
    if (jsonEqual(next, stored.status)) return;
    await cache.updateStatus({ ...stored, status: next });
    const { reason = '', message = '' } = findCondition(status.conditions, 'Ready') ?? {};
    if (reason === 'Ready' || needsAttention(reason as Reason))
      events.record(stored, reason === 'Ready' ? 'Normal' : 'Warning', reason, message);
  }

  async #trimHistory(plan: Plan): Promise<void> {
    const { key, placement, latest } = plan;
    const { stores, digester } = this.#options.context;
    const inUse = snapshotsInUse(this.#options.context, key, plan);
    const sealed = stores.snapshots
      .indexed(key)
      .filter((snapshot) => digester.isSealed(snapshot) && snapshot.spec.revision <= (latest?.spec.revision ?? 0));
    await writeAll(expiredSnapshots(sealed, placement.spec.revisionHistoryLimit ?? 10, inUse), (snapshot) =>
      stores.snapshots.delete(snapshot),
    );
  }
}
