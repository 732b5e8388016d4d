import { objectKey, objectShards, type ResourceSnapshot } from '@skein/common';
import { decodeShard, readShardBytes } from '@skein/hub';
import { canonicalJson, parseJson, type KubeClient, type KubeObject } from '@skein/kube';
import { invalid } from '../shell/exit.ts';

type Decoded = Awaited<ReturnType<typeof decodeShard>>;

/** The stored content of revisions. Shards are Secrets in the hub's namespace, so a tenant's reads reject with a 403. */
export class Shards {
  readonly #client: KubeClient;
  readonly #read = new Map<string, Promise<Decoded>>();
  /** By the name of a shard or a block. Revisions share most of their blocks. */
  readonly #stored = new Map<string, Promise<Buffer | undefined>>();

  constructor(client: KubeClient) {
    this.#client = client;
  }

  manifests(shardName: string): Promise<Decoded> {
    const manifests = this.#read.get(shardName) ?? this.#load(shardName);
    this.#read.set(shardName, manifests);
    return manifests;
  }

  async objects(shardName: string): Promise<KubeObject[]> {
    return (await this.manifests(shardName)).map(({ object }) => object);
  }

  /** The keys of the objects that differ between two revisions. Shards that they share are not read. */
  async changes(
    from: ResourceSnapshot,
    to: ResourceSnapshot,
  ): Promise<{ added: string[]; changed: string[]; removed: string[] }> {
    const [before, after] = [await this.#onlyIn(from, to), await this.#onlyIn(to, from)];
    return {
      added: [...after.keys()].filter((key) => !before.has(key)).sort(),
      changed: [...after.keys()].filter((key) => before.has(key) && before.get(key) !== after.get(key)).sort(),
      removed: [...before.keys()].filter((key) => !after.has(key)).sort(),
    };
  }

  /** Both versions of each object that differs between two revisions. */
  async versions(
    from: ResourceSnapshot,
    to: ResourceSnapshot,
  ): Promise<{ key: string; before: KubeObject | undefined; after: KubeObject | undefined }[]> {
    const [before, after] = [await this.#onlyIn(from, to), await this.#onlyIn(to, from)];
    const parsed = (json: string | undefined): KubeObject | undefined =>
      json ? parseJson<KubeObject>(json) : undefined;
    return [...new Set([...before.keys(), ...after.keys()])]
      .filter((key) => before.get(key) !== after.get(key))
      .sort()
      .map((key) => ({ key, before: parsed(before.get(key)), after: parsed(after.get(key)) }));
  }

  async #onlyIn(snapshot: ResourceSnapshot, other: ResourceSnapshot): Promise<Map<string, string>> {
    const shared = new Set(objectShards(other.spec).map(({ name }) => name));
    const contents = new Map<string, string>();
    for (const { name } of objectShards(snapshot.spec)) {
      for (const object of shared.has(name) ? [] : await this.objects(name))
        contents.set(objectKey(object), canonicalJson(object));
    }
    return contents;
  }

  async #load(shardName: string): Promise<Decoded> {
    const read = async (name: string): Promise<Buffer> => {
      const stored = this.#stored.get(name) ?? readShardBytes(this.#client, name);
      this.#stored.set(name, stored);
      const bytes = await stored;
      if (!bytes) throw invalid(`the stored content of a revision is missing (shard ${shardName})`);
      return bytes;
    };
    return decodeShard(await read(shardName), read);
  }
}
