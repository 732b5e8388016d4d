import {
  isApiError,
  messageOf,
  Reflector,
  type KubeClient,
  type KubeObject,
  type Log,
  type ResourceRef,
} from '@skein/kube';

/** `unavailable` means that the API server will not serve this watch, so its objects have to be polled. */
export type WatchState = 'syncing' | 'synced' | 'unavailable';

const FAILURES_UNTIL_UNAVAILABLE = 5;

/** A `namespace` of `undefined` means all of them. */
export interface TypeWatchHandlers<Kept> {
  labelSelector?: string;
  /** Keeps the watch `syncing` through server errors. Set it where acting without the watch is worse than waiting. */
  waitsOutErrors?: boolean;
  keep: (object: KubeObject) => Kept;
  /** Called before each list request. Returns the callback that receives the list. */
  onListing: (namespace: string | undefined) => (items: Kept[]) => void;
  onPut: (item: Kept) => void;
  onDelete: (item: Kept) => void;
  onUnavailable: (namespace: string | undefined) => void;
}

interface Scope {
  watchState: WatchState;
  failures: number;
  stop: () => void;
}

/** Watches one type across the cluster or, where RBAC forbids that, in each namespace that is needed. */
export class TypeWatch<Kept> {
  readonly #client: KubeClient;
  readonly #resource: ResourceRef;
  readonly #handlers: TypeWatchHandlers<Kept>;
  readonly #log: Log;
  /** The keys of the objects that need this watch, by namespace. */
  readonly #needs = new Map<string, Set<string>>();
  readonly #scopes = new Map<string | undefined, Scope>();
  #narrowed = false;
  /** Counts up with each key that is new to this watch. */
  #arrivals = 0;

  constructor(client: KubeClient, resource: ResourceRef, handlers: TypeWatchHandlers<Kept>, log: Log) {
    this.#client = client;
    this.#resource = resource;
    this.#handlers = handlers;
    this.#log = log;
  }

  get idle(): boolean {
    return this.#needs.size === 0;
  }

  /** Starts the watch if need be, and never waits for it. */
  need(namespace: string, key: string): WatchState {
    const keys = this.#needs.get(namespace) ?? new Set<string>();
    if (!keys.has(key)) this.#arrivals++;
    this.#needs.set(namespace, keys.add(key));
    const scope = this.#narrowed ? namespace : undefined;
    return (this.#scopes.get(scope) ?? this.#start(scope)).watchState;
  }

  release(namespace: string, key: string): void {
    const keys = this.#needs.get(namespace);
    if (!keys?.delete(key) || keys.size > 0) return;
    this.#needs.delete(namespace);
    this.#stopScope(namespace);
    if (this.idle) this.stop();
  }

  keysIn(namespace: string | undefined): string[] {
    const sets = namespace === undefined ? [...this.#needs.values()] : [this.#needs.get(namespace) ?? []];
    return sets.flatMap((keys) => [...keys]);
  }

  stop(): void {
    for (const namespace of this.#scopes.keys()) this.#stopScope(namespace);
  }

  #stopScope(namespace: string | undefined): void {
    this.#scopes.get(namespace)?.stop();
    this.#scopes.delete(namespace);
  }

  /**
   * Lists once a turn of the event loop has brought no new key. After a restart the keys come over many turns, and an
   * object whose key comes after the list has to be read by itself.
   */
  #start(namespace: string | undefined): Scope {
    let reflector: { stop(): void } | undefined;
    let timer: NodeJS.Immediate;
    const awaitLull = (arrivals?: number): void => {
      timer = setImmediate(() => {
        if (arrivals === this.#arrivals) reflector = this.#reflect(namespace, scope);
        else awaitLull(this.#arrivals);
      });
    };
    const stop = (): void => {
      clearImmediate(timer);
      reflector?.stop();
    };
    const scope: Scope = { watchState: 'syncing', failures: 0, stop };
    this.#scopes.set(namespace, scope);
    awaitLull();
    return scope;
  }

  #reflect(namespace: string | undefined, scope: Scope): Reflector<KubeObject, Kept> {
    const { labelSelector, keep, onListing, onPut, onDelete } = this.#handlers;
    let onList: ((items: Kept[]) => void) | undefined;
    return new Reflector(this.#client, this.#resource, {
      namespace,
      labelSelector,
      keep,
      onPut,
      onDelete,
      onListing: () => (onList = onListing(namespace)),
      onList: (items) => {
        if (scope.watchState === 'syncing') scope.watchState = 'synced';
        onList?.(items);
      },
      onError: (error) => this.#failed(namespace, scope, error),
    });
  }

  #failed(namespace: string | undefined, scope: Scope, error: unknown): void {
    if (error === undefined) {
      scope.failures = 0;
      scope.watchState = 'synced';
    } else if (isApiError(error, 403) && namespace === undefined && this.#resource.namespaced) {
      this.#narrowed = true;
      this.#stopScope(undefined);
      for (const needed of this.#needs.keys()) this.#start(needed);
    } else if (isApiError(error) && scope.watchState !== 'unavailable') {
      // An unreachable API server is reported for the whole cluster instead.
      if (this.#handlers.waitsOutErrors && !isApiError(error, 403, 404, 405)) return;
      if (!isApiError(error, 403, 405) && ++scope.failures < FAILURES_UNTIL_UNAVAILABLE) return;
      scope.watchState = 'unavailable';
      this.#log.warn('cannot watch a type', { kind: this.#resource.kind, namespace, error: messageOf(error) });
      this.#handlers.onUnavailable(namespace);
    }
  }
}
