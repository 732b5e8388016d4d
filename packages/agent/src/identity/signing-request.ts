// A key and its PKCS #10 request are all the X.509 that an agent makes. The library for that would take 5 MiB for good.
import { createPublicKey, generateKeyPairSync, sign } from 'node:crypto';

const TAG = { bitString: 0x03, utf8String: 0x0c, sequence: 0x30, set: 0x31 };
const VERSION = Buffer.from('020100', 'hex');
const COMMON_NAME = Buffer.from('0603550403', 'hex');
const NO_ATTRIBUTES = Buffer.from('a000', 'hex');
const ECDSA_WITH_SHA256 = Buffer.from('300a06082a8648ce3d040302', 'hex');

/** One DER value, of less than 64 KiB. */
function der(tag: number, ...parts: Buffer[]): Buffer {
  const content = Buffer.concat(parts);
  const { length } = content;
  const size = length < 0x80 ? [length] : length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.of(tag, ...size), content]);
}

/** A P-256 private key, as PKCS #8. */
export function generateKeyPem(): string {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  return privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
}

/** A certificate signing request for the key, as PEM. */
export function signingRequest(keyPem: string, commonName: string): string {
  const name = der(TAG.sequence, COMMON_NAME, der(TAG.utf8String, Buffer.from(commonName)));
  const publicKey = createPublicKey(keyPem).export({ type: 'spki', format: 'der' });
  const info = der(TAG.sequence, VERSION, der(TAG.sequence, der(TAG.set, name)), publicKey, NO_ATTRIBUTES);
  const signature = der(TAG.bitString, Buffer.of(0), sign('sha256', info, keyPem));
  const base64 = der(TAG.sequence, info, ECDSA_WITH_SHA256, signature).toString('base64');
  const lines = base64.replaceAll(/.{1,64}/g, '$&\n');
  return `-----BEGIN CERTIFICATE REQUEST-----\n${lines}-----END CERTIFICATE REQUEST-----\n`;
}
