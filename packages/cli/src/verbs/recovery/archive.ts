// A backup is JSON Lines: a header, then one object a line.
import { randomBytes } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { realpath, rename, rm, stat } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import { SkeinError, VERSION } from '@skein/common';
import { isRecord, messageOf, parseJson, stringifyJson, timestamp, type KubeObject } from '@skein/kube';
import { displayName } from '../../files/text.ts';
import { invalid } from '../../shell/exit.ts';

const FORMAT = 1;

export interface Header {
  /** The version of the format. */
  skeinBackup: number;
  release: string;
  takenAt: string;
  /** The number of objects, which reveals a truncated file. */
  objects: number;
}

export interface Archive {
  header: Header;
  objects: KubeObject[];
}

export function* formatArchive(objects: readonly KubeObject[]): Generator<string> {
  const header: Header = { skeinBackup: FORMAT, release: VERSION, takenAt: timestamp(), objects: objects.length };
  for (const line of [header, ...objects]) yield `${stringifyJson(line)}\n`;
}

/** A file is replaced whole or not at all, and only its owner can read it. */
export async function writeArchive(path: string, objects: readonly KubeObject[]): Promise<void> {
  if (path === '-') return pipeline(formatArchive(objects), process.stdout, { end: false });
  const target = await realpath(path).catch(() => path);
  const partial = `${target}.${randomBytes(4).toString('hex')}.partial`;
  try {
    // A pipe or a device cannot be replaced.
    const existing = await stat(path).catch(() => undefined);
    if (existing && !existing.isFile()) return await pipeline(formatArchive(objects), createWriteStream(path));
    await pipeline(formatArchive(objects), createWriteStream(partial, { flags: 'wx', mode: 0o600, flush: true }));
    await rename(partial, target);
  } catch (cause) {
    await rm(partial, { force: true }).catch(() => {});
    throw invalid(`cannot write ${path}: ${messageOf(cause).replace(partial, path)}`, cause);
  }
}

/**
 * Parses a line, or returns `undefined` if it is not a JSON object. The parser's error is dropped, as it may quote a
 * Secret.
 */
function parseLine(line: string): Record<string, unknown> | undefined {
  try {
    const value = parseJson<unknown>(line);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function toHeader(value: Record<string, unknown> | undefined, where: string): Header {
  const format = value?.['skeinBackup'];
  if (typeof format !== 'number') throw invalid(`${where}: this is not a file from "kubectl skein backup"`);
  if (format !== FORMAT) throw invalid(`${where}: this backup has format ${format}: restore it with a newer plugin`);
  return value as unknown as Header;
}

function toObject(value: Record<string, unknown> | undefined, where: string): KubeObject {
  const { apiVersion, kind, metadata } = value ?? {};
  if ([apiVersion, kind, isRecord(metadata) && metadata['name']].every((part) => typeof part === 'string'))
    return value as KubeObject;
  throw invalid(`${where}: this line is not a whole object: the backup is damaged or cut short`);
}

export async function parseArchive(lines: AsyncIterable<string> | Iterable<string>, name: string): Promise<Archive> {
  const objects: KubeObject[] = [];
  let header: Header | undefined;
  let lineNumber = 0;
  for await (const line of lines) {
    const [text, where] = [line.trim(), `${name}:${++lineNumber}`];
    if (text === '') continue;
    if (header) objects.push(toObject(parseLine(text), where));
    else header = toHeader(parseLine(text), where);
  }
  if (!header) throw invalid(`${name} is empty`);
  if (objects.length !== header.objects)
    throw invalid(
      `${name} holds ${objects.length} objects, and its first line says ${header.objects}: it is cut short or was edited`,
    );
  return { header, objects };
}

/** Read a line at a time: a backup may be longer than the longest string. */
export async function readArchive(path: string): Promise<Archive> {
  const input = path === '-' ? process.stdin : createReadStream(path);
  try {
    return await parseArchive(createInterface({ input, crlfDelay: Infinity }), displayName(path));
  } catch (cause) {
    throw cause instanceof SkeinError ? cause : invalid(`cannot read ${displayName(path)}: ${messageOf(cause)}`, cause);
  } finally {
    input.destroy();
  }
}
