import { groupKindOfKey, objectKey, type Placement } from '@skein/common';
import { nameKey, Topic } from '@skein/kube';
import { editMatters } from '../decide/schedule/cluster-edit.ts';
import { isAffected, mayLack } from '../decide/select/affected.ts';
import { couldHold } from '../decide/select/could-hold.ts';
import { ClusterIndex } from '../model/cluster-index.ts';
import type { Manifest } from '../model/manifest.ts';
import type { Plan, PublishedPlans } from '../model/plan.ts';
import type { Draft, DraftChanges } from '../model/selection.ts';
import type { ObjectChange } from './cache/change.ts';
import type { Kinds } from './interpreters/kinds.ts';
import type { HubObjects } from './objects/hub-objects.ts';
import type { Stores } from './stores.ts';

/** `plan` is undefined once the placement is gone. */
export interface PlanChange {
  key: string;
  plan: Plan | undefined;
  before: Plan | undefined;
}

interface Entry {
  draft?: Draft;
  /** Unset while nothing has changed since the draft. */
  changes?: (DraftChanges & { edited: Set<string>; reinterpreted: Set<string> }) | undefined;
  plan?: Plan;
  /** How many edits to clusters the plan knows of. */
  clusterEdits?: number;
  /** That count at the last edit which could change the plan. */
  mustKnowEdits?: number;
  failure?: string | undefined;
}

export interface PlansOptions {
  stores: Stores;
  objects: HubObjects;
  kinds: Kinds;
}

/** Each placement's last draft and published plan, and what has changed since. All of it can be worked out again. */
export class Plans implements PublishedPlans {
  readonly published = new Topic<PlanChange>();
  /** No plan could be made or stored for this placement. It may have a new draft all the same. */
  readonly failed = new Topic<string>();
  /** An object, a type or a cluster that this placement's plan rests on has changed. */
  readonly outdated = new Topic<string>();
  /** A user has changed an object that some placement selects, or now would. Emits its namespace, or an empty one. */
  readonly objectEdited = new Topic<string>();
  readonly #options: PlansOptions;
  readonly #entries = new Map<string, Entry>();
  readonly #byCluster = new ClusterIndex();
  #all: readonly Plan[] | undefined;
  #clusterEdits = 0;

  constructor(options: PlansOptions) {
    const { stores, objects, kinds } = options;
    const allKeys = (): string[] => stores.allPlacements().map(({ metadata }) => nameKey(metadata));
    this.#options = options;
    objects.watches.objectChanged.listen((change) => this.#objectChanged(change));
    objects.watches.typesChanged.listen((keys) => {
      for (const key of keys ?? allKeys()) this.selectAgain(key);
    });
    kinds.changed.listen((groupKind) => this.#kindChanged(groupKind));
    stores.clusterEdited.listen((edit) => {
      this.#clusterEdits++;
      for (const placement of stores.allPlacements()) {
        const key = nameKey(placement.metadata);
        const isBound = (cluster: string): boolean => this.on(cluster).has(key) || stores.boundOn(cluster).has(key);
        if (!editMatters(placement, edit, isBound)) continue;
        Object.assign(this.#entries.get(key) ?? {}, { mustKnowEdits: this.#clusterEdits });
        this.outdated.emit(key);
      }
    });
  }

  /** Counts up with each edit to any cluster. */
  get clusterEdits(): number {
    return this.#clusterEdits;
  }

  get(key: string): Plan | undefined {
    return this.#entries.get(key)?.plan;
  }

  all(): readonly Plan[] {
    return (this.#all ??= [...this.#entries.values()].flatMap(({ plan }) => plan ?? []));
  }

  /** The keys of the placements whose plan has a target for this cluster. */
  on(cluster: string): ReadonlySet<string> {
    return this.#byCluster.on(cluster);
  }

  failure(key: string): string | undefined {
    return this.#entries.get(key)?.failure;
  }

  isStale(key: string): boolean {
    const { plan, draft, changes } = this.#entries.get(key) ?? {};
    return !plan || changes !== undefined || plan.selection !== draft?.selection || this.isOutdated(key);
  }

  isOutdated(key: string): boolean {
    const { plan, clusterEdits = -1, mustKnowEdits = 0 } = this.#entries.get(key) ?? {};
    return clusterEdits < mustKnowEdits || !this.#isCurrent(key, plan?.placement);
  }

  maySelect(key: string, object: string): boolean {
    const { draft, changes, failure } = this.#entries.get(key) ?? {};
    if (draft?.selection.manifests.has(object)) return true;
    if (this.#options.objects.knownAbsent(object)) return false;
    // A fault may last, so it holds up only what the placement could have. The other doubts end with its next plan.
    if (draft && mayLack(draft.selection, object)) return this.#couldHold(key, object);
    const outdated = !draft || changes !== undefined || !this.#isCurrent(key, draft.placement);
    return outdated && (failure === undefined || this.#couldHold(key, object));
  }

  /** What the next plan starts from. */
  startingPoint(key: string): { last: Plan | undefined; draft: Draft | undefined; changes: DraftChanges | undefined } {
    const { plan, draft, changes } = this.#entries.get(key) ?? {};
    return { last: plan, draft, changes };
  }

  /** Begins to keep track of a placement. */
  open({ metadata }: Placement): void {
    const key = nameKey(metadata);
    this.#index(key, this.get(key), undefined);
    this.#entries.set(key, {});
  }

  /** Takes a draft that was made of the hub's objects as they are at this moment. */
  setDraft(key: string, draft: Draft): void {
    Object.assign(this.#entries.get(key) ?? {}, { draft, changes: undefined });
  }

  /** The next draft must look at every object. */
  discardDraft(key: string): void {
    const changes = this.#changesOf(key);
    if (changes) changes.all = true;
  }

  selectAgain(key: string): void {
    this.discardDraft(key);
    this.outdated.emit(key);
  }

  /** `clusterEdits` is the count when the plan was made. */
  publish(plan: Plan, clusterEdits: number): void {
    const before = this.get(plan.key);
    Object.assign(this.#entries.get(plan.key) ?? {}, { plan, clusterEdits, failure: undefined });
    this.#index(plan.key, before, this.get(plan.key));
    this.published.emit({ key: plan.key, plan, before });
  }

  fail(key: string, failure: string): void {
    Object.assign(this.#entries.get(key) ?? {}, { failure });
    this.failed.emit(key);
  }

  forget(key: string): void {
    const before = this.get(key);
    this.#entries.delete(key);
    this.#index(key, before, undefined);
    this.published.emit({ key, plan: undefined, before });
  }

  #index(key: string, before: Plan | undefined, plan: Plan | undefined): void {
    this.#all = undefined;
    for (const cluster of before?.targets.keys() ?? [])
      if (!plan?.targets.has(cluster)) this.#byCluster.delete(cluster, key);
    for (const cluster of plan?.targets.keys() ?? []) this.#byCluster.add(cluster, key);
  }

  #couldHold(key: string, object: string): boolean {
    const { stores, kinds } = this.#options;
    const [placement, objects] = [stores.placement(key), this.#options.objects.source()];
    const mayHaveDependencies = (groupKind: string): boolean => kinds.interpreter.mayHaveDependencies(groupKind);
    return !placement || !objects || couldHold({ placement, objects, mayHaveDependencies }, object);
  }

  #isCurrent(key: string, placement: Placement | undefined): boolean {
    const [seen, stored] = [placement?.metadata, this.#options.stores.placement(key)?.metadata];
    return seen?.uid === stored?.uid && seen?.generation === stored?.generation;
  }

  #changesOf(key: string): Entry['changes'] {
    const entry = this.#entries.get(key);
    return entry && (entry.changes ??= { all: false, edited: new Set(), reinterpreted: new Set() });
  }

  #objectChanged({ object, current }: ObjectChange): void {
    const { objects, stores } = this.#options;
    const manifest = (): Manifest | undefined => current && objects.manifest(current);
    let matters = false;
    for (const placement of stores.placementsReaching(object.metadata.namespace)) {
      const key = nameKey(placement.metadata);
      if (!this.#entries.has(key)) continue;
      const draft = this.#entries.get(key)?.draft;
      const affected = draft !== undefined && isAffected(draft.selection, placement, object, manifest);
      matters ||= affected;
      if (draft?.placement.metadata.generation !== placement.metadata.generation) this.selectAgain(key);
      else if (affected) {
        this.#changesOf(key)?.edited.add(objectKey(object));
        this.outdated.emit(key);
      }
    }
    if (matters) this.objectEdited.emit(object.metadata.namespace ?? '');
  }

  #kindChanged(groupKind: string): void {
    for (const [key, { draft, changes }] of this.#entries) {
      const { objects, types } = draft?.selection ?? {};
      const hasKind = types?.has(groupKind) || objects?.keys().some((each) => groupKindOfKey(each) === groupKind);
      if (!hasKind && !changes) continue;
      this.#changesOf(key)?.reinterpreted.add(groupKind);
      this.selectAgain(key);
    }
  }
}
