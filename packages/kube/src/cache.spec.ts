// The reflector is tested through the cache, which shows what it has delivered.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import type { ClientRequest } from 'node:http';
import { request } from 'node:https';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, jest, test } from '@jest/globals';
import * as fc from 'fast-check';
import {
  binaryPath,
  consistently,
  eventually,
  startControlPlane,
  TcpProxy,
  type ControlPlane,
} from '../../sandbox/src/index.ts';
import { Cache, type CacheOptions } from './cache.ts';
import { KubeClient, resourcePath } from './client.ts';
import { loadEndpoint } from './credentials.ts';
import { matchesLabels } from './label-selector.ts';
import { ensureNamespace } from './namespace.ts';
import type { KubeObject, ResourceRef } from './object.ts';
import { CONFIG_MAPS, SECRETS } from './resources.ts';

let plane: ControlPlane;
let proxy: TcpProxy;
let client: KubeClient;
let namespace: string;
let tests = 0;
const caches: Cache[] = [];

beforeAll(async () => {
  // Secrets are watched straight from etcd, so that a compaction is felt.
  const apiServerArgs = ['--enable-priority-and-fairness=true', '--watch-cache-sizes=secrets#0'];
  plane = await startControlPlane({ apiServerArgs });
});
beforeEach(async () => {
  await ensureNamespace(plane.client, (namespace = `test-${++tests}`));
  proxy = await TcpProxy.start(`127.0.0.1:${plane.port}`);
  client = await connectAs('me', 'system:masters');
});
afterEach(() => {
  for (const cache of caches.splice(0)) cache.stop();
  return proxy.stop();
});
afterAll(() => plane.stop());

async function connectAs(user: string, group?: string): Promise<KubeClient> {
  const kubeconfig = await plane.kubeconfigFor(user, { group, server: `https://${proxy.address}` });
  return KubeClient.connect({ kubeconfig, fieldManager: 'test' });
}

function object(name: string, labels: Record<string, string> = {}, kind = 'ConfigMap'): KubeObject {
  return { apiVersion: 'v1', kind, metadata: { namespace, name, labels } };
}

/** These go straight to the API server, past the proxy. */
const put = (name: string, labels?: Record<string, string>) => plane.client.apply(CONFIG_MAPS, object(name, labels));
const remove = (name: string) => plane.client.delete(CONFIG_MAPS, { namespace, name });

function watch(options: CacheOptions<KubeObject> = {}, resource: ResourceRef = CONFIG_MAPS) {
  const [changes, errors] = [[] as string[], [] as unknown[]];
  const cache = new Cache(client, resource, { namespace, onError: (error) => errors.push(error), ...options });
  caches.push(cache);
  cache.onChange((now, before) =>
    changes.push(`${now && before ? '~' : now ? '+' : '-'}${(now ?? before)?.metadata.name}`),
  );
  const expectNames = (...names: string[]) =>
    eventually(() =>
      expect(
        cache
          .all()
          .map(({ metadata }) => metadata.name)
          .sort(),
      ).toEqual(names),
    );
  return { cache, changes, errors, expectNames };
}

async function allowReading(user: string): Promise<void> {
  const [apiVersion, metadata] = ['rbac.authorization.k8s.io/v1', { name: user }];
  const roleRef = { kind: 'ClusterRole', name: 'cluster-admin' };
  const body = { apiVersion, kind: 'RoleBinding', metadata, roleRef, subjects: [{ kind: 'User', name: user }] };
  await plane.client.request('POST', `/apis/${apiVersion}/namespaces/${namespace}/rolebindings`, { body });
}

describe('watching', () => {
  test('gives each change once and in order, however large', async () => {
    await put('a');
    const { cache, changes, expectNames } = watch();
    await cache.whenSynced();
    await put('a', { colour: 'red' });
    const data = { text: 'é😀'.repeat(150_000) };
    await plane.client.create(CONFIG_MAPS, { ...object('b'), data });
    await remove('a');
    await expectNames('b');
    expect(changes).toEqual(['+a', '~a', '+b', '-a']);
    expect(cache.get({ namespace, name: 'b' })?.['data']).toEqual(data);
  });

  test("starts quickly from the API server's cache, and is current from then on", async () => {
    const names = Array.from({ length: 260 }, (_, index) => `map-${String(index).padStart(3, '0')}`);
    for (let at = 0; at < names.length; at += 20) await Promise.all(names.slice(at, at + 20).map((name) => put(name)));
    const opened = jest.spyOn(client, 'open');
    const firstPages = () =>
      opened.mock.calls
        .map(([, , options]) => options?.query)
        .filter((query) => !query?.['watch'] && !query?.['continue']);
    const { cache, expectNames } = watch({ quickStart: true });
    await expectNames(...names);
    await cache.relist();
    expect(firstPages().map((query) => query?.['resourceVersion'])).toEqual([0, undefined]);
    expect(cache.all()).toHaveLength(names.length);
  });

  test('catches up by marking an object, without a list', async () => {
    await put('a');
    const { cache } = watch();
    await cache.whenSynced();
    const listed = jest.spyOn(client, 'pages');
    await Promise.all([put('b'), put('c')]);
    await cache.catchUpByMarking('example.com/mark');
    expect(cache.all()).toHaveLength(3);
    // A watch that a busy machine holds up for seconds is rightly given up for a list, so the mark gets another try.
    await eventually(async () => {
      listed.mockClear();
      await cache.catchUpByMarking('example.com/mark');
      expect(listed).not.toHaveBeenCalled();
    });
  });

  test.each(['is silent', 'has an object that is gone', 'has no object'])(
    'lists instead when the watch %s',
    async (fault) => {
      if (fault !== 'has no object') await put('a');
      const opened = jest.spyOn(client, 'open');
      const { cache } = watch();
      await eventually(() => opened.mock.calls.length === 2);
      await opened.mock.results[1]?.value;
      proxy.silence();
      await put('b');
      if (fault === 'has an object that is gone') await remove('a');
      await cache.catchUpByMarking('example.com/mark');
      expect(cache.get({ namespace, name: 'b' })).toBeDefined();
    },
  );

  test('resumes without a list when the server ends a watch', async () => {
    const [opened, listed] = [jest.spyOn(client, 'open'), jest.spyOn(client, 'pages')];
    const { expectNames } = watch({ watchTimeoutSeconds: 1 });
    await eventually(() => opened.mock.calls.length >= 3);
    await put('a');
    await expectNames('a');
    // On a busy machine a watch may be late and count as silent, which is a failure and so lists again.
    await eventually(() => opened.mock.calls.length > 2 * listed.mock.calls.length);
  });

  test('keeps what it has while cut off, and then reports only the differences', async () => {
    await Promise.all(['changed', 'removed', 'same'].map((name) => put(name)));
    const { cache, changes, errors, expectNames } = watch();
    await cache.whenSynced();
    proxy.cut();
    changes.length = 0;
    await Promise.all([put('changed', { colour: 'red' }), remove('removed'), put('added')]);
    await eventually(() => errors.length >= 2);
    expect(changes).toEqual([]);
    proxy.restore();
    await expectNames('added', 'changed', 'same');
    expect(changes.sort()).toEqual(['+added', '-removed', '~changed']);
    await eventually(() => expect(errors.at(-1)).toBeUndefined());
  });

  test('replaces a connection that has fallen silent', async () => {
    const { cache, errors, expectNames } = watch({ watchTimeoutSeconds: 1 });
    await cache.whenSynced();
    await put('before');
    await expectNames('before');
    proxy.silence();
    await put('unseen');
    await expectNames('before', 'unseen');
    expect(String(errors[0])).toContain('silent');
  });

  test('lists again when its place has been compacted away', async () => {
    const listed = jest.spyOn(client, 'pages');
    const { cache, expectNames } = watch({ watchTimeoutSeconds: 2 }, SECRETS);
    await cache.whenSynced();
    await put('one');
    const { resourceVersion = '' } = (await put('two')).metadata;
    execFileSync(binaryPath('etcdctl'), [`--endpoints=${plane.etcdUrl}`, 'compaction', resourceVersion]);
    await eventually(() => listed.mock.calls.length > 1);
    await plane.client.create(SECRETS, object('later', {}, 'Secret'));
    await expectNames('later');
  });

  test('is not synced while it is forbidden, and starts once it is allowed', async () => {
    await put('a');
    client = await connectAs('newcomer');
    const { cache, errors, expectNames } = watch();
    await eventually(() => expect(errors[0]).toMatchObject({ code: 403 }));
    expect(cache.synced).toBe(false);
    await allowReading('newcomer');
    await expectNames('a');
  });

  test('waits out a 429', async () => {
    await Promise.all([put('a'), allowReading('throttled')]);
    const [api, metadata] = ['/apis/flowcontrol.apiserver.k8s.io/v1', { name: 'no-seats' }];
    const limited = { nominalConcurrencyShares: 0, borrowingLimitPercent: 0, limitResponse: { type: 'Reject' } };
    const level = { metadata, spec: { type: 'Limited', limited } };
    await plane.client.request('POST', `${api}/prioritylevelconfigurations`, { body: level });
    const resourceRules = [{ verbs: ['*'], apiGroups: ['*'], resources: ['*'], namespaces: ['*'] }];
    const rules = [{ subjects: [{ kind: 'User', user: { name: 'throttled' } }], resourceRules }];
    const schema = { metadata, spec: { priorityLevelConfiguration: metadata, matchingPrecedence: 100, rules } };
    await plane.client.request('POST', `${api}/flowschemas`, { body: schema });

    // Even a level without seats admits one request, so an upload that never ends takes that place.
    const { tls } = await (await loadEndpoint({ kubeconfig: await plane.kubeconfigFor('throttled') })).credentials();
    const url = plane.server + resourcePath(CONFIG_MAPS, { namespace });
    const uploads: ClientRequest[] = [];
    await eventually(async () => {
      const upload = request(url, { ...tls, method: 'POST', agent: false }).on('error', () => {});
      uploads.push(upload);
      upload.write('{');
      const [answer] = await once(request(url, { ...tls, agent: false }).end(), 'response');
      expect(answer.resume().statusCode).toBe(429);
    });

    client = await connectAs('throttled');
    const { cache, expectNames } = watch();
    const list = client.list(CONFIG_MAPS, { namespace });
    await consistently(() => !cache.synced, { forMs: 500 });
    for (const upload of uploads) upload.destroy();
    expect(await list).toHaveLength(1);
    await expectNames('a');
  });

  test('follows an object out of a selector and back, with its index', async () => {
    const { cache, expectNames } = watch({
      labelSelector: 'colour',
      index: ({ metadata }) => metadata.labels?.['colour'],
    });
    await put('a', { colour: 'red' });
    await expectNames('a');
    await put('a');
    await expectNames();
    await put('a', { colour: 'blue' });
    await expectNames('a');
    expect([cache.indexed('red').length, cache.indexed('blue').length]).toEqual([0, 1]);
  });
});

describe('a write through the cache', () => {
  test('shows at once, and its echo changes nothing', async () => {
    const { cache, changes, expectNames } = watch();
    await cache.whenSynced();
    const { metadata } = await cache.create(object('a'));
    const patched = await cache.mergePatch(metadata, { data: { n: '1' } });
    expect(cache.get(metadata)).toEqual(patched);
    await cache.delete(patched);
    expect(cache.get(metadata)).toBeUndefined();
    await put('last');
    await expectNames('last');
    expect(changes).toEqual(['+a', '~a', '-a', '+last']);
  });

  test('that conflicts brings the cache up to date', async () => {
    const stale = await put('a');
    const { cache } = watch();
    await cache.whenSynced();
    cache.stop();
    await put('a', { colour: 'red' });
    await expect(cache.update(stale)).rejects.toMatchObject({ code: 409 });
    expect(cache.get(stale.metadata)?.metadata.labels).toEqual({ colour: 'red' });
  });

  test('never deletes a successor of the same name', async () => {
    const first = await put('a');
    await remove('a');
    const second = await put('a');
    const { cache } = watch();
    await cache.delete(first);
    expect((await plane.client.get(CONFIG_MAPS, first.metadata))?.metadata.uid).toBe(second.metadata.uid);
  });

  test('leaves an object in sight until its finalizer is gone', async () => {
    const { cache } = watch();
    await cache.whenSynced();
    const metadata = { namespace, name: 'a', finalizers: ['example.io/wait'] };
    await cache.delete(await cache.create({ ...object('a'), metadata }));
    expect(cache.get(metadata)?.metadata.deletionTimestamp).toBeDefined();
    await cache.mergePatch(metadata, { metadata: { finalizers: null } });
    expect(cache.get(metadata)).toBeUndefined();
  });

  test('sees a finalizer that was added since the object was read', async () => {
    const { cache } = watch();
    await cache.whenSynced();
    const stale = await cache.create(object('a'));
    await plane.client.patch(CONFIG_MAPS, stale.metadata, 'merge', { metadata: { finalizers: ['example.io/wait'] } });
    await cache.delete(stale);
    expect(cache.get(stale.metadata)?.metadata.deletionTimestamp).toBeDefined();
  });
});

test('a listener that throws costs no other change and no other listener', async () => {
  await Promise.all([put('a'), put('b')]);
  const cache = new Cache(client, CONFIG_MAPS, { namespace });
  const seen: unknown[] = [];
  caches.push(cache);
  cache.onChange(() => {
    throw new Error('a fault in one listener');
  });
  cache.onChange((current) => seen.push(current?.metadata.name));
  await eventually(() => expect(seen).toEqual(['a', 'b']));
});

test("selectors match what the API server's own do", async () => {
  const word = fc.constantFrom('a', 'b', 'constructor', 'toString');
  const value = fc.constantFrom('x', 'y', '');
  const labels = fc.dictionary(word, value, { maxKeys: 3, noNullPrototype: true });
  const matchExpressions = fc.array(
    fc.record({
      key: word,
      operator: fc.constantFrom('In', 'NotIn', 'Exists', 'DoesNotExist'),
      values: fc.array(value, { minLength: 1, maxLength: 2 }),
    }),
    { maxLength: 2 },
  );
  const stored = await Promise.all(
    (await fc.sample(labels, { seed: 3, numRuns: 20 })).map((each, i) => put(`object-${i}`, each)),
  );
  const names = (objects: KubeObject[]) => objects.map(({ metadata }) => metadata.name).sort();
  const property = fc.asyncProperty(
    fc.record({ matchLabels: fc.oneof(fc.constant({}), labels), matchExpressions }),
    async (selector) => {
      const labelSelector = [
        ...Object.entries(selector.matchLabels).map((pair) => pair.join('=')),
        ...selector.matchExpressions.map(({ key, operator, values }) =>
          operator.includes('Exist')
            ? `${operator === 'Exists' ? '' : '!'}${key}`
            : `${key} ${operator.toLowerCase()} (${[...new Set(values)].sort().join()})`,
        ),
      ].join();
      const matching = stored.filter(({ metadata }) => matchesLabels(selector, metadata.labels));
      expect(names(matching)).toEqual(names(await plane.client.list(CONFIG_MAPS, { namespace, labelSelector })));
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 200 });
});
