import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { createInterface } from 'node:readline';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { HUB_INFO_CONFIG_MAP, HUB_NAMESPACE } from '@skein/common';
import { createAuthority } from '@skein/common/pki';
import {
  apply,
  configMap,
  eventually,
  memberCluster,
  patch,
  remove,
  skein,
  useControlPlane,
} from '../support/index.ts';
import { serveUi, storeLargeFleet } from './large-fleet.ts';
import { hubLease, placementRecords, store } from './recorded-fleet.ts';

const plane = useControlPlane({ exclusive: true });

beforeAll(() => storeLargeFleet(plane, 500));

describe('status of 500 clusters', () => {
  test('fits a screen, with the one rare fault above the sixty common ones', async () => {
    const lines = (await skein(plane, 'status placement/web -n shop')).trimEnd().split('\n');
    const rows = lines.filter((line) => line.startsWith('store-'));
    expect(lines.length).toBeLessThan(25);
    expect(rows[0]).toMatch(/^store-499 +Drifted +2 +2\/2 +1\/2 +1 +now/);
    expect(rows[1]).toMatch(/^store-100 +ClusterUnreachable +2 +\?\/2 +\?\/2 +0 +1\dm ago/);
    expect(lines.at(-1)).toBe('… and 489 more: 55 ClusterUnreachable, 434 Available. --all lists them.');
  });

  test('lists every row with --all and in JSON', async () => {
    expect((await skein(plane, 'status -A --all')).match(/^store-\d+/gm)).toHaveLength(500);
    const { clusters } = JSON.parse(await skein(plane, 'status -A -o json'));
    expect(clusters).toHaveLength(500);
    expect(clusters[0]).toMatchObject({ name: 'store-499', drifted: 1, placements: 1, availablePlacements: 0 });
  });

  test.each(['status placement/web -o wide', 'status placement/web -o yaml', 'why placement/web'])(
    '%s sends no control character to the terminal',
    async (words) => {
      const output = await skein(plane, `${words} -n shop`);
      expect(output).toContain('\\u001b[2J');
      expect(output).not.toMatch(/[^\P{Cc}\n]/u);
    },
  );
});

test('the page of a very large fleet has the copies of only the Placements that stand worst', async () => {
  await apply(plane, { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'vast' } });
  const names = Array.from({ length: 12 }, (_, index) => `app-${String(index).padStart(2, '0')}`);
  const records = names.flatMap((name) => placementRecords('vast', name, { 'store-000': {} }));
  const placements = records.filter(({ kind }) => kind === 'Placement');
  for (const { status } of placements) Object.assign(status, { scheduledClusters: 500, availableClusters: 500 });
  await store(plane, records);
  const { running, url } = await serveUi(plane.kubeconfig, 'ui -n vast');
  const headers = { authorization: `Bearer ${url.hash.slice(1)}` };
  const detailed = async () => {
    const { fleet } = await (await fetch(new URL('/api/view', url), { headers })).json();
    expect(fleet.placements).toHaveLength(12);
    expect(fleet.warnings).toEqual([expect.stringContaining('first 10 Placements')]);
    return fleet.placements.flatMap(({ name, clusters }) => (clusters.length > 0 ? name : []));
  };
  try {
    expect(await detailed()).toEqual(names.slice(0, 10));
    await patch(plane, placements[11], { spec: { paused: true } });
    await eventually(async () => expect(await detailed()).toEqual(['app-11', ...names.slice(0, 9)]));

    // The stream is for scripts, and has every copy.
    const [stream] = await once(request(new URL('/api/fleet', url), { headers, agent: false }).end(), 'response');
    const lines = createInterface(stream);
    const [line] = await once(lines, 'line');
    lines.close();
    stream.destroy();
    const { clusters, placements: streamed } = JSON.parse(line).fleet;
    expect(streamed.map((each) => each.clusters.length)).toEqual(names.map(() => 1));
    expect(clusters.find(({ name }) => name === 'store-000').placements).toBe(12);
  } finally {
    await running.stop();
    await Promise.all(records.map((record) => remove(plane, record)));
  }
});

test('check names certificates that run out, and versions that differ', async () => {
  const { certificatePem } = await createAuthority('hub', 30 * 86_400_000);
  await apply(plane, configMap(HUB_NAMESPACE, HUB_INFO_CONFIG_MAP, { version: '0.9.0', 'ca.crt': certificatePem }));
  const status = { agentVersion: '0.10.0', certificateExpiresAt: '2020-01-01T00:00:00Z' };
  await patch(plane, memberCluster('store-100'), { status }, 'status');
  const { code, stdout } = await skein.try(plane, 'check');
  expect(code).toBe(1);
  expect(stdout).toMatch(/^versions +warn +The agents on store-100 are newer than the hub, 0.9.0/m);
  expect(stdout).toMatch(/^hub-certificate +warn .*\nagent-certificates +fail +Expired on store-100\./m);
});

test('a Ready that no hub stands behind passes no rollout status, and comes with a warning', async () => {
  const records = placementRecords('calm', 'app', {});
  await store(plane, records);
  await skein(plane, 'rollout status app -n calm --no-watch');
  await patch(plane, hubLease(), { spec: { renewTime: '2020-01-01T00:00:00.000000Z' } });
  expect(await skein.try(plane, 'rollout status app -n calm --no-watch')).toMatchObject({ code: 1, stdout: '' });
  expect((await skein.try(plane, 'status -n calm')).stderr).toContain('No skein-hub has led since 2020-01-01');
  await apply(plane, hubLease());
  await remove(plane, ...records);
});

test('ui answers only its own page, with the token, and only reads', async () => {
  const { running, url } = await serveUi(plane.kubeconfig, 'ui -A');
  async function ask(path: string, headers: Record<string, string>, method = 'GET'): Promise<IncomingMessage> {
    const [response] = await once(request(new URL(path, url), { method, headers, agent: false }).end(), 'response');
    return response.destroy();
  }

  const token = { authorization: `Bearer ${url.hash.slice(1)}` };
  const code = async (...call: Parameters<typeof ask>) => (await ask(...call)).statusCode;
  expect(await code('/api/fleet', token)).toBe(200);
  expect(await code('/api/fleet', {})).toBe(401);
  expect(await code('/api/detail?placement=shop/web', { authorization: 'Bearer wrong' })).toBe(401);
  expect(await code('/api/fleet', { ...token, host: `other.example:${url.port}` })).toBe(403);
  expect(await code('/api/fleet', { ...token, origin: 'http://other.example' })).toBe(403);
  expect(await code('/api/detail?placement=shop/..', token)).toBe(400);
  expect(await code('/api/fleet', token, 'POST')).toBe(404);
  expect((await ask('/', {})).headers['content-security-policy']).toMatch(/default-src 'none'.*frame-ancestors 'none'/);

  const detail = await fetch(new URL('/api/detail?placement=shop/web&cluster=store-499', url), { headers: token });
  expect(await detail.json()).toMatchObject({
    findings: [{ reason: 'Drifted' }],
    objects: [{ object: 'ConfigMap shop/settings' }],
  });
  expect((await running.stop()).code).toBe(0);
});

test('status -w and rollout status say when the API server is lost', async () => {
  const watchers = ['status placement/api -n team -w', 'rollout status api -n team'].map((words) =>
    skein.start(plane, words),
  );
  for (const watcher of watchers)
    await eventually(async () => expect(watcher.stdout + watcher.stderr).toContain('canary'));
  await plane.apiServer.kill();
  for (const watcher of watchers)
    await eventually(async () => expect(watcher.stderr).toContain('This may be out of date'));
  await Promise.all(watchers.map((watcher) => watcher.stop()));
});
