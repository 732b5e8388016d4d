import { generateKeyPairSync, sign } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { createAuthority, issueCertificate } from '@skein/common/pki';
import { reservePort } from '../support/index.ts';

/** Just enough of an OpenID Connect provider, on loopback, for an API server to trust its tokens. */
export async function startOidcProvider(clientID: string) {
  const lifetimeMs = 3_600_000;
  const authority = await createAuthority('provider', lifetimeMs);
  const tls = await issueCertificate(authority, {
    commonName: 'provider',
    usages: ['server'],
    hosts: ['127.0.0.1'],
    lifetimeMs,
  });
  const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const port = await reservePort();
  const issuerURL = `https://127.0.0.1:${port}`;
  const server = createServer({ cert: tls.certificatePem, key: tls.keyPem }, (request, response) => {
    const keys = { keys: [{ ...publicKey.export({ format: 'jwk' }), alg: 'RS256', use: 'sig' }] };
    response.setHeader('Content-Type', 'application/json');
    response.end(JSON.stringify(request.url === '/keys' ? keys : { issuer: issuerURL, jwks_uri: `${issuerURL}/keys` }));
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    values: { issuerURL, clientID, certificateAuthority: authority.certificatePem },
    token(claims: object): string {
      const payload = { iss: issuerURL, aud: clientID, exp: Math.floor((Date.now() + lifetimeMs) / 1000), ...claims };
      const signed = [{ alg: 'RS256' }, payload]
        .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
        .join('.');
      return `${signed}.${sign('sha256', Buffer.from(signed), privateKey).toString('base64url')}`;
    },
    stop: () => server.close().closeAllConnections(),
  };
}
