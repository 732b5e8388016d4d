import type { Readable } from 'node:stream';

/**
 * A stream's lines, read no faster than they are taken. Unlike Node's `readline`, it ends the stream when its reader
 * stops, fails when the stream has already failed, and can refuse a line that is too long.
 */
export async function* readLines(stream: Readable, maxLength: number = Infinity): AsyncGenerator<string> {
  let partial = '';
  for await (const chunk of stream.setEncoding('utf8') as AsyncIterable<string>) {
    const lines = chunk.split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? '';
    yield* lines;
    if (partial.length > maxLength) throw new Error(`a line is longer than ${maxLength} characters`);
  }
  if (partial) yield partial;
}
