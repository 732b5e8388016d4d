import { ANNOTATIONS, GROUP, HUB_NAMESPACE, LABELS } from '@skein/common';
import { SECRETS, type KubeClient, type KubeObject } from '@skein/kube';

/** A Secret holds 1 MiB. */
const PART_BYTES = 900 * 1024;
const PARTS = `${GROUP}/parts`;

export const SHARD_SELECTOR = `${LABELS.stores}=shard`;

function partName(shardName: string, index: number): string {
  return `shard-${shardName}-${index}`;
}

export function shardOfSecret(secret: KubeObject): string | undefined {
  return secret.metadata.name.split('-')[1];
}

export function partCount(secret: KubeObject): number {
  return Number(secret.metadata.annotations?.[PARTS]);
}

/** The Secrets that hold an encoded shard. */
export function shardSecrets(placementKey: string, shardName: string, bytes: Buffer): KubeObject[] {
  const length = Math.ceil(bytes.length / PART_BYTES);
  return Array.from({ length }, (_, index) => ({
    apiVersion: 'v1',
    kind: 'Secret',
    type: `${GROUP}/shard`,
    immutable: true,
    metadata: {
      name: partName(shardName, index),
      namespace: HUB_NAMESPACE,
      labels: { [LABELS.stores]: 'shard' },
      annotations: { [ANNOTATIONS.placement]: placementKey, [PARTS]: String(length) },
    },
    data: { part: bytes.toString('base64', index * PART_BYTES, (index + 1) * PART_BYTES) },
  }));
}

/** The encoded shard, or `undefined` when a part of it is missing. */
export async function readShardBytes(client: KubeClient, shardName: string): Promise<Buffer | undefined> {
  const parts: Buffer[] = [];
  for (let count = 1; parts.length < count;) {
    const secret = await client.get(SECRETS, { namespace: HUB_NAMESPACE, name: partName(shardName, parts.length) });
    if (!secret) return undefined;
    count = partCount(secret);
    parts.push(Buffer.from((secret['data'] as { part?: string } | undefined)?.part ?? '', 'base64'));
  }
  return Buffer.concat(parts);
}
