import { PROXY_HEADER, PROXY_SERVER_NAME, readHubInfo } from '@skein/common';
import type { KubeClient } from '@skein/kube';

export const NO_PROXY =
  "this hub publishes no API proxy. An administrator can start it with --proxy-listen and --proxy-advertise, or with the chart's apiProxy.enabled and apiProxy.advertise";

/** The hub's API proxy, with the user's own credentials. `undefined` if the hub publishes none. */
export async function findProxy(client: KubeClient): Promise<KubeClient | undefined> {
  const [info, version] = await Promise.all([readHubInfo(client), client.open('GET', '/version')]);
  // A kubeconfig that points at the proxy may know a way to it that the hub does not, such as a port-forward.
  if (version.resume().headers[PROXY_HEADER]) return client;
  if (!info?.proxyAddress) return undefined;
  return client.at(`https://${info.proxyAddress}`, { ca: info['ca.crt'], servername: PROXY_SERVER_NAME });
}
