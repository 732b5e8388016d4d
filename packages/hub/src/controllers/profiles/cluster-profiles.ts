import { HUB_NAMESPACE, type MemberCluster } from '@skein/common';
import { Cache, CRDS, groupOf, jsonEqual, Topic, type KubeClient, type Log } from '@skein/kube';
import {
  CLUSTER_PROFILES,
  MANAGER,
  MANAGER_LABEL,
  profileOf,
  profileStatusOf,
  type ClusterProfile,
} from '../../decide/status/cluster-profile.ts';
import { changesOf } from '../../state/cache/change.ts';
import { isEstablished } from '../../state/installation/crds.ts';
import { Controller, watch } from '../framework/controller.ts';

const CRD_NAME = `${CLUSTER_PROFILES.plural}.${groupOf(CLUSTER_PROFILES.apiVersion)}`;

/** Publishes each member as a ClusterProfile in the hub's namespace, for as long as that CRD is installed. */
export class ClusterProfiles {
  readonly #client: KubeClient;
  readonly #log: Log;
  readonly #clusters: Cache<MemberCluster>;
  readonly #crd: Cache;
  /** The names of the profiles that have changed. Once they have been listed, those of all clusters too. */
  readonly #profilesChanged = new Topic<string[]>();
  readonly #controller: Controller;
  #profiles: Cache<ClusterProfile> | undefined;

  constructor(client: KubeClient, log: Log, clusters: Cache<MemberCluster>) {
    this.#client = client;
    this.#log = log;
    this.#clusters = clusters;
    this.#controller = new Controller({
      name: 'cluster-profiles',
      log,
      watches: [
        watch(changesOf(clusters), ({ object }) => this.#profiles?.synced && object.metadata.name),
        watch(this.#profilesChanged, (names) => this.#profiles?.synced && names),
      ],
      reconcile: (name) => this.#reconcile(name),
    });
    this.#crd = new Cache(client, CRDS, { fieldSelector: `metadata.name=${CRD_NAME}`, log });
    this.#crd.onChange((crd) => this.#follow(isEstablished(crd) && !crd?.metadata.deletionTimestamp));
  }

  stop(): Promise<void> {
    this.#crd.stop();
    this.#follow(false);
    return this.#controller.stop();
  }

  /** Profiles can be watched only while their CRD is installed. */
  #follow(installed: boolean): void {
    if (!installed) {
      this.#profiles?.stop();
      this.#profiles = undefined;
    } else if (!this.#profiles) {
      this.#profiles = new Cache(this.#client, CLUSTER_PROFILES, { namespace: HUB_NAMESPACE, log: this.#log });
      changesOf(this.#profiles).listen(({ object }) => this.#profilesChanged.emit([object.metadata.name]));
      const clusterNames = (): string[] => this.#clusters.all().map(({ metadata }) => metadata.name);
      void this.#profiles.whenSynced().then(() => this.#profilesChanged.emit(clusterNames()));
    }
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
