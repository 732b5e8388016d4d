import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { createServer, type Server } from 'node:https';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { OPERATIONS } from '@skein/common';
import { createAuthority, issueCertificate } from '@skein/common/pki';
import { hubObject } from '../fleets.fixture.ts';
import { endpointOf, webhookHooks } from './webhook.ts';

const HOUR_MS = 3_600_000;
const widget = hubObject('example.com/v1', 'Widget', { spec: { size: 2n ** 60n } });
let server: Server;
let clientConfig: { url: string; caBundle: string };
let respond: (response: ServerResponse, uid: string) => void;
let received: any;

beforeAll(async () => {
  const authority = await createAuthority('test', HOUR_MS);
  const own = await issueCertificate(authority, {
    commonName: 'hook',
    usages: ['server'],
    hosts: ['127.0.0.1'],
    lifetimeMs: HOUR_MS,
  });
  server = createServer({ cert: own.certificatePem, key: own.keyPem }, (request, response) => {
    void json(request).then((body) => respond(response, (received = body as any).request.uid));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `https://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  clientConfig = { url, caBundle: Buffer.from(authority.certificatePem).toString('base64') };
});

afterAll(() => server.close().closeAllConnections());

const answering = (fields: object) => (response: ServerResponse, uid: string) =>
  void response.end(JSON.stringify({ response: { uid, successful: true, ...fields } }));
const patching = (...patch: object[]) => answering({ patchType: 'JSONPatch', patch: btoa(JSON.stringify(patch)) });
const hooks = (more: object = {}) => webhookHooks({ clientConfig, operations: [...OPERATIONS], ...more });

test('sends the protocol and applies the patch', async () => {
  respond = patching({ op: 'add', path: '/status', value: { n: 1 } });
  const items = [{ clusterName: 'east', status: { n: 1 } }];
  expect(await hooks().AggregateStatus!(widget, items)).toEqual({ ...widget, status: { n: 1 } });
  expect(received).toMatchObject({
    apiVersion: 'config.karmada.io/v1alpha1',
    kind: 'ResourceInterpreterContext',
    request: {
      kind: { group: 'example.com', version: 'v1', kind: 'Widget' },
      name: 'web',
      namespace: 'shop',
      operation: 'AggregateStatus',
      aggregatedStatus: items,
    },
  });
});

test('takes an absent patch for no change', async () => {
  respond = answering({});
  expect(await hooks().ReviseReplica!(widget, 0)).toEqual(widget);
  expect(received.request.replicas).toBe(0);
});

test.each<[string, typeof respond]>([
  ['redirects are not followed', (response) => void response.writeHead(307, { Location: '/again' }).end()],
  ['answered 500', (response) => void response.writeHead(500).end()],
  ['is not JSON', (response) => void response.end('<html>')],
  ['larger than 8 MiB', (response) => void response.end(Buffer.alloc(9 * 2 ** 20))],
  ["is not the request's", answering({ uid: 'other' })],
  ['refused: no thanks', answering({ successful: false, status: { code: 400, message: 'no thanks' } })],
  ['patchType JSONPatch', answering({ patch: btoa('[]') })],
  ['does not apply', patching({ op: 'replace', path: '/no/such', value: 1 })],
  ['may not change', patching({ op: 'replace', path: '/metadata/name', value: 'other' })],
])('fails with "%s"', async (message, behaviour) => {
  respond = behaviour;
  await expect(hooks().ReviseReplica!(widget, 1)).rejects.toThrow(message);
});

test('gives up on an answer that never ends', async () => {
  respond = (response) => void response.write('{');
  await expect(hooks({ timeoutSeconds: 1 }).InterpretHealth!(widget)).rejects.toThrow('within 1 s');
});

test('does not trust a server without its CA', async () => {
  respond = answering({ healthy: true });
  await expect(hooks({ clientConfig: { url: clientConfig.url } }).InterpretHealth!(widget)).rejects.toThrow(
    /certificate/,
  );
});

test('addresses a Service, and refuses a bundle that is not one', () => {
  expect(endpointOf({ service: { namespace: 'a', name: 'b', path: '/c' } }).url.href).toBe('https://b.a.svc/c');
  expect(() => endpointOf({ ...clientConfig, caBundle: btoa('words') })).toThrow('caBundle');
});
