import { CONFIG_MAPS, type KubeClient } from '@skein/kube';
import { HUB_INFO_CONFIG_MAP, HUB_NAMESPACE } from './api/names.ts';

/** What the hub publishes about itself, as the data of a ConfigMap. None of it is secret. */
export interface HubInfo {
  hubId: string;
  version: string;
  /** Where agents reach the hub, as `HOST:PORT`. Empty until `--advertise` is set. */
  address: string;
  /** The CA of the hub's server certificate, which new tokens pin. */
  'ca.crt': string;
}

/** `undefined` until a hub has started against this API server. */
export async function readHubInfo(client: KubeClient): Promise<HubInfo | undefined> {
  const configMap = await client.get(CONFIG_MAPS, { namespace: HUB_NAMESPACE, name: HUB_INFO_CONFIG_MAP });
  return configMap?.['data'] as HubInfo | undefined;
}
