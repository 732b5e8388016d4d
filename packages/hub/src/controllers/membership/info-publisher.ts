import {
  formatAddress,
  HUB_INFO_CONFIG_MAP,
  HUB_NAMESPACE,
  VERSION,
  type Address,
  type HubInfo,
  type TenantRule,
} from '@skein/common';
import { Cache, CONFIG_MAPS, getAt, jsonEqual, type KubeClient, type KubeObject, type Log } from '@skein/kube';
import type { Identity } from '../../model/identity.ts';
import { IDENTITY } from '../../model/timing.ts';
import { changesOnceSynced } from '../../state/cache/change.ts';
import type { Installation } from '../../state/installation/installation.ts';
import { Controller, watch } from '../framework/controller.ts';

const INFO_CONFIG_MAP = { namespace: HUB_NAMESPACE, name: HUB_INFO_CONFIG_MAP };

function infoConfigMap(
  { hubId, authority }: Identity,
  advertise: Address | undefined,
  rules: readonly TenantRule[],
  proxy: Address | undefined,
): KubeObject {
  const address = advertise ? formatAddress(advertise) : '';
  const data: HubInfo = {
    hubId,
    version: VERSION,
    address,
    'ca.crt': authority.certificatePem,
    tenantRules: rules.join(),
    ...(proxy && { proxyAddress: formatAddress(proxy) }),
  };
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: INFO_CONFIG_MAP, data };
}

/**
 * Writes the ConfigMap with the hub's ID, address, CA and tenant rules. Only the leader does, since replicas' flags differ during an
 * upgrade.
 */
export class InfoPublisher {
  readonly #log: Log;
  readonly #installation: Installation;
  readonly #cache: Cache;
  #controller: Controller | undefined;

  constructor(client: KubeClient, log: Log, installation: Installation) {
    const { namespace, name } = INFO_CONFIG_MAP;
    this.#log = log;
    this.#installation = installation;
    this.#cache = new Cache(client, CONFIG_MAPS, { namespace, fieldSelector: `metadata.name=${name}`, log });
  }

  /** Whether a token for this hub can be made. */
  get published(): boolean {
    return getAt(this.#cache.get(INFO_CONFIG_MAP), '/data/hubId') === this.#installation.identity.hubId;
  }

  /** Keeps the ConfigMap right from now on. Resolves when it first is. */
  lead(advertise: Address | undefined, rules: readonly TenantRule[], proxy: Address | undefined): Promise<void> {
    const cache = this.#cache;
    const { promise, resolve } = Promise.withResolvers<void>();
    const reconcile = async (): Promise<void> => {
      const [wanted, live] = [
        infoConfigMap(this.#installation.identity, advertise, rules, proxy),
        cache.get(INFO_CONFIG_MAP),
      ];
      if (!live) await cache.create(wanted);
      else if (!jsonEqual(live['data'], wanted['data'])) await cache.update({ ...live, data: wanted['data'] });
      resolve();
    };
    this.#controller = new Controller({
      name: 'hub-info',
      log: this.#log,
      maxDelayMs: IDENTITY.publishRetryMs,
      watches: [changesOnceSynced(cache), this.#installation.authoritiesChanged].map((events) =>
        watch(events, () => cache.synced && INFO_CONFIG_MAP.name),
      ),
      reconcile,
    });
    return promise;
  }

  async stop(): Promise<void> {
    this.#cache.stop();
    await this.#controller?.stop();
  }
}
