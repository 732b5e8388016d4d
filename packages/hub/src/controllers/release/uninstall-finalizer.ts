import {
  groupKindOfKey,
  isSameRelease,
  objectKey,
  owningRelease,
  releaseOf,
  UNINSTALL_FINALIZER,
  type ReleaseName,
} from '@skein/common';
import { ignoreCodes, nameKey, SECRETS, type KubeClient, type KubeObject, type Log, type Outcome } from '@skein/kube';
import { recordSecrets } from '../../decide/helm/record.ts';
import { HELD_KINDS, isUninstalled, objectToHold } from '../../decide/helm/uninstall.ts';
import type { Plan } from '../../model/plan.ts';
import { BACKOFF } from '../../model/timing.ts';
import type { Fleet } from '../../state/fleet.ts';
import type { HubObjects } from '../../state/objects/hub-objects.ts';
import type { Plans } from '../../state/plans.ts';
import type { ReadBarrier } from '../../state/read-barrier.ts';
import type { Stores } from '../../state/stores.ts';
import { Controller, watch } from '../framework/controller.ts';

export interface UninstallFinalizerOptions {
  client: KubeClient;
  log: Log;
  stores: Stores;
  objects: HubObjects;
  fleet: Fleet;
  plans: Plans;
  barrier: ReadBarrier;
}

/** The key of the one pass that looks for finalizers which an earlier leader set, and the user of their types' watches. */
const HELD_OBJECTS = 'held-objects';

function isHeld(object: KubeObject | undefined): boolean {
  return object?.metadata.finalizers?.includes(UNINSTALL_FINALIZER) ?? false;
}

/** Keeps the finalizer that `helm uninstall --wait` waits for on one object of each release. Its keys are object keys. */
export class UninstallFinalizerController {
  readonly #options: UninstallFinalizerOptions;
  readonly #controller: Controller;
  /** The keys of the objects that carry the finalizer, and of those among them that are being deleted. */
  readonly #held = new Set<string>();
  readonly #deleted = new Set<string>();

  constructor(options: UninstallFinalizerOptions) {
    const { log, objects, fleet, plans } = options;
    this.#options = options;
    this.#controller = new Controller({
      name: 'uninstall',
      log,
      concurrency: 4,
      initial: [HELD_OBJECTS],
      watches: [
        watch(objects.watches.objectChanged, ({ object, current, previous }) => {
          if (!isHeld(current) && !isHeld(previous)) return false;
          const key = objectKey(object);
          for (const keys of [this.#held, this.#deleted]) keys.delete(key);
          if (isHeld(current)) this.#held.add(key);
          if (isHeld(current) && object.metadata.deletionTimestamp) this.#deleted.add(key);
          this.#watchHeld();
          return key;
        }),
        watch(plans.published, ({ plan, before }) => {
          const { release } = plan?.selection ?? {};
          if (!release && !before?.selection.release) return false;
          const own = [...this.#held].filter((key) =>
            [release, before?.selection.release].some((each) => each?.watched.has(key)),
          );
          return [...own, ...this.#deleted, ...(plan ? [this.#toHold(plan) ?? []].flat() : [])];
        }),
        watch(plans.failed, () => this.#deleted),
        watch(fleet.placementReported, () => this.#deleted),
        watch(fleet.livenessChanged, () => this.#deleted),
      ],
      reconcile: (key) => (key === HELD_OBJECTS ? this.#findHeld() : this.#keepFinalizer(key)),
    });
  }

  stop(): Promise<void> {
    return this.#controller.stop();
  }

  /** A finalizer must be lifted even when no placement reads its object's type any more. */
  #watchHeld(): void {
    const { watches } = this.#options.objects;
    const kinds = new Set(this.#held.values().map(groupKindOfKey));
    watches.use(
      HELD_OBJECTS,
      [...kinds].flatMap((kind) => watches.discovery?.versions(kind)[0] ?? []),
    );
  }

  async #findHeld(): Promise<Outcome> {
    const { client, objects } = this.#options;
    const { discovery } = objects.watches;
    if (!discovery) return { afterMs: BACKOFF.firstMs };
    const options = { labelSelector: 'app.kubernetes.io/managed-by=Helm', metadataOnly: true };
    for (const type of HELD_KINDS.flatMap((kind) => discovery.versions(kind)[0] ?? [])) {
      const found = await client.list(type, options).catch(ignoreCodes(403));
      // The watch's first list then names these objects.
      if (found?.some(isHeld)) objects.watches.borrow(type);
    }
    return undefined;
  }

  #toHold(plan: Plan): string | undefined {
    return objectToHold(plan, { find: (key) => this.#options.objects.find(key)?.object });
  }

  /** The plans of the placements that name a release, with `undefined` for one that is still to be made. */
  #plansOf(release: ReleaseName | undefined): (Plan | undefined)[] {
    const { stores, plans } = this.#options;
    return stores
      .placementsReaching(release?.namespace)
      .filter((placement) => isSameRelease(releaseOf(placement), release) && !placement.metadata.deletionTimestamp)
      .map(({ metadata }) => plans.get(nameKey(metadata)));
  }

  #isUninstalling(release: ReleaseName): boolean {
    const source = this.#options.objects.source();
    const type = source?.discovery.find(SECRETS);
    const [newest] = recordSecrets((type && source?.list(type, release.namespace)) ?? [], release);
    return newest?.metadata.labels?.['status'] === 'uninstalling';
  }

  async #keepFinalizer(key: string): Promise<undefined> {
    const { objects, fleet, barrier } = this.#options;
    const seen = objects.find(key)?.object;
    const release = seen && owningRelease(seen);
    // Helm stores that it is uninstalling before it deletes anything, but the watch of its records may be behind.
    if (release && seen.metadata.deletionTimestamp && isHeld(seen) && !this.#isUninstalling(release))
      await barrier.wait({ namespace: release.namespace, requiredTypes: ['/Secret'] });
    const found = objects.find(key);
    if (!found || found.object.metadata.deletionTimestamp !== seen?.metadata.deletionTimestamp) return;
    const { object, cache } = found;
    const { deletionTimestamp, finalizers = [], resourceVersion } = object.metadata;
    const plans = this.#plansOf(release);
    const uninstalling = release !== undefined && plans.length > 0 && this.#isUninstalling(release);
    if (!deletionTimestamp && (uninstalling || plans.includes(undefined))) return;
    const wanted = deletionTimestamp
      ? uninstalling && isHeld(object) && !plans.every((plan) => plan && isUninstalled(plan, fleet))
      : plans.some((plan) => plan && this.#toHold(plan) === key);
    if (wanted === isHeld(object)) return;
    const others = finalizers.filter((name) => name !== UNINSTALL_FINALIZER);
    const metadata = { resourceVersion, finalizers: wanted ? [...others, UNINSTALL_FINALIZER] : others };
    await cache.mergePatch(object.metadata, { metadata }).catch(ignoreCodes(404));
  }
}
