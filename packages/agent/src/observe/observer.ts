import { objectKey, parseObjectKey } from '@skein/common';
import { isOlder, type KubeClient, type KubeObject, type Log, type ResourceRef } from '@skein/kube';
import type { Lens } from '../fields/lens.ts';
import { MARKS } from '../fields/marks.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { Entry } from '../inventory/model.ts';
import type { Live } from '../inventory/observed.ts';
import { decidesAlike, summarize } from './live.ts';
import type { PodInspector } from './pod-inspector.ts';
import { TypeWatch, type Sight } from './type-watch.ts';
import type { VolumeClaimInspector } from './volume-claims.ts';

export interface ObserverOptions {
  client: KubeClient;
  inventory: Inventory;
  pods: PodInspector;
  volumeClaims: VolumeClaimInspector;
  hub: string;
  log: Log;
}

interface Sighting {
  entry: Entry;
  version: string | undefined;
  lens: Lens;
  live: Live;
}

/** Keeps each entry's view of its live object current, from watches and from the applier's answers. It only reads. */
export class Observer {
  readonly #options: ObserverOptions;
  readonly #watches = new Map<string, TypeWatch<Sighting | undefined>>();
  /** Object key to the type that it is watched as. */
  readonly #watchedAs = new Map<string, string>();
  /** Counts sightings, to order them against lists. */
  #clock = 0;
  #stopped = false;

  constructor(options: ObserverOptions) {
    this.#options = options;
  }

  watch(entry: Entry, resource: ResourceRef): Sight {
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

  /** Takes the answer to a request, unless the watch has shown something newer. Returns the answer's summary. */
  answered(entry: Entry, lens: Lens, object: KubeObject, how: 'read' | 'written'): Live {
    const live = summarize(object, lens, how === 'read' ? entry.record?.owned : undefined);
    const version = object.metadata.resourceVersion;
    if (!isOlder(version, entry.version)) this.#take({ entry, version, lens, live });
    return live;
  }

  stop(): void {
    this.#stopped = true;
    for (const watch of this.#watches.values()) watch.stop();
  }

  #start(type: string, resource: ResourceRef): TypeWatch<Sighting | undefined> {
    const { client, inventory, hub, log } = this.#options;
    const watch: TypeWatch<Sighting | undefined> = new TypeWatch(
      client,
      resource,
      {
        labelSelector: `${MARKS.hub}=${hub}`,
        keep: (object) => this.#sight(type, object),
        onPut: (seen) => seen && !isOlder(seen.version, seen.entry.version) && this.#changed(seen),
        onDelete: (seen) => seen && !isOlder(seen.version, seen.entry.version) && this.#deleted(seen),
        onListing: (namespace) => {
          const startedAt = ++this.#clock;
          return (items) => this.#listed(watch.keysIn(namespace), items, startedAt);
        },
        onBlind: (namespace) => watch.keysIn(namespace).forEach((key) => inventory.due.emit(key)),
      },
      log,
    );
    this.#watches.set(type, watch);
    return watch;
  }

  #sight(type: string, object: KubeObject): Sighting | undefined {
    const entry = this.#options.inventory.entries.get(objectKey(object));
    if (!entry?.lens || this.#watchedAs.get(entry.key) !== type) return undefined;
    const { lens, record } = entry;
    return { entry, version: object.metadata.resourceVersion, lens, live: summarize(object, lens, record?.owned) };
  }

  #listed(keys: string[], items: (Sighting | undefined)[], startedAt: number): void {
    const { inventory } = this.#options;
    const listed = new Map(items.map((seen) => [seen?.entry.key, seen]));
    for (const key of keys) {
      const entry = inventory.entries.get(key);
      const seen = listed.get(key);
      if (!entry) continue;
      // A list beats all that came before it, even with lower versions: the member may have been restored.
      const overtaken = (entry.seenAt ?? 0) > startedAt;
      if (!overtaken) entry.version = undefined;
      if (seen?.entry === entry && seen.lens === entry.lens) {
        if (!isOlder(seen.version, entry.version)) this.#changed(seen);
      } else if (!overtaken) {
        entry.live = undefined;
        inventory.due.emit(key);
      }
      if (entry.claims.some((claim) => !claim.result)) inventory.due.emit(key);
    }
  }

  #changed(seen: Sighting): void {
    const { entry, live } = seen;
    const before = entry.live;
    if (before && seen.version !== undefined && seen.version === entry.version) return;
    const alike = before !== undefined && decidesAlike(before, live);
    this.#take(seen, alike);
    if (!alike) this.#options.inventory.due.emit(entry.key);
  }

  /** It may only have lost its label, so the applier asks before it believes this. */
  #deleted(seen: Sighting): void {
    this.#take(seen, false);
    seen.entry.live = undefined;
    seen.entry.sawDeletion = true;
    this.#options.inventory.due.emit(seen.entry.key);
  }

  /** A change that the applier must judge first is reported by the applier, with its verdict. */
  #take({ entry, version, live }: Sighting, report: boolean = false): void {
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
    pods.consider(entry, before?.observed !== live.observed);
    volumeClaims.consider(entry, before?.unboundClass);
    if (report && before?.observed !== live.observed) inventory.reportChanged.emit(entry.key);
  }
}
