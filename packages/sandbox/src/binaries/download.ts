import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { chmod, mkdir, rename } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { messageOf } from '@skein/kube';
import { runStep, type InstallContext, type Installer } from './installer.ts';
import type { Download } from './releases.ts';

const PROGRESS_EVERY_MS = 3000;
const GO_ARCH: Record<string, string> = { x64: 'amd64', ppc64: 'ppc64le' };

export function goArch(): string {
  return GO_ARCH[process.arch] ?? process.arch;
}

/** Fetches an address and hands over the answer. Any failure names the URL. */
async function fetchWith<T>(
  address: string,
  context: InstallContext,
  use: (answer: Response) => Promise<T>,
): Promise<T> {
  const mirror = context.env['SKEIN_SANDBOX_MIRROR']?.replace(/\/+$/, '');
  const url = new URL(mirror ? `${mirror}/${address}` : `https://${address}`);
  try {
    const response = await fetch(url, { signal: context.signal });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return await use(response);
  } catch (error) {
    const detail = messageOf((error as Error).cause ?? error);
    throw new Error(`cannot download ${url.origin}${url.pathname}: ${detail}`, { cause: error });
  }
}

async function publishedChecksum({ address, checksumAddress }: Download, context: InstallContext): Promise<string> {
  const text = await fetchWith(checksumAddress, context, (response) => response.text());
  for (const [, digest = '', file] of text.matchAll(/^([0-9a-f]{64})(?: +\*?(\S+))?\s*$/gm)) {
    if (file === undefined || basename(file) === basename(address)) return digest;
  }
  throw new Error(`${checksumAddress} holds no checksum for ${basename(address)}`);
}

/** Saves the body and returns its SHA-256. */
async function save(response: Response, path: string, { onProgress }: InstallContext): Promise<string> {
  const megabytes = (bytes: number): number => Math.round(bytes / 1e6);
  const total = Number(response.headers.get('content-length'));
  const hash = createHash('sha256');
  let [received, reportedAt] = [0, Date.now()];
  async function* measured(): AsyncGenerator<Uint8Array> {
    for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
      hash.update(chunk);
      received += chunk.length;
      if (Date.now() - reportedAt > PROGRESS_EVERY_MS) {
        reportedAt = Date.now();
        onProgress(`${basename(path)}: ${megabytes(received)}${total ? ` of ${megabytes(total)}` : ''} MB`);
      }
      yield chunk;
    }
  }
  await pipeline(measured(), createWriteStream(path));
  return hash.digest('hex');
}

/** Installs the makers' own builds. Nothing is unpacked or made executable before its checksum has matched. */
export const downloadInstaller: Installer = async (release, prefix, context) => {
  if (process.platform !== 'linux') throw new Error('the Kubernetes project publishes its servers for Linux only');
  const bin = join(prefix, 'bin');
  await mkdir(bin, { recursive: true });
  for (const download of release.downloads(goArch())) {
    const { address, folder } = download;
    const file = join(context.staging, basename(address));
    context.onProgress(`downloading ${address}`);
    const expected = await publishedChecksum(download, context);
    const actual = await fetchWith(address, context, (response) => save(response, file, context));
    if (actual !== expected) throw new Error(`${address} has the checksum ${actual}, but ${expected} was published`);
    if (folder === undefined) await rename(file, join(bin, basename(address)));
    else {
      const wanted = release.tools.map((tool) => `${folder}/${tool}`);
      await runStep('tar', ['-xzf', file, '-C', bin, '--no-same-owner', '--strip-components=1', ...wanted], context);
    }
  }
  await Promise.all(release.tools.map((tool) => chmod(join(bin, tool), 0o755)));
};
