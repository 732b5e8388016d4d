import type { Placement, PlacementStatus, Reason } from '@skein/common';
import { findCondition, nameKey, sleep, type EventRecorder, type Log, type Outcome } from '@skein/kube';
import { assess, type TargetRecord } from '../../decide/health/assess.ts';
import { needsAttention, type Problem } from '../../decide/health/problem.ts';
import { expiredSnapshots } from '../../decide/snapshot/next-revision.ts';
import { placementStatus, readiness, withConditions } from '../../decide/status/placement-status.ts';
import { extendTimeline } from '../../decide/status/timeline.ts';
import type { Plan } from '../../model/plan.ts';
import { tenantOf } from '../../model/tenancy.ts';
import { STATUS } from '../../model/timing.ts';
import { changesOf, placementsOfChange } from '../../state/cache/change.ts';
import { updateStatus } from '../../state/cache/update-status.ts';
import { writeAll } from '../../state/cache/write-all.ts';
import type { Fleet } from '../../state/fleet.ts';
import { Controller, watch } from '../framework/controller.ts';
import { inUseBy, type CollectorSources } from '../history/collector.ts';
import { announceSteps, rolloutSteps } from './announce-steps.ts';
import type { ObjectStatusController } from './object-status.ts';
import { recordBinding } from './record-binding.ts';
import { recordWorks, type WorksSources } from './record-works.ts';
import type { StatusWriter } from './status-writer.ts';

export interface RecordsOptions extends CollectorSources, WorksSources {
  log: Log;
  fleet: Fleet;
  writer: StatusWriter;
  events: EventRecorder;
  objectStatus: ObjectStatusController;
}

/** What would be written of one placement, at one moment. */
interface View {
  placement: Placement;
  plan: Plan;
  records: TargetRecord[];
  status: PlacementStatus;
  /** The stored status is of this generation and revision. */
  published: boolean;
  /** The stored status is the last leader's, and is kept until every cluster has reported. */
  keepStatus: boolean;
}

function isReady(status: PlacementStatus | undefined): boolean {
  return findCondition(status?.conditions, 'Ready')?.status === 'True';
}

function isPublished({ status }: Placement, { placement, latest, settling }: Plan): boolean {
  const isOfSpec = status?.observedGeneration === placement.metadata.generation;
  return isOfSpec && status?.snapshotName === latest?.metadata.name && !settling;
}

/** Writes Works, and the status of bindings and placements, from the published plans and members' reports. */
export class RecordsController {
  readonly #options: RecordsOptions;
  readonly #controller: Controller;
  /** Since when each placement has had records that are yet to be written. */
  readonly #owedSince = new Map<string, number>();
  /** The placements that wait for the fleet to arrive. */
  readonly #putOff = new Set<string>();
  readonly #running = new Map<string, Promise<unknown>>();

  constructor(options: RecordsOptions) {
    const { log, stores, fleet, plans, writer, objectStatus } = options;
    const ifPlanned = (key: string): string | undefined => plans.get(key)?.key;
    this.#options = options;
    rolloutSteps();
    this.#controller = new Controller({
      name: 'record',
      log,
      concurrency: 4,
      flowOf: tenantOf,
      restMs: (tookMs, key) => writer.recordsRestMs(tookMs, key),
      watches: [
        watch(plans.published, ({ key }) => key),
        ...[plans.failed, objectStatus.faultChanged].map((events) => watch(events, (key) => key)),
        watch(fleet.arrived, () => this.#putOff),
        watch(objectStatus.putOffEnded, (key) => this.#putOff.has(key) && key),
        ...[fleet.placementReported, fleet.leftoversExplained].map((events) =>
          watch(events, ({ placement }) => ifPlanned(placement)),
        ),
        watch(fleet.livenessChanged, ({ member }) => plans.on(member.name)),
        // What someone else writes to a record is put right.
        ...[stores.placements, stores.clusterPlacements].map((cache) =>
          watch(changesOf(cache), ({ object, current, previous }) => {
            const statusOnly = current && current.metadata.generation === previous?.metadata.generation;
            return statusOnly && nameKey(object.metadata);
          }),
        ),
        watch(changesOf(stores.bindings), placementsOfChange),
        watch(changesOf(stores.works), (change) => placementsOfChange(change).filter(ifPlanned)),
      ],
      reconcile: (key) => {
        const run = this.#reconcile(key).finally(() => this.#running.delete(key));
        this.#running.set(
          key,
          run.catch(() => {}),
        );
        return run;
      },
    });
  }

  /** Resolves when no write for this placement is under way. */
  async whenIdle(key: string): Promise<void> {
    await this.#running.get(key);
  }

  stop(): Promise<void> {
    return this.#controller.stop();
  }

  async #reconcile(key: string): Promise<Outcome> {
    const { stores, snapshots, plans, writer } = this.#options;
    // Records name the plan's snapshot, which their readers must then find.
    await snapshots.whenComplete(key);
    if (this.#awaitsArrivals(key)) return void this.#putOff.add(key);
    this.#putOff.delete(key);
    const view = this.#view(key);
    if (!view) {
      this.#owedSince.delete(key);
      writer.settle({ kind: 'Works', key });
      const [placement, failure] = [stores.placement(key), this.#failureOf(key)];
      if (placement && failure)
        await this.#writeStatus(placement, {
          ...placement.status,
          ...withConditions(placement, placement.metadata.generation, readiness([failure], '')),
        });
      return undefined;
    }

    // A status that is not Ready is written first. Ready is written only after the Works and bindings.
    const { placement, plan, records, status, published, keepStatus } = view;
    const ready = isReady(status);
    const owedSince = this.#owedSince.get(key) ?? Date.now();
    const owedMs = Date.now() - owedSince;
    this.#owedSince.set(key, owedSince);
    if (!ready && !keepStatus && (owedMs >= STATUS.trailMs || isReady(placement.status) || !published))
      await this.#writeStatus(placement, status, plan);
    if (owedMs < STATUS.trailMs) return { afterMs: STATUS.trailMs - owedMs };

    const works = {
      kind: 'Works',
      key,
      count: records.reduce((all, { target }) => all + target.works.size, 0),
    } as const;
    const worksWait = !(ready && !isReady(placement.status)) && writer.shouldWait(works);
    if (worksWait) writer.postpone(works, () => this.#controller.add(key));
    else writer.settle(works);
    const startedAt = Date.now();
    const written = await this.#writeRecords(view, !worksWait);
    // If those writes were slow, reports may have changed meanwhile, so work out the status again.
    const latest = ready && Date.now() - startedAt > STATUS.trailMs ? this.#view(key) : view;
    if (ready && latest && isReady(latest.status) && plans.get(key) === plan)
      await this.#writeStatus(placement, latest.status, plan);
    for (const result of written) if (result.status === 'rejected') throw result.reason;
    if (worksWait) return undefined;
    this.#owedSince.delete(key);
    return this.#trimHistory(plan);
  }

  /** While a large fleet arrives, the last leader's records of this very plan stay, until all its reports are checked. */
  #awaitsArrivals(key: string): boolean {
    const { stores, fleet, plans, objectStatus } = this.#options;
    const [placement, plan] = [stores.placement(key), plans.get(key)];
    if (!placement || !plan || !isPublished(placement, plan) || plans.failure(key) !== undefined) return false;
    return objectStatus.hasPutOff(plan) || (fleet.arriving && fleet.awaitsAny(plan.targets.keys()));
  }

  #failureOf(key: string): Problem | undefined {
    const cause = this.#options.plans.failure(key);
    return cause === undefined
      ? undefined
      : { reason: 'ApplyFailed', message: `the hub cannot store the next step, and keeps trying: ${cause}` };
  }

  /** `undefined` while the placement has no plan. */
  #view(key: string): View | undefined {
    const { stores, fleet, plans, objectStatus } = this.#options;
    const [placement, plan] = [stores.placement(key), plans.get(key)];
    if (!placement || !plan || plan.placement.metadata.uid !== placement.metadata.uid) return undefined;
    const records = [...plan.targets.values()].flatMap((target): TargetRecord[] => {
      const member = fleet.get(target.cluster);
      return member ? [{ plan, target, member, assessment: assess(plan, target, member) }] : [];
    });
    const assessed = records.map(({ target, assessment }) => [target, assessment] as const);
    const failure = this.#failureOf(key);
    const status = placementStatus({ placement, plan, assessed, statusFaults: objectStatus.faultsOf(plan), failure });
    const published = isPublished(placement, plan) && !failure;
    const keepStatus = published && records.some(({ assessment }) => assessment.health === 'Unheard');
    return { placement, plan, records, status, published, keepStatus };
  }

  /**
   * Writes Works and bindings. While that takes long, it keeps the status of a placement that is not Ready up to date.
   */
  async #writeRecords(view: View, withWorks: boolean): Promise<PromiseSettledResult<void>[]> {
    const { plan, records } = view;
    const ended = new AbortController();
    let writingBindings = true;
    const written = Promise.allSettled([
      withWorks ? recordWorks(this.#options, plan, records) : undefined,
      this.#writeBindings(view).finally(() => (writingBindings = false)),
    ]).finally(() => ended.abort());
    while (await sleep(STATUS.maxBurstRestMs, ended.signal).then(() => !ended.signal.aborted)) {
      await this.#options.snapshots.whenComplete(plan.key);
      const now = this.#view(plan.key);
      if (!now || isReady(now.status)) continue;
      // Errors are ignored here, because the next pass makes the same writes.
      await Promise.allSettled([
        now.keepStatus ? undefined : this.#writeStatus(now.placement, now.status, now.plan),
        writingBindings ? undefined : this.#writeBindings(now),
      ]);
    }
    return written;
  }

  async #writeBindings({ plan, records }: View): Promise<void> {
    const { plans } = this.#options;
    const isCurrent = (record: TargetRecord): boolean =>
      plans.get(plan.key)?.targets.get(record.target.cluster)?.spec.snapshotName === record.target.spec.snapshotName;
    let nextMs = Infinity;
    await writeAll(records, async (record) => {
      const dueMs = await recordBinding(this.#options, record, () => isCurrent(record));
      nextMs = Math.min(nextMs, dueMs ?? Infinity);
    });
    if (nextMs < Infinity) this.#controller.add(plan.key, nextMs - Date.now());
  }

  async #writeStatus(placement: Placement, status: PlacementStatus, plan?: Plan): Promise<void> {
    const { stores, events } = this.#options;
    const cache = stores.cacheOf(nameKey(placement.metadata));
    const stored = cache.get(placement.metadata);
    if (!stored || stored.metadata.uid !== placement.metadata.uid) return;
    const { timeline, added } = extendTimeline(stored, status, plan, Date.now());
    // Keep the stored `halt`. The planner writes that field, and may already be at a later plan.
    if ((await updateStatus(cache, stored, { ...status, timeline, halt: stored.status?.halt })) === stored) return;
    announceSteps(events, stored, added);
    const { reason = '', message = '' } = findCondition(status.conditions, 'Ready') ?? {};
    if (reason === 'Ready' || needsAttention(reason as Reason))
      events.record(stored, reason === 'Ready' ? 'Normal' : 'Warning', reason, message);
  }

  async #trimHistory(plan: Plan): Promise<void> {
    const { key, placement, latest } = plan;
    const { stores, digester } = this.#options;
    const inUse = inUseBy(this.#options, key);
    const sealed = stores.snapshots
      .indexed(key)
      .filter((snapshot) => digester.isSealed(snapshot) && snapshot.spec.revision <= (latest?.spec.revision ?? 0));
    await writeAll(expiredSnapshots(sealed, placement.spec.revisionHistoryLimit ?? 10, inUse), (snapshot) =>
      stores.snapshots.delete(snapshot),
    );
  }
}
