import { expect, test } from '@jest/globals';
import { contentHunks } from './hunks.ts';
import { withRemovals } from './overlay.ts';

const secret = (data: object) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' }, data });

test("shows which of a Secret's values change, and none of the values", () => {
  const lines = contentHunks(
    secret({ kept: 'AAAA', changed: 'BBBB', dropped: 'CCCC' }),
    secret({ kept: 'AAAA', changed: 'DDDD' }),
  );
  expect(lines.filter((line) => /^[-+]/.test(line))).toEqual([
    '-  changed: "*** (before)"',
    '-  dropped: "***"',
    '+  changed: "*** (after)"',
  ]);
  expect([...lines, ...contentHunks(undefined, secret({ added: 'EEEE' }))].join()).not.toMatch(/[A-E]{4}/);
});

test('the order of keys is no difference', () => {
  expect(contentHunks(secret({ a: '1', b: '2' }), secret({ b: '2', a: '1' }))).toEqual([]);
});

test('a patch removes only what the last applied file had', () => {
  expect(withRemovals({ a: 1, b: { c: 1, d: 1 }, list: [1, 2] }, { b: { c: 2 }, list: [1], e: 0 })).toEqual({
    a: null,
    b: { c: 2, d: null },
    list: [1],
    e: 0,
  });
});
