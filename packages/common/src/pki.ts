// This file is a separate entry point, because the X.509 library is large and an agent does without it.
import 'reflect-metadata';
import { createPrivateKey, createPublicKey, generateKeyPairSync, randomBytes, webcrypto } from 'node:crypto';
import { isIP } from 'node:net';
import * as x509 from '@peculiar/x509';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
/** Certificates start this far in the past, for clocks that differ. */
const CLOCK_SKEW_MS = 5 * 60_000;

export interface KeyedCertificate {
  certificatePem: string;
  keyPem: string;
}

export interface CertificateOptions {
  commonName: string;
  organization?: string;
  organizationalUnit?: string;
  usages: ('client' | 'server')[];
  /** DNS names and IP addresses. */
  hosts?: string[];
  lifetimeMs: number;
}

/** A P-256 private key, as PKCS #8. */
export function generateKeyPem(): string {
  return generateKeyPairSync('ec', { namedCurve: 'P-256' })
    .privateKey.export({ type: 'pkcs8', format: 'pem' })
    .toString();
}

/** The DER public key of a private key. */
function publicKeyOf(keyPem: string): Buffer {
  return createPublicKey(keyPem).export({ type: 'spki', format: 'der' });
}

async function importKeys(keyPem: string): Promise<webcrypto.CryptoKeyPair> {
  const privateDer = createPrivateKey(keyPem).export({ type: 'pkcs8', format: 'der' });
  return {
    privateKey: await webcrypto.subtle.importKey('pkcs8', privateDer, ALGORITHM, false, ['sign']),
    publicKey: await webcrypto.subtle.importKey('spki', new Uint8Array(publicKeyOf(keyPem)), ALGORITHM, true, [
      'verify',
    ]),
  };
}

function validity(lifetimeMs: number): { serialNumber: string; notBefore: Date; notAfter: Date } {
  const now = Date.now();
  return {
    serialNumber: `01${randomBytes(15).toString('hex')}`,
    notBefore: new Date(now - CLOCK_SKEW_MS),
    notAfter: new Date(now + lifetimeMs),
  };
}

export async function createAuthority(commonName: string, lifetimeMs: number): Promise<KeyedCertificate> {
  const keyPem = generateKeyPem();
  const keys = await importKeys(keyPem);
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    ...validity(lifetimeMs),
    name: [{ CN: [commonName] }],
    keys,
    signingAlgorithm: ALGORITHM,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign | x509.KeyUsageFlags.digitalSignature, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
    ],
  });
  return { certificatePem: `${certificate.toString('pem')}\n`, keyPem };
}

interface Signer {
  issuer: x509.Name;
  signingKey: webcrypto.CryptoKey;
  keyIdentifier: x509.Extension;
}

/** Parsed CAs are cached. Parsing one costs more than signing with it, and a whole fleet may join or renew at once. */
const signers = new WeakMap<KeyedCertificate, Signer>();

async function signerOf(authority: KeyedCertificate): Promise<Signer> {
  const known = signers.get(authority);
  if (known) return known;
  const { subjectName, publicKey } = new x509.X509Certificate(authority.certificatePem);
  const signer = {
    issuer: subjectName,
    signingKey: (await importKeys(authority.keyPem)).privateKey,
    keyIdentifier: await x509.AuthorityKeyIdentifierExtension.create(publicKey),
  };
  signers.set(authority, signer);
  return signer;
}

/** Certifies a DER public key. Everything else in the certificate comes from `options`. */
export async function signCertificate(
  authority: KeyedCertificate,
  publicKey: Uint8Array,
  options: CertificateOptions,
): Promise<string> {
  const { commonName, organization, organizationalUnit, usages, hosts = [] } = options;
  const { issuer, signingKey, keyIdentifier } = await signerOf(authority);
  const names = hosts.map((value) => ({ type: isIP(value) ? ('ip' as const) : ('dns' as const), value }));
  const certificate = await x509.X509CertificateGenerator.create({
    ...validity(options.lifetimeMs),
    // The library would read escapes and quotes in a plain string.
    subject: new x509.Name([
      ...(organization ? [{ O: [{ utf8String: organization }] }] : []),
      ...(organizationalUnit ? [{ OU: [{ utf8String: organizationalUnit }] }] : []),
      { CN: [{ utf8String: commonName }] },
    ]),
    issuer,
    publicKey: new x509.PublicKey(new Uint8Array(publicKey)),
    signingKey,
    signingAlgorithm: ALGORITHM,
    extensions: [
      new x509.BasicConstraintsExtension(false, undefined, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
      new x509.ExtendedKeyUsageExtension(usages.map((usage) => x509.ExtendedKeyUsage[`${usage}Auth`])),
      keyIdentifier,
      ...(names.length > 0 ? [new x509.SubjectAlternativeNameExtension(names)] : []),
    ],
  });
  return `${certificate.toString('pem')}\n`;
}

/** A new key with its certificate. */
export async function issueCertificate(
  authority: KeyedCertificate,
  options: CertificateOptions,
): Promise<KeyedCertificate> {
  const keyPem = generateKeyPem();
  return { keyPem, certificatePem: await signCertificate(authority, publicKeyOf(keyPem), options) };
}

export async function createSigningRequest(keyPem: string, commonName: string): Promise<string> {
  const keys = await importKeys(keyPem);
  const request = await x509.Pkcs10CertificateRequestGenerator.create({
    name: [{ CN: [commonName] }],
    keys,
    signingAlgorithm: ALGORITHM,
  });
  return request.toString('pem');
}

/** The DER public key of a signing request. Throws unless its sender holds the private key. */
export async function verifiedPublicKey(signingRequestPem: string): Promise<Uint8Array> {
  const request = new x509.Pkcs10CertificateRequest(signingRequestPem);
  if (!(await request.verify())) throw new Error('its signature does not match its key');
  return new Uint8Array(request.publicKey.rawData);
}
