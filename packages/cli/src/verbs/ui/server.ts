import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { PassThrough } from 'node:stream';
import { CLUSTER_NAME_PATTERN, describePlacement, parsePlacementKey } from '@skein/common';
import { isApiError, messageOf, type KubeClient } from '@skein/kube';
import Fastify, { type FastifyInstance } from 'fastify';
import { directReader } from '../../fleet/reader.ts';
import { placementResource, type Scope } from '../../fleet/records.ts';
import type { Detail } from '../../fleet/views.ts';
import { invalid } from '../../shell/exit.ts';
import { readDetail } from '../why/explain.ts';
import { LastLines } from '../why/last-lines.ts';
import { Feed } from './feed.ts';
import { hasToken, isLocal, SECURITY_HEADERS } from './guard.ts';
import { readChanges, readTimeline } from './timeline.ts';

/** The build puts these in `ui/`, beside the bundle. They hold no data, so they need no token. */
const ASSETS = [
  ['/', 'index.html', 'text/html'],
  ['/app.js', 'app.js', 'text/javascript'],
  ['/app.css', 'app.css', 'text/css'],
  ['/icon.svg', 'icon.svg', 'image/svg+xml'],
] as const;

const DETAIL_QUERY = {
  type: 'object',
  required: ['placement'],
  properties: {
    placement: { type: 'string', pattern: '^[-a-z0-9]{0,63}/[a-z0-9][-.a-z0-9]{0,252}$' },
    cluster: { type: 'string', pattern: CLUSTER_NAME_PATTERN.source },
    revision: { type: 'integer', minimum: 1 },
  },
};

interface PlacementQuery {
  placement: string;
  cluster?: string;
  revision?: number;
}

export interface Ui {
  /** The page's URL. The token is in the fragment, which a browser sends to no server. */
  url: string;
  close(): Promise<void>;
}

/** The status code and message for a Placement that could not be read. */
async function detailFailure(client: KubeClient, key: string, error: unknown): Promise<[number, string]> {
  const exists = await client.get(placementResource(key), parsePlacementKey(key)).then(Boolean, () => true);
  if (!exists) return [404, `${describePlacement(key)} is gone: it is no longer on the hub.`];
  return [isApiError(error, 403) ? 403 : 502, messageOf(error)];
}

function addApi(api: FastifyInstance, client: KubeClient, feed: Feed, token: string): void {
  api.addHook('onRequest', async (request, reply) => {
    if (!hasToken(request.headers, token))
      await reply.code(401).send({ message: 'Open the address that "kubectl skein ui" printed.' });
  });
  // The page polls. A browser opens six connections to a server at most, so a stream for each tab would use them up.
  api.get<{ Querystring: { have?: string } }>('/api/view', ({ query }) => feed.update(query.have));
  api.get('/api/fleet', (_, reply) => {
    const lines = new PassThrough();
    feed.stream(lines);
    return reply.type('application/x-ndjson').send(lines);
  });
  const lastLines = new LastLines(client);
  api.addHook('onClose', () => lastLines.close());
  const withLines = async (detail: Detail): Promise<Detail> => {
    await lastLines.addTo(detail.objects.length > 0 ? detail.objects : detail.findings);
    return detail;
  };
  const aboutPlacement = (path: string, read: (query: PlacementQuery) => Promise<unknown>): unknown =>
    api.get<{ Querystring: PlacementQuery }>(path, { schema: { querystring: DETAIL_QUERY } }, ({ query }, reply) =>
      read(query).catch(async (error: unknown) => {
        const [code, message] = await detailFailure(client, query.placement, error);
        return reply.code(code).send({ message });
      }),
    );
  aboutPlacement('/api/detail', ({ placement, cluster }) =>
    readDetail(directReader(client), placement, cluster).then(withLines),
  );
  aboutPlacement('/api/timeline', ({ placement }) => readTimeline(client, placement));
  aboutPlacement('/api/changes', ({ placement, revision = 1 }) => readChanges(client, placement, revision));
}

export async function serveUi(client: KubeClient, scope: Scope, port: number): Promise<Ui> {
  const token = randomBytes(24).toString('base64url');
  const app = Fastify({ forceCloseConnections: true, exposeHeadRoutes: false });
  app.addHook('onRequest', async (request, reply) => {
    void reply.headers(SECURITY_HEADERS);
    if (!isLocal(request.headers)) await reply.code(403).send({ message: 'This page is only for this machine.' });
  });
  for (const [path, file, type] of ASSETS) {
    const content = await readFile(new URL(`ui/${file}`, import.meta.url));
    app.get(path, (_, reply) => reply.type(`${type}; charset=utf-8`).send(content));
  }
  const feed = await Feed.start(client, scope);
  await app.register(async (api) => addApi(api, client, feed, token));
  const address = await app.listen({ host: '127.0.0.1', port }).catch((cause: unknown) => {
    feed.stop();
    throw invalid(`cannot listen on port ${port}: ${messageOf(cause)}. Choose another with --port.`, cause);
  });
  return {
    url: `${address}/#${token}`,
    async close() {
      feed.stop();
      await app.close();
    },
  };
}
