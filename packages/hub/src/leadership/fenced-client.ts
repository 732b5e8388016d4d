import { KubeClient, type Endpoint, type Role } from '@skein/kube';

export interface Fence {
  readonly role: Role;
  whenLeading(): Promise<void>;
}

/** A client that writes only while this replica leads. Writes wait out a pause; reads always pass. */
export class FencedClient extends KubeClient {
  readonly #fence: Fence;
  readonly #forbidden = new AbortController();

  constructor(endpoint: Endpoint, fieldManager: string, fence: Fence) {
    super(endpoint, fieldManager);
    this.#fence = fence;
  }

  /** For good. */
  forbidWrites(): void {
    this.#forbidden.abort(new Error('this hub is no longer acting'));
  }

  protected override async mayTry(method: string): Promise<void> {
    if (method === 'GET') return;
    while (this.#fence.role !== 'leading' && !this.#forbidden.signal.aborted) await this.#fence.whenLeading();
    this.#forbidden.signal.throwIfAborted();
  }
}
