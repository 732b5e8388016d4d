import { Client, credentials, type ChannelCredentials } from '@grpc/grpc-js';
import { formatAddress, HUB_SERVER_NAME, LINK_OPTIONS, type Address } from '@skein/common';

export interface Trust {
  readonly caPems: readonly string[];
  readonly keyPem?: string;
  readonly certificatePem?: string;
}

/** Credentials are cached, since parsing the keys costs more than the rest of a dial. */
const prepared = new WeakMap<Trust, ChannelCredentials>();

function credentialsFor(trust: Trust | 'unverified'): ChannelCredentials {
  if (trust === 'unverified') return credentials.createSsl(null, null, null, { rejectUnauthorized: false });
  const bytes = (pem: string | undefined): Buffer | null => (pem ? Buffer.from(pem) : null);
  const tls =
    prepared.get(trust) ??
    credentials.createSsl(bytes(trust.caPems.join('\n')), bytes(trust.keyPem), bytes(trust.certificatePem));
  prepared.set(trust, tls);
  return tls;
}

/** The proxy to reach the hub through, by the usual meaning of `HTTPS_PROXY` and `NO_PROXY` in either case. */
export function proxyFor(hub: Address, env: NodeJS.ProcessEnv): { url: string; except: string } | undefined {
  const url = env['HTTPS_PROXY'] || env['https_proxy'];
  const exceptions = (env['NO_PROXY'] || env['no_proxy'] || '').toLowerCase().split(/[\s,]+/);
  const host = hub.host.toLowerCase();
  const covers = (exception: string): boolean => {
    const name = exception.replace(new RegExp(`:${hub.port}$`), '').replaceAll(/^\*?\.|[[\]]/g, '');
    return exception === '*' || host === name || (name !== '' && host.endsWith(`.${name}`));
  };
  if (!url || exceptions.some(covers)) return undefined;
  // Pass grpc-js only the address ranges. It matches host names too loosely, so those are matched here.
  const except = exceptions.filter((exception) => exception.includes('/')).join(',');
  return { url: url.includes('://') ? url : `http://${url}`, except };
}

/** Opens a new connection, so that no back-off or certificate is carried over from an earlier one. */
export function dialHub(hub: Address, trust: Trust | 'unverified'): Client {
  const proxy = proxyFor(hub, process.env);
  // grpc-js takes its proxy only from the environment, and these variables before any other.
  if (proxy) Object.assign(process.env, { grpc_proxy: proxy.url, no_grpc_proxy: proxy.except || '.invalid' });
  return new Client(`dns:${formatAddress(hub)}`, credentialsFor(trust), {
    ...LINK_OPTIONS,
    'grpc.ssl_target_name_override': HUB_SERVER_NAME,
    'grpc.default_authority': HUB_SERVER_NAME,
    'grpc.use_local_subchannel_pool': 1,
    'grpc.service_config_disable_resolution': 1,
    'grpc.enable_retries': 0,
    'grpc.enable_http_proxy': proxy ? 1 : 0,
  });
}
