import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, it } from '@jest/globals';
import type { Role } from '@skein/kube';
import { FencedClient } from './fenced-client.ts';

it('sends a write only while it leads, and reads at any time', async () => {
  const seen: unknown[] = [];
  const server = createServer((request, response) => response.end(`${seen.push(request.method)}`));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const resumed = Promise.withResolvers<void>();
  const fence = {
    role: 'paused' as Role,
    whenLeading: () => resumed.promise,
    confirm: () => Promise.resolve(),
    rolledBack: () => {},
    renewedAtMs: 0,
  };
  const endpoint = {
    server: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    namespace: 'default',
    credentials: () => Promise.resolve({ headers: {}, tls: {} }),
  };
  const client = new FencedClient(endpoint, 'test', fence);
  try {
    const write = client.text('PUT', '/');
    await client.text('GET', '/');
    await client.text('GET', '/');
    fence.role = 'leading';
    resumed.resolve();
    await write;
    client.forbidWrites();
    await expect(client.text('DELETE', '/')).rejects.toThrow('no longer acting');
    expect(seen).toEqual(['GET', 'GET', 'PUT']);
  } finally {
    client.close();
    server.close();
  }
});
