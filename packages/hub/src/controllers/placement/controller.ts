import { groupKindOfKey, objectKey, type Placement } from '@skein/common';
import { isApiError, jsonEqual, messageOf, nameKey, WorkQueue, type KubeObject, type Outcome } from '@skein/kube';
import { isAffected, mayLack } from '../../decide/select/affected.ts';
import { DependencyReader } from '../../decide/select/dependency-reader.ts';
import { HOOK_RETRY_MS, HookMemo } from '../../decide/select/hook-memo.ts';
import { ReferenceReader } from '../../decide/select/reference-reader.ts';
import type { Manifest } from '../../model/manifest.ts';
import { awaitsMembers, type Plan, type Plans } from '../../model/plan.ts';
import type { Context } from '../../state/context.ts';
import { History } from '../../state/revisions/history.ts';
import { deleteRecords, hasFinalizer, isDeletedWithItsKind, setFinalizer } from './finalizer.ts';
import { makePlan } from './make-plan.ts';
import { catchUpWith, refreshSelection } from './revise.ts';
import type { PlacementState } from './state.ts';

/** Records whose placement is missing are kept this long, since a restore may bring it after them. */
const STRAY_RECORD_MS = 10 * 60_000;

export interface PlacementEvents {
  /** `plan` is undefined once the placement is gone. */
  onPlan(key: string, plan: Plan | undefined, before: Plan | undefined): void;
  onFailure(key: string): void;
  /** Resolves when the stages that follow have nothing more to write for this plan. */
  whenRecorded(plan: Plan): Promise<void>;
}

/** Turns each Placement and ClusterPlacement into a plan. */
export class PlacementController implements Plans {
  readonly #context: Context;
  readonly #events: PlacementEvents;
  readonly #states = new Map<string, PlacementState>();
  readonly #straySince = new Map<string, number>();
  readonly #queue: WorkQueue;
  #clusterChanges = 0;

  constructor(context: Context, events: PlacementEvents, restMs: (tookMs: number) => number) {
    this.#context = context;
    this.#events = events;
    this.#queue = new WorkQueue({
      name: 'placement',
      reconcile: (key) => this.#reconcile(key),
      concurrency: 16,
      maxDelayMs: 5000,
      restMs,
      log: context.log,
    });
  }

  get(key: string): Plan | undefined {
    return this.#states.get(key)?.plan;
  }

  all(): Plan[] {
    return [...this.#states.values()].flatMap(({ plan }) => plan ?? []);
  }

  isStale(key: string): boolean {
    const state = this.#states.get(key);
    if (!state?.plan || state.dirty || state.selecting || state.plan.selection !== state.selected?.selection)
      return true;
    return this.isOutdated(key);
  }

  isOutdated(key: string): boolean {
    const state = this.#states.get(key);
    const [planned, stored] = [state?.plan?.placement.metadata, this.#context.stores.placement(key)?.metadata];
    return (
      state?.clusterChanges !== this.#clusterChanges ||
      planned?.uid !== stored?.uid ||
      planned?.generation !== stored?.generation
    );
  }

  maySelect(key: string, object: string): boolean {
    const { selected, dirty, selecting } = this.#states.get(key) ?? {};
    const { stores, index } = this.#context;
    if (selected?.selection.manifests.has(object)) return true;
    if (index.knownAbsent(object)) return false;
    if (!selected || dirty || selecting || mayLack(selected.selection, object)) return true;
    const [selectedFor, stored] = [selected.placement.metadata, stores.placement(key)?.metadata];
    return selectedFor.uid !== stored?.uid || selectedFor.generation !== stored?.generation;
  }

  /** For when a cluster's labels or spec have changed, or it has come or gone. */
  clustersChanged(): void {
    this.#clusterChanges++;
    for (const { metadata } of this.#context.stores.allPlacements()) this.replan(nameKey(metadata));
  }

  failure(key: string): string | undefined {
    return this.#states.get(key)?.failure;
  }

  replan(key: string): void {
    this.#queue.add(key);
  }

  reselect(key: string): void {
    const state = this.#states.get(key);
    if (state) Object.assign(state, { dirty: true, edited: undefined });
    this.replan(key);
  }

  /** For when a member has reported something about this placement. */
  memberChanged(key: string): void {
    const plan = this.get(key);
    if (plan && awaitsMembers(plan)) this.replan(key);
  }

  /** Whether the placement's plan needs this snapshot. */
  uses(key: string, snapshotName: string): boolean {
    const plan = this.get(key);
    return (
      plan?.latest?.metadata.name === snapshotName ||
      (plan?.targets.values().some(({ spec }) => spec.snapshotName === snapshotName) ?? false)
    );
  }

  /** Returns whether the change matters to any placement. */
  objectChanged(current: KubeObject | undefined, previous: KubeObject | undefined): boolean {
    const { index, stores } = this.#context;
    const object = current ?? previous;
    if (!object) return false;
    const manifest = (): Manifest | undefined => current && index.manifest(current);
    let matters = false;
    for (const placement of stores.placementsReaching(object.metadata.namespace)) {
      const key = nameKey(placement.metadata);
      const state = this.#states.get(key);
      if (!state) continue;
      const affected =
        state.selected !== undefined && isAffected(state.selected.selection, placement, object, manifest);
      // A selection that is under way may have read the object before this change.
      if (
        state.selecting ||
        !state.selected ||
        state.selected.placement.metadata.generation !== placement.metadata.generation
      )
        this.reselect(key);
      else if (affected) {
        state.dirty = true;
        state.edited?.add(objectKey(object));
        this.replan(key);
      }
      matters ||= affected;
    }
    return matters;
  }

  /** Forgets the interpreter's answers about one `group/Kind`. */
  interpretersChanged(groupKind: string): void {
    for (const [key, state] of this.#states) {
      const { objects, types } = state.selected?.selection ?? {};
      const own = [...(objects?.values() ?? [])].filter(({ source }) => groupKindOfKey(source.key) === groupKind);
      state.hooks.forget(groupKind);
      state.dependencies.forget();
      state.references.forget();
      for (const selected of own) Object.assign(selected, { dependencies: undefined, division: undefined });
      if (own.length > 0 || types?.has(groupKind) || state.selecting) this.reselect(key);
    }
  }

  stop(): Promise<void> {
    return this.#queue.stop();
  }

  async #reconcile(key: string): Promise<Outcome> {
    const { stores, client } = this.#context;
    const cache = stores.cacheOf(key);
    const placement = stores.placement(key);
    if (this.#states.get(key)?.uid !== placement?.metadata.uid) this.#forget(key);
    if (!placement) return this.#collectStrays(key);
    this.#straySince.delete(key);

    const deleting = placement.metadata.deletionTimestamp !== undefined;
    const withdrawing = this.get(key)?.placement.metadata.deletionTimestamp !== undefined;
    if (
      deleting &&
      (!hasFinalizer(placement) || (!withdrawing && (await isDeletedWithItsKind(client, cache.resource, placement))))
    )
      return this.#finish(key);

    const state = this.#stateOf(placement);
    try {
      return await this.#plan(state, hasFinalizer(placement) ? placement : await setFinalizer(cache, placement, true));
    } catch (error) {
      // A lost race is retried at once, and says nothing about the placement.
      if (!isApiError(error, 409)) state.failure = messageOf(error);
      if (state.failure) this.#events.onFailure(key);
      throw error;
    }
  }

  async #plan(state: PlacementState, placement: Placement): Promise<Outcome> {
    const key = nameKey(placement.metadata);
    const before = state.plan;
    // Hooks that failed are asked again, at most once in HOOK_RETRY_MS.
    if (before?.selection.faults.some(({ reason }) => reason === 'InterpreterFailed')) state.dirty = true;
    state.hooks.beginPass();
    if (!(await refreshSelection(this.#context, state, placement)) || !state.selected) return undefined;
    const planned = before?.placement.metadata.generation ?? placement.status?.observedGeneration;
    if (planned !== placement.metadata.generation && !placement.metadata.deletionTimestamp) {
      await catchUpWith(this.#context, placement, state.selected.selection);
      if (!(await refreshSelection(this.#context, state, placement))) return undefined;
    }
    const clusterChanges = this.#clusterChanges;
    const { plan, wakeAtMs } = await makePlan(this.#context, state, placement, state.selected.selection);
    state.plan = plan;
    state.clusterChanges = clusterChanges;
    delete state.failure;
    this.#events.onPlan(key, plan, before);

    if (placement.metadata.deletionTimestamp && plan.targets.size === 0) {
      await this.#events.whenRecorded(plan);
      return this.#finish(key);
    }
    // Each step of a rollout or a move is judged against the plan before it.
    const moved = plan.targets
      .values()
      .some(({ cluster, spec }) => !jsonEqual(spec, before?.targets.get(cluster)?.spec));
    if (moved && (plan.rollout ?? awaitsMembers(plan))) this.replan(key);
    const hookFails = [plan.selection, ...plan.targets.values()].some(({ faults }) =>
      faults.some(({ reason }) => reason === 'InterpreterFailed'),
    );
    const afterMs = Math.min(wakeAtMs - Date.now(), hookFails ? HOOK_RETRY_MS : Infinity);
    return afterMs < Infinity ? { afterMs } : undefined;
  }

  #stateOf(placement: Placement): PlacementState {
    const key = nameKey(placement.metadata);
    const { stores, shards, digester, interpreter } = this.#context;
    const known = this.#states.get(key);
    if (known) return known;
    const hooks = new HookMemo(interpreter, () => this.reselect(key));
    const dependencies = new DependencyReader(interpreter, hooks, Boolean(placement.metadata.namespace));
    const state = {
      uid: placement.metadata.uid,
      history: new History(placement, { snapshots: stores.snapshots, shards, digester }),
      hooks,
      dependencies,
      references: new ReferenceReader(dependencies),
      dirty: true,
      selecting: false,
    };
    this.#states.set(key, state);
    return state;
  }

  /** Lets a deleted placement go. */
  async #finish(key: string): Promise<void> {
    const { stores } = this.#context;
    this.#forget(key);
    await deleteRecords(stores, key);
    const placement = stores.placement(key);
    if (placement?.metadata.deletionTimestamp && hasFinalizer(placement))
      await setFinalizer(stores.cacheOf(key), placement, false);
  }

  #forget(key: string): void {
    const before = this.get(key);
    this.#states.delete(key);
    this.#context.index.release(key);
    this.#events.onPlan(key, undefined, before);
  }

  async #collectStrays(key: string): Promise<Outcome> {
    const { stores } = this.#context;
    const records = [stores.bindings, stores.works, stores.snapshots].flatMap((cache): KubeObject[] =>
      cache.indexed(key),
    );
    const since = this.#straySince.get(key) ?? Date.now();
    const afterMs = since + STRAY_RECORD_MS - Date.now();
    this.#straySince.set(key, since);
    if (records.length > 0 && afterMs > 0 && !records.some(({ metadata }) => metadata.deletionTimestamp))
      return { afterMs };
    await deleteRecords(stores, key);
    this.#straySince.delete(key);
    return undefined;
  }
}
