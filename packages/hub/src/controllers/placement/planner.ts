import { randomBytes } from 'node:crypto';
import type { Placement, PlacementBinding } from '@skein/common';
import { nameKey, NAMESPACES, type KubeClient } from '@skein/kube';
import type { PlanInputs } from '../../decide/plan/inputs.ts';
import { plan } from '../../decide/plan/plan.ts';
import { DependencyMemo } from '../../decide/select/dependency-reader.ts';
import type { Digester } from '../../model/digester.ts';
import { mustStoreFirst, roleOf, type Plan } from '../../model/plan.ts';
import type { Shard } from '../../model/shard.ts';
import { peakUsage } from '../../model/tenancy.ts';
import type { Fleet } from '../../state/fleet.ts';
import { HookCaller } from '../../state/hook-caller.ts';
import type { Kinds } from '../../state/interpreters/kinds.ts';
import type { HubObjects } from '../../state/objects/hub-objects.ts';
import type { Plans } from '../../state/plans.ts';
import type { ReadBarrier } from '../../state/read-barrier.ts';
import type { RemovalPolicies } from '../../state/removal-policies.ts';
import type { SnapshotStore } from '../../state/revisions/snapshot-store.ts';
import type { Stores } from '../../state/stores.ts';
import type { Tenants } from '../../state/tenants.ts';
import { storePlan } from './store-plan.ts';

export interface PlannerOptions {
  client: KubeClient;
  digester: Digester;
  stores: Stores;
  snapshots: SnapshotStore;
  objects: HubObjects;
  kinds: Kinds;
  fleet: Fleet;
  plans: Plans;
  policies: RemovalPolicies;
  tenants: Tenants;
  barrier: ReadBarrier;
}

/** Gathers the inputs of one placement's `plan`, fetches what it needs, and stores and publishes the result. */
export class Planner {
  readonly uid: string | undefined;
  /** After a pass that waits for agents' estimates: when it waits no more. */
  waitsUntilMs: number | undefined;
  readonly #key: string;
  readonly #options: PlannerOptions;
  readonly #hooks: HookCaller;
  /** Shards that have been read for a plan that is still to be published. */
  readonly #shards = new Map<string, Shard | undefined>();
  #memo = new DependencyMemo();
  /** The latest snapshot before this leader's first plan. */
  #inherited: { name: string | undefined } | undefined;
  #madeSnapshot: string | undefined;

  constructor({ metadata }: Placement, options: PlannerOptions) {
    const key = nameKey(metadata);
    this.uid = metadata.uid;
    this.#key = key;
    this.#options = options;
    this.#hooks = new HookCaller(options.kinds.interpreter, () => options.plans.selectAgain(key));
  }

  kindChanged(groupKind: string): void {
    this.#hooks.forget(groupKind);
    // The memo also covers earlier revisions, which may have objects of this kind although the draft has none.
    this.#memo = new DependencyMemo();
  }

  /** Publishes the next plan and returns it. `undefined` while a first list or an estimate is due, whose arrival starts another pass. */
  async run(placement: Placement): Promise<Plan | undefined> {
    const { objects, plans, snapshots, barrier } = this.#options;
    const key = this.#key;
    this.waitsUntilMs = undefined;
    await this.#completeRevisions(placement);
    this.#hooks.beginPass();
    for (const [name, shard] of this.#shards) if (!shard) this.#shards.delete(name);
    // A selection with a failed hook is made again, so that it takes up a better answer.
    if (plans.get(key)?.selection.faults.some(({ reason }) => reason === 'InterpreterFailed')) plans.discardDraft(key);
    const deleted = await this.#deletedBindings(placement);

    for (let caughtUp = false; ;) {
      const inputs = this.#inputs(placement, deleted, caughtUp);
      if (!inputs) return undefined;
      const { plan: decided, needs, draft, typesRead, answersUsed, awaited } = plan(inputs);
      this.#hooks.noteUsed(answersUsed);
      if (typesRead) objects.watches.use(key, typesRead);
      if (draft) plans.setDraft(key, draft);
      else if (typesRead) plans.discardDraft(key);
      if (decided) return this.#publish(decided, inputs.stored.bindings, deleted);
      if (awaited) this.#options.fleet.inquiries.ask(key, awaited.questions);
      this.waitsUntilMs = awaited?.untilMs;
      if (!needs) return undefined;
      const [loaded] = await Promise.all([
        snapshots.load(key, needs.shards),
        this.#hooks.call(needs.hooks),
        needs.caches && barrier.wait(needs.caches),
      ]);
      for (const entry of loaded) this.#shards.set(...entry);
      caughtUp ||= needs.caches !== undefined;
    }
  }

  /** Agents may hold a revision that is only announced, so a plan must start from it. */
  async #completeRevisions({ metadata }: Placement): Promise<void> {
    const { snapshots } = this.#options;
    await snapshots.complete(this.#key).catch((error: unknown) => {
      // A namespace that is being deleted refuses new snapshots, and a withdrawal is valid for every revision.
      if (!metadata.deletionTimestamp) throw error;
    });
    this.#inherited ??= {
      name: snapshots.sealed(this.#key).find(({ spec }) => spec.placementUid === this.uid)?.metadata.name,
    };
  }

  /**
   * Deleting a binding removes nothing from its cluster: a chosen one is made again, and any other is given up. Only
   * while its namespace or placement is being deleted does it stay, to finish the withdrawal.
   */
  async #deletedBindings({ metadata: { namespace, deletionTimestamp } }: Placement): Promise<PlacementBinding[]> {
    const { client, stores } = this.#options;
    const deleted = [...stores.bindingsOf(this.#key).values()].filter(({ metadata }) => metadata.deletionTimestamp);
    if (deletionTimestamp || deleted.length === 0) return [];
    const home = namespace ? await client.get(NAMESPACES, { name: namespace }) : undefined;
    return home?.metadata.deletionTimestamp ? [] : deleted;
  }

  /** `undefined` until discovery has answered. */
  #inputs(placement: Placement, deleted: readonly PlacementBinding[], caughtUp: boolean): PlanInputs | undefined {
    const { stores, snapshots, plans, fleet, kinds, tenants, digester } = this.#options;
    const key = this.#key;
    const objects = this.#options.objects.source();
    if (!objects) return undefined;
    const { last, draft, changes } = plans.startingPoint(key);
    const bindings = stores.bindingsOf(key);
    for (const { spec } of deleted) if (roleOf(spec) !== 'Chosen') bindings.delete(spec.clusterName);
    const sealed = snapshots.sealed(key);
    return {
      placement,
      nowMs: Date.now(),
      nonce: randomBytes(6).toString('hex'),
      objects,
      clusters: new Map(stores.clusters.all().map((cluster) => [cluster.metadata.name, cluster])),
      stored: {
        snapshots: sealed.filter(({ spec }) => spec.placementUid === this.uid),
        highestRevision: sealed[0]?.spec.revision ?? 0,
        inheritedSnapshot: this.#inherited?.name,
        madeSnapshot: this.#madeSnapshot,
        bindings,
        works: last ? [] : stores.works.indexed(key).filter((work) => digester.isSealed(work)),
        frozen: stores.intents.read('frozen', key),
        once: stores.intents.read('once', key),
        replacements: stores.intents.read('api-services', ''),
        capacity: stores.intents.read('capacity', key),
        runs: stores.intents.read('runs', key),
        parts: stores.intents.read('parts', key),
        shares: stores.intents.read('shares', key),
        references: stores.intents.read('references', key),
      },
      hasRollout: (other) => stores.placement(other)?.spec.rollout !== undefined,
      others: {
        placement: (other) => stores.placement(other),
        plan: (other) => plans.get(other),
        mayName: (namespace) => (namespace ? stores.placements.indexed(namespace) : stores.allPlacements()),
      },
      members: fleet,
      tenancy: tenants.inputsFor(placement),
      last,
      draft,
      changes,
      shards: this.#shards,
      answers: this.#hooks.answers,
      caughtUp,
      kinds: kinds.interpreter,
      digester,
      memo: this.#memo,
    };
  }

  async #publish(
    decided: Plan,
    read: ReadonlyMap<string, PlacementBinding>,
    deleted: readonly PlacementBinding[],
  ): Promise<Plan> {
    const { plans, policies, snapshots, tenants } = this.#options;
    const { clusterEdits } = plans;
    const inUse = decided.held.revisions.values().map(({ snapshot }) => snapshot);
    tenants.notePlanned(this.#key, peakUsage([decided.latest, ...inUse]));
    let announced = false;
    if (decided.revised && decided.latest) {
      // A binding that is stored first names the snapshot, which the plugin must then be able to read.
      const mayAnnounce = !decided.targets.values().some((target) => mustStoreFirst(read.get(target.cluster), target));
      // A write that reports failure may still have been stored. Until this one succeeds, the next revision starts a
      // new timeline.
      this.#madeSnapshot = undefined;
      announced = await snapshots.create(this.#key, decided.latest, decided.held, mayAnnounce && !decided.rollout);
      this.#madeSnapshot = decided.latest.metadata.name;
    }
    // Once one member acts on an annotation or a deletion, a new leader must tell the others the same.
    const selections = [decided.selection, plans.get(this.#key)?.selection];
    await policies.storeFor((key) => selections.some((selection) => selection?.manifests.has(key)));
    await storePlan(this.#options, decided, { read, deleted });
    this.#shards.clear();
    this.#options.fleet.inquiries.ask(this.#key, decided.capacity?.questions);
    if (announced) snapshots.completeSoon(this.#key, () => plans.outdated.emit(this.#key));
    plans.publish(decided, clusterEdits);
    return decided;
  }
}
