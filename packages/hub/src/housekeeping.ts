import { compareText, parseShards } from '@skein/common';
import { WorkQueue, type EventRecorder, type Outcome } from '@skein/kube';
import { recordCluster } from './fleet/cluster-status.ts';
import type { Context } from './placement/context.ts';
import type { Plan } from './placement/plan.ts';
import { recordTypes } from './types/resource-types.ts';

export interface HousekeepingOptions {
  context: Context;
  plans: () => Plan[];
  events: EventRecorder;
  shardGraceMs: number;
}

/** The writes that belong to no one placement: MemberCluster status, ResourceTypes, and collecting shards. */
export class Housekeeping {
  readonly #options: HousekeepingOptions;
  readonly #clusters: WorkQueue;
  readonly #chores: WorkQueue;

  constructor(options: HousekeepingOptions) {
    const { log } = options.context;
    this.#options = options;
    this.#clusters = new WorkQueue({
      name: 'cluster',
      reconcile: (name) => this.#recordCluster(name),
      concurrency: 8,
      maxDelayMs: 5000,
      restMs: () => 200,
      log,
    });
    this.#chores = new WorkQueue({
      name: 'housekeeping',
      reconcile: (name) => (name === 'types' ? this.#recordTypes() : this.#collectShards()),
      concurrency: 2,
      maxDelayMs: 5000,
      restMs: (tookMs) => Math.min(200 + 20 * tookMs, 5000),
      log,
    });
    this.#chores.add('types');
    this.#chores.add('shards');
  }

  checkCluster(name: string): void {
    this.#clusters.add(name);
  }

  checkTypes(): void {
    this.#chores.add('types');
  }

  async stop(): Promise<void> {
    await Promise.all([this.#clusters.stop(), this.#chores.stop()]);
  }

  async #recordCluster(name: string): Promise<void> {
    const { context, events } = this.#options;
    const member = context.fleet.get(name);
    if (member) await recordCluster(context.stores.clusters, member, events);
  }

  async #recordTypes(): Promise<void> {
    const { stores, index, fleet } = this.#options.context;
    const plans = this.#options.plans();
    const members = fleet.all().sort((a, b) => compareText(a.name, b.name));
    const partial = plans.length < stores.allPlacements().length;
    if (index.discovery) await recordTypes(stores.types, { plans, partial, discovery: index.discovery, members });
  }

  async #collectShards(): Promise<Outcome> {
    const { context, shardGraceMs } = this.#options;
    const { stores, shards } = context;
    const named = stores.snapshots.all().flatMap(({ spec }) => parseShards(spec.shards).map(({ name }) => name));
    await shards.collect(new Set([...named, ...stores.works.all().map(({ spec }) => spec.shard)]), shardGraceMs);
    return { afterMs: Math.min(shardGraceMs / 2, 60_000) };
  }
}
