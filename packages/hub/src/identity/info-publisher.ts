import { formatAddress, HUB_INFO_CONFIG_MAP, HUB_NAMESPACE, VERSION, type Address, type HubInfo } from '@skein/common';
import { Cache, CONFIG_MAPS, jsonEqual, WorkQueue, type KubeClient, type KubeObject, type Log } from '@skein/kube';
import type { Installation } from '../install/installation.ts';
import type { Identity } from './identity.ts';

export const INFO_CONFIG_MAP = { namespace: HUB_NAMESPACE, name: HUB_INFO_CONFIG_MAP };

function infoConfigMap({ hubId, authority }: Identity, advertise: Address | undefined): KubeObject {
  const address = advertise ? formatAddress(advertise) : '';
  const data: HubInfo = { hubId, version: VERSION, address, 'ca.crt': authority.certificatePem };
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: INFO_CONFIG_MAP, data };
}

/** Keeps the hub's public facts in their ConfigMap. Only the leader does: replicas' flags differ during an upgrade. */
export class InfoPublisher {
  /** Resolves when the ConfigMap is first right. */
  readonly published: Promise<void>;
  readonly stop: () => Promise<void>;

  constructor(client: KubeClient, log: Log, installation: Installation, advertise: Address | undefined) {
    const { promise, resolve } = Promise.withResolvers<void>();
    const { namespace, name } = INFO_CONFIG_MAP;
    const cache = new Cache(client, CONFIG_MAPS, { namespace, fieldSelector: `metadata.name=${name}`, log });
    const reconcile = async (): Promise<void> => {
      const [wanted, live] = [infoConfigMap(installation.identity, advertise), cache.get(INFO_CONFIG_MAP)];
      if (!live) await cache.create(wanted);
      else if (!jsonEqual(live['data'], wanted['data'])) await cache.update({ ...live, data: wanted['data'] });
      resolve();
    };
    const queue = new WorkQueue({ name: 'hub-info', reconcile, maxDelayMs: 2000, log });
    const check = (): void => (cache.synced ? queue.add(name) : undefined);
    void cache.whenSynced().then(check);
    cache.onChange(check);
    const unsubscribe = installation.onAuthoritiesChange(check);
    this.published = promise;
    this.stop = () => {
      unsubscribe();
      cache.stop();
      return queue.stop();
    };
  }
}
