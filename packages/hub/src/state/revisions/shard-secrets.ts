// How a shard is stored in Secrets. A block is stored in the same way, under its own name.
import { ANNOTATIONS, GROUP, HUB_NAMESPACE, LABELS } from '@skein/common';
import { SECRETS, type KubeClient, type KubeObject } from '@skein/kube';
import { ANNOUNCES, type Announcement } from './announcement.ts';

/** A Secret holds 1 MiB. */
const PART_BYTES = 900 * 1024;
const PARTS = `${GROUP}/parts`;
/** These two let the hub account for content from its metadata alone. Secrets of format 1 have neither. */
const BYTES = `${GROUP}/bytes`;
const BLOCKS = `${GROUP}/blocks`;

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

/** The names of the blocks that this Secret's shard needs. */
export function blocksOfSecret(secret: KubeObject): string[] {
  return secret.metadata.annotations?.[BLOCKS]?.split(' ') ?? [];
}

function partOf(secret: KubeObject | undefined): Buffer {
  return Buffer.from((secret?.['data'] as { part?: string } | undefined)?.part ?? '', 'base64');
}

/** How many bytes a Secret holds, if its metadata tells. Every part but the last is full. */
export function statedSize(secret: KubeObject): number | undefined {
  const stated = Number(secret.metadata.annotations?.[BYTES]);
  if (stated >= 0) return stated;
  return Number(secret.metadata.name.split('-')[2]) < partCount(secret) - 1 ? PART_BYTES : undefined;
}

export async function readSize(client: KubeClient, secret: KubeObject): Promise<number> {
  return partOf(await client.get(SECRETS, secret.metadata)).length;
}

/** The Secrets that hold an encoded shard. */
export function shardSecrets(
  placementKey: string,
  shardName: string,
  bytes: Buffer,
  blockNames: readonly string[] = [],
  announcement?: Announcement,
): KubeObject[] {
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
      annotations: {
        [ANNOTATIONS.placement]: placementKey,
        [PARTS]: String(length),
        [BYTES]: String(Math.min(PART_BYTES, bytes.length - index * PART_BYTES)),
        ...(blockNames.length > 0 && { [BLOCKS]: blockNames.join(' ') }),
        ...(announcement && { [ANNOUNCES]: JSON.stringify(announcement) }),
      },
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
    parts.push(partOf(secret));
  }
  return Buffer.concat(parts);
}
