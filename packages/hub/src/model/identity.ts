import { createPrivateKey, randomBytes, X509Certificate } from 'node:crypto';
import { HUB_IDENTITY_SECRET, HUB_NAMESPACE, LABELS, SkeinError } from '@skein/common';
import { createAuthority, type KeyedCertificate } from '@skein/common/pki';
import { messageOf, type KubeObject } from '@skein/kube';
import { IDENTITY } from './timing.ts';

const FIELD = 'identity.json';

export const IDENTITY_SECRET = { namespace: HUB_NAMESPACE, name: HUB_IDENTITY_SECRET };

/** What makes a hub the same hub to its agents, wherever it runs. */
export interface Identity {
  /** Format 2 adds `tenantRules`. */
  format: 1 | 2;
  /** The hub was installed with the tenant rules, so they are on by default. A backup carries that to a new release. */
  tenantRules?: boolean;
  /** Marks the objects that this hub owns on members. */
  hubId: string;
  /** Base64. Keys every digest that may cover Secret values. */
  digestKey: string;
  /** Every agent and token trusts it, so it signs the hub's own certificate. */
  authority: KeyedCertificate;
  /** During a rotation: the CA that will replace it, and already signs agents' certificates. */
  nextAuthority?: KeyedCertificate | undefined;
}

export function newAuthority(): Promise<KeyedCertificate> {
  return createAuthority(`skein-ca-${randomBytes(4).toString('hex')}`, IDENTITY.authorityLifetimeMs);
}

export async function newIdentity(): Promise<Identity> {
  return {
    format: 2,
    tenantRules: true,
    hubId: randomBytes(8).toString('hex'),
    digestKey: randomBytes(32).toString('base64'),
    authority: await newAuthority(),
  };
}

/** The CAs that agents trust and are trusted by. The one that signs their certificates is first. */
export function trustedPems({ authority, nextAuthority }: Identity): string[] {
  return [...(nextAuthority ? [nextAuthority] : []), authority].map(({ certificatePem }) => certificatePem);
}

/** With `replacing`, an update that fails if that Secret has changed since it was read. */
export function identitySecret(identity: Identity, replacing?: KubeObject): KubeObject {
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    type: replacing?.['type'] ?? 'skein.dev/identity',
    metadata: replacing?.metadata ?? { ...IDENTITY_SECRET, labels: { [LABELS.stores]: 'identity' } },
    data: { [FIELD]: Buffer.from(JSON.stringify(identity)).toString('base64') },
  };
}

function parseRecord(secret: KubeObject): Identity {
  const data = (secret['data'] as Record<string, string> | undefined)?.[FIELD] ?? '';
  try {
    return JSON.parse(Buffer.from(data, 'base64').toString()) as Identity;
  } catch {
    // The parser's message would quote the keys.
    throw new Error(`${FIELD} is missing or is not JSON`);
  }
}

/** Throws unless the Secret holds a whole identity that this release can use. */
export function decodeIdentity(secret: KubeObject): Identity {
  try {
    const identity = parseRecord(secret);
    const { format, hubId, digestKey, authority, nextAuthority } = identity;
    if (![1, 2].includes(format)) throw new Error('its format is not one that this release reads');
    if (!hubId || typeof hubId !== 'string' || !digestKey || typeof digestKey !== 'string' || !authority)
      throw new Error('a part is missing');
    for (const { certificatePem, keyPem } of nextAuthority ? [authority, nextAuthority] : [authority]) {
      if (!new X509Certificate(certificatePem).checkPrivateKey(createPrivateKey(keyPem)))
        throw new Error("a CA's key does not match its certificate");
    }
    return identity;
  } catch (error) {
    throw new SkeinError(
      'InvalidInput',
      `the Secret ${HUB_NAMESPACE}/${HUB_IDENTITY_SECRET} holds no usable identity (${messageOf(error)}): put it back with "kubectl skein restore"`,
    );
  }
}
