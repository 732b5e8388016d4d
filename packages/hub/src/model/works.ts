import { formatSourceDigest, generatedName, parsePlacementKey, shortHash, type Difference } from '@skein/common';
import { canonicalJson, parseJson, type KubeObject } from '@skein/kube';
import { withDataOf } from './data-source.ts';
import type { Digester } from './digester.ts';
import { applyChanges, type Change } from './json-diff.ts';
import type { Manifest } from './manifest.ts';
import { inBucket, keyBits, type Shard } from './shard.ts';

/** A manifest as one cluster gets it. */
export interface Rendered {
  digest: string;
  json: string;
  /** The shard's manifest. */
  source: Manifest;
  /** For a workload under `sync.whenConfigChanges: Restart`: the ConfigMaps and Secrets that it uses on this cluster. */
  config?: readonly Rendered[];
  /** The object that its data is from, under an override's `dataFrom`. */
  dataSource?: Manifest | undefined;
  /** A `Filled` as text, for this `json`. */
  filled?: string | undefined;
}

/** A shard with one cluster's differences applied. Clusters that have none share one. */
export interface WorkContent {
  shard: Shard;
  differences: ReadonlyMap<string, Difference>;
  /** Without the omitted ones. */
  manifests: ReadonlyMap<string, Rendered>;
  digest: string;
}

/** One cluster's Works, by bucket. */
export type Works = ReadonlyMap<string, WorkContent>;

export function workName(placementKey: string, cluster: string, bucket: string): string {
  return generatedName([parsePlacementKey(placementKey).name, cluster], [placementKey, cluster, bucket]);
}

/** The hub's objects that a manifest was made from. */
export function originsOf({ source, dataSource }: Rendered): Manifest[] {
  return dataSource ? [source, dataSource] : [source];
}

export function findRendered(works: Works, key: string, bits: string = keyBits(key)): Rendered | undefined {
  return inBucket(works, bits)?.manifests.get(key);
}

const plain = new WeakMap<Shard, WorkContent>();

/** The object that a cluster's overrides start from. */
export function baseObject({ json }: Manifest, dataSource: Manifest | undefined): KubeObject {
  const object = parseJson<KubeObject>(json);
  return dataSource ? withDataOf(object, parseJson(dataSource.json)) : object;
}

function render(
  source: Manifest,
  patch: string | undefined,
  dataSource: Manifest | undefined,
  digester: Digester,
): Rendered {
  if (patch === undefined && !dataSource)
    return { digest: source.digest, json: source.json, source, filled: source.filled };
  const json = canonicalJson(applyChanges(baseObject(source, dataSource), parseJson<Change[]>(patch ?? '[]')));
  return { digest: digester.digest(json), json, source, dataSource };
}

/**
 * Manifests depend on the shard, the differences and their data sources alone, so a Work renders the same forever,
 * without a hook. `filled` and `dataSources` are by key, for the objects that overrides apply to.
 */
export function renderWork(
  shard: Shard,
  differences: ReadonlyMap<string, Difference>,
  digester: Digester,
  previous?: WorkContent,
  filled: ReadonlyMap<string, string> = new Map(),
  dataSources?: ReadonlyMap<string, Manifest>,
): WorkContent {
  const isPlain = differences.size + filled.size === 0;
  const shared = isPlain ? plain.get(shard) : undefined;
  if (shared) return shared;
  const manifests = new Map<string, Rendered>();
  for (const source of shard.manifests) {
    const difference = differences.get(source.key);
    if (difference?.omit) continue;
    const before = previous?.manifests.get(source.key);
    const dataSource = dataSources?.get(source.key);
    const same =
      before?.source === source &&
      before.dataSource === dataSource &&
      previous?.differences.get(source.key)?.patch === difference?.patch;
    const rendered = same ? before : render(source, difference?.patch, dataSource, digester);
    const own = filled.get(source.key) ?? source.filled;
    manifests.set(source.key, rendered.filled === own ? rendered : { ...rendered, filled: own });
  }
  const digest = shortHash(
    [
      shard.bucket,
      ...[...manifests.values()].flatMap((each) => [
        each.digest,
        formatSourceDigest(each.source.digest, each.dataSource),
        ...(each.filled ? [each.filled] : []),
      ]),
    ].join(),
    24,
  );
  const content = { shard, differences, manifests, digest };
  if (isPlain) plain.set(shard, content);
  return content;
}
