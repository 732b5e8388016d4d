import type { Duplex } from 'node:stream';
import { fromBinary, type DescMessage, type MessageInitShape, type MessageShape } from '@bufbuild/protobuf';
import { encodeMessage } from './service.ts';

export const CHUNK_BYTES = 256 * 1024;
/** The largest message that each side accepts. A Work holds up to 64 objects of any size. */
export const MAX_AGENT_MESSAGE_BYTES = 8 * 1024 * 1024;
export const MAX_HUB_MESSAGE_BYTES = 256 * 1024 * 1024;
/** Past this many unsent bytes a channel is congested. */
const WINDOW_BYTES = 1024 * 1024;
/**
 * Each chunk counts as at least this size, so that a message in tiny chunks reaches the limit before memory runs out.
 */
const MIN_CHUNK_COST_BYTES = 4096;

export interface Chunk {
  chunk: Uint8Array;
  more: boolean;
}

export function splitChunks(bytes: Uint8Array): Chunk[] {
  const chunks: Chunk[] = [];
  for (let at = 0; at === 0 || at < bytes.length; at += CHUNK_BYTES) {
    chunks.push({ chunk: bytes.subarray(at, at + CHUNK_BYTES), more: at + CHUNK_BYTES < bytes.length });
  }
  return chunks;
}

/** Puts chunks back together. */
export class ChunkJoiner {
  readonly #maxBytes: number;
  #parts: Uint8Array[] = [];
  #bytes = 0;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  /** The whole message, once this was its last chunk. Throws as soon as it is too large. */
  add({ chunk, more }: Chunk): Uint8Array | undefined {
    this.#bytes += more ? Math.max(chunk.length, MIN_CHUNK_COST_BYTES) : chunk.length;
    if (this.#bytes > this.#maxBytes) throw new Error(`a message is over the limit of ${this.#maxBytes} bytes`);
    this.#parts.push(chunk);
    if (more) return undefined;
    const whole = this.#parts.length === 1 ? chunk : Buffer.concat(this.#parts);
    this.#parts = [];
    this.#bytes = 0;
    return whole;
  }
}

export interface ChannelOptions<In extends DescMessage, Out extends DescMessage> {
  incoming: In;
  outgoing: Out;
  maxIncomingBytes: number;
  onMessage: (message: MessageShape<In>) => void;
  /** A message was too large or malformed, or `onMessage` threw. Nothing more is read: end the stream. */
  onFault: (error: unknown) => void;
  /** The channel is no longer congested. */
  onDrain?: () => void;
}

/** Messages of any size over a Sync stream. gRPC's own backpressure counts messages; this counts bytes. */
export class Channel<In extends DescMessage, Out extends DescMessage> {
  readonly #stream: Duplex;
  readonly #options: ChannelOptions<In, Out>;
  #unsentBytes = 0;

  constructor(stream: Duplex, options: ChannelOptions<In, Out>) {
    this.#stream = stream;
    this.#options = options;
    const joiner = new ChunkJoiner(options.maxIncomingBytes);
    const onData = (chunk: Chunk): void => {
      try {
        const bytes = joiner.add(chunk);
        if (bytes) options.onMessage(fromBinary(options.incoming, bytes));
      } catch (error) {
        stream.off('data', onData);
        options.onFault(error);
      }
    };
    stream.on('data', onData);
  }

  /** While true, senders hold back and wait for `onDrain`. */
  get congested(): boolean {
    return this.#unsentBytes > WINDOW_BYTES;
  }

  /** Does nothing once the stream has ended. Returns the message's size in bytes. */
  send(message: MessageInitShape<Out>): number {
    if (this.#stream.destroyed || this.#stream.writableEnded) return 0;
    const bytes = encodeMessage(this.#options.outgoing, message);
    for (const chunk of splitChunks(bytes)) {
      this.#unsentBytes += chunk.chunk.length;
      this.#stream.write(chunk, () => {
        const wasCongested = this.congested;
        this.#unsentBytes -= chunk.chunk.length;
        if (wasCongested && !this.congested) this.#options.onDrain?.();
      });
    }
    return bytes.length;
  }
}
