import { once } from 'node:events';
import type { MessageInitShape } from '@bufbuild/protobuf';
import type { Client, ClientDuplexStream } from '@grpc/grpc-js';
import { methodDefinition, PodService, splitChunks, truncate } from '@skein/common';
import type { PodRequest, ServeRequestSchema, ServeResponse } from '@skein/common';
import { isApiError, messageOf } from '@skein/kube';
import type { Answer } from './answer.ts';

/** The hub takes 64 streams on one connection. */
const CALLS_PER_CONNECTION = 48;
/** A connection outlives its last call by this long, since a tool mostly asks several things in a row. */
const LINGER_MS = 20_000;

type Frame = MessageInitShape<typeof ServeRequestSchema>;
type Call = ClientDuplexStream<Frame, ServeResponse>;
export type Answerer = (request: PodRequest, signal: AbortSignal) => Promise<Answer>;

interface Connection {
  client: Client;
  calls: number;
  idle?: NodeJS.Timeout;
}

/** Answers the hub's pod calls, on connections that carry nothing else and are open only while someone asks. */
export class PodServer {
  readonly #dial: () => Client;
  readonly #answer: Answerer;
  readonly #connections = new Set<Connection>();

  constructor(dial: () => Client, answer: Answerer) {
    this.#dial = dial;
    this.#answer = answer;
  }

  /** Resolves when the call has ended. It never rejects: the hub tells its caller of any failure. */
  async serve(callId: string): Promise<void> {
    const connection = this.#take();
    const { path, requestSerialize, responseDeserialize } = methodDefinition(PodService.method.serve);
    const call: Call = connection.client.makeBidiStreamRequest(path, requestSerialize, responseDeserialize);
    const over = new AbortController();
    call.on('error', () => {}).on('status', () => over.abort());
    const ended = once(over.signal, 'abort');
    call.write({ body: { case: 'callId', value: callId } });
    this.#relay(call, over.signal).catch(() => call.cancel());
    await ended;
    if (--connection.calls === 0) connection.idle = setTimeout(() => this.#close(connection), LINGER_MS).unref();
  }

  #take(): Connection {
    const free = this.#connections.values().find(({ calls }) => calls < CALLS_PER_CONNECTION);
    const connection = free ?? { client: this.#dial(), calls: 0 };
    this.#connections.add(connection);
    clearTimeout(connection.idle);
    connection.calls++;
    return connection;
  }

  #close(connection: Connection): void {
    this.#connections.delete(connection);
    connection.client.close();
  }

  async #relay(call: Call, signal: AbortSignal): Promise<void> {
    const send = async (body: Frame['body']): Promise<void> => {
      if (!call.write({ body })) await once(call, 'drain', { signal });
    };
    const [{ body: first }] = (await once(call, 'data', { signal })) as [ServeResponse];
    if (first.case !== 'request') throw new Error('the hub sent no request');

    let answer: Answer;
    try {
      answer = await this.#answer(first.value, signal);
    } catch (error) {
      const { code, reason } = isApiError(error) ? error : { code: 502, reason: '' };
      return send({ case: 'head', value: { code, reason, message: truncate(messageOf(error), 2048) } });
    }
    const { body, upgraded } = answer;
    if (upgraded) feed(call, upgraded.socket, signal);
    await send({ case: 'head', value: { code: upgraded ? 101 : 200, handshake: upgraded?.handshake } });
    let failure = '';
    try {
      for await (const part of body) {
        const chunks = part.length === 0 ? [] : splitChunks(typeof part === 'string' ? Buffer.from(part) : part);
        for (const { chunk } of chunks) await send({ case: 'data', value: chunk });
      }
    } catch (error) {
      failure = truncate(messageOf(error), 2048);
    }
    if (!signal.aborted) await send({ case: 'end', value: failure });
  }
}

/** Passes on what the caller sends, no faster than the member takes it. */
function feed(call: Call, socket: NonNullable<Answer['upgraded']>['socket'], signal: AbortSignal): void {
  if (signal.aborted) socket.destroy();
  signal.addEventListener('abort', () => socket.destroy());
  socket.on('drain', () => call.resume());
  call.on('data', ({ body }: ServeResponse) => {
    if (body.case === 'data' && socket.writable && !socket.write(body.value)) call.pause();
  });
}
