import {
  isApiError,
  messageOf,
  nameKey,
  NODES,
  PODS,
  Reflector,
  type KubeClient,
  type KubeObject,
  type Log,
  type ReflectorOptions,
  type ResourceRef,
} from '@skein/kube';
import type { LimitRange, ResourceQuota, RuntimeClass } from './admission.ts';
import type { ClusterView } from './estimate.ts';
import { nodeRecord, type Node, type NodeRecord } from './node-fit.ts';
import { PodTable, type Pod, type PodRecord } from './pod-table.ts';

const QUOTAS = { apiVersion: 'v1', kind: 'ResourceQuota', plural: 'resourcequotas', namespaced: true };
const LIMIT_RANGES = { apiVersion: 'v1', kind: 'LimitRange', plural: 'limitranges', namespaced: true };
const RUNTIME_CLASSES = {
  apiVersion: 'node.k8s.io/v1',
  kind: 'RuntimeClass',
  plural: 'runtimeclasses',
  namespaced: false,
};

function withNameOnly<T extends KubeObject>({ metadata: { namespace, name }, ...object }: T): T {
  return { ...object, metadata: { namespace, name }, status: undefined } as unknown as T;
}

/** Watches all that an estimate rests on, until it is stopped. */
export class ClusterWatch implements ClusterView {
  readonly nodes = new Map<string, NodeRecord>();
  readonly pods = new PodTable();
  readonly quotas = new Map<string, ResourceQuota>();
  readonly limitRanges = new Map<string, LimitRange>();
  readonly runtimeClasses = new Map<string, RuntimeClass>();
  readonly #client: KubeClient;
  readonly #log: Log;
  readonly #changed: () => void;
  readonly #reflectors: { stop(): void }[] = [];
  readonly #unlisted = new Set<ResourceRef>();
  readonly #errors = new Map<ResourceRef, string>();

  constructor(client: KubeClient, log: Log, changed: () => void) {
    this.#client = client;
    this.#log = log;
    this.#changed = changed;
    const { pods } = this;
    this.#watch<Pod, PodRecord>(PODS, {
      fieldSelector: 'status.phase!=Succeeded,status.phase!=Failed',
      keep: (pod) => pods.recordOf(pod),
      onList: (all) => pods.replace(all),
      onPut: (pod) => pods.put(pod) && changed(),
      onDelete: (pod) => pods.delete(pod),
    });
    this.#mirror<Node, NodeRecord>(NODES, this.nodes, nodeRecord, ({ name }) => name);
    this.#mirror(QUOTAS, this.quotas, withNameOnly<ResourceQuota>, ({ metadata }) => nameKey(metadata));
    this.#mirror(LIMIT_RANGES, this.limitRanges, withNameOnly<LimitRange>, ({ metadata }) => nameKey(metadata));
    this.#mirror(RUNTIME_CLASSES, this.runtimeClasses, withNameOnly<RuntimeClass>, ({ metadata }) => metadata.name);
  }

  get listed(): boolean {
    return this.#unlisted.size === 0;
  }

  /** Why what is held may be out of date. */
  get error(): string | undefined {
    return [...this.#errors.values()].sort()[0];
  }

  stop(): void {
    for (const reflector of this.#reflectors) reflector.stop();
  }

  #mirror<T extends KubeObject, Kept>(
    resource: ResourceRef,
    into: Map<string, Kept>,
    keep: (object: T) => Kept,
    keyOf: (item: Kept) => string,
  ): void {
    this.#watch<T, Kept>(resource, {
      keep,
      onList: (items) => {
        into.clear();
        for (const item of items) into.set(keyOf(item), item);
      },
      onPut: (item) => {
        into.set(keyOf(item), item);
        this.#changed();
      },
      onDelete: (item) => into.delete(keyOf(item)),
    });
  }

  #watch<T extends KubeObject, Kept>(resource: ResourceRef, options: ReflectorOptions<T, Kept>): void {
    this.#unlisted.add(resource);
    const reflector = new Reflector<T, Kept>(this.#client, resource, {
      ...options,
      log: this.#log,
      onList: (items) => {
        options.onList(items);
        this.#unlisted.delete(resource);
        this.#changed();
      },
      onDelete: (item) => {
        options.onDelete(item);
        this.#changed();
      },
      onError: (error) => {
        const cause = isApiError(error, 403)
          ? `its agent may not watch ${resource.plural} in the whole cluster; set rbac.capacity in the agent's chart`
          : `its agent cannot watch ${resource.plural}: ${messageOf(error)}`;
        if (error === undefined) this.#errors.delete(resource);
        else this.#errors.set(resource, cause);
        this.#changed();
      },
    });
    this.#reflectors.push(reflector);
  }
}
