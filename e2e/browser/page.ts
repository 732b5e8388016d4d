import { afterAll, afterEach, beforeAll, beforeEach } from '@jest/globals';
import type { Browser, BrowserContext, Page } from 'playwright-core';
import { launchBrowser } from './chromium.ts';

export const PHONE = { width: 390, height: 844 };

/** Gives each test a new browser profile, and a function that opens a tab in it. */
export function useTabs(): (address: URL | string) => Promise<Page> {
  let browser: Browser;
  let profile: BrowserContext;
  beforeAll(async () => void (browser = await launchBrowser()));
  beforeEach(async () => void (profile = await browser.newContext({ colorScheme: 'dark' })));
  afterEach(() => profile?.close());
  afterAll(() => browser?.close());
  return async (address) => {
    const page = await profile.newPage();
    page.setDefaultTimeout(Number(process.env['SKEIN_TEST_PATIENCE_SECONDS'] ?? 60) * 1000);
    await page.goto(String(address));
    return page;
  };
}

/** Waits for the word in the header: `Live`, `Not live` or `Unverified`. */
export function expectLink(page: Page, word: string, timeout?: number): Promise<void> {
  return page.getByRole('status').getByText(word, { exact: true }).waitFor({ timeout });
}

export function isGrey(page: Page): Promise<boolean> {
  return page.evaluate("getComputedStyle(document.querySelector('.body')).filter === 'grayscale(1)'");
}

export function focused(page: Page): Promise<string> {
  return page.evaluate('document.activeElement.id || document.activeElement.innerText');
}
