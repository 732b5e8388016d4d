import { readFile } from 'node:fs/promises';
import { formatToken, parseToken, type Address, type JoinToken } from '@skein/common';
import { backoffMs, jsonEqual, messageOf, type KubeClient, type Log } from '@skein/kube';
import { IdentityStore, type Identity, type StoredIdentity } from './identity-store.ts';
import { join, renew, TokenRefusedError } from './membership.ts';
import { generateKeyPem } from './signing-request.ts';

export interface EnrollerOptions {
  hub: Address;
  clusterName: string;
  tokenFile?: string;
  namespace: string;
}

/**
 * Gets and keeps the agent's identity. Every change starts from a fresh read, since another process may share the
 * Secret, and is stored before it is used.
 */
export class Enroller {
  readonly #options: EnrollerOptions;
  readonly #store: IdentityStore;
  readonly #log: Log;
  #identity: Identity | undefined;
  /** The last token that the hub refused. It is retried slowly, since the hub may be in the middle of a restore. */
  #refused: { token: string; error: unknown; times: number; retryAt: number } | undefined;

  constructor(client: KubeClient, options: EnrollerOptions, log: Log) {
    this.#options = options;
    this.#store = new IdentityStore(client, options.namespace);
    this.#log = log;
  }

  get identity(): Identity {
    if (!this.#identity) throw new Error('the agent has not joined');
    return this.#identity;
  }

  async ensureJoined(): Promise<Identity> {
    const stored = await this.#store.read();
    this.#identity = stored.identity ?? (await this.#join(stored, await this.#readToken()));
    if (this.#identity.clusterName !== this.#options.clusterName) {
      this.#log.warn('--cluster-name is ignored: to rename a cluster, leave the fleet and join with a new token', {
        joinedAs: this.#identity.clusterName,
      });
    }
    return this.#identity;
  }

  /**
   * Replaces a certificate that does not work, with a newer stored one or by joining with a new token if there is one.
   */
  async recover(): Promise<boolean> {
    const stored = await this.#store.read();
    if (stored.identity && stored.identity.certificatePem !== this.identity.certificatePem) {
      this.#identity = stored.identity;
      return true;
    }
    const token = await this.#readToken().catch(() => undefined);
    if (!token || token.id === this.identity.tokenId) return false;
    this.#identity = await this.#join(stored, token);
    return true;
  }

  async renew(): Promise<void> {
    const current = this.identity;
    await this.#replace(current, await renew(this.#options.hub, current));
    this.#log.info('renewed the certificate');
  }

  async trust(caPems: string[]): Promise<void> {
    const current = this.identity;
    if (caPems.length > 0 && !jsonEqual(caPems, current.caPems)) await this.#replace(current, { ...current, caPems });
  }

  async #replace(current: Identity, next: Identity): Promise<void> {
    const stored = await this.#store.read();
    const overtaken = stored.identity && stored.identity.certificatePem !== current.certificatePem;
    if (!overtaken) await this.#store.write({ ...stored, identity: next });
    this.#identity = overtaken ? stored.identity : next;
  }

  async #readToken(): Promise<JoinToken> {
    const { tokenFile } = this.#options;
    const advice = 'make a token with "kubectl skein token create -o token"';
    if (!tokenFile) throw new Error(`this cluster has not joined a hub: ${advice}, and pass it with --token-file`);
    const text = await readFile(tokenFile, 'utf8').catch((cause: unknown) => {
      throw new Error(`cannot read --token-file (${messageOf(cause)}): ${advice}`, { cause });
    });
    return parseToken(text);
  }

  async #join(stored: StoredIdentity, token: JoinToken): Promise<Identity> {
    const { hub, clusterName } = this.#options;
    const refused = this.#refused?.token === formatToken(token) ? this.#refused : undefined;
    if (refused && Date.now() < refused.retryAt) throw refused.error;
    const keyPem = stored.joiningKeyPem ?? generateKeyPem();
    if (!stored.joiningKeyPem) await this.#store.write({ ...stored, joiningKeyPem: keyPem });
    const { hubId, certificatePem, caPems } = await join(hub, token, clusterName, keyPem).catch((error: unknown) => {
      if (error instanceof TokenRefusedError) {
        const times = (refused?.times ?? 0) + 1;
        const retryAt = Date.now() + backoffMs(times, 2000, 60_000);
        this.#refused = { token: formatToken(token), error, times, retryAt };
      }
      throw error;
    });
    const identity = { hubId, clusterName, keyPem, certificatePem, caPems, tokenId: token.id };
    await this.#store.write({ identity });
    this.#log.info('joined the hub', { cluster: clusterName, hubId });
    if (stored.identity && stored.identity.hubId !== hubId) {
      this.#log.warn('this is a different hub: what the earlier one placed stays as it is, and is no longer repaired', {
        earlierHubId: stored.identity.hubId,
      });
    }
    return identity;
  }
}
