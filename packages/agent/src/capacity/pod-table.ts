import { findCondition, type Condition, type KubeObject } from '@skein/kube';
import { addAmounts, containersOf, demandOf, type Amounts, type Demand, type PodSpec } from './pod-demand.ts';

export interface Pod extends KubeObject {
  spec: PodSpec;
  status?: { conditions?: Condition[] };
}

/** All that is kept of a pod that has not ended. */
export interface PodRecord {
  name: string;
  node: string | undefined;
  state: 'Scheduled' | 'Unschedulable' | 'Waiting' | 'Terminating';
  /** Shared by the pods of one template. */
  template: { namespace: string; ownerKind: string; ownerName: string; controller: string; demand: Demand };
}

/** Past this many, templates start afresh. That only costs sharing, and forgets those whose pods are gone. */
const MAX_TEMPLATES = 5000;

/** The workload that a pod belongs to. A ReplicaSet that is named for its template's hash stands for its own owner. */
function ownerOf({
  metadata: { ownerReferences, labels = {} },
}: Pod): [kind: string, name: string, controller: string] {
  const { kind = '', name = '' } = ownerReferences?.find(({ controller }) => controller) ?? {};
  const [label, hash] = Object.entries(labels).find(([key]) => key.endsWith('pod-template-hash')) ?? [];
  if (kind !== 'ReplicaSet' || !hash || !name.endsWith(`-${hash}`)) return [kind, name, name];
  return [label === 'pod-template-hash' ? 'Deployment' : '', name.slice(0, -hash.length - 1), name];
}

function stateOf({ metadata, spec, status }: Pod): PodRecord['state'] {
  if (metadata.deletionTimestamp) return 'Terminating';
  if (spec.nodeName) return 'Scheduled';
  return findCondition(status?.conditions, 'PodScheduled')?.reason === 'Unschedulable' ? 'Unschedulable' : 'Waiting';
}

/** The member's pods as small records, with what they take of each node. */
export class PodTable {
  readonly #templates = new Map<string, PodRecord['template']>();
  readonly #byNamespace = new Map<string, Map<string, PodRecord>>();
  readonly #used = new Map<string, Map<string, number>>();

  recordOf(pod: Pod): PodRecord {
    const { spec, metadata } = pod;
    const [namespace, owner] = [metadata.namespace ?? '', ownerOf(pod)];
    const id = JSON.stringify([
      namespace,
      owner,
      spec.containers?.length,
      containersOf(spec).map(({ resources, restartPolicy, ports }) => [resources, restartPolicy, ports]),
      [spec.resources, spec.overhead, spec.priorityClassName, spec.activeDeadlineSeconds],
    ]);
    if (this.#templates.size >= MAX_TEMPLATES) this.#templates.clear();
    let template = this.#templates.get(id);
    template ??= { namespace, ownerKind: owner[0], ownerName: owner[1], controller: owner[2], demand: demandOf(spec) };
    this.#templates.set(id, template);
    return { name: metadata.name, node: spec.nodeName, state: stateOf(pod), template };
  }

  inNamespace(namespace: string): Iterable<PodRecord> {
    return this.#byNamespace.get(namespace)?.values() ?? [];
  }

  usedOn(node: string): Amounts | undefined {
    return this.#used.get(node);
  }

  replace(pods: readonly PodRecord[]): void {
    this.#byNamespace.clear();
    this.#used.clear();
    for (const pod of pods) this.put(pod);
  }

  /** False if nothing that is kept has changed, as for most updates of a pod's status. */
  put(pod: PodRecord): boolean {
    const { namespace } = pod.template;
    const before = this.#byNamespace.get(namespace)?.get(pod.name);
    if (before?.template === pod.template && before.node === pod.node && before.state === pod.state) return false;
    this.delete(pod);
    this.#byNamespace.set(
      namespace,
      (this.#byNamespace.get(namespace) ?? new Map<string, PodRecord>()).set(pod.name, pod),
    );
    this.#count(pod, 1);
    return true;
  }

  delete({ name, template: { namespace } }: PodRecord): void {
    const pods = this.#byNamespace.get(namespace);
    const before = pods?.get(name);
    if (!pods || !before) return;
    this.#count(before, -1);
    pods.delete(name);
    if (pods.size === 0) this.#byNamespace.delete(namespace);
  }

  #count({ node, template }: PodRecord, sign: 1 | -1): void {
    if (!node) return;
    const used = addAmounts(this.#used.get(node) ?? new Map<string, number>(), template.demand.requests, sign);
    if (used.get('pods') === 0) this.#used.delete(node);
    else this.#used.set(node, used);
  }
}
