// One request to the proxy, and the ways to answer it.
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { truncate } from '@skein/common';
import { ApiError, isApiError, messageOf, stringifyJson, type ApiStatus } from '@skein/kube';
import type { Caller } from './callers.ts';

export interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  /** Set when the caller asks to switch protocols. */
  socket: Socket | undefined;
  caller: Caller;
  query: URLSearchParams;
  /** Aborts when the exchange is over, for any cause. */
  signal: AbortSignal;
}

export function badRequest(message: string): ApiError {
  return new ApiError({ code: 400, reason: 'BadRequest', message });
}

/** As the API server reads a flag in a query. */
export function isSet(query: URLSearchParams, name: string): boolean {
  return query.has(name) && !/^(0|false)$/i.test(query.get(name) ?? '');
}

export function toStatus(error: unknown): ApiStatus & { code: number } {
  const known = isApiError(error) ? error : { code: 503, reason: 'ServiceUnavailable', details: {} };
  const { code, reason, details } = known;
  const type = { apiVersion: 'v1', kind: 'Status', metadata: {}, status: 'Failure' };
  return { ...type, message: messageOf(error), reason, details, code };
}

export function sendJson(response: ServerResponse, body: unknown, code: number = 200): void {
  response.writeHead(code, { 'Content-Type': 'application/json' }).end(stringifyJson(body));
}

/** kubectl prints each of these. A member's words are in them, so only printable ASCII is kept. */
export function addWarnings(response: ServerResponse, warnings: readonly string[]): void {
  const shown =
    warnings.length > 20 ? [...warnings.slice(0, 19), `and ${warnings.length - 19} more clusters`] : warnings;
  for (const warning of shown)
    response.appendHeader('Warning', `299 - ${JSON.stringify(truncate(warning, 300).replaceAll(/[^ -~]/g, '?'))}`);
}

/** Answers 101, and joins the caller's connection to the other end until either closes. */
export function splice({ response, socket }: Exchange, headers: NodeJS.Dict<string[]>, other: Duplex): void {
  if (!socket || socket.destroyed) return void other.destroy();
  other.on('error', () => socket.destroy()).on('close', () => socket.destroySoon());
  socket.on('end', () => socket.destroySoon()).on('close', () => other.destroy());
  response.writeHead(101, headers).flushHeaders();
  socket.pipe(other).pipe(socket);
}
