import { promisify } from 'node:util';
import { gunzipSync, gzip } from 'node:zlib';

const FORMAT = 2;
/** Format 2 only adds optional fields, so both formats are read by the same code. */
const READABLE_FORMATS: unknown[] = [1, FORMAT];
/** Well under a Secret's limit of 1 MiB. */
export const PART_BYTES = 768 * 1024;
const MAX_PAGE_BYTES = 500 * 1024 * 1024;

export type Item = [key: string, value: unknown];

/** A newer release wrote the state. The agent stops, since going on would overwrite what it cannot read. */
export class NewerFormatError extends Error {
  constructor(secret: string) {
    super(`the Secret ${secret} was written by a newer release of skein-agent: run that release`);
  }
}

/** Compresses a page, and cuts it into parts that each fit a Secret. */
export async function encodePage(items: readonly Item[]): Promise<Buffer[]> {
  const bytes = await promisify(gzip)(JSON.stringify({ format: FORMAT, items }), { level: 1 });
  const parts: Buffer[] = [];
  for (let at = 0; at < bytes.length; at += PART_BYTES) parts.push(bytes.subarray(at, at + PART_BYTES));
  return parts;
}

/** `undefined` for a damaged page. */
export function decodePage(name: string, parts: readonly Buffer[]): Item[] | undefined {
  let page: { format?: unknown; items?: unknown } | null;
  try {
    page = JSON.parse(gunzipSync(Buffer.concat(parts), { maxOutputLength: MAX_PAGE_BYTES }).toString()) as typeof page;
  } catch {
    return undefined;
  }
  if (typeof page?.format === 'number' && page.format > FORMAT) throw new NewerFormatError(name);
  const items = READABLE_FORMATS.includes(page?.format) ? page?.items : undefined;
  const isItem = (item: unknown): item is Item => Array.isArray(item) && typeof item[0] === 'string';
  return Array.isArray(items) && items.every(isItem) ? items : undefined;
}
