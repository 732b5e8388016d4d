import { hash } from 'node:crypto';
import { groupKindOfKey, parseObjectKey } from '@skein/common';
import { messageOf, sleep } from '@skein/kube';
import type { PruneDecision } from '../../decide/prune/prune.ts';
import { PRUNING } from '../../model/timing.ts';
import type { HubObjects } from '../../state/objects/hub-objects.ts';
import type { ReadBarrier } from '../../state/read-barrier.ts';
import type { Stores } from '../../state/stores.ts';

/** Past this many namespaces, all are read at once. The agent names the keys, so it must not set the number of reads. */
const FEW_NAMESPACES = 8;

/** By key: a digest of what the hub knew of the cluster, the placements and the object at some moment. */
type Versions = Map<string, string>;

export interface RemovalBarrierOptions {
  stores: Stores;
  objects: HubObjects;
  barrier: ReadBarrier;
}

/**
 * A leftover may look unwanted only because the hub has seen a later change before an earlier one. So before it is
 * removed from a cluster, all that could want it passes the read barrier. If the hub knows the same after that read as
 * before, it knows what the API server held at one moment. If not, it reads again.
 */
export class RemovalBarrier {
  /** Why the last read failed. */
  failure: string | undefined;
  readonly #options: RemovalBarrierOptions;
  readonly #cluster: string;
  readonly #onRead: () => void;
  /** The keys that were unwanted throughout a completed read. */
  readonly #passed: Versions = new Map();
  #reading: Versions | undefined;

  constructor(options: RemovalBarrierOptions, cluster: string, onRead: () => void) {
    this.#options = options;
    this.#cluster = cluster;
    this.#onRead = onRead;
  }

  /**
   * Returns the unwanted keys that have passed the barrier, and starts a read for the others. A key that becomes
   * undecided keeps its read. Otherwise a placement that is edited all the time would block removals for ever.
   */
  passed({ unwanted, undecided }: Pick<PruneDecision, 'unwanted' | 'undecided'>): string[] {
    const now = this.#versionsOf(unwanted.union(undecided));
    for (const before of [this.#passed, this.#reading ?? new Map<string, string>()])
      for (const [key, version] of before) if (now.get(key) !== version) before.delete(key);
    for (const key of [...this.#passed.keys(), ...undecided]) now.delete(key);
    if (now.size > 0 && !this.#reading) void this.#read(now);
    return [...this.#passed.keys()].filter((key) => unwanted.has(key));
  }

  #versionsOf(keys: ReadonlySet<string>): Versions {
    const { stores, objects } = this.#options;
    const versions: Versions = new Map();
    const { uid, generation, labels } = stores.clusters.get({ name: this.#cluster })?.metadata ?? {};
    for (const [namespace, own] of Map.groupBy(keys, (key) => parseObjectKey(key).namespace)) {
      const placements = stores
        .placementsReaching(namespace)
        .map(({ metadata }) => `${metadata.uid} ${metadata.generation}`);
      const home = namespace && objects.find(`/Namespace//${namespace}`)?.object.metadata.labels;
      const shared = hash('sha256', JSON.stringify([uid, generation, labels, placements, home]));
      for (const key of own) {
        const object = objects.find(key)?.object;
        // No placement can want an object that is gone, however often placements change.
        versions.set(key, objects.knownAbsent(key) ? '' : `${shared} ${object && objects.manifest(object)?.digest}`);
      }
    }
    return versions;
  }

  async #read(versions: Versions): Promise<void> {
    const { objects, barrier } = this.#options;
    const keys = [...versions.keys()];
    const namespaces = new Set(keys.map((key) => parseObjectKey(key).namespace));
    const caches = {
      placements: true,
      requiredTypes: [...new Set(keys.map(groupKindOfKey))],
      referringTypes: !keys.every((key) => objects.knownAbsent(key)),
    };
    const since = performance.now();
    this.#reading = versions;
    try {
      const scopes = namespaces.size > FEW_NAMESPACES ? [undefined] : [...namespaces];
      const reads = scopes.map((namespace) => barrier.wait({ ...caches, namespace }, since));
      await Promise.all([barrier.wait({ cluster: this.#cluster }), ...reads]);
      for (const entry of versions) this.#passed.set(...entry);
      this.failure = undefined;
    } catch (error) {
      this.failure = messageOf(error);
      await sleep(PRUNING.retryMs);
    }
    this.#reading = undefined;
    this.#onRead();
  }
}
