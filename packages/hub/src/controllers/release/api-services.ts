// An API server goes on asking an APIService's Service for its discovery until the object is deleted, even once the
// object names none. So the hub deletes it, and creates a local one. The replacement is stored first, and selection
// counts it as there, so that neither the gap nor a crash in it takes the object off members.
import { groupKindOfKey, objectKey, parseObjectKey } from '@skein/common';
import {
  ignoreCodes,
  sleep,
  stringifyJson,
  type KubeClient,
  type Log,
  type Outcome,
  type ResourceRef,
} from '@skein/kube';
import {
  API_SERVICE,
  breaksDiscovery,
  replacementFor,
  storedReplacement,
  type Replacement,
} from '../../decide/helm/api-service.ts';
import { API_SERVICE_GAP_MS } from '../../model/timing.ts';
import type { HubObjects } from '../../state/objects/hub-objects.ts';
import type { Plans } from '../../state/plans.ts';
import type { Stores } from '../../state/stores.ts';
import { Controller, watch } from '../framework/controller.ts';

const API_SERVICES: ResourceRef = {
  apiVersion: 'apiregistration.k8s.io/v1',
  kind: 'APIService',
  plural: 'apiservices',
  namespaced: false,
};

export interface ApiServicesOptions {
  client: KubeClient;
  log: Log;
  stores: Stores;
  objects: HubObjects;
  plans: Plans;
}

/** Replaces each APIService of a placed release that breaks the hub's discovery. Its keys are object keys. */
export function apiServicesController({ client, log, stores, objects, plans }: ApiServicesOptions): Controller {
  const { intents } = stores;
  const placing = (key: string): string[] =>
    plans.all().flatMap((plan) => (plan.selection.release?.present.includes(key) ? plan.key : []));

  async function store(key: string, replacement: Replacement | undefined): Promise<void> {
    const entries = new Map(intents.read('api-services', ''));
    if (replacement) entries.set(key, stringifyJson(replacement));
    else entries.delete(key);
    await intents.write('api-services', '', entries);
  }

  /** Whether Helm has dropped the object, or uninstalled its release, while it was away. */
  function isDropped(key: string): boolean {
    const releases = plans.all().flatMap(({ selection: { release } }) => (release?.watched.has(key) ? release : []));
    return (
      releases.length > 0 &&
      releases.every(({ record, documents }) => record?.operation === 'delete' || !(key in documents))
    );
  }

  async function reconcile(key: string): Promise<Outcome> {
    const cached = objects.find(key)?.object;
    const stored = storedReplacement(intents.read('api-services', ''), key);
    if (!stored && !(cached && breaksDiscovery(cached) && placing(key).length > 0)) return undefined;
    const live = await client.get(API_SERVICES, parseObjectKey(key));
    if (live && breaksDiscovery(live)) {
      await store(key, replacementFor(live));
      const { uid, resourceVersion } = live.metadata;
      await client
        .delete(API_SERVICES, live.metadata, { preconditions: { uid, resourceVersion } })
        .catch(ignoreCodes(404));
      return { afterMs: 0 };
    }
    if (!stored) return undefined;
    if (!live) await sleep(API_SERVICE_GAP_MS);
    if (!live && !isDropped(key)) {
      // No object has this version, so the apply only creates.
      const metadata = { ...stored.object.metadata, resourceVersion: '1' };
      await client.apply(API_SERVICES, { ...stored.object, metadata }, { fieldManager: stored.manager });
      log.info('replaced an APIService with one that has no Service', { name: metadata.name });
    }
    for (const { cache } of objects.watches.ofKind(API_SERVICE)) await cache.refresh(stored.object.metadata);
    await store(key, undefined);
    for (const placement of placing(key)) plans.selectAgain(placement);
    return undefined;
  }

  return new Controller({
    name: 'api-services',
    log,
    // All keys share one table.
    concurrency: 1,
    initial: [...intents.read('api-services', '').keys()],
    watches: [
      watch(objects.watches.objectChanged, ({ object }) => object.kind === API_SERVICES.kind && objectKey(object)),
      watch(plans.published, ({ plan }) =>
        plan?.selection.release?.present.filter((key) => groupKindOfKey(key) === API_SERVICE),
      ),
    ],
    reconcile,
  });
}
