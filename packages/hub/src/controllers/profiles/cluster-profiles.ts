import { HUB_NAMESPACE, type MemberCluster } from '@skein/common';
import { Cache, CRDS, groupOf, jsonEqual, WorkQueue, type KubeClient, type KubeObject, type Log } from '@skein/kube';
import { isEstablished } from '../../state/installation/crds.ts';
import {
  CLUSTER_PROFILES,
  MANAGER,
  MANAGER_LABEL,
  profileOf,
  profileStatusOf,
  type ClusterProfile,
} from './profile.ts';

const CRD_NAME = `${CLUSTER_PROFILES.plural}.${groupOf(CLUSTER_PROFILES.apiVersion)}`;

/** Publishes each member as a ClusterProfile in the hub's namespace, for as long as that CRD is installed. */
export class ClusterProfiles {
  readonly #client: KubeClient;
  readonly #log: Log;
  readonly #clusters: Cache<MemberCluster>;
  readonly #crd: Cache;
  readonly #queue: WorkQueue;
  #profiles: Cache<ClusterProfile> | undefined;

  constructor(client: KubeClient, log: Log, clusters: Cache<MemberCluster>) {
    this.#client = client;
    this.#log = log;
    this.#clusters = clusters;
    this.#queue = new WorkQueue({ name: 'cluster-profiles', reconcile: (name) => this.#reconcile(name), log });
    this.#crd = new Cache(client, CRDS, { fieldSelector: `metadata.name=${CRD_NAME}`, log });
    this.#crd.onChange((crd) => this.#follow(isEstablished(crd) && !crd?.metadata.deletionTimestamp));
    clusters.onChange((current, previous) => this.#check(current ?? previous));
  }

  stop(): Promise<void> {
    this.#crd.stop();
    this.#follow(false);
    return this.#queue.stop();
  }

  #follow(installed: boolean): void {
    if (!installed) {
      this.#profiles?.stop();
      this.#profiles = undefined;
    } else if (!this.#profiles) {
      this.#profiles = new Cache(this.#client, CLUSTER_PROFILES, { namespace: HUB_NAMESPACE, log: this.#log });
      this.#profiles.onChange((current, previous) => this.#check(current ?? previous));
      void this.#profiles.whenSynced().then(() => this.#clusters.all().forEach((cluster) => this.#check(cluster)));
    }
  }

  #check(object: KubeObject | undefined): void {
    if (object && this.#profiles?.synced) this.#queue.add(object.metadata.name);
  }

  async #reconcile(name: string): Promise<void> {
    const profiles = this.#profiles;
    if (!profiles?.synced) return;
    const cluster = this.#clusters.get({ name });
    let live = profiles.get({ namespace: HUB_NAMESPACE, name });
    if (live && live.metadata.labels?.[MANAGER_LABEL] !== MANAGER) return;
    if (!cluster) return live && profiles.delete(live);

    const wanted = profileOf(cluster);
    const { labels } = wanted.metadata;
    live ??= await profiles.create(wanted);
    if (!jsonEqual(live.metadata.labels, labels))
      live = await profiles.update({ ...live, metadata: { ...live.metadata, labels } });
    const status = profileStatusOf(cluster, live.status);
    if (!jsonEqual(live.status, status)) await profiles.updateStatus({ ...live, status });
  }
}
