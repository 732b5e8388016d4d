import {
  CLUSTER_PLACEMENTS,
  PLACEMENT_BINDINGS,
  PLACEMENTS,
  RESOURCE_SNAPSHOTS,
  RESOURCE_TYPES,
  WORKS,
  type MemberCluster,
  type Placement,
  type PlacementBinding,
  type ResourceSnapshot,
  type ResourceType,
  type Work,
} from '@skein/common';
import { Cache, jsonEqual, Topic, type KubeClient, type KubeObject, type Log } from '@skein/kube';
import type { ClusterEdit } from '../decide/schedule/cluster-edit.ts';
import { ClusterIndex } from '../model/cluster-index.ts';
import { asBound } from '../model/inline-works.ts';
import { bindingName, placementOfRecord } from '../model/records.ts';
import { Compactor } from './cache/compact.ts';
import { IntentStore } from './intent-store.ts';

/** The caches of Skein's own kinds. */
export class Stores {
  readonly clusters: Cache<MemberCluster>;
  readonly placements: Cache<Placement>;
  readonly clusterPlacements: Cache<Placement>;
  /** These three are indexed by placement key. */
  readonly snapshots: Cache<ResourceSnapshot>;
  readonly bindings: Cache<PlacementBinding>;
  readonly works: Cache<Work>;
  readonly types: Cache<ResourceType>;
  readonly intents: IntentStore;
  /** A cluster has come or gone, or its labels, annotations or spec have changed. */
  readonly clusterEdited = new Topic<ClusterEdit>();
  /** By placement key and cluster: the bindings that have the name which the hub would give them. */
  readonly #bound = new Map<string, Map<string, PlacementBinding>>();
  readonly #byCluster = new ClusterIndex();

  constructor(client: KubeClient, clusters: Cache<MemberCluster>, log: Log) {
    this.clusters = clusters;
    this.placements = new Cache(client, PLACEMENTS, { log, index: ({ metadata }) => metadata.namespace });
    this.clusterPlacements = new Cache(client, CLUSTER_PLACEMENTS, { log });
    const records = { log, index: placementOfRecord, quickStart: true };
    this.snapshots = new Cache<ResourceSnapshot>(client, RESOURCE_SNAPSHOTS, records);
    const compactor = new Compactor();
    const keep = <T extends KubeObject>(record: T): T => compactor.compact(record);
    this.bindings = new Cache<PlacementBinding>(client, PLACEMENT_BINDINGS, { ...records, keep });
    this.works = new Cache<Work>(client, WORKS, { ...records, keep });
    this.types = new Cache(client, RESOURCE_TYPES, { log });
    this.intents = new IntentStore(client, log);
    clusters.onChange((current, previous) => {
      const [now, before] = [current, previous].map(
        (each) => each && [each.metadata.uid, each.metadata.labels, each.metadata.annotations, each.spec],
      );
      if (!jsonEqual(now, before)) this.clusterEdited.emit({ current, previous });
    });
    this.bindings.onChange((current, previous) => {
      if (previous) this.#index(previous, undefined);
      if (current) this.#index(current, current);
    });
  }

  /** The caches that this made, and so must stop. */
  get owned(): Pick<Cache, 'whenSynced' | 'relist' | 'stop'>[] {
    const { placements, clusterPlacements, snapshots, bindings, works, types, intents } = this;
    return [placements, clusterPlacements, snapshots, bindings, works, types, intents.secrets];
  }

  cacheOf(placementKey: string): Cache<Placement> {
    return placementKey.startsWith('/') ? this.clusterPlacements : this.placements;
  }

  placement(key: string): Placement | undefined {
    return this.cacheOf(key).get(key);
  }

  allPlacements(): Placement[] {
    return [...this.clusterPlacements.all(), ...this.placements.all()];
  }

  /** The placements that could select an object of this namespace. */
  placementsReaching(namespace: string | undefined): Placement[] {
    return [...this.clusterPlacements.all(), ...(namespace ? this.placements.indexed(namespace) : [])];
  }

  binding(placementKey: string, cluster: string): PlacementBinding | undefined {
    return this.#bound.get(placementKey)?.get(cluster);
  }

  /** By cluster, each with the revision that it is at. They are for deciding, and not for writing back. */
  bindingsOf(placementKey: string): Map<string, PlacementBinding> {
    return new Map(
      this.#bound
        .get(placementKey)
        ?.entries()
        .map(([cluster, binding]) => [cluster, asBound(binding)]),
    );
  }

  /** The keys of the placements that have a binding for this cluster. */
  boundOn(cluster: string): ReadonlySet<string> {
    return this.#byCluster.on(cluster);
  }

  #index(place: PlacementBinding, binding: PlacementBinding | undefined): void {
    const [key, cluster] = [placementOfRecord(place), place.spec.clusterName];
    if (key === undefined || place.metadata.name !== bindingName(key, cluster)) return;
    const byCluster = this.#bound.get(key) ?? new Map<string, PlacementBinding>();
    if (binding) byCluster.set(cluster, binding);
    else byCluster.delete(cluster);
    this.#byCluster[binding ? 'add' : 'delete'](cluster, key);
    if (byCluster.size > 0) this.#bound.set(key, byCluster);
    else this.#bound.delete(key);
  }
}
