import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { parseJson, type KubeObject } from '@skein/kube';
import type { Manifest } from '../select/manifest.ts';

const FORMAT = 1;
const MAX_SHARD_BYTES = 256 * 1024 * 1024;

interface Header {
  format: number;
  /** The positions of the manifests whose replicas are divided. */
  divided: number[];
}

/** Gzip of JSON lines: a header, then one manifest a line. */
export function encodeShard(manifests: readonly Manifest[]): Promise<Buffer> {
  const header: Header = {
    format: FORMAT,
    divided: manifests.flatMap(({ divided }, index) => (divided ? [index] : [])),
  };
  return promisify(gzip)([JSON.stringify(header), ...manifests.map(({ json }) => json)].join('\n'));
}

export async function decodeShard(bytes: Buffer): Promise<{ object: KubeObject; divided: boolean }[]> {
  const [first = '', ...lines] = (await promisify(gunzip)(bytes, { maxOutputLength: MAX_SHARD_BYTES }))
    .toString()
    .split('\n');
  const header = parseJson<Header>(first);
  if (header.format !== FORMAT)
    throw new Error(`the shard has format ${header.format}, and this release reads ${FORMAT}`);
  return lines.map((line, index) => ({ object: parseJson<KubeObject>(line), divided: header.divided.includes(index) }));
}
