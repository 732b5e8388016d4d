import type { KubeClient } from '@skein/kube';

const WRITE_VERBS = new Set(['POST', 'PUT', 'PATCH', 'APPLY', 'DELETE', 'DELETECOLLECTION']);
/** Leases are heartbeats. Reviews are questions, although they are posted. */
const NOT_WRITES = /^leases$|reviews$/;

/** Counts by verb and resource, such as `PUT deployments/status`. */
export type Writes = Record<string, number>;

/**
 * The write requests that an API server has answered since it started, from its own metrics. Refused writes and writes
 * that changed nothing count; dry runs and leases do not.
 */
export async function readWrites(client: KubeClient): Promise<Writes> {
  const metrics = await client.text('GET', '/metrics', { accept: 'text/plain' });
  const writes: Writes = {};
  for (const [, labels = '', count] of metrics.matchAll(/^apiserver_request_total\{(.*)\} (\S+)$/gm)) {
    const label = (name: string): string => new RegExp(`\\b${name}="([^"]*)"`).exec(labels)?.[1] ?? '';
    if (!WRITE_VERBS.has(label('verb')) || label('dry_run') || NOT_WRITES.test(label('resource'))) continue;
    const key = `${label('verb')} ${[label('resource'), label('subresource')].filter(Boolean).join('/')}`;
    writes[key] = (writes[key] ?? 0) + Number(count);
  }
  return writes;
}

/** Starts counting. The result gives the writes since then; the API server must not restart in between. */
export async function countWrites(client: KubeClient): Promise<() => Promise<Writes>> {
  const before = await readWrites(client);
  return async () => {
    const since = Object.entries(await readWrites(client)).map(([key, n]) => [key, n - (before[key] ?? 0)] as const);
    return Object.fromEntries(since.filter(([, count]) => count !== 0));
  };
}

export function totalWrites(writes: Writes): number {
  return Object.values(writes).reduce((sum, count) => sum + count, 0);
}
