import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import type { Http2Session, ServerHttp2Stream } from 'node:http2';
import type { TLSSocket } from 'node:tls';

/**
 * How much each end of the link lets the other send before it answers. HTTP/2's own 64 KiB would make a large message
 * cost a round trip for each 64 KiB. A keepalive can queue behind a whole window, so a link must carry this much in 10 s.
 */
export const FLOW_CONTROL_WINDOW_BYTES = 2 * 1024 * 1024;

const STREAM_CREATED = 'http2.server.stream.created';

const widened = new WeakSet<Http2Session>();

function widen(message: unknown): void {
  const { session } = (message as { stream: ServerHttp2Stream }).stream;
  if (!session || session.destroyed || widened.has(session) || !(session.socket as TLSSocket).authorized) return;
  widened.add(session);
  session.settings({ initialWindowSize: FLOW_CONTROL_WINDOW_BYTES });
  session.setLocalWindowSize(FLOW_CONTROL_WINDOW_BYTES);
}

/**
 * Gives that window to each peer of this process's servers that has a trusted certificate. grpc-js reads its
 * `flow_control_window` option only in a client, and keeps a server's sessions to itself, so they are found through Node.
 * Returns the function that stops it.
 */
export function widenServerWindows(): () => void {
  subscribe(STREAM_CREATED, widen);
  return () => void unsubscribe(STREAM_CREATED, widen);
}
