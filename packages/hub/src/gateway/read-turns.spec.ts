import { once } from 'node:events';
import { Readable } from 'node:stream';
import { expect, test } from '@jest/globals';
import { ReadTurns } from './read-turns.ts';

test('reads every stream to its end and in order, and lets other work run between streams', async () => {
  const turns = new ReadTurns();
  const seen: string[] = [];
  const streams = ['a', 'b', 'c'].map((name) => {
    const stream = new Readable({ objectMode: true, read() {} });
    turns.add(stream);
    stream.on('data', (index: number) => {
      seen.push(`${name}${index}`);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 15);
      if (index === 1) setTimeout(() => seen.push('timer'));
    });
    for (const index of [1, 2, null]) stream.push(index);
    return stream;
  });
  await Promise.all(streams.map((stream) => once(stream, 'end')));
  expect(seen.filter((each) => each !== 'timer')).toEqual(['a1', 'a2', 'b1', 'b2', 'c1', 'c2']);
  expect(seen.slice(0, seen.indexOf('c1'))).toContain('timer');
});
