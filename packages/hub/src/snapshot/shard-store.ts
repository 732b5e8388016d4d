import { ANNOTATIONS, HUB_NAMESPACE, type ShardReference } from '@skein/common';
import { Cache, ignoreCodes, messageOf, SECRETS, type KubeClient, type KubeObject, type Log } from '@skein/kube';
import type { Digester } from '../digester.ts';
import { toManifest } from '../select/manifest.ts';
import { decodeShard, encodeShard } from './shard-codec.ts';
import { partCount, readShardBytes, SHARD_SELECTOR, shardOfSecret, shardSecrets } from './shard-secrets.ts';
import { toShard, type Shard } from './shard.ts';

/** Shards at rest, in Secrets. Only their metadata is cached. */
export class ShardStore {
  readonly secrets: Cache;
  readonly #client: KubeClient;
  readonly #digester: Digester;
  readonly #log: Log;
  readonly #unreferencedSince = new Map<string, number>();

  constructor(client: KubeClient, digester: Digester, log: Log, onLost: (placementKey: string) => void) {
    this.#client = client;
    this.#digester = digester;
    this.#log = log;
    const keep = ({ apiVersion, kind, metadata }: KubeObject): KubeObject => ({
      apiVersion,
      kind,
      metadata: { ...metadata, managedFields: undefined },
    });
    this.secrets = new Cache(client, SECRETS, {
      namespace: HUB_NAMESPACE,
      labelSelector: SHARD_SELECTOR,
      metadataOnly: true,
      keep,
      index: shardOfSecret,
      log,
    });
    this.secrets.onChange((current, previous) => {
      const placementKey = previous?.metadata.annotations?.[ANNOTATIONS.placement];
      if (!current && placementKey) onLost(placementKey);
    });
  }

  has(shardName: string): boolean {
    const parts = this.secrets.indexed(shardName);
    return parts[0] !== undefined && parts.length >= partCount(parts[0]);
  }

  async save(placementKey: string, shard: Shard): Promise<void> {
    // Parts of an interrupted write may come from another compressor, and would not fit ours.
    await this.#discard(shard.name);
    for (const secret of shardSecrets(placementKey, shard.name, await encodeShard(shard.manifests))) {
      await this.secrets.create(secret).catch(ignoreCodes(409));
    }
  }

  /** `undefined` when it is missing, damaged or another placement's. */
  async load(placementKey: string, { bucket, name }: ShardReference): Promise<Shard | undefined> {
    const bytes = this.has(name) ? await readShardBytes(this.#client, name) : undefined;
    if (!bytes) return undefined;
    try {
      const manifests = (await decodeShard(bytes)).map(({ object, divided }) =>
        toManifest(object, this.#digester, divided),
      );
      const shard = toShard(placementKey, bucket, manifests, this.#digester);
      if (shard.name !== name) throw new Error('its content does not match its name');
      return shard;
    } catch (error) {
      // A JSON error quotes the text, which may hold Secret values.
      this.#log.error('a shard cannot be read', {
        shard: name,
        placement: placementKey,
        error: error instanceof SyntaxError ? 'not JSON' : messageOf(error),
      });
      return undefined;
    }
  }

  /** Deletes shards that every call for `graceMs` has found unreferenced. */
  async collect(referenced: ReadonlySet<string>, graceMs: number): Promise<void> {
    const stored = new Set(this.secrets.all().flatMap((secret) => shardOfSecret(secret) ?? []));
    for (const name of this.#unreferencedSince.keys())
      if (referenced.has(name) || !stored.has(name)) this.#unreferencedSince.delete(name);
    for (const name of stored.difference(referenced)) {
      const since = this.#unreferencedSince.get(name) ?? Date.now();
      this.#unreferencedSince.set(name, since);
      if (Date.now() - since >= graceMs) await this.#discard(name);
    }
  }

  async #discard(shardName: string): Promise<void> {
    for (const secret of this.secrets.indexed(shardName)) await this.secrets.delete(secret);
  }
}
