import { parseObjectKey, parseShards, shortHash, type ShardReference } from '@skein/common';
import { getAt, nameKey, parseJson, sleep, stringifyJson, type KubeObject } from '@skein/kube';
import { LRUCache } from 'lru-cache';
import { replicaSetsOf, templateOf, type PastTemplate, type Template } from '../../decide/history/replica-sets.ts';
import { memoize } from '../../model/memoize.ts';
import type { Plan } from '../../model/plan.ts';
import type { Selection as Selected } from '../../model/selection.ts';
import { inBucket, keyBits } from '../../model/shard.ts';
import { PROXY } from '../../model/timing.ts';
import type { HubObjects } from '../../state/objects/hub-objects.ts';
import type { Plans } from '../../state/plans.ts';
import type { ShardStore } from '../../state/revisions/shard-store.ts';
import type { SnapshotStore } from '../../state/revisions/snapshot-store.ts';
import type { Stores } from '../../state/stores.ts';
import { matchesFields } from './selectors.ts';
import type { Change, ReadOptions, Selection, Source } from './source.ts';

const DEPLOYMENT = 'apps/Deployment/';
const TEMPLATE_CACHE_BYTES = 32 * 1024 * 1024;

export interface ReplicaSetSources {
  stores: Stores;
  plans: Plans;
  objects: HubObjects;
  shards: ShardStore;
  snapshots: SnapshotStore;
}

const deploymentsOf = memoize(({ objects }: Selected) =>
  [...objects.keys()].filter((key) => key.startsWith(DEPLOYMENT)),
);

function age(since: string | undefined): string {
  const seconds = Math.max(0, (Date.now() - Date.parse(since ?? '')) / 1000);
  const units = [
    [86_400, 'd'],
    [3600, 'h'],
    [60, 'm'],
  ] as const;
  const [size, unit] = units.find(([each]) => seconds >= 2 * each) ?? [1, 's'];
  return `${Math.floor(seconds / size)}${unit}`;
}

/** The columns that the API server has for a ReplicaSet. */
function cellsOf(object: KubeObject): unknown[] {
  const containers = (getAt(object, '/spec/template/spec/containers') ?? []) as { name: string; image?: string }[];
  const labels = Object.entries((getAt(object, '/spec/selector/matchLabels') ?? {}) as Record<string, string>);
  return [
    object.metadata.name,
    ...['/spec/replicas', '/status/replicas', '/status/readyReplicas'].map((pointer) => getAt(object, pointer)),
    age(object.metadata.creationTimestamp),
    containers.map(({ name }) => name).join(),
    containers.map(({ image }) => image).join(),
    labels.map((pair) => pair.join('=')).join(),
  ];
}

/** The ReplicaSets of placed Deployments. They come from what the hub has, so no member is asked. */
export class ReplicaSetSource implements Source {
  readonly #sources: ReplicaSetSources;
  /** By shard name: the templates of its Deployments, by key. A shard never changes. */
  readonly #templates: LRUCache<string, Map<string, Template>, { placement: string; shard: ShardReference }>;
  /** By the hub's Deployment, for as long as its placement has the same latest revision. */
  readonly #made = new WeakMap<
    KubeObject,
    { latest: Plan['latest']; sets: { object: KubeObject; version: string }[] }
  >();

  constructor(sources: ReplicaSetSources) {
    this.#sources = sources;
    this.#templates = new LRUCache({
      maxSize: TEMPLATE_CACHE_BYTES,
      sizeCalculation: (templates) => templates.values().reduce((sum, { json }) => sum + json.length, 256),
      ignoreFetchAbort: true,
      fetchMethod: async (_name, _stale, { context }) => {
        const shard = await sources.shards.load(context.placement, context.shard);
        const deployments = shard?.manifests.filter(({ key }) => key.startsWith(DEPLOYMENT));
        return deployments && new Map(deployments.map(({ key, json }) => [key, templateOf(parseJson(json))]));
      },
    });
  }

  origins(): string[] {
    return ['hub'];
  }

  onOrigins(): () => void {
    return () => {};
  }

  /** A watch is a list that ends when something may have changed. Whoever watches then asks again. */
  async *read(_origin: string, selection: Selection, { watch, signal }: ReadOptions): AsyncGenerator<Change> {
    const { namespace, labels, fields, cells } = selection;
    const { objects, plans } = this.#sources;
    const changed = new AbortController();
    const stops = [
      plans.published.listen(() => changed.abort()),
      objects.watches.objectChanged.listen(({ object }) => object.kind === 'Deployment' && changed.abort()),
    ];
    try {
      for (const [key, plan] of this.#deployments(namespace)) {
        for (const { object, version } of await this.#setsOf(key, plan)) {
          if (labels.every((term) => term.matches(object.metadata.labels)) && matchesFields(fields, object))
            yield { type: 'ADDED', object, version, cells: cells ? cellsOf(object) : undefined };
        }
      }
      if (!watch) return;
      yield { type: 'SYNCED' };
      await sleep(PROXY.resyncMs, AbortSignal.any([signal, changed.signal]));
    } finally {
      for (const stop of stops) stop();
    }
  }

  /** By key, each with the oldest placement that selects it, whose revisions are its history. */
  #deployments(namespace: string): Map<string, Plan> {
    const { stores, plans } = this.#sources;
    const placements = namespace ? stores.placementsReaching(namespace) : stores.allPlacements();
    const since = ({ metadata }: KubeObject): number => Date.parse(metadata.creationTimestamp ?? '');
    const found = new Map<string, Plan>();
    for (const { metadata } of placements.toSorted((a, b) => since(b) - since(a))) {
      const plan = plans.get(nameKey(metadata));
      if (!plan) continue;
      for (const key of deploymentsOf(plan.selection))
        if (!namespace || parseObjectKey(key).namespace === namespace) found.set(key, plan);
    }
    return found;
  }

  async #setsOf(key: string, plan: Plan): Promise<{ object: KubeObject; version: string }[]> {
    const { objects, snapshots } = this.#sources;
    const deployment = objects.find(key)?.object;
    const manifest = deployment && objects.manifest(deployment);
    if (!deployment || !manifest) return [];
    const known = this.#made.get(deployment);
    if (known && known.latest === plan.latest) return known.sets;

    const bits = keyBits(key);
    const own = snapshots.sealed(plan.key).filter(({ spec }) => spec.placementUid === plan.placement.metadata.uid);
    const past = await Promise.all(
      own.reverse().map(async ({ metadata, spec }): Promise<PastTemplate[]> => {
        const shard = inBucket(new Map(parseShards(spec.shards).map((each) => [each.bucket, each])), bits);
        const templates =
          shard && (await this.#templates.fetch(shard.name, { context: { placement: plan.key, shard } }));
        const template = templates?.get(key);
        return template ? [{ ...template, revision: spec.revision, createdAt: metadata.creationTimestamp }] : [];
      }),
    );
    const made = replicaSetsOf(deployment, templateOf(parseJson(manifest.json)), past.flat());
    const sets = made.map((object) => ({ object, version: shortHash(stringifyJson(object), 16) }));
    this.#made.set(deployment, { latest: plan.latest, sets });
    return sets;
  }
}
