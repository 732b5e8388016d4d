// Addresses beyond loopback are only ever given to the pure decision, so a broken guard makes no test dial one.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, type AddressInfo, type Server } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { eventually } from '../eventually.ts';
import { createHubProcess } from '../fleet/programs.ts';
import { startControlPlane, type ControlPlane } from './control-plane.ts';
import { loopbackTarget } from './egress.ts';

describe('the decision', () => {
  test.each([
    ['127.0.0.1:443', '127.0.0.1'],
    ['127.8.9.10:443', '127.8.9.10'],
    ['localhost:443', '127.0.0.1'],
    ['[::1]:443', '::1'],
  ])('lets %s through', (address, host) => expect(loopbackTarget(address)).toEqual({ host, port: 443 }));

  test.each([
    '10.96.0.7:443',
    '192.0.2.1:443',
    '0.0.0.0:443',
    '[2001:db8::1]:443',
    '[::ffff:192.0.2.1]:443',
    'example.com:443',
    'web.default.svc:443',
    '127.0.0.1.example.com:443',
    'localhost.example.com:443',
    '127.0.0.1',
    '127.0.0.1:0',
    '127.0.0.1:65536',
    '',
  ])('refuses "%s"', (address) => expect(loopbackTarget(address)).toBeUndefined());
});

describe('a sandbox', () => {
  let plane: ControlPlane;
  const servers: Server[] = [];
  // The flag adds to the sandbox's own, under which an API server uses no address of a node.
  const apiServerArgs = ['--kubelet-preferred-address-types=InternalIP'];
  beforeAll(async () => void (plane = await startControlPlane({ apiServerArgs })));
  afterAll(async () => {
    await plane.stop();
    for (const server of servers) server.close();
  });

  /** A port on loopback that hangs up on each caller. */
  async function listen(): Promise<{ port: number; calls: () => number }> {
    let calls = 0;
    const server = createServer((socket) => void (calls++, socket.destroy()));
    servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return { port: (server.address() as AddressInfo).port, calls: () => calls };
  }

  function create(apiVersion: string, kind: string, name: string, rest: object, namespace?: string) {
    const resource = { apiVersion, kind, plural: `${kind.toLowerCase()}s`, namespaced: namespace !== undefined };
    return plane.client.create(resource, {
      apiVersion,
      kind,
      metadata: { name, ...(namespace && { namespace }) },
      ...rest,
    });
  }

  async function service(name: string, port: number, externalName = 'localhost'): Promise<object> {
    await create('v1', 'Service', name, { spec: { type: 'ExternalName', externalName } }, 'default');
    return { namespace: 'default', name, port };
  }

  /** Returns a write that calls the webhook. */
  async function webhook(name: string, clientConfig: object): Promise<() => Promise<unknown>> {
    const rules = [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['configmaps'] }];
    const matchConditions = [{ name, expression: `object.metadata.name.startsWith('${name}')` }];
    const common = { admissionReviewVersions: ['v1'], sideEffects: 'None' };
    await create('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', name, {
      webhooks: [{ name: 'hook.example.com', ...common, rules, matchConditions, clientConfig }],
    });
    let writes = 0;
    return () => create('v1', 'ConfigMap', `${name}-${writes++}`, {}, 'default');
  }

  async function conversion(port: number): Promise<() => Promise<unknown>> {
    const schema = { openAPIV3Schema: { type: 'object' } };
    const clientConfig = { url: `https://localhost:${port}` };
    await create('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'widgets.example.com', {
      spec: {
        group: 'example.com',
        scope: 'Cluster',
        names: { kind: 'Widget', plural: 'widgets' },
        versions: ['v1', 'v2'].map((name) => ({ name, served: true, storage: name === 'v1', schema })),
        conversion: { strategy: 'Webhook', webhook: { conversionReviewVersions: ['v1'], clientConfig } },
      },
    });
    return () => create('example.com/v2', 'Widget', 'one', {});
  }

  async function apiService(port: number): Promise<() => Promise<unknown>> {
    const priorities = { groupPriorityMinimum: 100, versionPriority: 100 };
    const backend = { service: await service('api', port), insecureSkipTLSVerify: true };
    await create('apiregistration.k8s.io/v1', 'APIService', 'v1.api.example.com', {
      spec: { group: 'api.example.com', version: 'v1', ...priorities, ...backend },
    });
    return () => plane.client.text('GET', '/apis/api.example.com/v1');
  }

  async function kubelet(port: number): Promise<() => Promise<unknown>> {
    const addresses = [{ type: 'InternalIP', address: 'localhost' }];
    await create('v1', 'Node', 'near', { status: { addresses, daemonEndpoints: { kubeletEndpoint: { Port: port } } } });
    const spec = { nodeName: 'near', containers: [{ name: 'app', image: 'app' }] };
    await create('v1', 'Pod', 'app', { spec }, 'default');
    return () => plane.client.text('GET', '/api/v1/namespaces/default/pods/app/log');
  }

  test.each<[string, (port: number) => Promise<() => Promise<unknown>>]>([
    ["a webhook's URL", (port) => webhook('url', { url: `https://localhost:${port}` })],
    ["a webhook's Service", async (port) => webhook('service', { service: await service('hook', port) })],
    ['a conversion webhook', conversion],
    ['a kubelet', kubelet],
    ['an APIService', apiService],
  ])('has its API server reach %s through the proxy', async (_, prepare) => {
    const { port, calls } = await listen();
    const provoke = await prepare(port);
    await eventually(async () => {
      await provoke().catch(() => {});
      expect(calls()).toBeGreaterThan(0);
    });
    expect(plane.egress.requested).toContain(`localhost:${port}`);
  });

  test("has its API server look up no node's name", async () => {
    await create('v1', 'Node', 'named', { status: { addresses: [{ type: 'Hostname', address: 'localhost' }] } });
    await expect(plane.client.text('GET', '/api/v1/nodes/named/proxy/')).rejects.toThrow('no preferred addresses');
  });

  test('confines the program that it runs as a hub', async () => {
    const [allowed, refused] = [await listen(), await listen()];
    const bundle = join(plane.directory, 'dial.mjs');
    writeFileSync(
      bundle,
      `import { request } from 'node:https';
      for (const host of ['127.0.0.1:${allowed.port}', '[::ffff:127.0.0.1]:${refused.port}'])
        request('https://' + host).on('error', (error) => console.log(error.message)).end();`,
    );
    const hub = await createHubProcess(plane, { bundle });
    await hub.start({ wait: false });
    expect(await hub.exited).toBe(0);
    expect(hub.log()).toContain('A sandbox dials only loopback');
    expect([allowed.calls(), refused.calls()]).toEqual([1, 0]);
    await hub.dispose();
  });

  test('has its API server dial nothing that the proxy refuses', async () => {
    const { port, calls } = await listen();
    // The test's own listener, in a spelling that the proxy does not accept.
    const write = await webhook('refused', { url: `https://[::ffff:127.0.0.1]:${port}` });
    await eventually(() => expect(write()).rejects.toThrow('A sandbox dials only loopback'));
    expect(calls()).toBe(0);
  });
});
