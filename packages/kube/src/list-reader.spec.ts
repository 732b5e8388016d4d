import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { stringifyJson } from './json.ts';
import { ListReader } from './list-reader.ts';

const text = fc.oneof(
  fc.string({ unit: 'grapheme' }),
  fc.string({ unit: fc.constantFrom('"', '\\', '[', ']', '{', '}', ',') }),
);
const item = fc.dictionary(text, fc.oneof(text, fc.jsonValue()), { maxKeys: 3 });
const list = fc.record({
  items: fc.option(fc.array(item)),
  metadata: fc.record({ resourceVersion: text, continue: text }),
  itemsFirst: fc.boolean(),
  indent: fc.constantFrom(0, 2),
  chunkBytes: fc.oneof(fc.integer({ min: 1, max: 40 }), fc.constant(65_536)),
});

function read(bytes: Buffer, chunkBytes: number) {
  const reader = new ListReader();
  const items = [];
  for (let at = 0; at < bytes.length; at += chunkBytes) items.push(...reader.push(bytes.subarray(at, at + chunkBytes)));
  return { items, metadata: reader.end() };
}

test('a list reads the same wherever its chunks end, and one that is cut short is refused', async () => {
  await fc.assert(
    fc.property(list, fc.nat(), ({ items, metadata, itemsFirst, indent, chunkBytes }, cut) => {
      const fields = itemsFirst ? { items, kind: 'List', metadata } : { kind: 'List', metadata, items };
      const bytes = Buffer.from(JSON.stringify(fields, undefined, indent));
      expect(stringifyJson(read(bytes, chunkBytes))).toBe(JSON.stringify({ items: items ?? [], metadata }));
      expect(() => read(bytes.subarray(0, cut % bytes.length), chunkBytes)).toThrow('JSON');
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('large integers stay exact', () => {
  expect(read(Buffer.from('{"items":[{"n":9007199254740993}]}'), 5).items).toEqual([{ n: 9_007_199_254_740_993n }]);
});
