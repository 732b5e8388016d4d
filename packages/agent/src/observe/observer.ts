import { objectKey, parseObjectKey } from '@skein/common';
import { isOlder, type KubeClient, type KubeObject, type Log, type ResourceRef } from '@skein/kube';
import type { FieldPolicy } from '../fields/field-policy.ts';
import { MARKS } from '../fields/marks.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { Entry } from '../inventory/model.ts';
import type { Live } from '../inventory/observed.ts';
import { decidesAlike, summarize } from './live.ts';
import type { PodInspector } from './pod-inspector.ts';
import { TypeWatch, type WatchState } from './type-watch.ts';
import type { VolumeClaimInspector } from './volume-claims.ts';

export interface ObserverOptions {
  client: KubeClient;
  inventory: Inventory;
  pods: PodInspector;
  volumeClaims: VolumeClaimInspector;
  hub: string;
  log: Log;
}

interface Observation {
  entry: Entry;
  version: string | undefined;
  fieldPolicy: FieldPolicy;
  live: Live;
}

/** Keeps each entry's view of its live object current, from watches and from the applier's answers. It only reads. */
export class Observer {
  readonly #options: ObserverOptions;
  readonly #watches = new Map<string, TypeWatch<Observation | undefined>>();
  /** Object key to the type that it is watched as. */
  readonly #watchedAs = new Map<string, string>();
  /** Counts observations, so that each can be ordered against the start of a list request. */
  #clock = 0;
  #stopped = false;

  constructor(options: ObserverOptions) {
    this.#options = options;
  }

  watch(entry: Entry, resource: ResourceRef): WatchState {
    if (this.#stopped) return 'syncing';
    const type = `${resource.apiVersion}/${resource.kind}`;
    if (this.#watchedAs.get(entry.key) !== type) this.unwatch(entry);
    this.#watchedAs.set(entry.key, type);
    const watch = this.#watches.get(type) ?? this.#start(type, resource);
    return watch.need(parseObjectKey(entry.key).namespace ?? '', entry.key);
  }

  /** A type's watch ends with its last object. */
  unwatch(entry: Entry): void {
    const type = this.#watchedAs.get(entry.key);
    if (type === undefined) return;
    const watch = this.#watches.get(type);
    this.#watchedAs.delete(entry.key);
    watch?.release(parseObjectKey(entry.key).namespace ?? '', entry.key);
    if (watch?.idle) this.#watches.delete(type);
    entry.live = entry.version = entry.pods = entry.awaitsConsumer = undefined;
  }

  /**
   * Records the object from an API response, unless the watch has shown a newer version. Returns the response's
   * summary.
   */
  answered(entry: Entry, fieldPolicy: FieldPolicy, object: KubeObject, how: 'read' | 'written'): Live {
    const live = summarize(object, fieldPolicy, how === 'read' ? entry.record?.owned : undefined);
    const version = object.metadata.resourceVersion;
    if (!isOlder(version, entry.version)) this.#take({ entry, version, fieldPolicy, live });
    return live;
  }

  stop(): void {
    this.#stopped = true;
    for (const watch of this.#watches.values()) watch.stop();
  }

  #start(type: string, resource: ResourceRef): TypeWatch<Observation | undefined> {
    const { client, inventory, hub, log } = this.#options;
    const listing = new Set<string | undefined>();
    const watch: TypeWatch<Observation | undefined> = new TypeWatch(
      client,
      resource,
      {
        labelSelector: `${MARKS.hub}=${hub}`,
        keep: (object) => this.#observe(type, object, listing.size > 0),
        onPut: (seen) => seen && !isOlder(seen.version, seen.entry.version) && this.#changed(seen),
        onDelete: (seen) => seen && !isOlder(seen.version, seen.entry.version) && this.#deleted(seen),
        onListing: (namespace) => {
          const startedAt = ++this.#clock;
          listing.add(namespace);
          return (items) => {
            listing.delete(namespace);
            this.#listed(watch.keysIn(namespace), items, startedAt);
          };
        },
        onUnavailable: (namespace) => watch.keysIn(namespace).forEach((key) => inventory.due.emit(key)),
      },
      log,
    );
    this.#watches.set(type, watch);
    return watch;
  }

  #observe(type: string, object: KubeObject, mayBeListed: boolean): Observation | undefined {
    const entry = this.#options.inventory.entries.get(objectKey(object));
    if (!entry?.fieldPolicy || this.#watchedAs.get(entry.key) !== type) return undefined;
    const { fieldPolicy, record } = entry;
    const version = object.metadata.resourceVersion;
    // The watch repeats each answer to a write. A list may be of a restored member, which uses versions again.
    const known = !mayBeListed && version !== undefined && version === entry.version ? entry.live : undefined;
    return { entry, version, fieldPolicy, live: known ?? summarize(object, fieldPolicy, record?.owned) };
  }

  #listed(keys: string[], items: (Observation | undefined)[], startedAt: number): void {
    const { inventory } = this.#options;
    const listed = new Map(items.map((seen) => [seen?.entry.key, seen]));
    for (const key of keys) {
      const entry = inventory.entries.get(key);
      const seen = listed.get(key);
      if (!entry) continue;
      // A list overrides every earlier observation, even one with a higher version, since the member may have been
      // restored.
      const overtaken = (entry.seenAt ?? 0) > startedAt;
      if (!overtaken) entry.version = undefined;
      if (seen?.entry === entry && seen.fieldPolicy === entry.fieldPolicy) {
        if (!isOlder(seen.version, entry.version)) this.#changed(seen);
      } else if (!overtaken) {
        entry.live = undefined;
        inventory.due.emit(key);
      }
      if (entry.owners.some((owner) => !owner.result)) inventory.due.emit(key);
    }
  }

  #changed(seen: Observation): void {
    const { entry, live } = seen;
    const before = entry.live;
    if (before && seen.version !== undefined && seen.version === entry.version) return;
    const alike = before !== undefined && decidesAlike(before, live);
    this.#take(seen, alike);
    if (!alike) this.#options.inventory.due.emit(entry.key);
  }

  /** The watch also reports a deletion when the object only loses its label, so the applier confirms it with a read. */
  #deleted(seen: Observation): void {
    this.#take(seen, false);
    seen.entry.live = undefined;
    seen.entry.sawDeletion = true;
    this.#options.inventory.due.emit(seen.entry.key);
  }

  /**
   * Records an observation. `report` is false for a change that the applier must judge first, and then reports itself.
   */
  #take({ entry, version, live }: Observation, report: boolean = false): void {
    const { inventory, pods, volumeClaims, hub } = this.#options;
    const { record, live: before } = entry;
    entry.live = live;
    entry.version = version;
    entry.seenAt = ++this.#clock;
    entry.sawDeletion = false;
    if (live.finished && live.hub === hub) entry.lastRun = live;
    if (live.finished && record?.uid === live.uid && record.finished === undefined) {
      inventory.setRecord(entry, { ...record, finished: live.observed });
      inventory.flushSoon();
    }
    pods.consider(entry, before);
    volumeClaims.consider(entry, before?.unboundClass);
    if (report && before?.observed !== live.observed) inventory.reportChanged.emit(entry.key);
  }
}
