import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { HUB_INFO_CONFIG_MAP, HUB_NAMESPACE } from '@skein/common';
import { createAuthority } from '@skein/common/pki';
import type { Browser, Page } from 'playwright-core';
import {
  apply,
  configMap,
  eventually,
  memberCluster,
  patch,
  remove,
  skein,
  useControlPlane,
  type Running,
} from '../support/index.ts';
import { launchBrowser } from './browser.ts';
import {
  bindingRecord,
  clusterName,
  hubLease,
  memberRecord,
  placementRecords,
  prepareHub,
  store,
  workRecord,
  type Recorded,
} from './recorded-fleet.ts';
import { tenantOf } from './tenant.ts';

const HOSTILE = '<img src=x onerror="document.title=1"> \x1b[2J\x1b]0;title\x07';
const CLUSTERS = Array.from({ length: 500 }, (_, i) => clusterName(i));
const isSilent = (name: string) => name >= clusterName(100) && name < clusterName(160);

const plane = useControlPlane();

beforeAll(async () => {
  const web = Object.fromEntries(
    CLUSTERS.map((name): [string, Recorded] => [name, isSilent(name) ? { reason: 'ClusterUnreachable' } : {}]),
  );
  web['store-499'] = { reason: 'Drifted', message: HOSTILE, drifted: 1 };
  const stages = [
    { name: 'canary', phase: 'AwaitingApproval', clusters: 1, updated: 1, available: 1 },
    { name: '(rest)', phase: 'Waiting', clusters: 1, updated: 0, available: 0 },
  ];
  const drift = [{ path: '/data/colour', wanted: '"blue"', found: HOSTILE, manager: 'kubectl-edit' }];
  await prepareHub(plane, 'shop', 'team', 'calm');
  await store(plane, [
    ...CLUSTERS.map((name) => memberRecord(name, isSilent(name))),
    ...placementRecords('shop', 'web', web),
    ...placementRecords('team', 'api', { 'store-000': {}, 'store-001': { revision: 1 } }, stages),
    workRecord('shop', 'web', 'store-499', [{ state: 'Drifted', message: HOSTILE, drift }]),
  ]);
});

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

describe('ui', () => {
  let browser: Browser;
  let ui: Running;
  let url: URL;

  async function serve(kubeconfig: string, words: string) {
    const running = skein.start(kubeconfig, words, { timeoutMs: 600_000 });
    await eventually(async () =>
      expect(running.stdout + running.stderr).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#[\w-]{32}$/m),
    );
    return { running, url: new URL(running.stdout) };
  }

  /** Also gathers script errors, policy violations and requests to any other origin. */
  async function open(address: URL): Promise<{ page: Page; faults: string[] }> {
    const page = await browser.newPage({ colorScheme: 'dark' });
    const faults: string[] = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
    page.on('request', (sent) => !sent.url().startsWith(address.origin) && faults.push(sent.url()));
    await page.goto(address.href);
    return { page, faults };
  }

  async function ask(path: string, headers: Record<string, string>, method = 'GET'): Promise<IncomingMessage> {
    const [response] = await once(request(new URL(path, url), { method, headers, agent: false }).end(), 'response');
    return response.destroy();
  }

  const focused = (page: Page) => page.evaluate('document.activeElement.id');

  beforeAll(async () => {
    browser = await launchBrowser();
    ({ running: ui, url } = await serve(plane.kubeconfig, 'ui -A'));
  });
  afterAll(() => Promise.all([browser?.close(), ui?.stop()]));

  test('answers only its own page, with the token, and only reads', async () => {
    const token = { authorization: `Bearer ${url.hash.slice(1)}` };
    const code = async (...call: Parameters<typeof ask>) => (await ask(...call)).statusCode;
    expect(await code('/api/fleet', token)).toBe(200);
    expect(await code('/api/fleet', {})).toBe(401);
    expect(await code('/api/detail?placement=shop/web', { authorization: 'Bearer wrong' })).toBe(401);
    expect(await code('/api/fleet', { ...token, host: `other.example:${url.port}` })).toBe(403);
    expect(await code('/api/fleet', { ...token, origin: 'http://other.example' })).toBe(403);
    expect(await code('/api/detail?placement=shop/..', token)).toBe(400);
    expect(await code('/api/fleet', token, 'POST')).toBe(404);
    expect((await ask('/', {})).headers['content-security-policy']).toMatch(
      /default-src 'none'.*frame-ancestors 'none'/,
    );
  });

  test('leads by keyboard from the grid to drift and why, and shows text as text', async () => {
    const { page, faults } = await open(url);
    await page.locator('table').waitFor();
    expect(page.url()).toBe(`${url.origin}/`);
    expect(await page.locator('tbody td').count()).toBe(1000);
    for (const key of ['Tab', 'Tab', 'Tab', 'Tab', 'ArrowDown', 'ArrowUp', 'ArrowRight', 'Enter'])
      await page.keyboard.press(key);

    const panel = page.locator('aside');
    await panel.getByText('Set by kubectl-edit').waitFor();
    expect(await panel.innerText()).toMatch(
      /shop\/web on store-499.*ConfigMap shop\/settings was changed on store-499.*\/data\/colour.*<img src=x/s,
    );
    expect(await panel.locator('img').count()).toBe(0);
    await page.keyboard.press('Escape');
    await panel.waitFor({ state: 'detached' });
    expect(await focused(page)).toBe('cell:shop/web:store-499');
    expect(faults).toEqual([]);
    await page.close();
  });

  test('filters, follows changes, and has a light and a dark theme', async () => {
    const { page } = await open(url);
    await page.getByPlaceholder('Filter').fill('team/ store-00');
    await page.getByLabel('team/api on store-001: Waiting for stage').waitFor();
    await eventually(async () => expect(await page.locator('tbody td').count()).toBe(10));
    expect(await page.locator('tbody th').innerText()).toContain('canary 1/1');

    await store(plane, [bindingRecord('team', 'api', 'store-000', { reason: 'Unhealthy' })]);
    await page.getByLabel('team/api on store-000: Unhealthy').waitFor();

    const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
    expect(await background()).toBe('rgb(14, 17, 23)');
    await page.getByText('Light / dark').click();
    expect(await background()).toBe('rgb(245, 246, 249)');
    await page.close();
  });

  test('shows a tenant its own namespace, and says when it is no longer live', async () => {
    const own = await serve(await tenantOf(plane, 'team'), 'ui');
    const { page } = await open(own.url);
    await page.getByText('You may not list MemberClusters').waitFor();
    expect(await page.locator('thead .cluster-name').allInnerTexts()).toEqual(['store-000', 'store-001']);
    expect((await own.running.stop()).code).toBe(0);
    await page.getByText('Not live').waitFor();
    await page.close();
  });

  test('says when the API server is lost, as status -w and rollout status do', async () => {
    const { page } = await open(url);
    const watchers = ['status placement/api -n team -w', 'rollout status api -n team'].map((words) =>
      skein.start(plane, words),
    );
    await page.locator('table').waitFor();
    for (const watcher of watchers)
      await eventually(async () => expect(watcher.stdout + watcher.stderr).toContain('canary'));
    await plane.apiServer.kill();
    await page.getByText('This may be out of date').waitFor();
    for (const watcher of watchers)
      await eventually(async () => expect(watcher.stderr).toContain('This may be out of date'));
    await Promise.all(watchers.map((watcher) => watcher.stop()));
  });
});
