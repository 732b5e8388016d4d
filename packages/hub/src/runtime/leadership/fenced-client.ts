import type { IncomingMessage } from 'node:http';
import { API_VERSION } from '@skein/common';
import {
  isApiError,
  KubeClient,
  type Endpoint,
  type KubeObject,
  type ObjectMeta,
  type RequestOptions,
  type ResourceRef,
  type Role,
  type WriteOptions,
} from '@skein/kube';

export interface Fence {
  readonly role: Role;
  readonly renewedAtMs: number;
  whenLeading(): Promise<void>;
  /** Renews the lease now. That finds out a store which has been set back to before the last renewal. */
  confirm(): Promise<void>;
  /** The store has lost something that this hub wrote. */
  rolledBack(): void;
}

interface Witness {
  resource: ResourceRef;
  metadata: ObjectMeta;
  createdAtMs: number;
}

/**
 * A client that writes only while this replica leads. Writes wait out a pause; reads always pass.
 *
 * It also holds writes after a list or a lost connection, until the store is known to be the one that it last wrote to.
 * An etcd restored from a snapshot shows old content, which a hub with a memory would take for a new wish.
 */
export class FencedClient extends KubeClient {
  readonly #fence: Fence;
  readonly #forbidden = new AbortController();
  #doubt = false;
  #clearing: Promise<void> | undefined;
  /** The last of Skein's records that this client made, and the one that was last when the connection was lost. */
  #latest: Witness | undefined;
  #witness: Witness | undefined;

  constructor(endpoint: Endpoint, fieldManager: string, fence: Fence) {
    super(endpoint, fieldManager);
    this.#fence = fence;
  }

  /** For good. */
  forbidWrites(): void {
    this.#forbidden.abort(new Error('this hub is no longer acting'));
  }

  override async open(method: string, path: string, options: RequestOptions = {}): Promise<IncomingMessage> {
    try {
      const response = await super.open(method, path, options);
      if (options.query?.['limit'] !== undefined) this.#doubt = true;
      return response;
    } catch (error) {
      if (!isApiError(error) && !options.signal?.aborted) {
        this.#doubt = true;
        // The loss of anything older shows in the lease.
        if (this.#latest && this.#latest.createdAtMs >= this.#fence.renewedAtMs) this.#witness ??= this.#latest;
      }
      throw error;
    }
  }

  override async create<T extends KubeObject>(resource: ResourceRef, object: T, options?: WriteOptions): Promise<T> {
    const created = await super.create(resource, object, options);
    if (resource.apiVersion === API_VERSION && !options?.dryRun)
      this.#latest = { resource, metadata: created.metadata, createdAtMs: Date.now() };
    return created;
  }

  protected override async mayTry(method: string): Promise<void> {
    if (method === 'GET') return;
    for (;;) {
      this.#forbidden.signal.throwIfAborted();
      if (this.#fence.role !== 'leading') await this.#fence.whenLeading();
      else if (!this.#doubt && !this.#clearing) return;
      else await (this.#clearing ??= this.#clearDoubt().finally(() => (this.#clearing = undefined)));
    }
  }

  async #clearDoubt(): Promise<void> {
    this.#doubt = false;
    try {
      await this.#fence.confirm();
      const witness = this.#witness;
      // If it was merely deleted, starting afresh is needless but harmless.
      if (witness && (await this.get(witness.resource, witness.metadata))?.metadata.uid !== witness.metadata.uid)
        this.#fence.rolledBack();
      this.#witness = undefined;
    } catch (error) {
      this.#doubt = true;
      throw error;
    }
  }
}
