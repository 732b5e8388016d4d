import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { ROOT } from '../support/paths.ts';

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');
const files = (...patterns: string[]) => globSync(patterns, { cwd: ROOT, exclude: ['**/node_modules'] });
const withoutCodeBlocks = (page: string) => page.replaceAll(/^ *```[^]*?^ *```$/gm, '');

const PAGES = files('*.md', '{bench,deploy,docs,e2e,examples,packages}/**/*.md');

/** The anchors that GitHub gives to a page's headings. */
function anchorsOf(page: string): string[] {
  return [...withoutCodeBlocks(read(page)).matchAll(/^#+ (.*)$/gm)].map(([, heading = '']) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

/** A page's relative links and images, as `PATH#ANCHOR` from the root of the checkout. */
function linksOf(page: string): string[] {
  const prose = withoutCodeBlocks(read(page)).replaceAll(/`[^`\n]*`/g, '');
  return [...prose.matchAll(/\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: (\S+)/gm)]
    .map(([, inline, defined]) => inline ?? defined ?? '')
    .filter((link) => !/^[a-z]+:/.test(link))
    .map((link) => (link.startsWith('#') ? page + link : join(dirname(page), link)));
}

function resolves(link: string): boolean {
  const [path = '', anchor] = link.split('#');
  return existsSync(join(ROOT, path)) && (anchor === undefined || anchorsOf(path).includes(anchor));
}

test.each(PAGES)('every relative link and anchor in %s resolves', (page) => {
  expect(linksOf(page).filter((link) => !resolves(link))).toEqual([]);
});

test('the index links to every page of the manual', () => {
  const listed = linksOf('docs/README.md');
  expect(PAGES.filter((page) => page.startsWith('docs/') && !listed.includes(page))).toEqual(['docs/README.md']);
});

test('every page that code, charts and examples name exists', () => {
  const sources = files('{bench,deploy,e2e,examples,packages,proto,scripts}/**/*.{js,json,proto,tpl,ts,txt,yaml}');
  const mentions = sources.flatMap((file) =>
    [...read(file).matchAll(/(?<![\w/])docs\/[\w/-]+\.md(#[\w-]+)?/g)].map(([link]) => ({ file, link })),
  );
  expect(mentions).not.toEqual([]);
  expect(mentions.filter(({ link }) => !resolves(link))).toEqual([]);
});

test('every source path that CONTRIBUTING.md names exists', () => {
  const paths = read('CONTRIBUTING.md').match(/(?<=`)(deploy|docs|e2e|packages)\/[^`]+(?=`)/g) ?? [];
  expect(paths).not.toEqual([]);
  expect(paths.filter((path) => !resolves(path))).toEqual([]);
});
