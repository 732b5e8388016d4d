import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { parseDocuments } from '../files/documents.ts';
import { formatData } from './output.ts';
import { Screen } from './screen.ts';
import { age, table } from './table.ts';
import { paint, renderText, shellWord, UNPRINTABLE } from './terminal.ts';

function stream(isTTY: boolean) {
  const written: string[] = [];
  const fake = { isTTY, rows: 5, columns: 11, hasColors: () => true, write: (text: string) => written.push(text) };
  return { written, stream: fake as unknown as NodeJS.WriteStream };
}

test.each(['yaml', 'json'] as const)(
  '%s reads back as the same value, with nothing in it that a terminal obeys',
  async (format) => {
    const piece = fc.constantFrom(
      '\n',
      ' ',
      '\t',
      '\r',
      '\x1b',
      '\x85',
      '\x9b',
      '\u202e',
      '#',
      ':',
      '-',
      '"',
      'y',
      'no',
      '0',
      '1',
      'e',
      '_',
      '.',
      '~',
      '<<',
      '---',
      'é',
    );
    const text = fc.array(piece, { maxLength: 6 }).map((pieces) => pieces.join(''));
    const value = fc.oneof(text, fc.integer(), fc.boolean(), fc.constant(2n ** 60n), fc.array(text, { maxLength: 2 }));
    await fc.assert(
      fc.property(fc.dictionary(text, value, { noNullPrototype: true, maxKeys: 3 }), (data) => {
        const printed = formatData({ data }, format);
        expect(printed.search(UNPRINTABLE)).toBe(-1);
        expect(parseDocuments(printed, 'f')[0]?.value).toEqual({ data });
      }),
      { seed: 1, numRuns: 1500 },
    );
  },
);

test('colours only a terminal, and never lets text bring its own escapes', () => {
  const line = [paint('bad', 'a\x1b[0m'), '\rb'];
  expect(renderText(line, stream(false).stream)).toBe('a\\u001b[0m\\u000db');
  expect(renderText(line, stream(true).stream)).toBe('\x1b[31ma\\u001b[0m\x1b[39m\\u000db');
});

test('aligns columns, and keeps a cell on its line', () => {
  const lines = table(
    ['NAME', 'N', 'NOTE'],
    [
      [paint('good', 'longer'), 0, 'two\n  lines'],
      ['a', undefined, ''],
    ],
  );
  expect(lines.map((line) => renderText(line, stream(false).stream))).toEqual([
    'NAME     N   NOTE',
    'longer   0   two lines',
    'a        -   -',
  ]);
});

test('redraws a terminal in place, within its size, and only on a change', () => {
  const terminal = stream(true);
  const screen = new Screen(terminal.stream, 'xterm');
  screen.show([['a very long line'], ['b']]);
  screen.show([['a very long line'], ['b']]);
  screen.show([['c']]);
  expect(terminal.written).toEqual(['a very lon\nb\n', '\x1b[2F\x1b[Jc\n']);
});

test.each([
  [45, '45s'],
  [600, '10m'],
  [18_000, '5h'],
  [259_200, '3d'],
  [-5, '0s'],
])('%d seconds ago is %s', (seconds, text) => {
  expect(age('2024-01-01T00:00:00Z', Date.parse('2024-01-01T00:00:00Z') + seconds * 1000)).toBe(text);
});

test('quotes a word that a shell would act on', () => {
  expect(['pod/web-1', "a'; $(b)", ''].map(shellWord)).toEqual(['pod/web-1', `'a'\\''; $(b)'`, "''"]);
});
