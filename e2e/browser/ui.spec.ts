import { afterAll, beforeAll, expect, test } from '@jest/globals';
import type { Browser, Page } from 'playwright-core';
import { serveUi, storeLargeFleet } from '../cli/large-fleet.ts';
import { bindingRecord, store } from '../cli/recorded-fleet.ts';
import { tenantOf } from '../cli/tenant.ts';
import { eventually, useControlPlane, type Running } from '../support/index.ts';
import { launchBrowser } from './chromium.ts';

const plane = useControlPlane({ exclusive: true });
let browser: Browser;
let ui: Running;
let url: URL;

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

const focused = (page: Page) => page.evaluate('document.activeElement.id');

beforeAll(async () => {
  browser = await launchBrowser();
  await storeLargeFleet(plane, 200);
  ({ running: ui, url } = await serveUi(plane.kubeconfig, 'ui -A'));
});
afterAll(() => Promise.all([browser?.close(), ui?.stop()]));

test('leads by keyboard from the grid to drift and why, and shows text as text', async () => {
  const { page, faults } = await open(url);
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
  expect(await focused(page)).toBe('cell:shop/web:store-199');
  expect(faults).toEqual([]);
  await page.close();
});

test('filters, follows changes, and has a light and a dark theme', async () => {
  const { page } = await open(url);
  await page.getByText('Problems only').click();
  await eventually(async () => expect(await page.locator('tbody td').count()).toBe(61));
  await page.getByText('Problems only').click();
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
  const own = await serveUi(await tenantOf(plane, 'team'), 'ui');
  const { page } = await open(own.url);
  await page.getByText('You may not list MemberClusters').waitFor();
  expect(await page.locator('thead .cluster-name').allInnerTexts()).toEqual(['store-000', 'store-001']);
  expect((await own.running.stop()).code).toBe(0);
  await page.getByText('Not live').waitFor();
  await page.close();
});

test('says when the API server is lost', async () => {
  const { page } = await open(url);
  await page.locator('table').waitFor();
  await plane.apiServer.kill();
  await page.getByText('This may be out of date').waitFor();
  expect(await page.getByRole('status').innerText()).toBe('Not live');
});
