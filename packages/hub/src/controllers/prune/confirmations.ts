import { hash } from 'node:crypto';
import { groupKindOfKey, parseObjectKey } from '@skein/common';
import { messageOf, sleep } from '@skein/kube';
import type { Context } from '../../state/context.ts';

const RETRY_MS = 1000;
/** Past this many namespaces, all are read at once. The agent names the keys, so it must not set the number of reads. */
const FEW_NAMESPACES = 8;

/** By key: what the hub knew of the cluster, the placements and the object when a read began. */
type Grounds = Map<string, string>;

/**
 * A leftover may look unwanted only because the hub has seen a later change before an earlier one. So before it is
 * removed from a cluster, all that could want it is read from the API server. If the hub knows the same after that read
 * as before, it is what the API server held at one moment. If not, it reads again.
 */
export class Confirmations {
  /** Why the last read failed. */
  failure: string | undefined;
  readonly #context: Context;
  readonly #cluster: string;
  readonly #onDone: () => void;
  /** Keys that have not looked wanted since before a read that has ended. */
  readonly #confirmed: Grounds = new Map();
  #reading: Grounds | undefined;

  constructor(context: Context, cluster: string, onDone: () => void) {
    this.#context = context;
    this.#cluster = cluster;
    this.#onDone = onDone;
  }

  /**
   * Given all that looks unwanted now, returns the part that may go, and starts reading for the rest. An undecided key
   * keeps its read, or a placement that is edited without pause would let none end.
   */
  sift(unwanted: ReadonlySet<string>, undecided: ReadonlySet<string>): string[] {
    const now = this.#groundsOf(unwanted.union(undecided));
    for (const before of [this.#confirmed, this.#reading ?? new Map<string, string>()])
      for (const [key, grounds] of before) if (now.get(key) !== grounds) before.delete(key);
    for (const key of [...this.#confirmed.keys(), ...undecided]) now.delete(key);
    if (now.size > 0 && !this.#reading) void this.#confirm(now);
    return [...this.#confirmed.keys()].filter((key) => unwanted.has(key));
  }

  #groundsOf(keys: ReadonlySet<string>): Grounds {
    const { stores, index } = this.#context;
    const grounds: Grounds = new Map();
    const { uid, generation, labels } = stores.clusters.get({ name: this.#cluster })?.metadata ?? {};
    for (const [namespace, own] of Map.groupBy(keys, (key) => parseObjectKey(key).namespace)) {
      const placements = stores
        .placementsReaching(namespace)
        .map(({ metadata }) => `${metadata.uid} ${metadata.generation}`);
      const home = namespace && index.find(`/Namespace//${namespace}`)?.object.metadata.labels;
      const shared = hash('sha256', JSON.stringify([uid, generation, labels, placements, home]));
      for (const key of own) {
        const object = index.find(key)?.object;
        // No placement can want what is gone, however often they change.
        grounds.set(key, index.knownAbsent(key) ? '' : `${shared} ${object && index.manifest(object)?.digest}`);
      }
    }
    return grounds;
  }

  async #confirm(grounds: Grounds): Promise<void> {
    this.#reading = grounds;
    try {
      await this.#read([...grounds.keys()]);
      for (const entry of grounds) this.#confirmed.set(...entry);
      this.failure = undefined;
    } catch (error) {
      this.failure = messageOf(error);
      await sleep(RETRY_MS);
    }
    this.#reading = undefined;
    this.#onDone();
  }

  async #read(keys: readonly string[]): Promise<void> {
    const { stores, index } = this.#context;
    const since = performance.now();
    const namespaces = new Set(keys.map((key) => parseObjectKey(key).namespace));
    const mayBeBrought = !keys.every((key) => index.knownAbsent(key));
    const types = [...new Set(keys.map(groupKindOfKey))];
    const reads = (namespaces.size > FEW_NAMESPACES ? [undefined] : [...namespaces]).flatMap((namespace) => [
      stores.catchUpPlacements(namespace, since),
      ...(mayBeBrought ? [index.catchUpBringing(namespace, since)] : []),
      ...types.map((type) => index.catchUpOrFail(type, namespace, since)),
    ]);
    await Promise.all([stores.clusters.refresh({ name: this.#cluster }), ...reads]);
  }
}
