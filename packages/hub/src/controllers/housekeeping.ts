import { compareText } from '@skein/common';
import { WorkQueue, type EventRecorder, type Outcome } from '@skein/kube';
import type { Plan } from '../model/plan.ts';
import { storedBytes } from '../runtime/metrics.ts';
import type { Context } from '../state/context.ts';
import { Collector, type HistoryLimits } from './history/collector.ts';
import { recordCluster } from './status/cluster-status.ts';
import { recordTypes } from './status/resource-types.ts';

/** Collecting trails a change by this much, which leaves the processor to the change. */
const COLLECT_AFTER_MS = 1000;

export interface HousekeepingOptions {
  context: Context;
  plans: () => Plan[];
  events: EventRecorder;
  planOf: (key: string) => Plan | undefined;
  limits: HistoryLimits;
}

/** The writes that belong to no one placement: MemberCluster status, ResourceTypes, and collecting history. */
export class Housekeeping {
  readonly #options: HousekeepingOptions;
  readonly #clusters: WorkQueue;
  readonly #chores: WorkQueue;
  readonly #collector: Collector;

  constructor(options: HousekeepingOptions) {
    const { log } = options.context;
    this.#options = options;
    this.#collector = new Collector(options.context, options.planOf, options.limits);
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

  /** For when something has been stored, or is no longer in use. */
  checkHistory(): void {
    this.#chores.addAfter('shards', COLLECT_AFTER_MS);
  }

  async stop(): Promise<void> {
    await Promise.all([this.#clusters.stop(), this.#chores.stop()]);
    storedBytes().reset();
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
    await this.#collector.collect();
    return { afterMs: Math.min(Math.max(this.#options.limits.shardGraceMs / 2, COLLECT_AFTER_MS), 60_000) };
  }
}
