import { promisify } from 'node:util';
import { constants, gunzip, gzip, gzipSync } from 'node:zlib';
import { parseJson, type KubeObject } from '@skein/kube';
import type { Manifest } from '../../model/manifest.ts';
import type { Block } from './blocks.ts';

const FORMAT = 2;
/** Format 1 has no blocks, and does not say what was filled in. */
const READABLE_FORMATS = [1, FORMAT];
const MAX_SHARD_BYTES = 256 * 1024 * 1024;

interface Header {
  format: number;
}

/** Positions count all of the shard's manifests, wherever they are stored. */
interface ShardHeader extends Header {
  /** The positions of the manifests whose replicas are divided. */
  divided: number[];
  /** Each block's name, and the positions of its manifests. The shard's own lines take the other positions. */
  blocks?: { name: string; positions: number[] }[];
  /** By position: each manifest's `filled`. The shard's name does not cover it. */
  filled?: (string | null)[];
}

/** Gives the stored bytes of a block, or `undefined` if they are missing. */
export type BlockReader = (name: string) => Promise<Buffer | undefined>;

/** A header, then one manifest a line. What is stored is the gzip of this. */
function jsonLines(header: Header, manifests: readonly Manifest[]): string {
  return [JSON.stringify(header), ...manifests.map(({ json }) => json)].join('\n');
}

async function unpack(bytes: Buffer): Promise<{ header: Header; lines: string[] }> {
  const text = await promisify(gunzip)(bytes, { maxOutputLength: MAX_SHARD_BYTES });
  const [first = '', ...lines] = text.toString().split('\n');
  const header = parseJson<Header>(first);
  if (!READABLE_FORMATS.includes(header.format))
    throw new Error(`the shard has format ${header.format}, and this release reads ${READABLE_FORMATS.join(' and ')}`);
  return { header, lines };
}

/** A block may be large, so it is compressed on another thread. */
export function encodeBlock({ manifests }: Block): Promise<Buffer> {
  return promisify(gzip)(jsonLines({ format: FORMAT }, manifests));
}

/**
 * The manifests that are in one of the `blocks` are left out, and the header says where they are. What remains is small,
 * and every change waits for it, so it is compressed at once: a turn on another thread would take longer than the work.
 */
export function encodeShard(manifests: readonly Manifest[], blocks: readonly Block[] = []): Buffer {
  const header: ShardHeader = {
    format: FORMAT,
    divided: manifests.flatMap(({ divided }, index) => (divided ? [index] : [])),
    blocks: blocks.map((block) => ({
      name: block.name,
      positions: block.manifests.map((manifest) => manifests.indexOf(manifest)),
    })),
    filled: manifests.some(({ filled }) => filled) ? manifests.map(({ filled }) => filled ?? null) : undefined,
  };
  const inBlocks = new Set(blocks.flatMap((block) => block.manifests));
  const own = manifests.filter((manifest) => !inBlocks.has(manifest));
  return gzipSync(jsonLines(header, own), { level: constants.Z_BEST_SPEED });
}

export async function decodeShard(
  bytes: Buffer,
  readBlock: BlockReader = () => Promise.resolve(undefined),
): Promise<{ object: KubeObject; divided: boolean; filled: string | undefined }[]> {
  const own = await unpack(bytes);
  const header = own.header as ShardHeader;
  const inBlocks = new Map<number, string>();
  for (const { name, positions } of header.blocks ?? []) {
    const block = await readBlock(name);
    if (!block) throw new Error('a block of the shard is missing');
    const { lines } = await unpack(block);
    for (const [index, position] of positions.entries()) inBlocks.set(position, lines[index] ?? '');
  }
  const lines = Array.from(
    { length: own.lines.length + inBlocks.size },
    (_, position) => inBlocks.get(position) ?? own.lines.shift() ?? '',
  );
  return lines.map((line, index) => {
    const filled = header.filled?.[index];
    return {
      object: parseJson<KubeObject>(line),
      divided: header.divided.includes(index),
      filled: typeof filled === 'string' ? filled : undefined,
    };
  });
}
