import { PROXY_SERVER_NAME, readHubInfo } from '@skein/common';
import { readContext, type KubeClient, type KubeconfigOptions } from '@skein/kube';
import { NO_PROXY } from '../../fleet/proxy.ts';
import { invalid } from '../../shell/exit.ts';

/** The context in use, with the proxy's address and CA. It holds the same credentials, and makes no new ones. */
export async function proxyKubeconfig(
  client: KubeClient,
  options: KubeconfigOptions,
  server?: string,
): Promise<object> {
  const [info, { cluster: own, user, namespace }] = await Promise.all([readHubInfo(client), readContext(options)]);
  if (!info) throw invalid(`${client.server} is no Skein hub: point --kubeconfig or --context at the hub's API server`);
  if (!server && !info.proxyAddress) throw invalid(`${NO_PROXY}. If you have a way to it all the same, pass --server`);
  const name = 'skein-proxy';
  const cluster = {
    server: server ?? `https://${info.proxyAddress}`,
    'certificate-authority-data': Buffer.from(info['ca.crt']).toString('base64'),
    'tls-server-name': server && PROXY_SERVER_NAME,
    'proxy-url': own['proxy-url'],
    // An exec plugin may read its settings from here.
    extensions: own.extensions,
  };
  return {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name, namespace } }],
    'current-context': name,
  };
}
