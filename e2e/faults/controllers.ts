// Members run no controllers, so that the test decides when a rollout ends and knows it before Skein can.
import { nameKey, silentLog, timestamp, WorkQueue, type Cache } from '@skein/kube';
import type { AnyObject } from '../support/objects.ts';
import type { Dice } from './dice.ts';
import { readsAsRolledOut } from './ledger.ts';

export function finished(workload: AnyObject): AnyObject {
  const { replicas } = workload['spec'];
  const counters = { replicas, updatedReplicas: replicas, readyReplicas: replicas, availableReplicas: replicas };
  return { ...workload, status: { observedGeneration: workload.metadata.generation, ...counters } };
}

/** The old pods serve, and one new pod is not ready. */
function stuck(workload: AnyObject): AnyObject {
  const { status } = finished(workload);
  return { ...workload, status: { ...status, replicas: status.replicas + 1, updatedReplicas: 1 } };
}

function completed(job: AnyObject): AnyObject {
  const now = timestamp();
  const conditions = ['SuccessCriteriaMet', 'Complete'].map((type) => ({ type, status: 'True' }));
  return { ...job, status: { startTime: now, completionTime: now, succeeded: 1, conditions } };
}

function observed(budget: AnyObject): AnyObject {
  const counters = { currentHealthy: 1, desiredHealthy: 1, disruptionsAllowed: 0, expectedPods: 1 };
  return { ...budget, status: { observedGeneration: budget.metadata.generation, ...counters } };
}

function hasObserved({ metadata, status }: AnyObject): boolean {
  return status?.observedGeneration === metadata.generation;
}

/** By kind: whether nothing is left to do, and the object with its status once that is so. */
const KINDS: Record<string, { isDone(object: AnyObject): boolean; finish(object: AnyObject): AnyObject }> = {
  Deployment: { isDone: readsAsRolledOut, finish: finished },
  StatefulSet: { isDone: hasObserved, finish: finished },
  PodDisruptionBudget: { isDone: hasObserved, finish: observed },
  Job: { isDone: ({ status }) => Boolean(status?.completionTime), finish: completed },
};

export interface ControllerOptions {
  dice: Dice;
  /** Whether this object's new pods are kept from becoming ready. It is asked again until they are not. */
  isStalled: (object: AnyObject) => boolean;
  /** Called before the status is written. */
  onFinish: (object: AnyObject) => void;
}

/** Writes the status of one kind on one member. Work takes a while, and now and then long, so a false claim can show. */
export function startController(
  cache: Cache<AnyObject>,
  { dice, isStalled, onFinish }: ControllerOptions,
): { stop(): Promise<void> | void } | undefined {
  const kind = KINDS[cache.resource.kind];
  if (!kind) return undefined;
  const due = new Map<string, { version: string; atMs: number }>();
  const reconcile = async (key: string) => {
    const object = cache.get(key);
    if (!object || kind.isDone(object)) return undefined;
    const version = `${object.metadata.uid} ${object.metadata.generation}`;
    if (due.get(key)?.version !== version)
      due.set(key, { version, atMs: Date.now() + dice.below(dice.oneIn(5) ? 2500 : 300) });
    const afterMs = (due.get(key)?.atMs ?? 0) - Date.now();
    if (afterMs > 0) return { afterMs };
    if (isStalled(object)) {
      if (!hasObserved(object)) await cache.updateStatus(stuck(object));
      return { afterMs: 200 };
    }
    onFinish(object);
    await cache.updateStatus(kind.finish(object));
    return undefined;
  };
  const queue = new WorkQueue({ name: 'controller', reconcile, concurrency: 4, maxDelayMs: 1000, log: silentLog });
  cache.onChange((object) => object && queue.add(nameKey(object.metadata)));
  return queue;
}
