import { create } from '@bufbuild/protobuf';
import {
  CheckReportSchema,
  CheckResult_State as State,
  CheckResultSchema,
  MAX_CHECKS,
  type Check,
  type CheckReport,
  type CheckResult,
  type Checks,
} from '@skein/common';
import { jsonEqual, messageOf, sleep, Topic } from '@skein/kube';
import pLimit, { type LimitFunction } from 'p-limit';
import { metrics } from '../metrics/metrics.ts';
import { delayOf, evaluate, type CheckContext } from './evaluate.ts';
import { queryPrometheus, type PrometheusOptions } from './prometheus.ts';
import { prepareQuery, type Query } from './promql.ts';

/** What a namespaced Placement's queries may read. */
export const TENANT_ACCESS = ['none', 'namespace', 'all'] as const;
export type TenantAccess = (typeof TENANT_ACCESS)[number];

const MAX_PARALLEL_QUERIES = 4;
/** A query takes up its place for at least this long, which bounds the rate. */
const MIN_QUERY_MS = 100;
const LONGEST_SLEEP_MS = 3_600_000;

export interface CheckOptions {
  prometheus?: PrometheusOptions | undefined;
  tenantAccess?: TenantAccess | undefined;
}

interface Round {
  report: CheckReport;
  ended: AbortController;
  /** The hub has asked for it on the present stream. */
  asked: boolean;
}

/** Empty for a ClusterPlacement. */
function namespaceOf(placement: string): string {
  return placement.slice(0, placement.indexOf('/'));
}

/** Runs each placement's round of checks, also while the hub is away, so that a soak has no gap. */
export class CheckRunner {
  readonly reported = new Topic<CheckReport>();
  readonly #options: CheckOptions;
  readonly #rounds = new Map<string, Round>();
  readonly #places = pLimit(MAX_PARALLEL_QUERIES);
  /** By namespace. Each has one query under way, so that none can crowd the others out. */
  readonly #turns = new Map<string, LimitFunction>();

  constructor(options: CheckOptions) {
    this.#options = options;
  }

  /** The reports for a new stream, on which the hub must ask for each round again. */
  beginStream(): CheckReport[] {
    for (const round of this.#rounds.values()) round.asked = false;
    return [...this.#rounds.values()].map(({ report }) => report);
  }

  receive(message: Checks): void {
    const { placement, round: id, revision, stage, checks } = message;
    const known = this.#rounds.get(placement);
    if (known?.report.round === id) return void (known.asked = true);
    this.#end(placement);
    if (id === '') return;
    const report = create(CheckReportSchema, { placement, round: id, revision, stage });
    const round = { report, ended: new AbortController(), asked: true };
    this.#rounds.set(placement, round);
    report.results = checks.slice(0, MAX_CHECKS).map((check) => this.#start(round, message, check));
    this.reported.emit(report);
  }

  /** The hub has sent all that it wants. */
  endUnasked(): void {
    for (const [placement, { asked }] of this.#rounds) if (!asked) this.#end(placement);
  }

  setRoster(placements: readonly string[]): void {
    for (const placement of this.#rounds.keys()) if (!placements.includes(placement)) this.#end(placement);
  }

  stop(): void {
    this.setRoster([]);
  }

  #end(placement: string): void {
    this.#rounds.get(placement)?.ended.abort();
    this.#rounds.delete(placement);
  }

  #prepare({ placement, variables }: Checks, { promql }: Check): [PrometheusOptions, Query] {
    const { prometheus, tenantAccess = 'namespace' } = this.#options;
    const tenant = namespaceOf(placement);
    if (!prometheus) throw new Error('its agent has no Prometheus; start it with --prometheus-url');
    if (tenant && tenantAccess === 'none')
      throw new Error("its agent runs no Placement's checks, since --prometheus-tenant-access is none");
    return [
      prometheus,
      prepareQuery(promql, { variables, namespace: tenant && tenantAccess !== 'all' ? tenant : undefined }),
    ];
  }

  /** Returns the check's result, which is kept up to date in place. */
  #start(round: Round, message: Checks, check: Check): CheckResult {
    const { name } = check;
    try {
      const [prometheus, query] = this.#prepare(message, check);
      const delayMs = delayOf(check, query);
      const waits = `its first query comes ${delayMs / 1000} s into the soak`;
      const result = create(CheckResultSchema, { name, state: State.PENDING, message: waits, delayMs });
      void this.#follow(round, result, evaluate(check, query, message.soakMs, this.#contextOf(round, prometheus)));
      return result;
    } catch (error) {
      return create(CheckResultSchema, { name, state: State.UNKNOWN, message: messageOf(error) });
    }
  }

  async #follow({ report, ended }: Round, result: CheckResult, verdicts: ReturnType<typeof evaluate>): Promise<void> {
    for await (const { state, value, message } of verdicts) {
      if (ended.signal.aborted) return;
      metrics().checks.inc({
        result: state === State.FAILED ? 'failed' : state === State.UNKNOWN ? 'unknown' : 'passed',
      });
      if (jsonEqual([state, String(value), message], [result.state, String(result.value), result.message])) continue;
      Object.assign(result, { state, value, message });
      this.reported.emit(report);
    }
  }

  #contextOf({ report, ended: { signal } }: Round, prometheus: PrometheusOptions): CheckContext {
    const startedMs = performance.now();
    const elapsedMs = (): number => performance.now() - startedMs;
    const ask = async (query: string): Promise<number[]> => {
      signal.throwIfAborted();
      const rest = sleep(MIN_QUERY_MS);
      return queryPrometheus(prometheus, query).finally(() => rest);
    };
    return {
      elapsedMs,
      ask: (query) => this.#inTurn(namespaceOf(report.placement), () => ask(query)),
      async sleepUntil(dueMs) {
        while (elapsedMs() < dueMs && !signal.aborted)
          await sleep(Math.min(dueMs - elapsedMs(), LONGEST_SLEEP_MS), signal);
        return !signal.aborted;
      },
    };
  }

  #inTurn<T>(namespace: string, task: () => Promise<T>): Promise<T> {
    const turn = this.#turns.get(namespace) ?? pLimit(1);
    this.#turns.set(namespace, turn);
    return turn(() => this.#places(task));
  }
}
