import { ServerCredentials } from '@grpc/grpc-js';
import { HUB_SERVER_NAME } from '@skein/common';
import { issueCertificate } from '@skein/common/pki';
import { trustedPems, type Identity } from '../model/identity.ts';
import { STREAMS } from '../model/timing.ts';

/**
 * TLS that asks for a client certificate and lets in those without one, so that joining needs no second port.
 * A peer with an expired or foreign certificate gets in too, as anonymous: every protected call must authenticate.
 */
export class GatewayCredentials extends ServerCredentials {
  constructor() {
    super({ requestCert: true, rejectUnauthorized: false, handshakeTimeout: STREAMS.handshakeMs });
  }

  /** Takes a new key and certificate, which are never stored. Open connections go on. */
  async renew(identity: Identity, lifetimeMs: number): Promise<void> {
    const { certificatePem: cert, keyPem: key } = await issueCertificate(identity.authority, {
      commonName: HUB_SERVER_NAME,
      hosts: [HUB_SERVER_NAME],
      usages: ['server'],
      lifetimeMs,
    });
    this.updateSecureContextOptions({ cert, key, ca: trustedPems(identity), minVersion: 'TLSv1.3' });
  }

  override _equals(other: ServerCredentials): boolean {
    return other === this;
  }
}
