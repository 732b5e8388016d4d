import { ChannelCredentials, Client, type experimental } from '@grpc/grpc-js';
import { formatAddress, HUB_SERVER_NAME, LINK_OPTIONS, type Address } from '@skein/common';
import { proxyFromEnvironment, Tunneller } from '@skein/kube';

export interface Trust {
  readonly caPems: readonly string[];
  readonly keyPem?: string;
  readonly certificatePem?: string;
}

/** Credentials are cached, since parsing the keys costs more than the rest of a dial. */
const prepared = new WeakMap<Trust, ChannelCredentials>();

function credentialsFor(trust: Trust | 'unverified'): ChannelCredentials {
  if (trust === 'unverified') return ChannelCredentials.createSsl(null, null, null, { rejectUnauthorized: false });
  const bytes = (pem: string | undefined): Buffer | null => (pem ? Buffer.from(pem) : null);
  const tls =
    prepared.get(trust) ??
    ChannelCredentials.createSsl(bytes(trust.caPems.join('\n')), bytes(trust.keyPem), bytes(trust.certificatePem));
  prepared.set(trust, tls);
  return tls;
}

/**
 * For a channel that dials a proxy: opens a tunnel to the hub before TLS starts. The proxy support of grpc-js is not
 * used, because it goes direct when the proxy is not plain HTTP, and does not say why a tunnel failed.
 */
class TunnelledCredentials extends ChannelCredentials {
  readonly #tls: ChannelCredentials;
  readonly #tunneller: Tunneller;
  readonly #hub: Address;

  constructor(tls: ChannelCredentials, tunneller: Tunneller, hub: Address) {
    super();
    this.#tls = tls;
    this.#tunneller = tunneller;
    this.#hub = hub;
  }

  override _isSecure(): boolean {
    return true;
  }

  override _equals(other: ChannelCredentials): boolean {
    return other === this;
  }

  override _createSecureConnector(
    ...channel: Parameters<ChannelCredentials['_createSecureConnector']>
  ): experimental.SecureConnector {
    const connector = this.#tls._createSecureConnector(...channel);
    const secure = connector.connect.bind(connector);
    connector.connect = async (toProxy) => secure(await this.#tunneller.open(toProxy, this.#hub));
    return connector;
  }
}

/** Kept between dials, since one for an `https` proxy parses all the system's CAs. */
let tunneller: Tunneller | undefined;

/** Opens a new connection, so that no back-off or certificate is carried over from an earlier one. */
export function dialHub({ host, port }: Address, trust: Trust | 'unverified'): Client {
  const hub = { host: host || 'localhost', port };
  const proxy = proxyFromEnvironment(hub, 'HTTPS_PROXY');
  const tls = credentialsFor(trust);
  const credentials = proxy ? new TunnelledCredentials(tls, (tunneller ??= new Tunneller(proxy)), hub) : tls;
  return new Client(`dns:${formatAddress(proxy ?? hub)}`, credentials, {
    ...LINK_OPTIONS,
    'grpc.ssl_target_name_override': HUB_SERVER_NAME,
    'grpc.default_authority': HUB_SERVER_NAME,
    'grpc.use_local_subchannel_pool': 1,
    'grpc.service_config_disable_resolution': 1,
    'grpc.enable_retries': 0,
    'grpc.enable_http_proxy': 0,
  });
}
