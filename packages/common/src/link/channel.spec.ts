import { PassThrough } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { BytesValueSchema } from '@bufbuild/protobuf/wkt';
import { expect, jest, test } from '@jest/globals';
import * as fc from 'fast-check';
import { Channel, CHUNK_BYTES, ChunkJoiner, splitChunks } from './channel.ts';

fc.configureGlobal({ seed: 11, numRuns: 50 });

/** A channel that receives what it sends. */
function loop(maxIncomingBytes = 8 * CHUNK_BYTES) {
  const stream = new PassThrough({ objectMode: true, highWaterMark: 1 });
  const [sizes, onFault, onDrain] = [[] as number[], jest.fn(), jest.fn()];
  const channel = new Channel(stream, {
    incoming: BytesValueSchema,
    outgoing: BytesValueSchema,
    maxIncomingBytes,
    onMessage: ({ value }) => sizes.push(value.length),
    onFault,
    onDrain,
  });
  return { stream, channel, sizes, onFault, onDrain };
}

test('messages of any size come back whole, up to exactly the limit', async () => {
  const nearBoundary = fc
    .tuple(fc.nat(3), fc.integer({ min: -1, max: 1 }))
    .map(([n, by]) => Math.max(0, n * CHUNK_BYTES + by));
  await fc.assert(
    fc.property(fc.array(nearBoundary, { maxLength: 4 }), (sizes) => {
      const joiner = new ChunkJoiner(Math.max(0, ...sizes));
      return sizes.every((size) => {
        const message = Buffer.alloc(size, `pattern ${size}.`);
        const wholes = splitChunks(message).flatMap((chunk) => joiner.add(chunk) ?? []);
        return wholes.length === 1 && message.equals(wholes[0] as Uint8Array);
      });
    }),
  );
});

test('an endless message of empty chunks reaches the limit', () => {
  const joiner = new ChunkJoiner(1024 * 1024);
  expect(() => {
    for (let i = 0; i < 1000; i++) joiner.add({ chunk: new Uint8Array(), more: true });
  }).toThrow('over the limit');
});

test('an oversized message is a fault, after which nothing is read', async () => {
  const { channel, sizes, onFault } = loop(1000);
  for (const size of [10, 2000, 20]) channel.send({ value: new Uint8Array(size) });
  await setImmediate();
  expect([sizes, onFault.mock.calls.length]).toEqual([[10], 1]);
});

test('any bytes are either a message or a fault', async () => {
  await fc.assert(
    fc.asyncProperty(fc.uint8Array({ maxLength: 40 }), async (chunk) => {
      const { stream, sizes, onFault } = loop();
      stream.write({ chunk, more: false });
      await setImmediate();
      return sizes.length + onFault.mock.calls.length === 1;
    }),
    { numRuns: 500 },
  );
});

test('a reader that stops makes the channel congested until it reads again', async () => {
  const { stream, channel, sizes, onDrain } = loop();
  stream.pause();
  channel.send({ value: new Uint8Array(7 * CHUNK_BYTES) });
  await setImmediate();
  expect(channel.congested).toBe(true);
  stream.resume();
  await setImmediate();
  expect([channel.congested, onDrain.mock.calls.length, sizes]).toEqual([false, 1, [7 * CHUNK_BYTES]]);
});
