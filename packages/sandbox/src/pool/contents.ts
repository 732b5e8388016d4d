// Puts an API server back as it was, by editing its etcd. The server follows through its watches, as it would follow
// another replica's writes. Deleting through the API instead would wait on finalizers and broken webhooks.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { binaryPath } from '../binaries/find.ts';

const PREFIX = '/registry/';
/** The most that etcd takes in one transaction. */
const MOST_OPERATIONS = 128;

/** Each key with its value. Both are in `latin1`, which keeps every byte and their order. */
export type Contents = Map<string, string>;

async function etcdctl(etcdUrl: string, args: string[], input = ''): Promise<string> {
  const run = promisify(execFile)(binaryPath('etcdctl'), [`--endpoints=${etcdUrl}`, ...args], { maxBuffer: 2 ** 28 });
  run.child.stdin?.on('error', () => {}).end(input);
  return (await run).stdout;
}

const fromBase64 = (text: string): string => Buffer.from(text, 'base64').toString('latin1');
const quoted = (bytes: string): string =>
  `"${Buffer.from(bytes, 'latin1').toString('hex').replaceAll(/../g, '\\x$&')}"`;

/** In the order of the keys. */
export async function readContents(etcdUrl: string): Promise<Contents> {
  const answer = await etcdctl(etcdUrl, ['get', PREFIX, '--prefix', '--write-out=json']);
  const { kvs = [] } = JSON.parse(answer) as { kvs?: { key: string; value?: string }[] };
  return new Map(kvs.map(({ key, value = '' }) => [fromBase64(key), fromBase64(value)]));
}

/** The operations that turn `now` into `wanted`. A run of unwanted keys goes as one range. */
function operations(now: Contents, wanted: Contents): string[] {
  const puts = [...wanted].filter(([key, value]) => now.get(key) !== value);
  const ranges: [first: string, last: string][] = [];
  let open: [string, string] | undefined;
  for (const key of [...new Set([...now.keys(), ...wanted.keys()])].sort()) {
    if (wanted.has(key)) open = undefined;
    else if (open) open[1] = key;
    else ranges.push((open = [key, key]));
  }
  return [
    ...ranges.map(([first, last]) => `del ${quoted(first)} ${quoted(`${last}\0`)}`),
    ...puts.map(([key, value]) => `put ${quoted(key)} ${quoted(value)}`),
  ];
}

/** Makes etcd hold `wanted` and nothing else. Returns whether it did already. */
export async function restoreContents(etcdUrl: string, wanted: Contents): Promise<boolean> {
  const needed = operations(await readContents(etcdUrl), wanted);
  for (let at = 0; at < needed.length; at += MOST_OPERATIONS) {
    // A transaction is three lists, each ended by an empty line: conditions, what to do, and what to do otherwise.
    await etcdctl(etcdUrl, ['txn'], `\n${needed.slice(at, at + MOST_OPERATIONS).join('\n')}\n\n\n`);
  }
  return needed.length === 0;
}
