import { truncate } from '@skein/common';
import {
  getAt,
  ignoreCodes,
  isApiError,
  Latest,
  messageOf,
  NODES,
  quantityOrZero,
  sleep,
  type KubeClient,
  type Log,
} from '@skein/kube';

const PROBE_MS = 2000;
const PROBE_SILENCE_MS = 5000;
/** Node objects are large and their capacity seldom changes, so they are listed now and then, not watched. */
const CAPACITY_MS = 120_000;
const CAPACITY_WITHOUT_NODES_MS = 10_000;

interface Capacity {
  nodes: number;
  cpuCores: number;
  memoryBytes: number;
  pods: number;
}

export interface ClusterInfo {
  apiServerError: string;
  kubernetesVersion: string;
  capacity?: Capacity | undefined;
}

/** Asks every few seconds whether the member's API server works. */
export class ClusterProbe {
  readonly info = new Latest<ClusterInfo>();
  readonly #client: KubeClient;
  readonly #log: Log;
  readonly #stopped = new AbortController();
  #facts: Omit<ClusterInfo, 'apiServerError'> = { kubernetesVersion: '' };
  #factsDueAt = 0;

  constructor(client: KubeClient, log: Log) {
    this.#client = client;
    this.#log = log;
    void this.#run(this.#stopped.signal);
  }

  stop(): void {
    this.#stopped.abort();
  }

  async #run(signal: AbortSignal): Promise<void> {
    for (let failures = 0; !signal.aborted; await sleep(failures === 1 ? 250 : PROBE_MS, signal)) {
      const before = this.info.value?.apiServerError;
      try {
        await this.#probe(signal);
        if (before) this.#log.info("the member's API server answers again");
        failures = 0;
        this.info.set({ ...this.#facts, apiServerError: '' });
      } catch (error) {
        this.#factsDueAt = 0;
        // One failure may be no more than a kept-alive connection that was closed.
        if (++failures === 1 || signal.aborted) continue;
        if (!before) this.#log.warn("the member's API server does not answer", { error: messageOf(error) });
        this.info.set({ ...this.#facts, apiServerError: before || truncate(messageOf(error), 300) });
      }
    }
  }

  async #probe(signal: AbortSignal): Promise<void> {
    const options = { silenceMs: PROBE_SILENCE_MS, signal };
    // Unlike /version, this fails when etcd is gone.
    await this.#client.text('GET', '/readyz', { ...options, accept: '*/*' }).catch((error: unknown) => {
      if (isApiError(error, 403, 404)) return;
      throw isApiError(error, 500) ? new Error('the API server says that it is not ready') : error;
    });
    if (Date.now() < this.#factsDueAt) return;
    const { gitVersion = '' } = await this.#client.request<{ gitVersion?: string }>('GET', '/version', options);
    const capacity = await this.#capacity(signal).catch(ignoreCodes(403));
    this.#facts = { kubernetesVersion: gitVersion, capacity };
    this.#factsDueAt = Date.now() + (capacity?.nodes === 0 ? CAPACITY_WITHOUT_NODES_MS : CAPACITY_MS);
  }

  async #capacity(signal: AbortSignal): Promise<Capacity> {
    const total = { nodes: 0, cpuCores: 0, memoryBytes: 0, pods: 0 };
    for await (const { items } of this.#client.pages(NODES, { signal })) {
      for (const node of items) {
        const allocatable = (name: string): number => quantityOrZero(getAt(node, `/status/allocatable/${name}`));
        total.nodes++;
        total.cpuCores += allocatable('cpu');
        total.memoryBytes += allocatable('memory');
        total.pods += Math.round(allocatable('pods'));
      }
    }
    return total;
  }
}
