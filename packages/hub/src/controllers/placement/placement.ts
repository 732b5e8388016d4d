import type { Placement } from '@skein/common';
import { isApiError, jsonEqual, messageOf, nameKey, type KubeObject, type Log, type Outcome } from '@skein/kube';
import { awaitsMembers, type Plan } from '../../model/plan.ts';
import type { Selection } from '../../model/selection.ts';
import { tenantOf } from '../../model/tenancy.ts';
import { HOOKS, PLANNING } from '../../model/timing.ts';
import { Bursts } from '../../state/burst.ts';
import type { ShardStore } from '../../state/revisions/shard-store.ts';
import { Controller } from '../framework/controller.ts';
import { deleteRecords, hasFinalizer, isDeletedWithItsKind, setFinalizer } from './finalizer.ts';
import { Planner, type PlannerOptions } from './planner.ts';
import { rewriteMs, TimeShare } from './time-share.ts';
import { allPlacementKeys, placementWatches } from './watches.ts';

export interface PlacementControllerOptions extends PlannerOptions {
  log: Log;
  shards: ShardStore;
  /** Detects bursts in all that the hub handles, members' reports included. */
  activity: Bursts;
  /** Resolves when no more status is to be written for this plan. */
  flushStatus: (plan: Plan) => Promise<void>;
}

/** Keeps a published plan for each Placement and ClusterPlacement, and lets a deleted one go once it is withdrawn. */
export class PlacementController {
  readonly #options: PlacementControllerOptions;
  readonly #planners = new Map<string, Planner>();
  /** By placement key: since when records have existed without their placement. */
  readonly #straySince = new Map<string, number>();
  /** By placement key, where the pass under way has planned a user's edit: the selections before and after it. */
  readonly #edited = new Map<string, [Selection, Selection]>();
  readonly #timeShare = new TimeShare();
  readonly #controller: Controller;

  constructor(options: PlacementControllerOptions) {
    const { log, stores, kinds, plans, activity } = options;
    const edits = new Bursts();
    const { minBurstRestMs, maxBurstRestMs } = PLANNING;
    this.#options = options;
    plans.objectEdited.listen((namespace) => edits.note(namespace));
    kinds.changed.listen((groupKind) => {
      for (const planner of this.#planners.values()) planner.kindChanged(groupKind);
    });
    this.#controller = new Controller({
      name: 'placement',
      log,
      concurrency: 16,
      flowOf: tenantOf,
      restMs: (tookMs, key) => {
        const tenant = tenantOf(key);
        const afterEdits = edits.busyFor(tenant) ? Math.min(minBurstRestMs + 3 * tookMs, maxBurstRestMs) : 0;
        return Math.max(afterEdits || (activity.busyFor(tenant) ? tookMs : 0), this.#restForOthers(key, tookMs));
      },
      initial: allPlacementKeys(stores),
      watches: placementWatches(options),
      reconcile: (key) => this.#reconcile(key),
    });
  }

  stop(): Promise<void> {
    return this.#controller.stop();
  }

  async #reconcile(key: string): Promise<Outcome> {
    const { stores, client, plans } = this.#options;
    const cache = stores.cacheOf(key);
    const placement = stores.placement(key);
    if (this.#planners.get(key)?.uid !== placement?.metadata.uid) this.#forget(key);
    if (!placement) return this.#collectStrays(key);
    this.#straySince.delete(key);

    if (placement.metadata.deletionTimestamp) {
      const withdrawing = plans.get(key)?.placement.metadata.deletionTimestamp !== undefined;
      if (!hasFinalizer(placement) || (!withdrawing && (await isDeletedWithItsKind(client, cache.resource, placement))))
        return this.#finish(key);
    }

    const planner = this.#plannerOf(placement);
    try {
      return await this.#plan(
        planner,
        hasFinalizer(placement) ? placement : await setFinalizer(cache, placement, true),
      );
    } catch (error) {
      // A write conflict is retried at once, and does not count as a failure of the placement.
      const failure = isApiError(error, 409) ? plans.failure(key) : messageOf(error);
      if (failure) plans.fail(key, failure);
      throw error;
    }
  }

  async #plan(planner: Planner, placement: Placement): Promise<Outcome> {
    const key = nameKey(placement.metadata);
    const before = this.#options.plans.get(key);
    const plan = await planner.run(placement);
    if (!plan) return planner.waitsUntilMs === undefined ? undefined : { afterMs: planner.waitsUntilMs - Date.now() };
    if (before && plan.selection !== before.selection) this.#edited.set(key, [before.selection, plan.selection]);
    if (placement.metadata.deletionTimestamp && plan.targets.size === 0) {
      await this.#options.flushStatus(plan);
      return this.#finish(key);
    }
    // A step of a rollout or a move depends on clusters' health under the last plan. So after a step, plan once more.
    const moved = plan.targets
      .values()
      .some(({ cluster, spec }) => !jsonEqual(spec, before?.targets.get(cluster)?.spec));
    // Reports that arrived while this plan was being stored did not wake the placement, because the last plan was not
    // waiting.
    const beganWaiting =
      (plan.rollout?.waitsForSharer && !before?.rollout?.waitsForSharer) ||
      (plan.capacity && awaitsMembers(plan) && !(before && awaitsMembers(before)));
    if (beganWaiting || (moved && (plan.rollout ?? awaitsMembers(plan)))) this.#controller.add(key);
    const hookFails = [plan.selection, ...plan.targets.values()].some(({ faults }) =>
      faults.some(({ reason }) => reason === 'InterpreterFailed'),
    );
    const afterMs = Math.min(plan.wakeAtMs - Date.now(), hookFails ? HOOKS.retryMs : Infinity);
    return afterMs < Infinity ? { afterMs } : undefined;
  }

  /** Only edits count against a tenant's share, and only on a hub that has another tenant or a ClusterPlacement. */
  #restForOthers(key: string, tookMs: number): number {
    const tenant = tenantOf(key);
    const [before, after] = this.#edited.get(key) ?? [];
    this.#edited.delete(key);
    if (!before || !after || tenant === '') return 0;
    const shared = this.#planners.keys().some((other) => tenantOf(other) !== tenant);
    if (!shared) return 0;
    return this.#timeShare.charge(tenant, tookMs + rewriteMs(before.manifests, after.manifests), performance.now());
  }

  #plannerOf(placement: Placement): Planner {
    const key = nameKey(placement.metadata);
    const known = this.#planners.get(key);
    if (known) return known;
    const planner = new Planner(placement, this.#options);
    this.#planners.set(key, planner);
    this.#options.plans.open(placement);
    return planner;
  }

  /** Deletes a deleted placement's records, and then removes its finalizer. */
  async #finish(key: string): Promise<void> {
    const { stores } = this.#options;
    this.#forget(key);
    await deleteRecords(stores, key);
    const placement = stores.placement(key);
    if (placement?.metadata.deletionTimestamp && hasFinalizer(placement))
      await setFinalizer(stores.cacheOf(key), placement, false);
  }

  #forget(key: string): void {
    this.#planners.delete(key);
    this.#options.objects.watches.use(key, []);
    this.#options.tenants.forget(key);
    this.#options.fleet.inquiries.ask(key);
    this.#options.plans.forget(key);
  }

  async #collectStrays(key: string): Promise<Outcome> {
    const { stores } = this.#options;
    const records = [stores.bindings, stores.works, stores.snapshots].flatMap((cache): KubeObject[] =>
      cache.indexed(key),
    );
    const since = this.#straySince.get(key) ?? Date.now();
    const afterMs = since + PLANNING.strayRecordMs - Date.now();
    this.#straySince.set(key, since);
    if (records.length > 0 && afterMs > 0 && !records.some(({ metadata }) => metadata.deletionTimestamp))
      return { afterMs };
    await deleteRecords(stores, key);
    this.#straySince.delete(key);
    return undefined;
  }
}
