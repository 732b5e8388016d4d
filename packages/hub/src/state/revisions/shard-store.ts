import { ANNOTATIONS, HUB_NAMESPACE, type ShardReference } from '@skein/common';
import { Cache, ignoreCodes, messageOf, SECRETS, Topic, type KubeClient, type KubeObject, type Log } from '@skein/kube';
import { RECORD_BYTES, type StoredContent } from '../../decide/snapshot/retention.ts';
import type { Digester } from '../../model/digester.ts';
import { toManifest } from '../../model/manifest.ts';
import { toShard, type Shard } from '../../model/shard.ts';
import { announcementIn, type Announcement } from './announcement.ts';
import { blocksOf, type Block } from './blocks.ts';
import { decodeShard, encodeBlock, encodeShard } from './shard-codec.ts';
import {
  blocksOfSecret,
  partCount,
  readShardBytes,
  readSize,
  SHARD_SELECTOR,
  shardOfSecret,
  shardSecrets,
  statedSize,
} from './shard-secrets.ts';

/** Shards and their blocks at rest, in Secrets. Only their metadata is cached. */
export class ShardStore {
  readonly secrets: Cache;
  /** Stored content of the placement with this key has been deleted. */
  readonly lost = new Topic<string>();
  readonly #client: KubeClient;
  readonly #digester: Digester;
  readonly #log: Log;
  readonly #byPlacement = new Map<string, Set<KubeObject>>();
  readonly #measured = new WeakMap<KubeObject, number>();
  /** By placement key: the end of the last task in line. */
  readonly #turns = new Map<string, Promise<unknown>>();

  constructor(client: KubeClient, digester: Digester, log: Log) {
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
      if (previous) this.#index(previous, false);
      if (current) this.#index(current, true);
      const placementKey = previous?.metadata.annotations?.[ANNOTATIONS.placement];
      if (!current && placementKey) this.lost.emit(placementKey);
    });
  }

  /** Whether the shard is stored whole, with its blocks. */
  has(shardName: string): boolean {
    return this.#hasParts(shardName) && this.#blocksOf(shardName).every((name) => this.#hasParts(name));
  }

  /**
   * Runs one task of a placement at a time. Between a shard's write and its snapshot's, nothing refers to the shard, nor
   * to the stored blocks that it counts on. So storing a revision and deleting content must take turns.
   */
  async exclusively<T>(placementKey: string, task: () => Promise<T>): Promise<T> {
    const result = (this.#turns.get(placementKey) ?? Promise.resolve()).then(task);
    const turn = result.catch(() => {});
    this.#turns.set(placementKey, turn);
    await turn;
    if (this.#turns.get(placementKey) === turn) this.#turns.delete(placementKey);
    return result;
  }

  /** Writes the blocks that are missing, then the shard that names them. */
  async save(placementKey: string, { name, manifests }: Shard, announcement?: Announcement): Promise<void> {
    const blocks = blocksOf(placementKey, manifests, this.#digester);
    for (const block of blocks.filter((each) => !this.#hasParts(each.name)))
      await this.#write(placementKey, block.name, await encodeBlock(block), []);
    await this.#write(placementKey, name, encodeShard(manifests, blocks), blocks, announcement);
  }

  /** What a placement's whole shards announce of this revision and later ones. */
  announcements(placementKey: string, fromRevision: number): Announcement[] {
    const found: Announcement[] = [];
    for (const secret of this.#byPlacement.get(placementKey) ?? []) {
      const announcement = announcementIn(secret);
      if (announcement && announcement.revision >= fromRevision && this.has(announcement.shard))
        found.push(announcement);
    }
    return found;
  }

  /** `undefined` when it is missing, damaged or another placement's. */
  async load(placementKey: string, { bucket, name }: ShardReference): Promise<Shard | undefined> {
    const stored = new Map<string, Buffer>();
    // Read everything before decoding, so that a failed request is retried and is not mistaken for a damaged shard.
    for (const each of [name, ...this.#blocksOf(name)]) {
      const read = this.#hasParts(each) ? await readShardBytes(this.#client, each) : undefined;
      if (read) stored.set(each, read);
      else return undefined;
    }
    try {
      const decoded = await decodeShard(stored.get(name) ?? Buffer.of(), (block) => Promise.resolve(stored.get(block)));
      const manifests = decoded.map(({ object, divided, filled }) => ({
        ...toManifest(object, this.#digester, divided),
        filled,
      }));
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

  /** Reads the size of each Secret that does not state it, once. */
  async measure(): Promise<void> {
    for (const secret of this.secrets.all()) {
      if (statedSize(secret) === undefined && !this.#measured.has(secret))
        this.#measured.set(secret, await readSize(this.#client, secret));
    }
  }

  /** The keys of the placements that have content stored, whether or not they still exist. */
  placements(): string[] {
    return [...this.#byPlacement.keys()];
  }

  /** A placement's shards and blocks by name, those that lack a part included. */
  contentOf(placementKey: string): Map<string, StoredContent> {
    const content = new Map<string, StoredContent>();
    for (const secret of this.#byPlacement.get(placementKey) ?? []) {
      const name = shardOfSecret(secret) ?? '';
      const bytes = RECORD_BYTES + (statedSize(secret) ?? this.#measured.get(secret) ?? 0);
      content.set(name, { bytes: bytes + (content.get(name)?.bytes ?? 0), blocks: blocksOfSecret(secret) });
    }
    return content;
  }

  /** Deletes one block, or one shard without its blocks. */
  async discard(name: string): Promise<void> {
    for (const secret of this.secrets.indexed(name)) await this.secrets.delete(secret);
  }

  #hasParts(name: string): boolean {
    const parts = this.secrets.indexed(name);
    return parts[0] !== undefined && parts.length >= partCount(parts[0]);
  }

  #blocksOf(shardName: string): string[] {
    const [part] = this.secrets.indexed(shardName);
    return part ? blocksOfSecret(part) : [];
  }

  async #write(
    placementKey: string,
    name: string,
    bytes: Buffer,
    blocks: readonly Block[],
    announcement?: Announcement,
  ): Promise<void> {
    // Parts left by an interrupted write may come from another version of gzip, and would not fit the new parts.
    await this.discard(name);
    const blockNames = blocks.map((block) => block.name);
    for (const secret of shardSecrets(placementKey, name, bytes, blockNames, announcement))
      await this.secrets.create(secret).catch(ignoreCodes(409));
  }

  #index(secret: KubeObject, present: boolean): void {
    const key = secret.metadata.annotations?.[ANNOTATIONS.placement];
    if (!key) return;
    const own = this.#byPlacement.get(key) ?? new Set<KubeObject>();
    if (present) own.add(secret);
    else own.delete(secret);
    if (own.size > 0) this.#byPlacement.set(key, own);
    else this.#byPlacement.delete(key);
  }
}
