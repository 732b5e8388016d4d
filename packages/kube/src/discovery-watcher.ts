import type { KubeClient } from './client.ts';
import { discover, type Discovery } from './discovery.ts';
import { isApiError } from './errors.ts';
import { jsonEqual } from './json.ts';
import type { Log } from './log.ts';
import { Reflector } from './reflector.ts';
import { API_SERVICES, CRDS } from './resources.ts';
import { WorkQueue, type Outcome } from './work-queue.ts';

/** Discovery follows a CRD's change a moment later, so after each one we look again at this pace for a while. */
const FOLLOW_UP_MS = 200;
const FOLLOW_UP_FOR_MS = 2000;
const POLL_MS = 30_000;
/** How often to poll discovery when RBAC forbids watching CRDs and API services. */
const FALLBACK_POLL_MS = 1500;

export interface DiscoveryWatcherOptions {
  /** Called with the first result, and whenever it changes. */
  onChange: (discovery: Discovery) => void;
  /** Called at each failed try, and with `undefined` once it works again. */
  onError?: (error: unknown) => void;
  log?: Log;
}

/** Keeps discovery current by watching what changes it: CRDs and API services. */
export class DiscoveryWatcher {
  readonly #client: KubeClient;
  readonly #options: DiscoveryWatcherOptions;
  readonly #queue: WorkQueue;
  readonly #reflectors: Reflector[];
  readonly #forbidden = new Set<string>();
  /** Resolved when the next discovery request has ended, or by `stop`. */
  #nextLook = Promise.withResolvers<void>();
  #current: Discovery | undefined;
  #followUntil = 0;
  #failing = false;

  constructor(client: KubeClient, options: DiscoveryWatcherOptions) {
    this.#client = client;
    this.#options = options;
    this.#queue = new WorkQueue({
      name: 'discovery',
      reconcile: () => {
        const { resolve } = this.#nextLook;
        this.#nextLook = Promise.withResolvers();
        return this.#look().finally(resolve);
      },
      maxDelayMs: 2000,
      restMs: () => 50,
      log: options.log,
    });
    const changed = (): void => {
      this.#followUntil = Date.now() + FOLLOW_UP_FOR_MS;
      this.refresh();
    };
    this.#reflectors = [CRDS, API_SERVICES].map((resource) => {
      const onError = (error: unknown): void => {
        const wasPolling = this.#forbidden.delete(resource.plural);
        if (isApiError(error, 403)) this.#forbidden.add(resource.plural);
        if (!wasPolling) this.refresh();
      };
      return new Reflector(client, resource, {
        metadataOnly: true,
        keep: (object) => object,
        onList: changed,
        onPut: changed,
        onDelete: changed,
        onError,
      });
    });
    this.refresh();
  }

  /** The last successful result. */
  get current(): Discovery | undefined {
    return this.#current;
  }

  refresh(): void {
    this.#queue.add('discovery');
  }

  /** Resolves when a discovery request that began after this call has ended, whether or not it worked. */
  catchUp(): Promise<void> {
    this.refresh();
    return this.#nextLook.promise;
  }

  stop(): void {
    this.#nextLook.resolve();
    for (const reflector of this.#reflectors) reflector.stop();
    void this.#queue.stop();
  }

  async #look(): Promise<Outcome> {
    const next = await discover(this.#client).catch((error: unknown) => {
      this.#failing = true;
      this.#options.onError?.(error);
      throw error;
    });
    if (!jsonEqual([next.resources, next.failed], [this.#current?.resources, this.#current?.failed])) {
      this.#current = next;
      this.#options.onChange(next);
    }
    if (this.#failing) this.#options.onError?.(undefined);
    this.#failing = false;
    if (Date.now() < this.#followUntil) return { afterMs: FOLLOW_UP_MS };
    return { afterMs: this.#forbidden.size > 0 ? FALLBACK_POLL_MS : POLL_MS };
  }
}
