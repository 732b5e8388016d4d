import { randomBytes } from 'node:crypto';
import { GROUP, LABELS, shortHash } from '@skein/common';
import { ensureNamespace, isApiError, SECRETS, type KubeClient, type KubeObject } from '@skein/kube';

const WRITER = `${GROUP}/writer`;
/** On a page's first Secret: the names of the others, comma-separated. */
const CONTINUED = `${GROUP}/continued-in`;
/** An unreferenced part is deleted only at this age. A younger one may belong to another process's unfinished write. */
const SPARE_AGE_MS = 60_000;

/** Another process has written a page since this one read it. */
export class SupersededError extends Error {}

/**
 * Pages as Secrets. A page's first Secret is replaced under its resource version, and names any further parts, which
 * are written before it under new names. So a page changes whole or not at all.
 */
export class PageSecrets {
  readonly #client: KubeClient;
  readonly #namespace: string;
  readonly #prefix: string;
  readonly #label: string;
  readonly #writer = randomBytes(8).toString('hex');
  readonly #versions = new Map<string, string | undefined>();
  /** By page: the parts to delete once it has been written again. */
  readonly #parts = new Map<string, string[]>();

  constructor(client: KubeClient, namespace: string, hub: string) {
    this.#client = client;
    this.#namespace = namespace;
    this.#label = `state-${shortHash(hub, 8)}`;
    this.#prefix = `skein-${this.#label}-`;
  }

  nameOf(page: number): string {
    return `${this.#prefix}${page}`;
  }

  /** Each page's parts, by its number. */
  async readAll(): Promise<Map<number, Buffer[]>> {
    const labelSelector = `${LABELS.stores}=${this.#label}`;
    const secrets = await this.#client.list(SECRETS, { namespace: this.#namespace, labelSelector });
    const byName = new Map(secrets.map((secret) => [secret.metadata.name, secret]));
    const bytesOf = (name: string): Buffer =>
      Buffer.from((byName.get(name)?.['data'] as { page?: string } | undefined)?.page ?? '', 'base64');
    const pages = new Map<number, Buffer[]>();
    for (const { metadata } of secrets) {
      const number = metadata.name.slice(this.#prefix.length);
      if (!/^\d{1,6}$/.test(number)) continue;
      const continued = metadata.annotations?.[CONTINUED]?.split(',').filter(Boolean) ?? [];
      const spare = secrets
        .map((secret) => secret.metadata)
        .filter(({ name }) => name.startsWith(`${metadata.name}-`) && !continued.includes(name))
        .filter(({ creationTimestamp = '' }) => Date.now() - Date.parse(creationTimestamp) > SPARE_AGE_MS);
      this.#versions.set(metadata.name, metadata.resourceVersion);
      this.#parts.set(metadata.name, [...continued, ...spare.map(({ name }) => name)]);
      pages.set(Number(number), [metadata.name, ...continued].map(bytesOf));
    }
    return pages;
  }

  async write(page: number, [first, ...rest]: Buffer[]): Promise<void> {
    const name = this.nameOf(page);
    const earlier = this.#parts.get(name) ?? [];
    const continued = rest.map(() => `${name}-${randomBytes(6).toString('hex')}`);
    this.#parts.set(name, [...earlier, ...continued]);
    for (const [i, part] of continued.entries()) await this.#client.create(SECRETS, this.#secret(part, rest[i]));
    await this.#replace(this.#secret(name, first, { [WRITER]: this.#writer, [CONTINUED]: continued.join(',') }));
    for (const part of earlier) await this.#client.delete(SECRETS, { namespace: this.#namespace, name: part });
    this.#parts.set(name, continued);
  }

  async #replace(secret: KubeObject, mayRetry: boolean = true): Promise<void> {
    const { name } = secret.metadata;
    const resourceVersion = this.#versions.get(name);
    secret.metadata.resourceVersion = resourceVersion;
    try {
      const written = await this.#client[resourceVersion ? 'update' : 'create'](SECRETS, secret);
      this.#versions.set(name, written.metadata.resourceVersion);
    } catch (error) {
      if (!mayRetry || !isApiError(error, 404, 409)) throw error;
      // Either someone deleted it, or an earlier write of ours arrived although its answer did not.
      const found = await this.#client.get(SECRETS, secret.metadata);
      if (found && found.metadata.annotations?.[WRITER] !== this.#writer) {
        throw new SupersededError(`another agent process has written the Secret ${name}`);
      }
      if (!found) await ensureNamespace(this.#client, this.#namespace);
      this.#versions.set(name, found?.metadata.resourceVersion);
      await this.#replace(secret, false);
    }
  }

  #secret(name: string, bytes: Buffer | undefined, annotations?: Record<string, string>): KubeObject {
    return {
      apiVersion: 'v1',
      kind: 'Secret',
      type: 'skein.dev/agent-state',
      metadata: { namespace: this.#namespace, name, labels: { [LABELS.stores]: this.#label }, annotations },
      data: { page: bytes?.toString('base64') },
    };
  }
}
