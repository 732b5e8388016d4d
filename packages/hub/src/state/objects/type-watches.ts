import {
  Cache,
  DiscoveryWatcher,
  groupKindOf,
  Topic,
  type Discovery,
  type KubeClient,
  type KubeObject,
  type Log,
  type ServedResource,
} from '@skein/kube';
import { WATCHES } from '../../model/timing.ts';
import { changesOf, type ObjectChange } from '../cache/change.ts';

/** The watch of one version of one type. */
export interface TypeWatch {
  type: ServedResource;
  cache: Cache;
  failure: { cause: unknown; since: number } | undefined;
  /** The keys of the placements that read it. */
  users: Set<string>;
  timer?: NodeJS.Timeout | undefined;
}

export interface TypeWatchesOptions {
  client: KubeClient;
  log: Log;
  /** Reduces an object before it is cached. */
  keep: (object: KubeObject) => KubeObject;
}

/** Watches the hub's objects, of only those types that some placement reads. */
export class TypeWatches {
  readonly objectChanged = new Topic<ObjectChange>();
  /** What these placements can see has changed: all placements, when `undefined`. */
  readonly typesChanged = new Topic<Iterable<string> | undefined>();
  /** No version of this `group/Kind` is watched any more. */
  readonly unwatched = new Topic<string>();
  readonly discoveryWatcher: DiscoveryWatcher;
  readonly #options: TypeWatchesOptions;
  /** By `group/Kind`, then by API version. */
  readonly #watches = new Map<string, Map<string, TypeWatch>>();

  constructor(options: TypeWatchesOptions) {
    this.#options = options;
    this.discoveryWatcher = new DiscoveryWatcher(options.client, {
      log: options.log,
      onChange: (discovery) => this.#discovered(discovery),
    });
  }

  get discovery(): Discovery | undefined {
    return this.discoveryWatcher.current;
  }

  all(): TypeWatch[] {
    return [...this.#watches.values()].flatMap((versions) => [...versions.values()]);
  }

  ofKind(groupKind: string): TypeWatch[] {
    return [...(this.#watches.get(groupKind)?.values() ?? [])];
  }

  /** A watch under another plural is of an earlier CRD, and does not count. */
  get(type: ServedResource): TypeWatch | undefined {
    const watch = this.#watches.get(groupKindOf(type))?.get(type.apiVersion);
    return watch?.type.plural === type.plural && watch.cache.resource.plural === type.plural ? watch : undefined;
  }

  /** Makes a placement a user of exactly these types. */
  use(user: string, types: readonly ServedResource[]): void {
    const used = new Set(types.map((type) => this.get(type) ?? this.#start(type)));
    for (const watch of this.all()) {
      if (used.has(watch)) watch.users.add(user);
      else if (watch.users.delete(user)) this.#linger(watch);
    }
  }

  /** Watches a type for a while, whether or not a placement reads it. */
  borrow(type: ServedResource): TypeWatch {
    const watch = this.get(type) ?? this.#start(type);
    this.#linger(watch);
    return watch;
  }

  stop(): void {
    this.discoveryWatcher.stop();
    for (const { cache } of this.all()) cache.stop();
  }

  #linger(watch: TypeWatch): void {
    if (watch.users.size > 0) return;
    clearTimeout(watch.timer);
    watch.timer = setTimeout(() => this.#stopIfUnused(watch), WATCHES.lingerMs).unref();
  }

  #discovered(discovery: Discovery): void {
    for (const watch of this.all()) {
      const served = discovery.find(watch.type);
      if (served) watch.type = served;
      if (served && watch.failure) void watch.cache.relist();
    }
    this.typesChanged.emit(undefined);
  }

  #start(type: ServedResource): TypeWatch {
    const { client, log, keep } = this.#options;
    const groupKind = groupKindOf(type);
    const versions = this.#watches.get(groupKind) ?? new Map<string, TypeWatch>();
    this.#watches.set(groupKind, versions);
    versions.get(type.apiVersion)?.cache.stop();

    const setFailure = (cause: unknown): void => {
      const changed = (watch.failure === undefined) !== (cause === undefined);
      watch.failure = cause === undefined ? undefined : { cause, since: watch.failure?.since ?? performance.now() };
      if (changed && !cache.synced) this.typesChanged.emit(watch.users);
    };
    const cache: Cache = new Cache(client, type, {
      log,
      index: ({ metadata }) => metadata.namespace,
      keep: (object) => {
        if (!cache.synced) patience.refresh();
        return keep(object);
      },
      onError: setFailure,
    });
    const watch: TypeWatch = { type, cache, failure: undefined, users: new Set() };
    versions.set(type.apiVersion, watch);
    changesOf(cache).listen((change) => this.objectChanged.emit(change));
    const patience = setTimeout(
      () => setFailure(new Error(`the list of ${groupKind} brings nothing`)),
      WATCHES.listPatienceMs,
    ).unref();
    void cache.whenSynced().then(() => {
      clearTimeout(patience);
      watch.failure = undefined;
      this.typesChanged.emit(watch.users);
    });
    return watch;
  }

  #stopIfUnused(watch: TypeWatch): void {
    if (watch.users.size > 0) return;
    watch.cache.stop();
    const groupKind = groupKindOf(watch.type);
    const versions = this.#watches.get(groupKind);
    if (versions?.get(watch.type.apiVersion) === watch) versions.delete(watch.type.apiVersion);
    if (versions?.size !== 0) return;
    this.#watches.delete(groupKind);
    this.unwatched.emit(groupKind);
  }
}
