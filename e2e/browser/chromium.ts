import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, type Browser } from 'playwright-core';

/** The first is Chromium without the windows and menus, which the others draw even when headless. */
const NAMES = ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];

function findChromium(): string {
  const folders = (process.env['PATH'] ?? '').split(delimiter);
  const found =
    process.env['SKEIN_CHROMIUM'] ??
    NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
  if (!found)
    throw new Error(
      'These tests need Chromium: install it (apt-get install chromium), or set SKEIN_CHROMIUM to its path.',
    );
  return found;
}

/** Headless, and with no traffic of its own. */
export function launchBrowser(): Promise<Browser> {
  const args = [
    '--disable-gpu',
    '--disable-quic',
    '--no-first-run',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
  ];
  return chromium.launch({ executablePath: findChromium(), args });
}
