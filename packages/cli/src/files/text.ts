import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { messageOf } from '@skein/kube';
import { invalid } from '../shell/exit.ts';

const MAX_FILE_MIB = 256;

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'you may not read it',
};

export function displayName(path: string): string {
  return path === '-' ? 'standard input' : path;
}

/** UTF-16 is known by its byte-order mark, or by the zero beside a first ASCII character. */
function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  return (first === 0xfe && second === 0xff) || (first === 0 && second) ? 'utf-16be' : 'utf-8';
}

/** Text as editors and shells save it: UTF-8 or UTF-16, with or without a byte-order mark. Lines end in `\n`. */
export function decodeText(bytes: Buffer, name: string): string {
  const encoding = encodingOf(bytes);
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    // Remove inner byte-order marks too: files that were joined with `cat` each bring one.
    return text.replaceAll(/\r\n?/g, '\n').replaceAll('\n\ufeff', '\n');
  } catch (cause) {
    const lines = encoding === 'utf-8' ? bytes.toString('latin1').split('\n') : [];
    const line = lines.findIndex((text) => !isUtf8(Buffer.from(text, 'latin1'))) + 1;
    throw invalid(
      `${name}${line ? `:${line}` : ''}: this is not ${encoding.toUpperCase()} text: save the file as UTF-8`,
      cause,
    );
  }
}

let inputTaken = false;

/** A whole file, or standard input for `-`. */
export async function readText(path: string): Promise<string> {
  const name = displayName(path);
  if (path === '-' && inputTaken) throw invalid('standard input can be read only once: give - once');
  inputTaken ||= path === '-';
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of (path === '-' ? process.stdin : createReadStream(path)) as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > MAX_FILE_MIB * 2 ** 20) throw new Error(`it is larger than ${MAX_FILE_MIB} MiB`);
      chunks.push(chunk);
    }
  } catch (cause) {
    throw invalid(
      `cannot read ${name}: ${CAUSES[(cause as NodeJS.ErrnoException).code ?? ''] ?? messageOf(cause)}`,
      cause,
    );
  }
  return decodeText(Buffer.concat(chunks), name);
}
