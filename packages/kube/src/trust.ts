import { createSecureContext, getCACertificates, type SecureContext, type SecureContextOptions } from 'node:tls';
import { messageOf } from './errors.ts';
import { isRecord } from './json.ts';

/** Node's own CAs, and those of the system, which `SSL_CERT_FILE` and `SSL_CERT_DIR` name. */
export function systemAuthorities(): string[] {
  return [...new Set([...getCACertificates('default'), ...getCACertificates('system')])];
}

/** Trusts as Go programs do: any certificate in `ca` is an anchor, also one that is not a root. */
export function clientContext({ ca, cert, key }: Pick<SecureContextOptions, 'ca' | 'cert' | 'key'>): SecureContext {
  return createSecureContext({ ca: ca ?? systemAuthorities(), cert, key, allowPartialTrustChain: true });
}

/** Why a connection failed. OpenSSL's own words for an unknown CA do not say what to change. */
export function connectionFault(error: unknown): string {
  return isRecord(error) && error['code'] === 'UNABLE_TO_GET_ISSUER_CERT_LOCALLY'
    ? 'unable to verify its certificate, which is from a CA that is not trusted'
    : messageOf(error);
}
