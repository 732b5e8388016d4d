import { describeObject, groupKindOfKey, parseObjectKey } from '@skein/common';
import {
  isApiError,
  messageOf,
  nameKey,
  type EventRecorder,
  type KubeClient,
  type Log,
  type Outcome,
} from '@skein/kube';
import { otherStatusOwner } from '../../decide/status/status-owner.ts';
import type { Plan } from '../../model/plan.ts';
import { AUTOSCALING } from '../../model/timing.ts';
import type { Kinds } from '../../state/interpreters/kinds.ts';
import type { HubObjects } from '../../state/objects/hub-objects.ts';
import type { Plans } from '../../state/plans.ts';
import type { Stores } from '../../state/stores.ts';
import { Controller, watch } from '../framework/controller.ts';

export interface ScaleOptions {
  client: KubeClient;
  log: Log;
  stores: Stores;
  objects: HubObjects;
  kinds: Kinds;
  plans: Plans;
  events: EventRecorder;
}

/**
 * Writes the fleet's count to the `scale` of each autoscaled workload on the hub, as its autoscaler would on one cluster.
 * So its counters compare with its spec, and it keeps its pods when the autoscaler is deleted. The keys are object keys.
 */
export function scaleController({ client, log, stores, objects, kinds, plans, events }: ScaleOptions): Controller {
  /** The count that each workload was last seen or made to have, and until when another's edit of it is left alone. */
  const known = new Map<string, { replicas: number; untilMs: number }>();

  /** To another placement the count is content, or a total of its own. */
  const solePlanOf = (key: string): Plan | undefined => {
    const reaching = stores.placementsReaching(parseObjectKey(key).namespace).map(({ metadata }) => nameKey(metadata));
    const [holder, other] = reaching.filter((each) => plans.get(each)?.selection.objects.has(key) ?? true);
    const plan = holder === undefined || other !== undefined ? undefined : plans.get(holder);
    const { metadata, spec } = plan?.placement ?? {};
    return metadata?.deletionTimestamp || spec?.sync?.dryRun || spec?.statusReporting?.toOriginal === 'None'
      ? undefined
      : plan;
  };

  async function reconcile(key: string): Promise<Outcome> {
    const plan = solePlanOf(key);
    const { autoscaler, replicas = 0 } = plan?.autoscaling?.workloads.get(key) ?? {};
    const [source, planned] = [plan?.selection.objects.get(key)?.source, plan?.selection.divided.get(key)?.replicas];
    const found = objects.find(key, source?.apiVersion);
    if (!plan || !autoscaler || planned === undefined || !found || !objects.find(autoscaler.key))
      return void known.delete(key);
    const { object, type } = found;
    // An edit that the plan has not seen brings another plan.
    if (objects.manifest(object)?.digest !== source?.digest) return undefined;

    const before = known.get(key);
    const isEdited = before !== undefined && before.replicas !== planned;
    const untilMs = isEdited ? Date.now() + AUTOSCALING.editMs : (before?.untilMs ?? 0);
    known.set(key, { replicas: planned, untilMs });
    const isOwned = otherStatusOwner(object, kinds.interpreter.statusPaths(groupKindOfKey(key))) !== undefined;
    if (replicas === planned || replicas === 0 || isOwned || !type.subresources.includes('scale')) return undefined;
    if (untilMs > Date.now()) return { afterMs: untilMs - Date.now() };
    try {
      const patch = { metadata: { resourceVersion: object.metadata.resourceVersion }, spec: { replicas } };
      await client.patch(type, object.metadata, 'merge', patch, { subresource: 'scale' });
      known.set(key, { replicas, untilMs });
      await found.cache.refresh(object.metadata);
    } catch (error) {
      if (isApiError(error, 409)) return { afterMs: AUTOSCALING.conflictMs };
      const message = `the hub cannot write the fleet's count to ${describeObject(key)}: ${messageOf(error)}`;
      events.record(plan.placement, 'Warning', 'FailedRescale', message);
      throw error;
    }
    return undefined;
  }

  const keysOf = (plan: Plan | undefined): string[] => [...(plan?.autoscaling?.workloads.keys() ?? [])];
  return new Controller({
    name: 'scale',
    log,
    concurrency: 4,
    watches: [watch(plans.published, ({ plan, before }) => [...keysOf(plan), ...keysOf(before)])],
    reconcile,
  });
}
