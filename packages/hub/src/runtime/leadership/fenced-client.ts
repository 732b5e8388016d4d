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
import { ANNOUNCES } from '../../state/revisions/announcement.ts';

export interface Fence {
  readonly role: Role;
  readonly renewedAtMs: number;
  whenLeading(): Promise<void>;
  /** Renews the lease now, which detects an etcd that has been restored to a time before the last renewal. */
  confirm(): Promise<void>;
  /** Reports that the API server has lost something that this hub wrote. */
  rolledBack(): void;
}

interface CreatedRecord {
  resource: ResourceRef;
  metadata: ObjectMeta;
  createdAtMs: number;
}

/**
 * A client that writes only while this replica leads. Writes wait while the lease is not renewed, and reads always
 * pass.
 *
 * After a list or a lost connection, writes also wait until it has checked that etcd has not been restored. A restored
 * etcd shows old content, which a running hub would take for new edits.
 */
export class FencedClient extends KubeClient {
  readonly #fence: Fence;
  readonly #forbidden = new AbortController();
  #unverified = false;
  #verifying: Promise<void> | undefined;
  /** The last record or announced revision that this client created, and the one that was last when the connection was lost. */
  #latest: CreatedRecord | undefined;
  #toVerify: CreatedRecord | undefined;

  constructor(endpoint: Endpoint, fieldManager: string, fence: Fence) {
    super(endpoint, fieldManager);
    this.#fence = fence;
  }

  /** Makes every later write fail. */
  forbidWrites(): void {
    this.#forbidden.abort(new Error('this hub is no longer acting'));
  }

  override async open(method: string, path: string, options: RequestOptions = {}): Promise<IncomingMessage> {
    try {
      const response = await super.open(method, path, options);
      if (options.query?.['limit'] !== undefined) this.#unverified = true;
      return response;
    } catch (error) {
      if (!isApiError(error) && !options.signal?.aborted) {
        this.#unverified = true;
        // Only a record that is newer than the last renewal needs checking. The lease itself shows the loss of older
        // writes.
        if (this.#latest && this.#latest.createdAtMs >= this.#fence.renewedAtMs) this.#toVerify ??= this.#latest;
      }
      throw error;
    }
  }

  override async create<T extends KubeObject>(resource: ResourceRef, object: T, options?: WriteOptions): Promise<T> {
    const created = await super.create(resource, object, options);
    const isRecord = resource.apiVersion === API_VERSION || object.metadata.annotations?.[ANNOUNCES] !== undefined;
    if (isRecord && !options?.dryRun) this.#latest = { resource, metadata: created.metadata, createdAtMs: Date.now() };
    return created;
  }

  protected override async mayTry(method: string): Promise<void> {
    if (method === 'GET') return;
    for (;;) {
      this.#forbidden.signal.throwIfAborted();
      if (this.#fence.role !== 'leading') await this.#fence.whenLeading();
      else if (!this.#unverified && !this.#verifying) return;
      else await (this.#verifying ??= this.#verifyStore().finally(() => (this.#verifying = undefined)));
    }
  }

  async #verifyStore(): Promise<void> {
    this.#unverified = false;
    try {
      await this.#fence.confirm();
      const record = this.#toVerify;
      // The record may merely have been deleted. Starting a new term is then needless, but harmless.
      if (record && (await this.get(record.resource, record.metadata))?.metadata.uid !== record.metadata.uid)
        this.#fence.rolledBack();
      this.#toVerify = undefined;
    } catch (error) {
      this.#unverified = true;
      throw error;
    }
  }
}
