// What stands between a client and a server on a company's network. Each listens on loopback, and dials only loopback.
import { createPrivateKey, createPublicKey, webcrypto } from 'node:crypto';
import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { connect, createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import { connect as connectTls, createServer as createTlsServer } from 'node:tls';
import { createAuthority, generateKeyPem, issueCertificate, type KeyedCertificate } from '@skein/common/pki';
import { BasicConstraintsExtension, X509CertificateGenerator } from '@peculiar/x509';
import type { ControlPlane } from '../support/index.ts';

const DAY_MS = 86_400_000;
const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };

const cleanUps: (() => unknown)[] = [];

export function stopStandIns(): void {
  for (const cleanUp of cleanUps.splice(0)) cleanUp();
}

async function listen(server: Server): Promise<number> {
  cleanUps.push(() => server.close());
  server.on('connection', (socket) => cleanUps.push(() => socket.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

function join(client: Socket, server: Socket): void {
  client.on('error', () => {}).on('close', () => server.destroy());
  server.on('error', () => {}).on('close', () => client.destroy());
  client.pipe(server).pipe(client);
}

async function serving(authority: KeyedCertificate): Promise<{ cert: string; key: string }> {
  const options = { commonName: 'stand-in', hosts: ['127.0.0.1', 'localhost'], lifetimeMs: DAY_MS };
  const { certificatePem, keyPem } = await issueCertificate(authority, { ...options, usages: ['server'] });
  return { cert: certificatePem, key: keyPem };
}

export interface Proxy {
  /** It has the login that the proxy asks for. */
  url: string;
  /** The CA of an `https` proxy. */
  caPem: string;
  /** The `HOST:PORT` of each tunnel that it opened. Whatever the host, a tunnel goes to that port on loopback. */
  tunnels: string[];
}

const [USER, PASSWORD] = ['me', 'p@ss:word'];

/** Speaks just enough SOCKS 5: a login, and a tunnel to a host name. */
async function serveSocks(client: Socket, tunnels: string[]): Promise<void> {
  const next = async () => (await once(client, 'data'))[0] as Buffer;
  await next();
  client.write(Buffer.of(5, 2));
  if (!(await next()).includes(PASSWORD)) return void client.end(Buffer.of(1, 1));
  client.write(Buffer.of(1, 0));
  const request = await next();
  const port = request.readUInt16BE(request.length - 2);
  tunnels.push(`${request.subarray(5, -2).toString()}:${port}`);
  client.write(Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
  join(client, connect(port, '127.0.0.1'));
}

export async function startProxy(scheme: 'http' | 'https' | 'socks5'): Promise<Proxy> {
  const tunnels: string[] = [];
  const authority = await createAuthority('proxy-ca', DAY_MS);
  const server: Server =
    scheme === 'socks5'
      ? createServer((client) => void serveSocks(client, tunnels).catch(() => {}))
      : scheme === 'https'
        ? createHttpsServer(await serving(authority))
        : createHttpServer();
  server.on('connect', ({ url, headers }, client: Socket) => {
    client.on('error', () => {});
    if (headers['proxy-authorization'] !== `Basic ${btoa(`${USER}:${PASSWORD}`)}`)
      return void client.end('HTTP/1.1 407 Log in\r\n\r\n');
    tunnels.push(url);
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    join(client, connect(Number(url.split(':').at(-1)), '127.0.0.1'));
  });
  const url = `${scheme}://${USER}:${encodeURIComponent(PASSWORD)}@127.0.0.1:${await listen(server)}`;
  return { url, caPem: authority.certificatePem, tunnels };
}

/** A proxy that takes a connection and never answers. */
export async function startSilentProxy(): Promise<string> {
  return `http://127.0.0.1:${await listen(createServer((socket) => socket.on('error', () => {})))}`;
}

/** A CA whose own certificate is signed by a root that nobody is given. */
async function createIntermediate(): Promise<KeyedCertificate> {
  const [rootKey, keyPem] = [createPrivateKey(generateKeyPem()), generateKeyPem()];
  const rootDer = rootKey.export({ type: 'pkcs8', format: 'der' });
  const certificate = await X509CertificateGenerator.create({
    subject: 'CN=intermediate',
    issuer: 'CN=root',
    notBefore: new Date(Date.now() - DAY_MS),
    publicKey: new Uint8Array(createPublicKey(keyPem).export({ type: 'spki', format: 'der' })),
    signingKey: await webcrypto.subtle.importKey('pkcs8', rootDer, ALGORITHM, false, ['sign']),
    signingAlgorithm: ALGORITHM,
    extensions: [new BasicConstraintsExtension(true, 0, true)],
  });
  return { certificatePem: certificate.toString('pem'), keyPem };
}

/** A load balancer that ends TLS in front of an API server, with a certificate from an intermediate CA. */
export async function startTlsFront({ port, access }: ControlPlane): Promise<{ server: string; caPem: string }> {
  const intermediate = await createIntermediate();
  const front = createTlsServer(await serving(intermediate), (client) =>
    join(client, connectTls({ host: '127.0.0.1', port, ca: access.caPem })),
  );
  return { server: `https://127.0.0.1:${await listen(front)}`, caPem: intermediate.certificatePem };
}
