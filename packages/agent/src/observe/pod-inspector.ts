import { parseObjectKey } from '@skein/common';
import {
  backoffMs,
  CONFIG_MAPS,
  ignoreCodes,
  jsonEqual,
  PODS,
  resourcePath,
  SECRETS,
  sleep,
  WorkQueue,
} from '@skein/kube';
import type { KubeClient, KubeObject, Log, Outcome, ResourceRef } from '@skein/kube';
import type { Inventory } from '../inventory/inventory.ts';
import type { Entry } from '../inventory/model.ts';
import type { Live, UnreadyPods } from '../inventory/observed.ts';
import {
  graceEndsMs,
  isStuckCreating,
  requiredMounts,
  worstPods,
  type MountedObject,
  type PodFacts,
} from './pod-problems.ts';
import { isCurrentPod, newestReplicaSet } from './unready-pods.ts';

/** The wait before the first list of pods. Most workloads are ready by then, and need none. */
const FIRST_LOOK_MS = 2000;
const LONGEST_WAIT_MS = 60_000;
/** The least time between two lists of pods, however many workloads fail. */
const PACE_MS = 250;
const PODS_READ = 100;
const MOUNTS_READ = 20;

const REPLICA_SETS: ResourceRef = {
  apiVersion: 'apps/v1',
  kind: 'ReplicaSet',
  plural: 'replicasets',
  namespaced: true,
};

/** Whether both are views of one spec of one workload, with pods that are not ready. */
function isSameSpec(a: Live | undefined, b: Live | undefined): boolean {
  return a?.unready !== undefined && a.uid === b?.uid && a.unready.generation === b.unready?.generation;
}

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
  consider(entry: Entry, before: Live | undefined): void {
    const { live } = entry;
    // What was found of the pods says nothing about a later spec.
    if (!isSameSpec(live, before)) entry.pods = undefined;
    if (live?.unready && before?.observed !== live.observed) {
      this.#looks.delete(entry.key);
      this.#queue.addAfter(entry.key, FIRST_LOOK_MS);
    }
  }

  stop(): void {
    void this.#queue.stop();
  }

  async #look(key: string): Promise<Outcome> {
    const entry = this.#inventory.entries.get(key);
    const live = entry?.live;
    if (!entry || !live?.unready) return void this.#looks.delete(key);
    const list = await this.#client
      .request<{ items?: KubeObject[] }>('GET', resourcePath(PODS, { namespace: parseObjectKey(key).namespace }), {
        query: { ...live.unready.query, limit: PODS_READ },
      })
      .catch(ignoreCodes(403));
    const pods = list?.items ?? [];
    const problems = worstPods(pods, await this.#factsOf(key, live.uid, live.unready, pods));
    if (isSameSpec(entry.live, live) && !jsonEqual(problems, entry.pods ?? [])) {
      entry.pods = problems;
      this.#inventory.reportChanged.emit(key);
    }
    const looks = (this.#looks.get(key) ?? 0) + 1;
    this.#looks.set(key, looks);
    await sleep(PACE_MS);
    if (!list) return { afterMs: LONGEST_WAIT_MS * 5 };
    const gracesMs = pods.map((pod) => graceEndsMs(pod) - Date.now()).filter((leftMs) => leftMs > -PACE_MS * 2);
    const graceMs = Math.max(FIRST_LOOK_MS, Math.min(...gracesMs));
    return { afterMs: Math.min(graceMs, backoffMs(looks, FIRST_LOOK_MS, LONGEST_WAIT_MS)) };
  }

  /** Reads no more unless some pod would be failing. What the agent may not read makes no pod fail. */
  async #factsOf(key: string, uid: string, unready: UnreadyPods, pods: readonly KubeObject[]): Promise<PodFacts> {
    const { kind, namespace } = parseObjectKey(key);
    const nowMs = Date.now();
    const stuck = pods.filter((pod) => isStuckCreating(pod, nowMs));
    if (stuck.length === 0 && !worstPods(pods, { nowMs, isCurrent: () => true })[0]?.failing)
      return { nowMs, isCurrent: () => false };
    const replicaSets =
      kind === 'Deployment' &&
      (await this.#client
        .list(REPLICA_SETS, { namespace, ...unready.query, metadataOnly: true })
        .catch(ignoreCodes(403)));
    const ownerUid = replicaSets === false ? uid : newestReplicaSet(replicaSets ?? [], uid);
    const isCurrent = (pod: KubeObject): boolean => isCurrentPod(pod, unready, ownerUid);
    const sample = stuck.find(isCurrent);
    return { nowMs, isCurrent, missingMount: sample && (await this.#missingMount(sample)) };
  }

  async #missingMount(pod: KubeObject): Promise<MountedObject | undefined> {
    for (const mounted of requiredMounts(pod).slice(0, MOUNTS_READ)) {
      const found = await this.#client
        .list(mounted.kind === 'Secret' ? SECRETS : CONFIG_MAPS, {
          namespace: pod.metadata.namespace,
          fieldSelector: `metadata.name=${mounted.name}`,
          metadataOnly: true,
        })
        .catch(ignoreCodes(400, 403));
      if (found?.length === 0) return mounted;
    }
    return undefined;
  }
}
