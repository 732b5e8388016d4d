import { isApiError, messageOf, SECRETS, type KubeClient, type KubeObject } from '@skein/kube';
import { NewerFormatError } from '../store/page.ts';

export const IDENTITY_SECRET = 'skein-agent-identity';
const FIELD = 'identity.json';

export interface Identity {
  hubId: string;
  clusterName: string;
  keyPem: string;
  certificatePem: string;
  caPems: string[];
  /** The public part of the token that was used, so that a new one can be told from it. */
  tokenId: string;
}

export interface StoredIdentity {
  identity?: Identity | undefined;
  /**
   * The key is stored before joining, so that the hub recognises a repeated Join and does not spend the token again.
   */
  joiningKeyPem?: string | undefined;
}

/** The agent's key and certificate, in a Secret. A write fails if another process wrote since the last read. */
export class IdentityStore {
  readonly #client: KubeClient;
  readonly #at: { namespace: string; name: string };
  #resourceVersion: string | undefined;

  constructor(client: KubeClient, namespace: string) {
    this.#client = client;
    this.#at = { namespace, name: IDENTITY_SECRET };
  }

  async read(): Promise<StoredIdentity> {
    const secret = await this.#client.get(SECRETS, this.#at).catch((cause: unknown) => this.#fail('read', cause));
    this.#resourceVersion = secret?.metadata.resourceVersion;
    const text = (secret?.['data'] as Record<string, string> | undefined)?.[FIELD];
    if (text === undefined) return {};
    const stored = parse(text);
    if (stored?.format === 1) return { identity: stored.identity, joiningKeyPem: stored.joiningKeyPem };
    if (typeof stored?.format === 'number') throw new NewerFormatError(IDENTITY_SECRET);
    throw new Error(
      `the Secret ${this.#at.namespace}/${IDENTITY_SECRET} is damaged: delete it, and give the agent a new join token`,
    );
  }

  async write(stored: StoredIdentity): Promise<void> {
    const secret: KubeObject = {
      apiVersion: 'v1',
      kind: 'Secret',
      type: 'skein.dev/agent-identity',
      metadata: { ...this.#at, resourceVersion: this.#resourceVersion },
      data: { [FIELD]: Buffer.from(JSON.stringify({ format: 1, ...stored })).toString('base64') },
    };
    const writing = this.#resourceVersion ? this.#client.update(SECRETS, secret) : this.#client.create(SECRETS, secret);
    const written = await writing.catch((cause: unknown) => this.#fail('write', cause));
    this.#resourceVersion = written.metadata.resourceVersion;
  }

  #fail(verb: string, cause: unknown): never {
    const why = isApiError(cause, 409) ? 'another agent process wrote it first' : messageOf(cause);
    throw new Error(`cannot ${verb} the Secret ${this.#at.namespace}/${IDENTITY_SECRET}: ${why}`, { cause });
  }
}

function parse(base64: string): (StoredIdentity & { format?: unknown }) | undefined {
  try {
    return JSON.parse(Buffer.from(base64, 'base64').toString()) as StoredIdentity;
  } catch {
    // The parser's message would quote the key.
    return undefined;
  }
}
