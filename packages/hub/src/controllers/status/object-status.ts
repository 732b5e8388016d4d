import { groupKindOfKey, objectKey, parseObjectKey } from '@skein/common';
import { isApiError, nameKey, Topic, type EventRecorder, type Log, type Outcome } from '@skein/kube';
import pLimit from 'p-limit';
import { affectedObjects, objectsOf } from '../../decide/status/affected.ts';
import { outdatedHolders, unplannedHolders, type AwaitedInput } from '../../decide/status/awaited-plans.ts';
import { wroteStatus } from '../../decide/status/status-owner.ts';
import { copiesOf, type Copy } from '../../decide/status/views.ts';
import type { Fault } from '../../model/fault.ts';
import type { Plan } from '../../model/plan.ts';
import type { HealthCheck } from '../../model/report.ts';
import { HOOKS, STATUS } from '../../model/timing.ts';
import { findRendered } from '../../model/works.ts';
import type { Bursts } from '../../state/burst.ts';
import { changesOf, type ObjectChange } from '../../state/cache/change.ts';
import { WRITES_AT_ONCE } from '../../state/cache/write-all.ts';
import type { Fleet } from '../../state/fleet.ts';
import type { Kinds } from '../../state/interpreters/kinds.ts';
import type { HubObjects } from '../../state/objects/hub-objects.ts';
import type { Plans } from '../../state/plans.ts';
import type { ReadBarrier } from '../../state/read-barrier.ts';
import type { Stores } from '../../state/stores.ts';
import { Controller, watch } from '../framework/controller.ts';
import { aggregateObject, type LastWrite } from './aggregate-object.ts';
import { checkHealth } from './check-health.ts';
import type { LowPriorityWrite, StatusWriter } from './status-writer.ts';

export interface ObjectStatusOptions {
  log: Log;
  stores: Stores;
  objects: HubObjects;
  kinds: Kinds;
  fleet: Fleet;
  plans: Plans;
  barrier: ReadBarrier;
  activity: Bursts;
  writer: StatusWriter;
  events: EventRecorder;
  /** `Kind` or `Kind.group`. Default: all but those whose status is the hub's own. */
  statusKinds: readonly string[] | undefined;
}

/**
 * Checks the health of members' reports, and writes each hub object's status once over all its placements. Its keys are
 * object keys.
 */
export class ObjectStatusController {
  /** A fault in writing the status of one of this placement's objects has come or gone. */
  readonly faultChanged = new Topic<string>();
  /** One of this placement's objects was put off, and has had its turn. */
  readonly putOffEnded = new Topic<string>();
  readonly #options: ObjectStatusOptions;
  readonly #controller: Controller;
  /** For the objects that some plan has. */
  readonly #lastWrites = new Map<string, LastWrite>();
  readonly #faults = new Map<string, Fault>();
  /** When each object's edit was seen, until placements and clusters have passed the read barrier since. */
  readonly #editedAt = new Map<string, number>();
  /** By placement key: the objects that wait for its next plan. */
  readonly #waiting = new Map<string, Set<string>>();
  /** The objects that were put off while the fleet arrived, until their health has been checked. */
  readonly #putOff = new Set<string>();

  constructor(options: ObjectStatusOptions) {
    const { log, stores, objects, kinds, fleet, plans, activity, writer } = options;
    const placementChanges = [stores.placements, stores.clusterPlacements].map((cache) => changesOf(cache));
    this.#options = options;
    this.#controller = new Controller({
      name: 'aggregate',
      log,
      // A slow hook holds up no other kind.
      queueOf: groupKindOfKey,
      flowOf: (key) => parseObjectKey(key).namespace ?? '',
      concurrency: WRITES_AT_ONCE,
      baseDelayMs: STATUS.firstRetryMs,
      restMs: () => writer.objectRestMs(),
      watches: [
        watch(fleet.objectReported, ({ member, placement, key }) => {
          // The next watch makes the object due, once this member has reported everything.
          if (member.liveness === 'Unheard' && this.#putOff.has(key)) return false;
          const plan = plans.get(placement);
          const works = plan?.targets.get(member.name)?.works;
          // An agent can report any key, so ignore those that are not in its plan.
          return works && (plan?.selection.objects.has(key) || findRendered(works, key) !== undefined) && key;
        }),
        watch(fleet.livenessChanged, ({ member, showsInStatus }) => showsInStatus && this.#objectsOn(member.name)),
        watch(fleet.arrived, () => this.#putOff),
        // Members will soon report on a change on the hub, so these two watches wait a moment for those reports.
        watch(objects.watches.objectChanged, (change) => this.#objectChanged(change), STATUS.trailMs),
        watch(
          plans.published,
          ({ plan, before }) => {
            const affected = affectedObjects(plan, before);
            for (const key of affected) activity.note(parseObjectKey(key).namespace);
            return affected;
          },
          STATUS.trailMs,
        ),
        ...[kinds.changed, kinds.schemaChanged].map((events) =>
          watch(events, (groupKind) => this.#writeAgain(groupKind)),
        ),
        watch(objects.watches.unwatched, (groupKind) => this.#forgetEdits(groupKind)),
        watch(plans.published, ({ key }) => this.#takeWaiting(key)),
        watch(plans.failed, (key) => this.#takeWaiting(key)),
        ...placementChanges.map((events) =>
          watch(
            events,
            ({ object, current }) =>
              (!current || !!object.metadata.deletionTimestamp) && this.#takeWaiting(nameKey(object.metadata)),
          ),
        ),
      ],
      reconcile: async (key) => {
        writer.noteBacklog(this.#controller.backlog);
        if (!this.#awaitsArrivals(key)) return this.#reconcile(key).finally(() => this.#endPutOff(key));
        this.#putOff.add(key);
        // The pass will need this read, and would otherwise be made twice.
        return this.#passBarrier(key);
      },
    });
  }

  faultsOf(plan: Plan): Fault[] {
    return [...this.#faults].flatMap(([key, fault]) => (plan.selection.objects.has(key) ? [fault] : []));
  }

  /** Whether one of the plan's objects was put off while the fleet arrived, and has yet to have its turn. */
  hasPutOff(plan: Plan): boolean {
    return this.#putOff.size > 0 && !this.#putOff.isDisjointFrom(objectsOf(plan));
  }

  /** Writes the status of these objects now. What fails, or needs a hook, is left to the queue. */
  async flush(keys: Iterable<string>): Promise<void> {
    const quick = [...keys].filter((key) => !this.#options.kinds.interpreter.hasHooks(groupKindOfKey(key)));
    await pLimit(WRITES_AT_ONCE).map(quick, (key) => this.#reconcile(key).catch(() => this.#controller.add(key)));
  }

  stop(): Promise<void> {
    return this.#controller.stop();
  }

  /** The last leader's status stays until all the object's clusters are heard, so one pass after that is enough. */
  #awaitsArrivals(key: string): boolean {
    const { fleet, plans, objects } = this.#options;
    const found = fleet.arriving ? objects.find(key) : undefined;
    if (!found || !wroteStatus(found.object)) return false;
    return this.#awaitedInput(key).reaching.some(({ metadata }) => {
      const plan = plans.get(nameKey(metadata));
      return plan?.selection.objects.has(key) && fleet.awaitsAny(plan.targets.keys());
    });
  }

  #endPutOff(key: string): void {
    if (!this.#putOff.delete(key)) return;
    for (const { metadata } of this.#awaitedInput(key).reaching) this.putOffEnded.emit(nameKey(metadata));
  }

  #objectsOn(cluster: string): string[] {
    const { plans } = this.#options;
    return [...plans.on(cluster)].flatMap((key) => plans.get(key) ?? []).flatMap((plan) => [...objectsOf(plan)]);
  }

  /** Returns the object's key, unless the change is the hub's own write or the hub has never written its status. */
  #objectChanged({ object, current, previous }: ObjectChange): string | false {
    const key = objectKey(object);
    const { uid, generation, resourceVersion } = current?.metadata ?? {};
    if (!current) this.#editedAt.delete(key);
    else if (
      generation !== undefined &&
      (uid !== previous?.metadata.uid || generation !== previous?.metadata.generation)
    )
      this.#editedAt.set(key, performance.now());
    const lastWrite = this.#lastWrites.get(key);
    return (
      (lastWrite ? !current || lastWrite.attempt?.resourceVersion !== resourceVersion : wroteStatus(object)) && key
    );
  }

  /** The objects of a kind whose meaning or schema has changed. A status that the hub refused or cut is sent once more. */
  #writeAgain(groupKind: string): string[] {
    const own = [...this.#lastWrites].filter(([key]) => groupKindOfKey(key) === groupKind);
    for (const [, lastWrite] of own) delete lastWrite.attempt;
    return own.map(([key]) => key);
  }

  /** Forgets the edits of a kind that is no longer watched, since no deletion event will clear them. */
  #forgetEdits(groupKind: string): undefined {
    for (const key of this.#editedAt.keys()) if (groupKindOfKey(key) === groupKind) this.#editedAt.delete(key);
  }

  #waitFor(placementKeys: readonly string[], key: string): void {
    for (const each of placementKeys) this.#waiting.set(each, (this.#waiting.get(each) ?? new Set<string>()).add(key));
  }

  #takeWaiting(placementKey: string): Set<string> | undefined {
    const keys = this.#waiting.get(placementKey);
    this.#waiting.delete(placementKey);
    return keys;
  }

  #awaitedInput(key: string): AwaitedInput {
    const { stores, plans } = this.#options;
    return { reaching: stores.placementsReaching(parseObjectKey(key).namespace), plans };
  }

  #outdatedHolders(key: string): string[] {
    return outdatedHolders(this.#options.objects.find(key)?.object, this.#awaitedInput(key));
  }

  async #reconcile(key: string): Promise<Outcome> {
    const { writer } = this.#options;
    const write = { kind: 'Progress', key, restsUntilMs: this.#lastWrites.get(key)?.restsUntilMs } as const;
    let outcome: Outcome | 'Postponed' = undefined;
    try {
      outcome = await this.#update(key, write);
      return outcome === 'Postponed' ? undefined : outcome;
    } finally {
      if (outcome === 'Postponed') writer.postpone(write, () => this.#controller.add(key));
      else writer.settle(write);
      this.#options.fleet.objectAggregated.emit(key);
    }
  }

  async #update(key: string, write: LowPriorityWrite): Promise<Outcome | 'Postponed'> {
    const { objects, kinds, fleet, plans, writer, statusKinds } = this.#options;
    const { reaching } = this.#awaitedInput(key);
    const planned = reaching.flatMap(({ metadata }) => plans.get(nameKey(metadata)) ?? []);
    const allClustersKnown = !this.#editedAt.has(key) && this.#outdatedHolders(key).length === 0;
    const copies = copiesOf(key, planned, fleet);
    // Read this before the first await. A cluster that reports during the health checks has no report among `copies`.
    const unheard = new Set(copies.filter(({ member }) => member.liveness === 'Unheard'));
    const healthChecks = new Map<Copy, HealthCheck | undefined>();
    const kindVersion = kinds.versionOf(groupKindOfKey(key));
    for (const copy of copies) healthChecks.set(copy, await checkHealth(copy, kinds.interpreter, kindVersion));

    const selecting = planned.filter(({ selection }) => selection.objects.has(key));
    const unplanned = reaching.length > selecting.length ? unplannedHolders(key, this.#awaitedInput(key)) : [];
    if (unplanned.length > 0) return this.#waitFor(unplanned, key);
    const lastWrite = this.#lastWrites.get(key) ?? {};
    this.#lastWrites.set(key, lastWrite);
    // Members' reports are of an earlier run of this Job or Pod. The plan for the new run makes the object due again.
    const uid = objects.find(key)?.object.metadata.uid;
    if (uid && selecting.some(({ runs }) => (runs.get(key) ?? uid) !== uid)) return undefined;
    try {
      const mayWait = writer.shouldWait(write);
      const input = { key, plans: selecting, copies, unheard, healthChecks, lastWrite, statusKinds };
      const result = await aggregateObject(this.#options, { ...input, mayWait, allClustersKnown });
      if (result === 'Postponed') return result;
      if (result === 'ClustersUnknown') return await this.#learnClusters(key, healthChecks);
    } catch (error) {
      // After a write conflict, withhold health until the retry. Any other failure of a status write must not delay a
      // rollout.
      if (isApiError(error, 409)) healthChecks.clear();
      throw error;
    } finally {
      // Health is published only now, so that a placement is never Ready before its objects say so.
      this.#publish(key, healthChecks);
      this.#noteFault(key, lastWrite.fault, selecting);
    }
    if (copies.length + selecting.length === 0) this.#lastWrites.delete(key);
    const hookFails =
      lastWrite.fault?.reason === 'InterpreterFailed' || healthChecks.values().some((each) => each?.retryAtMs);
    const expires = healthChecks.values().some((each) => each?.expiresAtMs);
    return hookFails || expires ? { afterMs: HOOKS.healthRetryMs } : undefined;
  }

  async #passBarrier(key: string): Promise<void> {
    const since = this.#editedAt.get(key);
    if (since === undefined) return;
    await this.#options.barrier.wait(
      { namespace: parseObjectKey(key).namespace, placements: true, clusters: true },
      since,
    );
    if (this.#editedAt.get(key) === since) this.#editedAt.delete(key);
  }

  /** Before a status first says that an edit is rolled out, the plans must name every cluster that the edit was meant for. */
  async #learnClusters(key: string, healthChecks: Map<Copy, unknown>): Promise<Outcome> {
    const { plans } = this.#options;
    const isEdited = this.#editedAt.has(key);
    if (isEdited) await this.#passBarrier(key);
    const awaited = isEdited ? [] : this.#outdatedHolders(key);
    // Health is withheld along with the status, unless all the placements that it waits for are failing to plan.
    if (awaited.length === 0 || !awaited.every((each) => plans.failure(each))) healthChecks.clear();
    this.#waitFor(awaited, key);
    return awaited.length === 0 ? { afterMs: 0 } : undefined;
  }

  #publish(key: string, healthChecks: ReadonlyMap<Copy, HealthCheck | undefined>): void {
    for (const [{ report, plan, member }, healthCheck] of healthChecks) {
      if (!report || !healthCheck || report.shared.healthCheck === healthCheck) continue;
      member.setHealthCheck(plan.key, key, report, healthCheck);
      this.#options.fleet.placementReported.emit({ member, placement: plan.key });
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
      this.faultChanged.emit(plan.key);
    }
  }
}
