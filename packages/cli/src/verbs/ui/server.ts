import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { PassThrough } from 'node:stream';
import { CLUSTER_NAME_PATTERN } from '@skein/common';
import { messageOf, type KubeClient } from '@skein/kube';
import Fastify, { type FastifyInstance } from 'fastify';
import { directReader } from '../../fleet/reader.ts';
import type { Scope } from '../../fleet/records.ts';
import { invalid } from '../../shell/exit.ts';
import { readDetail } from '../why/explain.ts';
import { Feed } from './feed.ts';
import { hasToken, isLocal, SECURITY_HEADERS } from './guard.ts';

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
  },
};

export interface Ui {
  /** The page's URL. The token is in the fragment, which a browser sends to no server. */
  url: string;
  close(): Promise<void>;
}

function addApi(api: FastifyInstance, client: KubeClient, feed: Feed, token: string): void {
  api.addHook('onRequest', async (request, reply) => {
    if (!hasToken(request.headers, token))
      await reply.code(401).send({ message: 'Open the address that "kubectl skein ui" printed.' });
  });
  api.get('/api/fleet', (_, reply) => {
    const page = new PassThrough();
    feed.add(page);
    return reply.type('application/x-ndjson').send(page);
  });
  api.get<{ Querystring: { placement: string; cluster?: string } }>(
    '/api/detail',
    { schema: { querystring: DETAIL_QUERY } },
    ({ query }) => readDetail(directReader(client), query.placement, query.cluster),
  );
}

export async function serveUi(client: KubeClient, scope: Scope, port: number): Promise<Ui> {
  const token = randomBytes(24).toString('base64url');
  const feed = new Feed();
  const app = Fastify({ forceCloseConnections: true, exposeHeadRoutes: false });
  app.addHook('onRequest', async (request, reply) => {
    void reply.headers(SECURITY_HEADERS);
    if (!isLocal(request.headers)) await reply.code(403).send({ message: 'This page is only for this machine.' });
  });
  for (const [path, file, type] of ASSETS) {
    const content = await readFile(new URL(`ui/${file}`, import.meta.url));
    app.get(path, (_, reply) => reply.type(`${type}; charset=utf-8`).send(content));
  }
  await app.register(async (api) => addApi(api, client, feed, token));

  await feed.start(client, scope);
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
