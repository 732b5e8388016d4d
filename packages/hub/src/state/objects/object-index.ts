import { ANNOTATIONS, groupKindOfKey, parseObjectKey, runsOnce } from '@skein/common';
import type { Interpreter } from '@skein/interpreter';
import {
  Cache,
  CatchUp,
  DiscoveryWatcher,
  groupKindOf,
  ignoreCodes,
  isApiError,
  sleep,
  type Discovery,
  type KubeClient,
  type KubeObject,
  type Log,
  type ServedResource,
} from '@skein/kube';
import { findFilled, hasDefaults } from '../../decide/defaults/find-filled.ts';
import { keepManagers, keptManagers } from '../../decide/defaults/kept-managers.ts';
import type { Rules } from '../../decide/defaults/rules.ts';
import { isPlaceableType, whyNeverSent } from '../../decide/select/placeable.ts';
import { NEEDS_FIELD_MANAGERS, prepareManifest } from '../../decide/select/prepare.ts';
import type { ObjectSource } from '../../decide/select/source.ts';
import { slimManagers } from '../../decide/status/status-owner.ts';
import type { Digester } from '../../model/digester.ts';
import { isTooDeep, toManifest, type Manifest } from '../../model/manifest.ts';

/** A first list that brings nothing for this long stops holding up the placements that want other types too. */
const FIRST_LIST_PATIENCE_MS = 10_000;
/** An unwanted watch stays this long: for the last status write, and in case it is wanted again. */
const LINGER_MS = 10_000;
/** A type whose watch has failed for this long stops holding up the removal of other types' objects. */
const BROKEN_MS = 60_000;

interface Watch {
  type: ServedResource;
  cache: Cache;
  failure: { cause: unknown; since: number } | undefined;
  /** The placements that read it. */
  users: Set<string>;
  timer?: NodeJS.Timeout | undefined;
}

export interface ObjectIndexOptions {
  client: KubeClient;
  log: Log;
  digester: Digester;
  interpreter: Interpreter;
  /** The defaults in the CRD of a custom resource. */
  schemaOf: (object: KubeObject) => Rules | undefined;
  onObject: (current: KubeObject | undefined, previous: KubeObject | undefined) => void;
  /** What these placements can see has changed; all placements, when `undefined`. */
  onTypes: (placementKeys: Iterable<string> | undefined) => void;
}

/** One broken type must not hold up the others. */
async function withPatience(read: Promise<unknown>): Promise<void> {
  const patience = new AbortController();
  try {
    await Promise.race([read, sleep(FIRST_LIST_PATIENCE_MS, patience.signal)]);
  } catch (error) {
    if (!isApiError(error)) throw error;
  } finally {
    patience.abort();
  }
}

/** Watches the hub's objects, of only those types that some placement reads. */
export class ObjectIndex {
  readonly #options: ObjectIndexOptions;
  readonly #discovery: DiscoveryWatcher;
  readonly #catchUp: CatchUp;
  /** By `group/Kind`, then by API version. */
  readonly #watches = new Map<string, Map<string, Watch>>();
  /** By `group/Kind`. */
  readonly #manifests = new Map<string, WeakMap<KubeObject, Manifest | undefined>>();

  constructor(options: ObjectIndexOptions) {
    this.#options = options;
    this.#catchUp = new CatchUp(options.client);
    this.#discovery = new DiscoveryWatcher(options.client, {
      log: options.log,
      onChange: (discovery) => this.#discovered(discovery),
    });
  }

  get discovery(): Discovery | undefined {
    return this.#discovery.current;
  }

  /** Lets one placement read. Afterwards it is a user of exactly the types that it asked for. */
  async read<T>(user: string, reader: (source: ObjectSource) => Promise<T>): Promise<T | undefined> {
    const { discovery } = this;
    if (!discovery) return undefined;
    const used = new Set<Watch>();
    const use = (type: ServedResource): Watch => {
      const watch = this.#watch(type);
      used.add(watch);
      watch.users.add(user);
      return watch;
    };
    const result = await reader({
      discovery,
      state: (type) => (use(type).cache.synced ? 'Known' : use(type).failure ? 'Unknown' : 'Pending'),
      list: (type, namespace) => (namespace ? use(type).cache.indexed(namespace) : use(type).cache.all()),
      get: (type, namespace, name) => use(type).cache.get({ namespace: type.namespaced ? namespace : undefined, name }),
      knownAbsent: (key) => this.knownAbsent(key),
      manifest: (object) => this.manifest(object),
    });
    this.release(user, used);
    return result;
  }

  release(user: string, except?: ReadonlySet<Watch>): void {
    for (const watch of this.#all()) {
      if (!except?.has(watch) && watch.users.delete(user)) this.#linger(watch);
    }
  }

  /** Resolves when the watched objects of a type are known as of `since`, unless the hub refuses or delays its list. */
  catchUp(groupKind: string, namespace: string | undefined, since: number): Promise<void> {
    return withPatience(Promise.all(this.#watchesOf(groupKind).map((watch) => this.#read(watch, namespace, since))));
  }

  /** The same, but it fails unless the type is read or gone. One that no placement reads is watched for a while. */
  async catchUpOrFail(groupKind: string, namespace: string | undefined, since: number): Promise<void> {
    const { discovery } = this;
    const [served] = discovery?.versions(groupKind) ?? [];
    if (!served && discovery?.groupFailed(groupKind.split('/')[0] ?? '') !== false)
      throw new Error(`the discovery of ${groupKind} fails`);
    if (!served || !isPlaceableType(served)) return;
    const watched = this.#watchesOf(groupKind).filter(({ type }) => discovery?.find(type));
    const reads = (watched.length > 0 ? watched : [this.#watch(served)]).map(async (watch) => {
      this.#linger(watch);
      if (!watch.cache.synced) await Promise.race([watch.cache.whenSynced(), sleep(LINGER_MS / 10)]);
      if (!watch.cache.synced) throw watch.failure?.cause ?? new Error(`${groupKind} is still being listed`);
      await this.#read(watch, namespace, since);
    });
    await Promise.all(reads);
  }

  /** Reads the watched types whose objects can bring others into a selection, but for those forbidden or long broken. */
  async catchUpBringing(namespace: string | undefined, since: number): Promise<void> {
    const { interpreter } = this.#options;
    const brings = (type: string): boolean => type === '/Namespace' || interpreter.mayHaveDependencies(type);
    const reads = this.#all()
      .filter(({ type }) => brings(groupKindOf(type)))
      .map((watch) =>
        this.#read(watch, namespace, since).catch((error: unknown) => {
          const broken = watch.failure && since - watch.failure.since > BROKEN_MS;
          if (!broken && !isApiError(error, 403)) throw error;
        }),
      );
    await Promise.all(reads);
  }

  /** Resolves when the types that the hub serves now are known, unless it refuses or delays its answer. */
  catchUpTypes(): Promise<void> {
    return withPatience(this.#discovery.catchUp());
  }

  /** A watched object, in the given version if that is watched. */
  find(key: string, apiVersion?: string): { object: KubeObject; type: ServedResource; cache: Cache } | undefined {
    const watch =
      this.#watches.get(groupKindOfKey(key))?.get(apiVersion ?? '') ?? this.#watchesOf(groupKindOfKey(key))[0];
    const object = watch?.cache.get(parseObjectKey(key));
    return watch && object && { object, type: watch.type, cache: watch.cache };
  }

  /** Whether its type has been listed, and the object is not there. */
  knownAbsent(key: string): boolean {
    return this.#watchesOf(groupKindOfKey(key)).some(({ cache }) => cache.synced && !cache.get(parseObjectKey(key)));
  }

  manifest(object: KubeObject): Manifest | undefined {
    const groupKind = groupKindOf(object);
    const known = this.#manifests.get(groupKind) ?? new WeakMap<KubeObject, Manifest | undefined>();
    if (known.has(object)) return known.get(object);
    const manifest = whyNeverSent(object) || isTooDeep(object) ? undefined : this.#toManifest(object, groupKind);
    this.#manifests.set(groupKind, known.set(object, manifest));
    return manifest;
  }

  /** For when an interpreter's status paths, or a CRD's defaults, have changed. */
  forgetManifests(groupKind: string): void {
    this.#manifests.delete(groupKind);
  }

  stop(): void {
    this.#discovery.stop();
    for (const { cache } of this.#all()) cache.stop();
  }

  #toManifest(object: KubeObject, groupKind: string): Manifest {
    const { digester, interpreter, schemaOf } = this.#options;
    const prepared = prepareManifest(object, interpreter.statusPaths(groupKind));
    const manifest = toManifest(prepared, digester);
    if (runsOnce(groupKind)) {
      const { uid, annotations } = object.metadata;
      const restored = annotations?.[ANNOTATIONS.restored];
      Object.assign(manifest, { run: uid, restored: restored === '' || restored === uid });
    }
    manifest.filled = findFilled({
      object,
      managers: keptManagers(object),
      manifest: prepared,
      schema: schemaOf(object),
    });
    return manifest;
  }

  #all(): Watch[] {
    return [...this.#watches.values()].flatMap((versions) => [...versions.values()]);
  }

  #watchesOf(groupKind: string): Watch[] {
    return [...(this.#watches.get(groupKind)?.values() ?? [])];
  }

  async #read({ cache, type }: Watch, namespace: string | undefined, since: number): Promise<void> {
    if (cache.synced)
      await this.#catchUp.of(cache, type.namespaced ? namespace : undefined, since).catch(ignoreCodes(404));
  }

  #linger(watch: Watch): void {
    if (watch.users.size > 0) return;
    clearTimeout(watch.timer);
    watch.timer = setTimeout(() => this.#stopIfUnused(watch), LINGER_MS).unref();
  }

  #discovered(discovery: Discovery): void {
    for (const watch of this.#all()) {
      const served = discovery.find(watch.type);
      if (served) watch.type = served;
      if (served && watch.failure) void watch.cache.relist();
    }
    this.#options.onTypes(undefined);
  }

  #watch(type: ServedResource): Watch {
    const groupKind = groupKindOf(type);
    const versions = this.#watches.get(groupKind) ?? new Map<string, Watch>();
    this.#watches.set(groupKind, versions);
    const existing = versions.get(type.apiVersion);
    if (existing?.type.plural === type.plural && existing.cache.resource.plural === type.plural) return existing;
    existing?.cache.stop();

    const { client, log, interpreter, onObject, onTypes } = this.#options;
    const setFailure = (cause: unknown): void => {
      const changed = (watch.failure === undefined) !== (cause === undefined);
      watch.failure = cause === undefined ? undefined : { cause, since: watch.failure?.since ?? performance.now() };
      if (changed && !cache.synced) onTypes(watch.users);
    };
    const cache: Cache = new Cache(client, type, {
      log,
      index: ({ metadata }) => metadata.namespace,
      keep: (object) => {
        if (!cache.synced) patience.refresh();
        if (hasDefaults(groupKind)) keepManagers(object);
        return NEEDS_FIELD_MANAGERS.has(groupKind) ? object : slimManagers(object, interpreter.statusPaths(groupKind));
      },
      onError: setFailure,
    });
    const watch: Watch = { type, cache, failure: undefined, users: new Set() };
    versions.set(type.apiVersion, watch);
    cache.onChange(onObject);
    const patience = setTimeout(
      () => setFailure(new Error(`the list of ${groupKind} brings nothing`)),
      FIRST_LIST_PATIENCE_MS,
    ).unref();
    void cache.whenSynced().then(() => {
      clearTimeout(patience);
      watch.failure = undefined;
      onTypes(watch.users);
    });
    return watch;
  }

  #stopIfUnused(watch: Watch): void {
    if (watch.users.size > 0) return;
    watch.cache.stop();
    const versions = this.#watches.get(groupKindOf(watch.type));
    if (versions?.get(watch.type.apiVersion) === watch) versions.delete(watch.type.apiVersion);
    if (versions?.size === 0) this.#watches.delete(groupKindOf(watch.type));
  }
}
