import type { IncomingMessage } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { packHandshake, unpackHandshake } from '@skein/common';
import { PROXY } from '../../model/timing.ts';
import { splice, type Exchange } from './exchange.ts';

/** Only these go on. A header that says who someone is, now or in a later Kubernetes, therefore never does. */
const REQUEST_HEADERS =
  /^(accept|accept-encoding|cache-control|content-(encoding|type)|if-(none-match|modified-since)|kubectl-(command|session)|user-agent)$/;
const HOP_HEADERS = ['connection', 'keep-alive', 'transfer-encoding'];

/** Sends the request to the hub's API server as its caller. */
export function sendOn({ request, socket, caller, signal }: Exchange): Promise<IncomingMessage> {
  const { method = 'GET', url: path = '/', headers, headersDistinct } = request;
  const kept = Object.entries(headersDistinct).filter(([name]) => REQUEST_HEADERS.test(name));
  // The body's framing is always stated, or its bytes could be read as another request on the hub's connection.
  const framing: Record<string, string> = headers['transfer-encoding']
    ? { 'transfer-encoding': 'chunked' }
    : { 'content-length': headers['content-length'] ?? '0' };
  return caller.send({
    method,
    path,
    headers: {
      ...(Object.fromEntries(kept) as Record<string, string[]>),
      'x-forwarded-for': request.socket.remoteAddress ?? '',
      ...(socket ? unpackHandshake(packHandshake(headersDistinct)) : framing),
    },
    body: socket ? undefined : request,
    silenceMs: PROXY.silenceMs,
    signal,
  });
}

/** Gives the caller the API server's answer as it is. */
export async function relay(exchange: Exchange, answer: IncomingMessage): Promise<void> {
  const { statusCode = 502, headersDistinct } = answer;
  if (statusCode === 101) return splice(exchange, headersDistinct, answer.socket);
  const headers = Object.entries(headersDistinct).filter(([name]) => !HOP_HEADERS.includes(name));
  exchange.response.writeHead(statusCode, Object.fromEntries(headers));
  // A watch may have nothing to say for a long time, and its client waits for the headers.
  if (!answer.headers['content-length']) exchange.response.flushHeaders();
  await pipeline(answer, exchange.response);
}
