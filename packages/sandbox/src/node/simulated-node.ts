import {
  Cache,
  findCondition,
  ignoreCodes,
  jsonEqual,
  nameKey,
  NODES,
  PODS,
  resourcePath,
  timestamp,
  WorkQueue,
  type Condition,
  type KubeClient,
  type KubeObject,
} from '@skein/kube';
import { LOOPBACK } from '../process/ports.ts';
import { behaviourOf, type Behaviour, type PodFilter, type Rule } from './behaviour.ts';
import { NODE_ADDRESS_TYPE, SimulatedKubelet } from './kubelet.ts';
import { nextPodStatus, restartDueMs } from './pod-status.ts';
import type { Pod } from './pod.ts';
import { provisionVolumes } from './volumes.ts';

export const NODE_NAME = 'simulated';
const NODE_KEY = nameKey({ name: NODE_NAME });
const CAPACITY = { cpu: '64', memory: '256Gi', 'ephemeral-storage': '1Ti', pods: '5000' };

interface Node extends KubeObject {
  status?: { conditions?: Condition[] };
}

/** Stands in for a kubelet: it writes the status of the pods that are scheduled to it, and runs no container. */
export class SimulatedNode {
  readonly kubelet = new SimulatedKubelet((at) => this.#pods.get(at));
  readonly #client: KubeClient;
  readonly #nodes: Cache<Node>;
  readonly #pods: Cache<Pod>;
  readonly #queue: WorkQueue;
  readonly #stopVolumes: () => Promise<void>;
  #rules: Rule[] = [];
  #addresses = 0;

  constructor(client: KubeClient) {
    this.#client = client;
    this.#nodes = new Cache<Node>(client, NODES, { fieldSelector: `metadata.name=${NODE_NAME}` });
    this.#pods = new Cache<Pod>(client, PODS, { fieldSelector: `spec.nodeName=${NODE_NAME}` });
    this.#queue = new WorkQueue({
      name: 'simulated-node',
      concurrency: 8,
      maxDelayMs: 1000,
      reconcile: (key) => (key === NODE_KEY ? this.#keepReady() : this.#runPod(key)),
    });
    this.#stopVolumes = provisionVolumes(client);
    this.#pods.onChange((pod) => pod && this.#queue.add(nameKey(pod.metadata)));
    this.#nodes.onChange(() => this.#reconsider());
    void this.#nodes.whenSynced().then(() => this.#reconsider());
  }

  get ready(): boolean {
    return findCondition(this.#nodes.get(NODE_KEY)?.status?.conditions, 'Ready')?.status === 'True';
  }

  /** Sets what present and future matching pods do. A later call wins. Returns a function that undoes this call. */
  set(behaviour: Behaviour, filter: PodFilter = {}): () => void {
    const rule = { ...filter, behaviour };
    this.#rules.push(rule);
    this.#reconsider();
    return () => {
      this.#rules = this.#rules.filter((other) => other !== rule);
      this.#reconsider();
    };
  }

  /** Sets what the node can allocate, such as `{ cpu: '2' }`. Pods that it runs already stay. */
  async resize(resources: Record<string, string>): Promise<void> {
    const status = { capacity: resources, allocatable: resources };
    await this.#client.patch(NODES, { name: NODE_NAME }, 'merge', { status }, { subresource: 'status' });
  }

  async stop(): Promise<void> {
    this.#nodes.stop();
    this.#pods.stop();
    await Promise.all([this.#queue.stop(), this.#stopVolumes()]);
    await this.kubelet.stop();
  }

  #reconsider(): void {
    this.#queue.add(NODE_KEY);
    for (const pod of this.#pods.all()) this.#queue.add(nameKey(pod.metadata));
  }

  /** No node lifecycle controller runs, so a Node needs no heartbeat to stay Ready. */
  async #keepReady(): Promise<void> {
    if (this.ready) return;
    const labels = { 'kubernetes.io/hostname': NODE_NAME, 'kubernetes.io/os': 'linux' };
    const node =
      this.#nodes.get(NODE_KEY) ??
      (await this.#nodes.create({ apiVersion: 'v1', kind: 'Node', metadata: { name: NODE_NAME, labels } }));
    const ready: Condition = {
      type: 'Ready',
      status: 'True',
      reason: 'Simulated',
      message: 'this node is simulated: it runs no containers',
      lastTransitionTime: timestamp(),
    };
    const status = {
      capacity: CAPACITY,
      allocatable: CAPACITY,
      conditions: [ready],
      addresses: [{ type: NODE_ADDRESS_TYPE, address: LOOPBACK }],
      daemonEndpoints: { kubeletEndpoint: { Port: await this.kubelet.port() } },
    };
    await this.#nodes.updateStatus({ ...node, status });
  }

  async #runPod(key: string): Promise<{ afterMs: number } | void> {
    const pod = this.#pods.get(key);
    if (!pod) return;
    const node = this.#nodes.get(NODE_KEY);
    const status = nextPodStatus(pod, (container) => behaviourOf(pod, container, this.#rules, node), Date.now());
    if (!jsonEqual(status, pod.status)) {
      const podIP = status.podIP ?? this.#nextAddress();
      await this.#pods.updateStatus({ ...pod, status: { ...status, podIP, podIPs: [{ ip: podIP }] } });
      return;
    }
    if (pod.metadata.deletionGracePeriodSeconds) {
      const body = { gracePeriodSeconds: 0, preconditions: { uid: pod.metadata.uid } };
      await this.#client.text('DELETE', resourcePath(PODS, pod.metadata), { body }).catch(ignoreCodes(404, 409));
    }
    const restarts = (status.containerStatuses ?? []).flatMap((container) => restartDueMs(container) ?? []);
    if (restarts.length > 0) return { afterMs: Math.max(100, Math.min(...restarts) - Date.now()) };
  }

  #nextAddress(): string {
    const index = this.#addresses++;
    return `10.244.${Math.floor(index / 250) % 250}.${(index % 250) + 2}`;
  }
}
