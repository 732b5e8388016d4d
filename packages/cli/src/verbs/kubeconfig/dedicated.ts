import { formatAddress, GROUP } from '@skein/common';
import { API_SERVER_NAME, keysSecretName, readKeys, type Keys } from '@skein/control-plane';
import { CONFIG_MAPS, ignoreCodes, type KubeClient, type KubeObject } from '@skein/kube';
import { invalid } from '../../shell/exit.ts';

const SERVICES = { apiVersion: 'v1', kind: 'Service', plural: 'services', namespaced: true };
const FORWARDED_PORT = 7443;

/** The data of the ConfigMap in which the chart describes its dedicated control plane. */
interface Description {
  version: string;
  release: string;
  name: string;
  /** `HOST:PORT`, or empty. Its host is in the API server's certificate. */
  address: string;
}

interface Service extends KubeObject {
  status?: { loadBalancer?: { ingress?: { ip?: string; hostname?: string }[] } };
}

export interface DedicatedPlane {
  keys: Keys;
  server: string;
  /** Set when the server's certificate may not have the host in `server`. */
  tlsServerName?: string;
  /** Set when `server` answers only while this command runs. */
  portForward?: string;
}

/** The dedicated control plane that the chart installed in a namespace of this cluster, if it did. */
export async function findDedicatedPlane(
  client: KubeClient,
  namespace: string,
  wanted: { release?: string; server?: string },
): Promise<DedicatedPlane | undefined> {
  const labelSelector = `${GROUP}/describes=control-plane`;
  const found = (await client.list(CONFIG_MAPS, { namespace, labelSelector }).catch(ignoreCodes(403))) ?? [];
  const all = found.map((configMap) => configMap['data'] as Description);
  if (all.length === 0) return undefined;
  const [description, ...others] = all.filter(({ release }) => !wanted.release || release === wanted.release);
  if (!description || others.length > 0) {
    throw invalid(
      `pass --release with one of the hubs in ${namespace}: ${all.map(({ release }) => release).join(', ')}`,
    );
  }
  if (description.version !== '1') throw invalid('the chart is newer than this plugin: upgrade the plugin');

  const installation = { namespace, name: description.name };
  const keys = await readKeys(client, installation);
  if (!keys) {
    throw invalid(
      `the Secret ${namespace}/${keysSecretName(installation)} is not there. If waiting does not help, see ` +
        `kubectl -n ${namespace} logs deploy/${description.name}-certificates`,
    );
  }
  if (wanted.server) {
    const named = URL.parse(`https://${description.address}`)?.hostname === new URL(wanted.server).hostname;
    return { keys, server: wanted.server, ...(named ? {} : { tlsServerName: API_SERVER_NAME }) };
  }
  if (description.address) return { keys, server: `https://${description.address}` };
  return { keys, ...(await serviceRoute(client, namespace, `${description.name}-api-server`)) };
}

async function serviceRoute(
  client: KubeClient,
  namespace: string,
  name: string,
): Promise<Omit<DedicatedPlane, 'keys'>> {
  const [ingress] = (await client.get<Service>(SERVICES, { namespace, name }))?.status?.loadBalancer?.ingress ?? [];
  const host = ingress?.hostname ?? ingress?.ip;
  if (host) return { server: `https://${formatAddress({ host, port: 443 })}`, tlsServerName: API_SERVER_NAME };
  return {
    server: `https://127.0.0.1:${FORWARDED_PORT}`,
    portForward: `kubectl -n ${namespace} port-forward service/${name} ${FORWARDED_PORT}:443`,
  };
}
