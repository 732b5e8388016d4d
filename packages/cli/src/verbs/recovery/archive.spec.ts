import { expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { formatArchive, parseArchive } from './archive.ts';

const objects = [
  { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' }, data: { text: 'hunter2\n\u2028' } },
  { apiVersion: 'example.io/v1', kind: 'Widget', metadata: { name: 'b' }, size: 2n ** 62n + 1n },
];
const text = [...formatArchive(objects)].join('');
const parse = (content: string) => parseArchive(content.split('\n'), 'FILE');

it('reads back what it wrote, also with a byte-order mark and CRLF', async () => {
  expect((await parse(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).objects).toEqual(objects);
});

it('refuses a file cut at any point, without quoting it', async () => {
  const refused = (length: number) => expect(parse(text.slice(0, length))).rejects.toThrow(/^FILE(?!.*hunter2)/);
  await fc.assert(fc.asyncProperty(fc.nat(text.length - 2), refused), { seed: 1 });
});

it.each([
  ['apiVersion: v1', /FILE:1: this is not a file from/],
  ['{"skeinBackup":2}', /newer plugin/],
  ['{"skeinBackup":1,"objects":1}\n\n{"kind":"Secret"}', /FILE:3: this line is not a whole object/],
])('says what is wrong with %j', async (content, cause) => {
  await expect(parse(content)).rejects.toThrow(cause);
});

it('reads a file with any damage as whole objects, or refuses it without quoting it', async () => {
  const junk = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 3 }),
    fc.constantFrom('\n', '"', '{', '}', 'null', '[]'),
  );
  const outcome = (at: number, cut: number, put: string) =>
    parse(text.slice(0, at) + put + text.slice(at + cut)).then(
      (archive) => archive.objects.map(({ metadata }) => typeof metadata.name).join(),
      (error: Error) => error.message,
    );
  const property = fc.asyncProperty(fc.nat(text.length), fc.nat(20), junk, async (...damage) => {
    expect(await outcome(...damage)).toMatch(/^(string,string$|FILE(?!.*hunter2))/);
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});
