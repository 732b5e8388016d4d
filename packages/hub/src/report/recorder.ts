import type { Placement, PlacementStatus, Reason } from '@skein/common';
import { findCondition, jsonEqual, WorkQueue, type EventRecorder, type Outcome } from '@skein/kube';
import type { Fault } from '../fault.ts';
import { worksWaitMs, type Pace } from '../pace.ts';
import type { Context } from '../placement/context.ts';
import type { Plan, Plans } from '../placement/plan.ts';
import { writeAll } from '../placement/write-all.ts';
import { expiredSnapshots } from '../snapshot/next-revision.ts';
import { assess } from './assess.ts';
import { placementStatus, readiness, withConditions } from './placement-status.ts';
import { needsAttention, type Problem } from './problem.ts';
import { recordBinding, workWrite, type TargetRecord } from './record-target.ts';

/** Records trail a change by this much, which leaves the processor to the change and often spares a write. */
const TRAIL_MS = 100;
const BURST_CHECK_MS = 500;

export interface RecorderOptions {
  context: Context;
  plans: Plans;
  pace: Pace;
  events: EventRecorder;
  statusFaults: (plan: Plan) => Fault[];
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
    const restMs = (tookMs: number): number => (options.pace.busy ? Math.min(BURST_CHECK_MS + tookMs, 2000) : 20);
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
    const { context, plans, pace } = this.#options;
    const placement = context.stores.placement(key);
    const plan = plans.get(key);
    const cause = plans.failure(key);
    const failure: Problem | undefined =
      cause === undefined
        ? undefined
        : { reason: 'ApplyFailed', message: `the hub cannot store the next step, and keeps trying: ${cause}` };
    if (!placement || plan?.placement.metadata.uid !== placement.metadata.uid || !plan) {
      this.#owedSince.delete(key);
      if (placement && failure)
        await this.#writeStatus(placement, {
          ...placement.status,
          ...withConditions(placement, placement.metadata.generation, readiness([failure], '')),
        });
      return undefined;
    }

    const records = [...plan.targets.values()].flatMap((target): TargetRecord[] => {
      const member = context.fleet.get(target.cluster);
      return member ? [{ plan, target, member, assessment: assess(plan, target, member) }] : [];
    });
    const assessed = records.map(({ target, assessment }) => [target, assessment] as const);
    const status = placementStatus({
      placement,
      plan,
      assessed,
      statusFaults: this.#options.statusFaults(plan),
      failure,
    });
    const { observedGeneration, snapshotName } = placement.status ?? {};
    const published =
      observedGeneration === status.observedGeneration &&
      snapshotName === status.snapshotName &&
      !plan.settling &&
      !failure;
    const keepStatus = published && records.some(({ assessment }) => assessment.health === 'Unheard');

    // Bad news goes out at once. Ready waits until the records agree with it.
    const ready = isReady(status);
    const owedSince = this.#owedSince.get(key) ?? Date.now();
    const owedMs = Date.now() - owedSince;
    this.#owedSince.set(key, owedSince);
    if (!ready && !keepStatus && (owedMs >= TRAIL_MS || isReady(placement.status) || !published))
      await this.#writeStatus(placement, status);
    if (owedMs < TRAIL_MS) return { afterMs: TRAIL_MS - owedMs };

    const works = records.reduce((all, { target }) => all + target.works.size, 0);
    const worksWait = pace.busy && !(ready && !isReady(placement.status)) && owedMs < worksWaitMs(works);
    const written = await Promise.allSettled([
      worksWait ? undefined : this.#writeWorks(plan, records),
      this.#writeBindings(plan, records),
    ]);
    if (ready && plans.get(key) === plan) await this.#writeStatus(placement, status);
    for (const result of written) if (result.status === 'rejected') throw result.reason;
    if (worksWait) return { afterMs: BURST_CHECK_MS };
    this.#owedSince.delete(key);
    return this.#trimHistory(plan);
  }

  async #writeBindings(plan: Plan, records: TargetRecord[]): Promise<void> {
    const { context, plans } = this.#options;
    const isCurrent = (record: TargetRecord): boolean =>
      plans.get(plan.key)?.targets.get(record.target.cluster)?.spec.snapshotName === record.target.spec.snapshotName;
    await writeAll(records, (record) => recordBinding(context, record, () => isCurrent(record)));
  }

  async #writeWorks(plan: Plan, records: TargetRecord[]): Promise<void> {
    const { context } = this.#options;
    const { works } = context.stores;
    const stored = Map.groupBy(works.indexed(plan.key), ({ spec }) => `${spec.clusterName}/${spec.bucket}`);
    const writes: (() => Promise<void>)[] = [];
    for (const record of plan.placement.metadata.deletionTimestamp ? [] : records) {
      for (const [bucket, content] of record.target.works) {
        const here = stored.get(`${record.target.cluster}/${bucket}`) ?? [];
        const at = here.findIndex((work) => context.digester.isSealed(work));
        const write = workWrite(context, record, content, at < 0 ? undefined : here.splice(at, 1)[0]);
        if (write) writes.push(write);
      }
    }
    // What is left is outdated or has been tampered with. It goes first, since it may hold a name that is needed.
    await writeAll([...stored.values()].flat(), (work) => works.delete(work));
    await writeAll(writes, (write) => write());
  }

  async #writeStatus(placement: Placement, status: PlacementStatus): Promise<void> {
    const { context, events } = this.#options;
    const cache = placement.metadata.namespace ? context.stores.placements : context.stores.clusterPlacements;
    const stored = cache.get(placement.metadata);
    if (!stored || stored.metadata.uid !== placement.metadata.uid || jsonEqual(status, stored.status)) return;
    await cache.updateStatus({ ...stored, status });
    const { reason = '', message = '' } = findCondition(status.conditions, 'Ready') ?? {};
    if (reason === 'Ready' || needsAttention(reason as Reason))
      events.record(stored, reason === 'Ready' ? 'Normal' : 'Warning', reason, message);
  }

  async #trimHistory({ key, placement, latest, rollout, targets }: Plan): Promise<void> {
    const { stores, digester } = this.#options.context;
    const bound = [...targets.values(), ...stores.bindings.indexed(key)].map(({ spec }) => spec.snapshotName);
    const inUse = new Set([latest?.metadata.name, rollout?.status.stableSnapshotName, ...bound]);
    const sealed = stores.snapshots
      .indexed(key)
      .filter((snapshot) => digester.isSealed(snapshot) && snapshot.spec.revision <= (latest?.spec.revision ?? 0));
    await writeAll(expiredSnapshots(sealed, placement.spec.revisionHistoryLimit ?? 10, inUse), (snapshot) =>
      stores.snapshots.delete(snapshot),
    );
  }
}
