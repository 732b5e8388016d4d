import { groupKindOfKey, parseObjectKey } from '@skein/common';
import { sleep } from '@skein/kube';
import type { Context } from '../placement/context.ts';

const RETRY_MS = 1000;
/** Past this many namespaces, all are read at once. The agent names the keys, so it must not set the number of reads. */
const FEW_NAMESPACES = 8;

/**
 * A leftover may look unwanted only because the hub has seen a later change before an earlier one. So before it is
 * removed from a cluster, all that could want it is read from the API server: the cluster, the object and the placements.
 */
export class Confirmations {
  readonly #context: Context;
  readonly #cluster: string;
  readonly #onDone: () => void;
  /** Keys for which a read has ended that began after they first looked unwanted. */
  readonly #confirmed = new Set<string>();
  #reading: Set<string> | undefined;

  constructor(context: Context, cluster: string, onDone: () => void) {
    this.#context = context;
    this.#cluster = cluster;
    this.#onDone = onDone;
  }

  /** Given all that looks unwanted now, returns the part that may go, and starts reading for the rest. */
  sift(unwanted: ReadonlySet<string>): string[] {
    for (const keys of [this.#confirmed, this.#reading ?? new Set<string>()])
      for (const key of keys) if (!unwanted.has(key)) keys.delete(key);
    const open = new Set(unwanted).difference(this.#confirmed);
    if (open.size > 0 && !this.#reading) void this.#confirm(open);
    return [...this.#confirmed];
  }

  async #confirm(keys: Set<string>): Promise<void> {
    this.#reading = keys;
    try {
      await this.#read([...keys]);
      for (const key of keys) this.#confirmed.add(key);
    } catch {
      // The caches report the outage. Waiting is the safe mistake.
      await sleep(RETRY_MS);
    }
    this.#reading = undefined;
    this.#onDone();
  }

  async #read(keys: readonly string[]): Promise<void> {
    const { stores, index } = this.#context;
    const since = performance.now();
    const namespaces = new Set(keys.map((key) => parseObjectKey(key).namespace));
    const types = [...new Set(keys.map(groupKindOfKey))];
    const reads = (namespaces.size > FEW_NAMESPACES ? [undefined] : [...namespaces]).flatMap((namespace) => [
      stores.catchUpPlacements(namespace, since),
      ...types.map((type) => index.catchUp(type, namespace, since)),
    ]);
    await Promise.all([stores.clusters.refresh({ name: this.#cluster }), ...reads]);
  }
}
