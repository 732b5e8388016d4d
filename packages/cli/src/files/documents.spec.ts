import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { parseDocuments } from './documents.ts';

test('any text is documents that say where they are, or is refused with its file and line', async () => {
  const marks = ['{', '}', '[', ']', '"', "'", '\\', ': ', ',', '\n', '\r\n', '  ', '- ', '? ', '|', '#', '---\n'];
  const words = ['&a ', '*a', '<<', '!!binary ', 'a', '"a":', '__proto__', '1e999', '9007199254740993', 'null'];
  const text = fc
    .array(fc.constantFrom(...marks, ...words), { maxLength: 14, size: 'max' })
    .map((parts) => parts.join(''));
  const places = (content: string): string[] => {
    try {
      return parseDocuments(content, 'FILE').map(({ where }) => where);
    } catch (error) {
      return [(error as Error).message];
    }
  };
  await fc.assert(
    fc.property(text, (content) => expect(places(content).filter((place) => !/^FILE:\d+/.test(place))).toEqual([])),
    { seed: 1, numRuns: 2000 },
  );
});
