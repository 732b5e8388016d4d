import { groupKindOfKey, objectKey, parseObjectKey } from '@skein/common';
import { isApiError, nameKey, WorkQueue, type EventRecorder, type KubeObject, type Outcome } from '@skein/kube';
import pLimit from 'p-limit';
import { wroteStatus } from '../../decide/status/status-owner.ts';
import { copiesOf, type Copy } from '../../decide/status/views.ts';
import type { Fault } from '../../model/fault.ts';
import type { Plan, Plans } from '../../model/plan.ts';
import type { HealthCheck } from '../../model/report.ts';
import type { Context } from '../../state/context.ts';
import { WRITES_AT_ONCE } from '../../state/write-all.ts';
import { aggregateObject, type Memory } from './aggregate-object.ts';
import { Certainty } from './certainty.ts';
import { judge, JUDGE_RETRY_MS } from './judge.ts';
import { progressWaitMs, type Pace } from './pace.ts';

/** A change on the hub is about to be answered by members, so its own aggregation waits this long for them. */
const TRAIL_MS = 100;
const DEFER_CHECK_MS = 250;
/** While more clusters than this are yet to connect, an object is not aggregated afresh for each that does. */
const CROWD = 100;
const CROWD_REST_MS = 2000;

export interface AggregatorOptions {
  context: Context;
  plans: Plans;
  pace: Pace;
  events: EventRecorder;
  statusKinds: readonly string[] | undefined;
  /** The health of some of this placement's objects, or a fault in reporting them, has changed. */
  onJudged: (placementKey: string, cluster?: string) => void;
}

/** Judges members' reports and writes each hub object's status, once over all its placements. */
export class Aggregator {
  readonly #options: AggregatorOptions;
  readonly #certainty: Certainty;
  /** One queue per type, so that a slow hook holds up no other. */
  readonly #queues = new Map<string, WorkQueue>();
  readonly #memories = new Map<string, Memory>();
  readonly #faults = new Map<string, Fault>();
  /** Key to the time of its first deferral. */
  readonly #deferred = new Map<string, number>();
  /** The most that have waited at once, since none last did. */
  #mostDeferred = 0;
  #deferTimer: NodeJS.Timeout | undefined;
  /** For each `group/Kind`, how often its meaning has changed. */
  readonly #epochs = new Map<string, number>();
  #stopped = false;

  constructor(options: AggregatorOptions) {
    this.#options = options;
    this.#certainty = new Certainty(options.context, options.plans);
  }

  /** Whether many objects wait for their turn. */
  get isBehind(): boolean {
    return this.#queues.values().some(({ size }) => size > 2 * WRITES_AT_ONCE);
  }

  add(key: string): void {
    this.#queueOf(key)?.add(key);
  }

  /** For a change that members have yet to answer. */
  addSoon(key: string): void {
    this.#queueOf(key)?.addAfter(key, TRAIL_MS);
  }

  objectChanged(current: KubeObject | undefined, previous: KubeObject | undefined): void {
    const object = current ?? previous;
    if (!object) return;
    const key = objectKey(object);
    this.#certainty.objectChanged(current, previous);
    const memory = this.#memories.get(key);
    if (
      memory ? memory.attempt?.resourceVersion !== current?.metadata.resourceVersion || !current : wroteStatus(object)
    )
      this.addSoon(key);
  }

  /** Every report of this kind is judged again. */
  interpretersChanged(groupKind: string): void {
    this.#epochs.set(groupKind, (this.#epochs.get(groupKind) ?? 0) + 1);
    this.writeAgain(groupKind);
  }

  /** Sends statuses of this kind that the hub refused or cut once more. */
  writeAgain(groupKind: string): void {
    for (const [key, memory] of this.#memories) {
      if (!key.startsWith(`${groupKind}/`)) continue;
      delete memory.attempt;
      this.add(key);
    }
  }

  faultsOf(plan: Plan): Fault[] {
    return [...this.#faults].flatMap(([key, fault]) => (plan.selection.objects.has(key) ? [fault] : []));
  }

  /** Aggregates these objects now. What fails is left to the queue. */
  async flush(keys: Iterable<string>): Promise<void> {
    const quick = [...keys].filter((key) => !this.#options.context.interpreter.hasHooks(groupKindOfKey(key)));
    await pLimit(WRITES_AT_ONCE).map(quick, (key) => this.#reconcile(key).catch(() => this.add(key)));
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    clearTimeout(this.#deferTimer);
    await Promise.all(this.#queues.values().map((queue) => queue.stop()));
  }

  #queueOf(key: string): WorkQueue | undefined {
    const groupKind = groupKindOfKey(key);
    if (!this.#queues.has(groupKind) && !this.#stopped) {
      const { context, pace } = this.#options;
      const { log, fleet } = context;
      this.#queues.set(
        groupKind,
        new WorkQueue({
          name: 'aggregate',
          reconcile: (each) => this.#reconcile(each),
          concurrency: WRITES_AT_ONCE,
          restMs: () => (pace.busy && fleet.absent > CROWD ? CROWD_REST_MS : 0),
          baseDelayMs: 10,
          maxDelayMs: 5000,
          log,
        }),
      );
    }
    return this.#queues.get(groupKind);
  }

  async #reconcile(key: string): Promise<Outcome> {
    const { context, plans, pace, statusKinds } = this.#options;
    const reaching = context.stores
      .placementsReaching(parseObjectKey(key).namespace)
      .map(({ metadata }) => plans.get(nameKey(metadata)));
    const planned = reaching.filter((plan) => plan !== undefined);
    const certain = this.#certainty.isCertain(key);
    const copies = copiesOf(key, planned, context.fleet);
    // Read with the copies: a cluster that is heard while they are judged has no report among them.
    const unheard = new Set(copies.filter(({ member }) => member.liveness === 'Unheard'));
    const healthChecks = new Map<Copy, HealthCheck | undefined>();
    const epoch = this.#epochs.get(groupKindOfKey(key)) ?? 0;
    for (const copy of copies) healthChecks.set(copy, await judge(copy, context.interpreter, epoch));

    const selecting = planned.filter(({ selection }) => selection.objects.has(key));
    const memory = this.#memories.get(key) ?? {};
    this.#memories.set(key, memory);
    const deferredAt = this.#deferred.get(key) ?? Date.now();
    this.#deferred.delete(key);
    if (reaching.length > selecting.length && this.#mayHaveUnplannedHolder(key)) return { afterMs: DEFER_CHECK_MS };
    // Members' reports are of an earlier run of this Job or Pod. The plan that knows better is on its way.
    const uid = context.index.find(key)?.object.metadata.uid;
    if (uid && selecting.some(({ runs }) => (runs.get(key) ?? uid) !== uid)) return undefined;
    try {
      const mayDefer = pace.busy && Date.now() - deferredAt < progressWaitMs(this.#mostDeferred);
      const result = await aggregateObject(context, {
        key,
        plans: selecting,
        copies,
        unheard,
        healthChecks,
        memory,
        statusKinds,
        mayDefer,
        certain,
      });
      if (result === 'Deferred') this.#defer(key, deferredAt);
      if (result === 'Uncertain') {
        const caughtUp = await this.#certainty.catchUp(key);
        // Withheld with the status, or a placement would be Ready before its object; but not for as long as another fails.
        if (caughtUp || !this.#certainty.waitsForFailure(key)) healthChecks.clear();
        return { afterMs: caughtUp ? 0 : DEFER_CHECK_MS };
      }
    } catch (error) {
      // A lost race is retried at once. Any other failure of a status write must not hold up a rollout.
      if (isApiError(error, 409)) healthChecks.clear();
      throw error;
    } finally {
      // Only now, so that a placement is never Ready before its objects say so.
      this.#publish(key, healthChecks);
      this.#noteFault(key, memory.fault, selecting);
    }
    if (copies.length + selecting.length === 0) this.#memories.delete(key);
    const hookFails =
      memory.fault?.reason === 'InterpreterFailed' ||
      healthChecks.values().some((healthCheck) => healthCheck?.retryAtMs);
    return hookFails ? { afterMs: JUDGE_RETRY_MS } : undefined;
  }

  /** The status must cover the clusters of a placement that has no plan yet, or one made while the object could not be read. */
  #mayHaveUnplannedHolder(key: string): boolean {
    const { context, plans } = this.#options;
    return context.stores.placementsReaching(parseObjectKey(key).namespace).some(({ metadata }) => {
      const placementKey = nameKey(metadata);
      if (metadata.deletionTimestamp || plans.failure(placementKey)) return false;
      const selection = plans.get(placementKey)?.selection;
      if (!selection) return plans.maySelect(placementKey, key);
      return selection.manifests.has(key) && !selection.objects.has(key) && plans.isStale(placementKey);
    });
  }

  #publish(key: string, healthChecks: ReadonlyMap<Copy, HealthCheck | undefined>): void {
    for (const [{ report, plan, member }, healthCheck] of healthChecks) {
      if (!report || !healthCheck || report.run.healthCheck === healthCheck) continue;
      member.setHealthCheck(plan.key, key, report, healthCheck);
      this.#options.onJudged(plan.key, member.name);
    }
  }

  #noteFault(key: string, fault: Fault | undefined, plans: readonly Plan[]): void {
    const before = this.#faults.get(key);
    if (fault && plans.length > 0) this.#faults.set(key, fault);
    else this.#faults.delete(key);
    if (before?.message === fault?.message) return;
    for (const plan of plans) {
      if (fault && before?.reason !== fault.reason)
        this.#options.events.record(plan.placement, 'Warning', fault.reason, fault.message);
      this.#options.onJudged(plan.key);
    }
  }

  #defer(key: string, sinceMs: number): void {
    this.#deferred.set(key, sinceMs);
    this.#mostDeferred = Math.max(this.#mostDeferred, this.#deferred.size);
    const check = (): void => {
      const { busy } = this.#options.pace;
      const dueMs = Date.now() - progressWaitMs(this.#mostDeferred);
      for (const [each, since] of this.#deferred) if (!busy || since <= dueMs) this.add(each);
      if (this.#deferred.size === 0) this.#mostDeferred = 0;
      this.#deferTimer = this.#deferred.size > 0 ? setTimeout(check, DEFER_CHECK_MS) : undefined;
    };
    this.#deferTimer ??= setTimeout(check, DEFER_CHECK_MS);
  }
}
