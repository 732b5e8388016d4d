import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import type { Page } from 'playwright-core';
import { serveUi, storeLargeFleet } from '../cli/large-fleet.ts';
import { bindingRecord, placementRecords, store } from '../cli/recorded-fleet.ts';
import { tenantOf } from '../cli/tenant.ts';
import { eventually, kubectl, remove, useControlPlane, type Running } from '../support/index.ts';
import { expectLink, focused, isGrey, PHONE, useTabs } from './page.ts';

const plane = useControlPlane({ exclusive: true });
const open = useTabs();
let ui: Running;
let url: URL;

/** Waits until the grid has these rows and columns. */
function expectGrid(page: Page, placements: string[], clusters: string[]): Promise<void> {
  const names = (selector: string) => page.locator(selector).allInnerTexts();
  return eventually(async () =>
    expect([(await names('.placement-name')).sort(), (await names('.cluster-name')).sort()]).toEqual([
      placements,
      clusters,
    ]),
  );
}

beforeAll(async () => {
  await storeLargeFleet(plane, 200);
  ({ running: ui, url } = await serveUi(plane.kubeconfig, 'ui -A'));
});
afterAll(() => ui?.stop());

test('leads by keyboard from the grid to drift and why, shows text as text, and loads nothing from elsewhere', async () => {
  const page = await open('about:blank');
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on('request', (sent) => !sent.url().startsWith(url.origin) && faults.push(sent.url()));
  await page.goto(url.href);
  await page.locator('table').waitFor();
  expect(page.url()).toBe(`${url.origin}/`);
  expect(await page.locator('tbody td').count()).toBe(400);
  for (const key of ['Tab', 'Tab', 'Tab', 'Tab', 'ArrowDown', 'ArrowUp', 'ArrowRight', 'Enter'])
    await page.keyboard.press(key);

  const panel = page.locator('aside');
  await panel.getByText('Set by kubectl-edit').waitFor();
  expect(await panel.innerText()).toMatch(
    /shop\/web on store-199.*ConfigMap shop\/settings was changed on store-199.*\/data\/colour.*<img src=x/s,
  );
  expect(await panel.locator('img').count()).toBe(0);
  await page.keyboard.press('Escape');
  await panel.waitFor({ state: 'detached' });
  await eventually(async () => expect(await focused(page)).toBe('cell:shop/web:store-199'));
  expect(faults).toEqual([]);
});

test('filters a large fleet, and follows changes without losing the focus', async () => {
  const page = await open(url);
  await page.getByText('Problems only').click();
  await eventually(async () => expect(await page.locator('tbody td').count()).toBe(61));
  await page.getByText('Problems only').click();
  await page.getByPlaceholder('Filter').fill('team/ store-00');
  await page.getByLabel('team/api on store-001: Waiting for stage').focus();
  await eventually(async () => expect(await page.locator('tbody td').count()).toBe(10));
  expect(await page.locator('tbody th').innerText()).toContain('canary 1/1 cluster');

  await store(plane, [bindingRecord('team', 'api', 'store-001', { reason: 'Unhealthy', revision: 1 })]);
  await page.getByLabel('team/api on store-001: Unhealthy').waitFor();
  expect(await focused(page)).toBe('cell:team/api:store-001');
  await store(plane, [bindingRecord('team', 'api', 'store-001', { revision: 1 })]);
  await page.getByLabel('team/api on store-001: Waiting for stage').waitFor();
  expect(await focused(page)).toBe('cell:team/api:store-001');
});

test('keeps the chosen theme after a reload, and when the plugin next runs on another port', async () => {
  const [dark, light] = ['rgb(14, 17, 23)', 'rgb(245, 246, 249)'];
  const page = await open(url);
  const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
  expect(await background()).toBe(dark);
  await page.getByText('Light / dark').click();
  expect(await background()).toBe(light);
  await page.reload();
  expect(await background()).toBe(light);

  const next = await serveUi(plane.kubeconfig, 'ui -n calm');
  await page.goto(next.url.href);
  await page.getByText('No Placements in namespace calm.').waitFor();
  expect(await background()).toBe(light);
  await next.running.stop();
});

test('does not call the page live for a tenant who may not read the Lease', async () => {
  const own = await serveUi(await tenantOf(plane, 'team'), 'ui');
  const page = await open(own.url);
  await expectLink(page, 'Unverified');
  expect(await page.getByRole('alert').innerText()).toContain('You may not read the Lease skein-system/skein-hub');
  await page.getByText('You may not list MemberClusters').waitFor();
  await expectGrid(page, ['team/api'], ['store-000', 'store-001']);
  await own.running.stop();
});

describe('with a few clusters', () => {
  const FAR = 'production-eu-central-2-payments-cardholder-zone-07';
  const LONG = 'payments-settlement-reconciliation-worker';
  const ALL = ['app/east-gateway', `app/${LONG}`, 'app/search', 'app/web'];
  const CLUSTERS = ['east', FAR, 'west'];
  let few: Awaited<ReturnType<typeof serveUi>>;

  beforeAll(async () => {
    await kubectl(plane, 'create namespace app');
    await store(plane, [
      ...placementRecords('app', 'east-gateway', { west: {} }),
      ...placementRecords('app', 'web', { east: { reason: 'Progressing' } }),
      ...placementRecords('app', 'search', {
        west: { reason: 'Unhealthy', message: 'Deployment app/search on west: a pod is in ImagePullBackOff' },
        [FAR]: { reason: 'ClusterUnreachable' },
      }),
      ...placementRecords('app', LONG, { [FAR]: { reason: 'ProgressDeadlineExceeded' } }),
    ]);
    await kubectl(plane, '-n skein-system create role leases --verb get --resource leases');
    await kubectl(plane, '-n skein-system create rolebinding leases --role leases --user tenant-of-app');
    few = await serveUi(await tenantOf(plane, 'app'), 'ui');
  });
  afterAll(() => few?.running.stop());

  test('eight tabs all follow changes and open cells, also those that were given the address without its token', async () => {
    const tabs = [await open(few.url)];
    await expectLink(tabs[0]!, 'Live');
    while (tabs.length < 8) tabs.push(await open(few.url.origin));
    await store(plane, [bindingRecord('app', 'east-gateway', 'west', { reason: 'Held' })]);
    for (const tab of tabs) {
      await tab.getByLabel('app/east-gateway on west: Held').click();
      await tab.getByRole('heading', { name: 'Why' }).waitFor();
      await expectLink(tab, 'Live');
    }
    await store(plane, [bindingRecord('app', 'east-gateway', 'west', {})]);
    await tabs[0]!.getByLabel('app/east-gateway on west: Available').waitFor();
  });

  test('tells healthy, progressing, failed and unknown apart by word, shape and colour, and says what it counts', async () => {
    const page = await open(few.url);
    const cells = ['east-gateway on west', 'web on east', 'search on west', `search on ${FAR}`].map((name) =>
      page.getByLabel(`app/${name}`),
    );
    expect(await Promise.all(cells.map((cell) => cell.innerText()))).toEqual([
      expect.stringMatching(/^Available\n2 of 2 objects available\nRevision 2$/),
      expect.stringMatching(/^Progressing\n1 of 2 objects available/),
      expect.stringMatching(/^Unhealthy\n.*Deployment app\/search: a pod is in ImagePullBackOff$/s),
      expect.stringMatching(/^Cluster unreachable\n\? of 2 objects available/),
    ]);
    const shapes = await Promise.all(cells.map((cell) => cell.locator('path').getAttribute('d')));
    const colours = await Promise.all(
      cells.map(async (cell) => {
        const id = JSON.stringify(await cell.getAttribute('id'));
        return page.evaluate(`getComputedStyle(document.getElementById(${id})).backgroundColor`);
      }),
    );
    expect([new Set(shapes).size, new Set(colours).size]).toEqual([4, 4]);

    await page.getByText('Problems only').click();
    await expectGrid(page, [`app/${LONG}`, 'app/search'], [FAR, 'west']);
  });

  test('a filter finds both a cluster and a Placement, says when it finds nothing, and Escape clears it', async () => {
    const page = await open(few.url);
    const filter = page.getByPlaceholder('Filter');
    await filter.fill('East ');
    await expectGrid(page, ['app/east-gateway', 'app/web'], ['east', 'west']);
    expect(await page.locator('.found').allInnerTexts()).toEqual(['east', 'app/east-gateway']);
    await filter.fill('gateway');
    await expectGrid(page, ['app/east-gateway'], ['west']);
    await filter.fill('no-such-thing');
    await page.getByText('Nothing matches "no-such-thing".').waitFor();
    await expectGrid(page, [], []);
    await page.keyboard.press('Escape');
    await expectGrid(page, ALL, CLUSTERS);
    expect(await filter.inputValue()).toBe('');

    // Escape undoes one thing at a time: the open cell, the text, and then "Problems only".
    await filter.fill('search');
    await page.getByText('Problems only').click();
    await page.getByLabel('app/search on west').click();
    await page.locator('aside').waitFor();
    await page.keyboard.press('Escape');
    await page.locator('aside').waitFor({ state: 'detached' });
    await expectGrid(page, ['app/search'], [FAR, 'west']);
    await page.keyboard.press('Escape');
    await expectGrid(page, [`app/${LONG}`, 'app/search'], [FAR, 'west']);
    await page.keyboard.press('Escape');
    await expectGrid(page, ALL, CLUSTERS);
  });

  test.each([PHONE, { width: 700, height: 500 }, { width: 1280, height: 720 }])(
    'cuts no name at a width of $width, however long it or its badge is',
    async (size) => {
      const page = await open(few.url);
      await page.setViewportSize(size);
      await page.locator(size === PHONE ? '.cards' : 'table').waitFor();
      const cut =
        await page.evaluate(`[...document.querySelectorAll('.placement-name, .cluster-name, .badge, .reason, main, body')]
        .filter((each) => each.scrollWidth > each.clientWidth || each.clientWidth < 25)
        .map((each) => each.innerText)`);
      expect(cut).toEqual([]);
      const name = await page.locator('.placement-name', { hasText: LONG }).boundingBox();
      expect(name?.width).toBeGreaterThan(150);
    },
  );

  test('on a phone, Tab reaches every cell, and the focus never goes behind an open one', async () => {
    const page = await open(few.url);
    await page.setViewportSize(PHONE);
    await page.locator('.cards').waitFor();
    await page.getByText('Problems only').focus();
    const reached: string[] = [];
    while (reached.length < 9) {
      await page.keyboard.press('Tab');
      reached.push(await focused(page));
    }
    expect(new Set(reached.filter((id) => id.startsWith('cell:'))).size).toBe(9);

    await page.keyboard.press('Enter');
    await page.getByRole('heading', { name: 'Why' }).waitFor();
    await page.keyboard.press('Tab');
    expect(await focused(page)).toBe('Close');
    await page.keyboard.press('Shift+Tab');
    expect(await focused(page)).toBe('Light / dark');
    await page.keyboard.press('Escape');
    await eventually(async () => expect(await focused(page)).toBe(reached.at(-1)));
  });

  test('says that an open Placement is gone when it is deleted', async () => {
    const records = placementRecords('app', 'brief', { east: {} });
    await store(plane, records);
    const page = await open(few.url);
    const codes = new Set<number>();
    page.on('response', (response) => response.url().includes('/api/detail') && codes.add(response.status()));
    await page.getByLabel('app/brief on east').click();
    await page.getByRole('heading', { name: 'Why' }).waitFor();
    await remove(plane, ...records);
    await page.locator('aside').getByText('Placement app/brief is gone').waitFor();
    expect(await page.locator('aside').innerText()).not.toMatch(/available/i);
    expect([...codes]).toEqual([200, 404]);
    await page.getByRole('button', { name: 'Close' }).click();
    await eventually(async () => expect(await focused(page)).toBe('filter'));
  });
});

test('says when the API server is lost', async () => {
  const page = await open(url);
  await expectLink(page, 'Live');
  await plane.apiServer.kill();
  await expectLink(page, 'Not live');
  expect(await page.getByRole('alert').innerText()).toMatch(
    /it is \d+ seconds? old. The hub's API server cannot be read/,
  );
  expect(await isGrey(page)).toBe(true);
});
