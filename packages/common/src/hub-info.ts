import { CONFIG_MAPS, type KubeClient } from '@skein/kube';
import { HUB_INFO_CONFIG_MAP, HUB_NAMESPACE } from './api/names.ts';

/** The rules of a shared hub that take a right away, and so are not turned on by an upgrade. */
export const TENANT_RULES = ['precedence', 'pod-security', 'service-accounts', 'limits'] as const;

export type TenantRule = (typeof TENANT_RULES)[number];

/** What the hub publishes about itself, as the data of a ConfigMap. None of it is secret. */
export interface HubInfo {
  hubId: string;
  version: string;
  /** Where agents reach the hub, as `HOST:PORT`. Empty until `--advertise` is set. */
  address: string;
  /** The CA of the hub's server certificate, which new tokens pin. */
  'ca.crt': string;
  /** The rules that are on, with commas between them. An earlier release leaves it out. */
  tenantRules?: string;
  /** Where people reach the API proxy, as `HOST:PORT`. Left out until `--proxy-advertise` is set. */
  proxyAddress?: string;
}

export function hasTenantRule(info: HubInfo | undefined, rule: TenantRule): boolean {
  return info?.tenantRules?.split(',').includes(rule) ?? false;
}

/** `undefined` until a hub has started against this API server. */
export async function readHubInfo(client: KubeClient): Promise<HubInfo | undefined> {
  const configMap = await client.get(CONFIG_MAPS, { namespace: HUB_NAMESPACE, name: HUB_INFO_CONFIG_MAP });
  return configMap?.['data'] as HubInfo | undefined;
}
