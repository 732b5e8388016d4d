import { backoffMs, sleep, type ObjectMeta } from '@skein/kube';
import { PROXY } from '../../model/timing.ts';
import { unavailable } from './calls.ts';
import type { Row } from './formats.ts';
import type { Change, Selection, Source } from './source.ts';

type Seen = Pick<ObjectMeta, 'name' | 'namespace' | 'uid' | 'resourceVersion'> & { version: string };
type Versions = Map<string, Seen>;
/** By origin, and then by namespace and name: what a client has been told is there. */
export type Known = Map<string, Versions>;
type ObjectChange = Exclude<Change, { type: 'SYNCED' }>;
export type Emit = (type: ObjectChange['type'], row: Row) => Promise<void>;

/** The most objects of one origin that a watch keeps track of. */
const MAX_OBJECTS = 200_000;

function keyOf({ object: { metadata } }: Row): string {
  return `${metadata.namespace}/${metadata.name}`;
}

export function remember(versions: Versions, change: ObjectChange): void {
  const { name, namespace, uid, resourceVersion } = change.object.metadata;
  if (versions.size >= MAX_OBJECTS) throw new Error(`it has more than ${MAX_OBJECTS} objects: use a selector`);
  versions.set(keyOf(change), { name, namespace, uid, resourceVersion, version: change.version });
}

/**
 * The source's part of one watch. Each origin begins with all that it has, and the client is told only how that differs
 * from what it knows. So an origin may drop out and come back, and nothing is reported as deleted while it is away.
 */
export class Follower {
  readonly known: Known;
  readonly #source: Source;
  readonly #selection: Selection;
  readonly #emit: Emit;
  readonly #stopped = new AbortController();
  readonly #followed = new Set<string>();
  #unlisten: (() => void) | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(source: Source, selection: Selection, known: Known | undefined, emit: Emit) {
    this.known = new Map(known?.entries().map(([origin, versions]) => [origin, new Map(versions)]));
    this.#source = source;
    this.#selection = selection;
    this.#emit = emit;
  }

  /** Resolves with the failures, once every origin has begun to answer or has failed to. */
  async start(): Promise<unknown[]> {
    this.#unlisten = this.#source.onOrigins(() => {
      this.#timer ??= setTimeout(() => {
        this.#timer = undefined;
        void this.#followNew();
      }, PROXY.paceMs);
    });
    return (await this.#followNew()).filter((failure) => failure !== undefined);
  }

  stop(): void {
    this.#stopped.abort();
    this.#unlisten?.();
    clearTimeout(this.#timer);
  }

  #followNew(): Promise<unknown[]> {
    const origins = new Set([...this.#source.origins(this.#selection), ...this.known.keys()]);
    return Promise.all(
      [...origins.difference(this.#followed)].map(
        (origin) =>
          new Promise((begun) => {
            const timer = setTimeout(() => begun(unavailable(origin, 'it is slow to answer')), PROXY.listMs);
            this.#followed.add(origin);
            const settle = (failure?: unknown): void => (clearTimeout(timer), begun(failure));
            this.#follow(origin, settle).catch(settle);
          }),
      ),
    );
  }

  async #follow(origin: string, begun: (failure?: unknown) => void): Promise<void> {
    const signal = AbortSignal.any([this.#stopped.signal]);
    const versions = this.known.get(origin) ?? new Map<string, Seen>();
    this.known.set(origin, versions);
    for (let failures = 0; !signal.aborted;) {
      try {
        await this.#read(origin, versions, signal, begun);
        failures = 0;
      } catch (error) {
        begun(error);
        failures++;
      }
      if (!this.#source.origins(this.#selection).includes(origin)) {
        // It holds nothing here any more, or has left the fleet.
        for (const key of versions.keys()) await this.#forget(versions, key);
        this.known.delete(origin);
        this.#followed.delete(origin);
        return;
      }
      await sleep(backoffMs(failures, PROXY.paceMs, PROXY.listMs), signal);
    }
  }

  async #read(origin: string, versions: Versions, signal: AbortSignal, begun: () => void): Promise<void> {
    const unseen = new Set(versions.keys());
    const options = { watch: true, signal, patienceMs: PROXY.answerMs };
    for await (const change of this.#source.read(origin, this.#selection, options)) {
      begun();
      if (change.type === 'SYNCED') {
        for (const key of unseen) await this.#forget(versions, key);
        unseen.clear();
        continue;
      }
      const key = keyOf(change);
      unseen.delete(key);
      // A StatefulSet's pod comes back under the same name.
      if (versions.get(key)?.uid !== change.object.metadata.uid) await this.#forget(versions, key);
      const before = versions.get(key);
      if (change.type === 'DELETED') {
        if (before) await this.#emit('DELETED', change);
        versions.delete(key);
      } else if (before?.version !== change.version) {
        await this.#emit(before ? 'MODIFIED' : 'ADDED', change);
        remember(versions, change);
      }
    }
  }

  /** Tells the client of a deletion that was not seen, and of which only the name is known. */
  async #forget(versions: Versions, key: string): Promise<void> {
    const seen = versions.get(key);
    if (!seen) return;
    const { version: _, ...metadata } = seen;
    await this.#emit('DELETED', { object: { apiVersion: '', kind: '', metadata } });
    versions.delete(key);
  }
}
