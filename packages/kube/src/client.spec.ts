import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import {
  countWrites,
  eventually,
  scratchDirectory,
  startControlPlane,
  TcpProxy,
  type ControlPlane,
} from '../../sandbox/src/index.ts';
import { KubeClient } from './client.ts';
import { loadEndpoint } from './credentials.ts';
import { DiscoveryWatcher } from './discovery-watcher.ts';
import { discover } from './discovery.ts';
import { EventRecorder } from './events.ts';
import { matchesLabels, type LabelSelector } from './label-selector.ts';
import { silentLog } from './log.ts';
import { ensureNamespace } from './namespace.ts';
import type { KubeObject } from './object.ts';
import { API_SERVICES, CONFIG_MAPS, CRDS, DEPLOYMENTS, EVENTS, NAMESPACES } from './resources.ts';
import { Transport } from './transport.ts';

let plane: ControlPlane;
let client: KubeClient;
const cleanUps: (() => unknown)[] = [];
beforeAll(async () => ({ client } = plane = await startControlPlane()));
afterEach(() => Promise.all(cleanUps.splice(0).map(async (cleanUp) => cleanUp())));
afterAll(() => plane.stop());

function configMap(name: string, namespace = 'default'): KubeObject {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace, name } };
}

async function open(options: { kubeconfig?: string; context?: string }): Promise<KubeClient> {
  const opened = await KubeClient.connect({ ...options, fieldManager: 'test' });
  cleanUps.push(() => opened.close());
  return opened;
}

async function defineType(kind: string) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: 'v1', served: true, storage: true, schema }];
  const spec = { group: 'example.io', scope: 'Cluster', names: { kind, plural }, versions };
  await client.create(CRDS, {
    apiVersion: CRDS.apiVersion,
    kind: CRDS.kind,
    metadata: { name: `${plural}.example.io` },
    spec,
  });
  return eventually(
    async () => (await discover(client)).find({ apiVersion: 'example.io/v1', kind }) ?? false,
  ) as Promise<typeof CRDS>;
}

describe('objects', () => {
  test('keep large integers and unknown fields through create, apply and list', async () => {
    const resource = await defineType('Widget');
    const spec = {
      largest: 2n ** 63n - 1n,
      least: -(2n ** 63n),
      list: [2n ** 53n + 1n, 0.5],
      default: { from: 'é😀' },
    };
    const widget = { apiVersion: 'example.io/v1', kind: 'Widget', spec };
    await client.create(resource, { ...widget, metadata: { name: 'created' } });
    await client.apply(resource, { ...widget, metadata: { name: 'applied' } });
    expect((await client.list(resource)).map((item) => item['spec'])).toEqual([spec, spec]);
  });

  test('keep every character of their text through an apply', async () => {
    const data = { control: 'a\u0000\u001b\u007f\u0085\u009fb', odd: '\u2028\u2029\ufeff\ufffe\uffff/😀' };
    expect((await client.apply(CONFIG_MAPS, { ...configMap('text'), data }))['data']).toEqual(data);
  });

  test('keep odd keys and numbers through an apply', async () => {
    const resource = await defineType('Oddity');
    const spec = { '<<': { a: 1 }, ['k'.repeat(2000)]: '":"', null: 'no', tiny: 1e-7, huge: 1e300, '': [] };
    const oddity = { apiVersion: 'example.io/v1', kind: 'Oddity', metadata: { name: 'odd' }, spec };
    expect((await client.apply(resource, oddity))['spec']).toEqual(spec);
  });

  test('may have any legal name', async () => {
    const roles = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'Role', plural: 'roles', namespaced: true };
    const metadata = { namespace: 'default', name: 'a:b c?d#é&' };
    await client.apply(roles, { apiVersion: roles.apiVersion, kind: 'Role', metadata });
    expect(await client.get(roles, metadata)).toMatchObject({ metadata });
    expect([await client.delete(roles, metadata), await client.delete(roles, metadata)]).toEqual([true, false]);
    expect(await client.get(roles, metadata)).toBeUndefined();
  });

  test.each(['', '.', '..'])('are not all deleted by the name "%s"', async (name) => {
    const bystander = await client.apply(CONFIG_MAPS, configMap('bystander'));
    await expect(client.delete(CONFIG_MAPS, { namespace: 'default', name })).rejects.toThrow(/name/i);
    expect(await client.get(CONFIG_MAPS, bystander.metadata)).toBeDefined();
  });

  test('are listed a page at a time, with their type', async () => {
    await ensureNamespace(client, 'many');
    for (let batch = 0; batch < 260; batch += 20) {
      await Promise.all(
        Array.from({ length: 20 }, (_, i) => client.create(CONFIG_MAPS, configMap(`c${batch + i}`, 'many'))),
      );
    }
    const pages = await Array.fromAsync(client.pages(CONFIG_MAPS, { namespace: 'many', metadataOnly: true }));
    expect(pages.map(({ items }) => items.length)).toEqual([250, 10]);
    expect(pages[1]?.items[0]).toMatchObject({ apiVersion: 'v1', kind: 'ConfigMap' });
  });

  test('are guarded by preconditions, and untouched by a dry run', async () => {
    const first = await client.create(CONFIG_MAPS, configMap('guarded'));
    const second = await client.update(CONFIG_MAPS, { ...first, data: { a: '1' } });
    await expect(client.update(CONFIG_MAPS, first)).rejects.toMatchObject({ code: 409, reason: 'Conflict' });
    const preconditions = { uid: 'another' };
    await expect(client.delete(CONFIG_MAPS, first.metadata, { preconditions })).rejects.toMatchObject({ code: 409 });
    await client.patch(CONFIG_MAPS, first.metadata, 'merge', { data: { a: '2' } }, { dryRun: true });
    expect(await client.get(CONFIG_MAPS, first.metadata)).toEqual(second);
  });

  test('match a label selector exactly when the API server says so', async () => {
    await ensureNamespace(client, 'labelled');
    const [key, value] = [fc.constantFrom('a', 'b', 'constructor'), fc.constantFrom('x', 'y', 'z')];
    const labelSets = await fc.sample(fc.dictionary(key, value), { seed: 1, numRuns: 12 });
    const objects = await Promise.all(
      labelSets.map((labels, i) =>
        client.create(CONFIG_MAPS, { ...configMap(''), metadata: { namespace: 'labelled', name: `c${i}`, labels } }),
      ),
    );
    const operator = fc.constantFrom('In', 'NotIn', 'Exists', 'DoesNotExist');
    const matchExpressions = fc.array(fc.record({ key, operator, values: fc.array(value, { minLength: 1 }) }), {
      maxLength: 2,
    });
    const selectors = fc.record({ matchLabels: fc.dictionary(key, value, { maxKeys: 1 }), matchExpressions });
    const asText = ({ matchLabels = {}, matchExpressions: expressions = [] }: LabelSelector) =>
      [
        ...Object.entries(matchLabels).map((pair) => pair.join('=')),
        ...expressions.map(({ key: label, operator: how, values = [] }) =>
          how.endsWith('In')
            ? `${label} ${how.toLowerCase()} (${values.join()})`
            : `${how === 'Exists' ? '' : '!'}${label}`,
        ),
      ].join();
    const names = (items: KubeObject[]) => items.map(({ metadata }) => metadata.name).sort();
    await fc.assert(
      fc.asyncProperty(selectors, async (selector) => {
        const listed = await client.list(CONFIG_MAPS, { namespace: 'labelled', labelSelector: asText(selector) });
        expect(names(objects.filter(({ metadata }) => matchesLabels(selector, metadata.labels)))).toEqual(
          names(listed),
        );
      }),
      { seed: 1 },
    );
  });

  test('get one Event for the same news, also after a restart', async () => {
    const about = await client.create(CONFIG_MAPS, configMap('newsworthy'));
    const writes = await countWrites(client);
    for (const recorder of [new EventRecorder(client, silentLog), new EventRecorder(client, silentLog)]) {
      for (let i = 0; i < 3; i++) recorder.record(about, 'Warning', 'Drifted', 'it changed');
    }
    await eventually(async () => expect((await writes())['POST events']).toBe(2));
    expect(await client.list(EVENTS, { fieldSelector: 'involvedObject.name=newsworthy' })).toHaveLength(1);
  });

  test('get their warning although there is too much other news', async () => {
    const about = await client.create(CONFIG_MAPS, configMap('busy'));
    const recorder = new EventRecorder(client, silentLog);
    for (let i = 0; i < 200; i++) recorder.record(about, 'Normal', 'Ready', `revision ${i}`);
    recorder.record(about, 'Warning', 'Drifted', 'it changed');
    const fieldSelector = 'involvedObject.name=busy,type=Warning';
    await eventually(async () => expect(await client.list(EVENTS, { fieldSelector })).toHaveLength(1));
  });
});

describe('connections', () => {
  async function throughProxy() {
    const proxy = await TcpProxy.start(`127.0.0.1:${plane.port}`);
    cleanUps.push(() => proxy.stop());
    const server = `https://${proxy.address}`;
    const proxied = await open({ kubeconfig: await plane.kubeconfigFor('me', { group: 'system:masters', server }) });
    return { proxy, proxied };
  }

  test('are kept alive', async () => {
    const { proxy, proxied } = await throughProxy();
    for (let i = 0; i < 5; i++) await proxied.list(NAMESPACES);
    expect(proxy.seen.connections).toBe(1);
  });

  test('are all replaced once one has fallen silent', async () => {
    const { proxy, proxied } = await throughProxy();
    await Promise.all([1, 2, 3].map(() => proxied.list(NAMESPACES)));
    proxy.silence();
    await expect(proxied.text('GET', '/livez', { silenceMs: 200 })).rejects.toThrow(/cannot reach .*silent for 0.2 s/);
    expect(await proxied.text('GET', '/livez', { silenceMs: 10_000 })).toBe('ok');
  });
});

describe('discovery', () => {
  test('describes each type', async () => {
    expect((await discover(client)).find(DEPLOYMENTS)).toMatchObject({
      ...DEPLOYMENTS,
      shortNames: ['deploy'],
      subresources: ['scale', 'status'],
    });
  });

  test('follows types as they come and go, and takes a group without a backend for unknown', async () => {
    const watcher = new DiscoveryWatcher(client, { onChange: () => {} });
    cleanUps.push(() => watcher.stop());
    const gadgets = await defineType('Gadget');
    const soonerThanThePoll = { timeoutMs: 20_000 };
    await eventually(() => expect(watcher.current?.find(gadgets)).toBeDefined(), soonerThanThePoll);
    await client.delete(CRDS, { name: 'gadgets.example.io' });
    await eventually(() => expect(watcher.current?.find(gadgets)).toBeUndefined(), soonerThanThePoll);

    // The Service does not exist, so the API server has nothing to connect to.
    const service = { namespace: 'default', name: 'nobody' };
    const spec = { group: 'dead.io', version: 'v1', service, groupPriorityMinimum: 100, versionPriority: 1 };
    const { apiVersion, kind } = API_SERVICES;
    await client.create(API_SERVICES, { apiVersion, kind, metadata: { name: 'v1.dead.io' }, spec });
    await eventually(() => expect(watcher.current?.failed).toEqual(['dead.io/v1']));
    expect(watcher.current?.find(DEPLOYMENTS)).toBeDefined();
    await client.delete(API_SERVICES, { name: 'v1.dead.io' });
  });
});

describe('a kubeconfig', () => {
  const folder = scratchDirectory('kubeconfigs');
  const save = (name: string, text: string) => (writeFileSync(join(folder, name), text), join(folder, name));
  const ACCOUNTS = '/api/v1/namespaces/default/serviceaccounts';

  function kubeconfig(user: object, cluster: object = {}, name = 'here'): string {
    save('ca.crt', plane.access.caPem);
    const config = {
      'current-context': name,
      contexts: [{ name, context: { cluster: name, user: name, namespace: `${name}-namespace` } }],
      clusters: [{ name, cluster: { server: plane.server, 'certificate-authority': 'ca.crt', ...cluster } }],
      users: [{ name, user }],
    };
    return save(name, JSON.stringify({ apiVersion: 'v1', kind: 'Config', ...config }));
  }

  async function tokenOf(name: string): Promise<string> {
    await client.request('POST', ACCOUNTS, { body: { metadata: { name } } });
    return (await client.request<any>('POST', `${ACCOUNTS}/${name}/token`, { body: { spec: {} } })).status.token;
  }

  async function whoIs(someone: KubeClient | Promise<KubeClient>): Promise<string> {
    const review = await (
      await someone
    ).request<any>('POST', '/apis/authentication.k8s.io/v1/selfsubjectreviews', { body: {} });
    return review.status.userInfo.username.split(':').at(-1);
  }

  function certificateFiles() {
    save('admin.crt', plane.access.user.certificatePem);
    save('admin.key', plane.access.user.keyPem);
    return { 'client-certificate': 'admin.crt', 'client-key': 'admin.key' };
  }

  test('may name files beside itself', async () => {
    expect(await whoIs(open({ kubeconfig: kubeconfig(certificateFiles()) }))).toBe('admin');
  });

  test('may hold a token', async () => {
    expect(await whoIs(open({ kubeconfig: kubeconfig({ token: await tokenOf('inline') }) }))).toBe('inline');
  });

  test('may name a token file, which is read again after a refusal', async () => {
    save('token', 'expired\n');
    const rotating = await open({ kubeconfig: kubeconfig({ tokenFile: 'token' }) });
    await expect(whoIs(rotating)).rejects.toMatchObject({ code: 401 });
    save('token', `${await tokenOf('rotated')}\n`);
    expect(await whoIs(rotating)).toBe('rotated');
  });

  test("may impersonate, and a request's own user then gets none of its groups", async () => {
    const user = { ...certificateFiles(), as: 'boss', 'as-groups': ['system:masters'] };
    const transport = new Transport(await loadEndpoint({ kubeconfig: kubeconfig(user) }));
    cleanUps.push(() => transport.close());
    const codeFor = async (headers: Record<string, string>) =>
      (await transport.send({ method: 'GET', path: ACCOUNTS, headers, silenceMs: 10_000 })).resume().statusCode;
    expect([await codeFor({}), await codeFor({ 'Impersonate-User': 'tenant' })]).toEqual([200, 403]);
  });

  test("has the server's certificate checked, unless it says otherwise", async () => {
    const withCluster = (cluster: object) => whoIs(open({ kubeconfig: kubeconfig(certificateFiles(), cluster) }));
    await expect(withCluster({ 'certificate-authority': undefined })).rejects.toThrow(/unable to verify/);
    await expect(withCluster({ 'tls-server-name': 'another.example' })).rejects.toThrow(/does not match/);
    expect(await withCluster({ 'certificate-authority': undefined, 'insecure-skip-tls-verify': true })).toBe('admin');
  });

  test('is merged from KUBECONFIG, where the first file wins and missing or empty ones are skipped', async () => {
    const [before, user] = [process.env['KUBECONFIG'], certificateFiles()];
    cleanUps.push(() => (process.env['KUBECONFIG'] = before ?? ''));
    const files = [join(folder, 'absent'), save('empty', ''), kubeconfig(user, {}, 'a'), kubeconfig(user, {}, 'b')];
    process.env['KUBECONFIG'] = files.join(delimiter);
    expect((await open({})).namespace).toBe('a-namespace');
    expect((await open({ context: 'b' })).namespace).toBe('b-namespace');
    await expect(open({ context: 'c' })).rejects.toThrow('no usable context "c" (it has: a, b)');
  });

  test('that is damaged is named, but not quoted', async () => {
    const error = await open({ kubeconfig: save('bad', 'users:\n- token: hunter2\n  : [') }).catch(String);
    expect(error).toContain(`cannot read the kubeconfig ${folder}/bad`);
    expect(error).not.toContain('hunter2');
  });
});
