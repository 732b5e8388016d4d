import { parseObjectKey } from '@skein/common';
import { backoffMs, ignoreCodes, jsonEqual, PODS, resourcePath, sleep, WorkQueue } from '@skein/kube';
import type { KubeClient, KubeObject, Log, Outcome } from '@skein/kube';
import type { Inventory } from '../inventory/inventory.ts';
import type { Entry } from '../inventory/model.ts';
import { ITSELF, worstPods } from './pod-problems.ts';

/** The wait before the first list of pods. Most workloads are ready by then, and need none. */
const FIRST_LOOK_MS = 2000;
const LONGEST_WAIT_MS = 60_000;
/** The least time between two lists of pods, however many workloads fail. */
const PACE_MS = 250;
const PODS_READ = 100;

/** Finds the failing pods of workloads that are not ready, by occasional bounded lists. */
export class PodInspector {
  readonly #client: KubeClient;
  readonly #inventory: Inventory;
  readonly #queue: WorkQueue;
  readonly #looks = new Map<string, number>();

  constructor(client: KubeClient, inventory: Inventory, log: Log) {
    this.#client = client;
    this.#inventory = inventory;
    this.#queue = new WorkQueue({ name: 'pods', reconcile: (key) => this.#look(key), baseDelayMs: 5000, log });
  }

  /** Called with each new view of an object. */
  consider(entry: Entry, statusChanged: boolean): void {
    if (entry.live?.unready === undefined) entry.pods = undefined;
    else if (statusChanged) {
      this.#looks.delete(entry.key);
      this.#queue.addAfter(entry.key, FIRST_LOOK_MS);
    }
  }

  stop(): void {
    void this.#queue.stop();
  }

  async #look(key: string): Promise<Outcome> {
    const entry = this.#inventory.entries.get(key);
    const selector = entry?.live?.unready;
    if (!entry || selector === undefined) return void this.#looks.delete(key);
    const { namespace, name } = parseObjectKey(key);
    const which = selector === ITSELF ? { fieldSelector: `metadata.name=${name}` } : { labelSelector: selector };
    const list = await this.#client
      .request<{ items?: KubeObject[] }>('GET', resourcePath(PODS, { namespace }), {
        query: { ...which, limit: PODS_READ },
      })
      .catch(ignoreCodes(403));
    const pods = worstPods(list?.items ?? []);
    if (entry.live?.unready !== undefined && !jsonEqual(pods, entry.pods ?? [])) {
      entry.pods = pods;
      this.#inventory.reportChanged.emit(key);
    }
    const looks = (this.#looks.get(key) ?? 0) + 1;
    this.#looks.set(key, looks);
    await sleep(PACE_MS);
    return { afterMs: list ? backoffMs(looks, FIRST_LOOK_MS, LONGEST_WAIT_MS) : LONGEST_WAIT_MS * 5 };
  }
}
