import { createHash, randomBytes, X509Certificate } from 'node:crypto';
import { timestamp, type KubeObject } from '@skein/kube';
import { SkeinError } from './api/errors.ts';
import { HUB_NAMESPACE, LABELS } from './api/names.ts';

/** Written as `skein1.ID.SECRET.PIN`. */
export interface JoinToken {
  /** Public: names the stored record. */
  id: string;
  secret: string;
  /** {@link caPin} of the hub's CA. */
  pin: string;
}

/** What the hub stores of a token. */
export interface TokenRecord {
  format: 1;
  secretHash: string;
  expiresAt: string;
  uses: number;
  /** The clusters that used it, each with the enrolment that it got. */
  usedBy: { cluster: string; enrolment: string }[];
  clusterName?: string | undefined;
  labels: Record<string, string>;
}

export const TOKEN_SELECTOR = `${LABELS.stores}=join-token`;

/** SHA-256 of a certificate's public key. */
export function caPin(certificatePem: string): string {
  const publicKey = new X509Certificate(certificatePem).publicKey.export({ type: 'spki', format: 'der' });
  return createHash('sha256').update(publicKey).digest('hex');
}

export function hashTokenSecret(secret: string): string {
  return createHash('sha256').update(secret).digest('hex');
}

export function formatToken({ id, secret, pin }: JoinToken): string {
  return `skein1.${id}.${secret}.${pin}`;
}

/** White space, such as a newline or the breaks of a wrapped paste, is ignored. Errors never repeat the text. */
export function parseToken(text: string): JoinToken {
  const compact = text.slice(0, 4096).replaceAll(/\s/g, '');
  const [, id, secret, pin] = /^skein1\.([0-9a-f]{8})\.([0-9a-f]{32})\.([0-9a-f]{64})$/.exec(compact) ?? [];
  if (id && secret && pin) return { id, secret, pin };
  const fault =
    compact === ''
      ? 'is empty'
      : compact.startsWith('skein1.')
        ? 'is cut short or damaged'
        : 'does not start with "skein1."';
  throw new SkeinError('InvalidInput', `the join token ${fault}: make one with "kubectl skein token create -o token"`);
}

export function tokenSecretName(id: string): string {
  return `skein-token-${id}`;
}

export function encodeTokenRecord(record: TokenRecord): Record<string, string> {
  return { 'token.json': Buffer.from(JSON.stringify(record)).toString('base64') };
}

/** `undefined` when the Secret holds no record that this release can read. */
export function decodeTokenRecord(secret: KubeObject): TokenRecord | undefined {
  try {
    const data = (secret['data'] as Record<string, string>)['token.json'] ?? '';
    const record = JSON.parse(Buffer.from(data, 'base64').toString()) as TokenRecord;
    return record.format === 1 && Array.isArray(record.usedBy) ? record : undefined;
  } catch {
    return undefined;
  }
}

export interface NewToken {
  caPem: string;
  ttlMs: number;
  uses: number;
  clusterName?: string | undefined;
  labels?: Record<string, string>;
}

/** A token, and the Secret to create on the hub for it. */
export function newToken({ caPem, ttlMs, uses, clusterName, labels = {} }: NewToken): {
  token: string;
  secret: KubeObject;
} {
  const token = { id: randomBytes(4).toString('hex'), secret: randomBytes(16).toString('hex'), pin: caPin(caPem) };
  const expiresAt = timestamp(Math.ceil((Date.now() + ttlMs) / 1000) * 1000);
  return {
    token: formatToken(token),
    secret: {
      apiVersion: 'v1',
      kind: 'Secret',
      type: 'skein.dev/join-token',
      metadata: {
        name: tokenSecretName(token.id),
        namespace: HUB_NAMESPACE,
        labels: { [LABELS.stores]: 'join-token' },
      },
      data: encodeTokenRecord({
        format: 1,
        secretHash: hashTokenSecret(token.secret),
        expiresAt,
        uses,
        usedBy: [],
        clusterName,
        labels,
      }),
    },
  };
}
