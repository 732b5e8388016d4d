// TLS, HTTP, fetch and gRPC all connect through this method, before any name is looked up. `net.connect` passes it its
// arguments as one list. The script is text so that it is still there once the demo has been bundled.
const SCRIPT = `
import { isIPv4, Socket } from 'node:net';
const { connect } = Socket.prototype;
Socket.prototype.connect = function (...args) {
  const [first, second] = args.flat();
  const { host, path } = typeof first === 'object' ? first : { host: typeof second === 'string' && second };
  if (path || !host || ['localhost', '::1'].includes(host) || (isIPv4(host) && host.startsWith('127.')))
    return connect.apply(this, args);
  this.connecting = true;
  process.nextTick(() => this.destroy(new Error('A sandbox dials only loopback, not ' + host)));
  return this;
};
`;

/** `env`, with what confines a Node.js program to loopback. A hub would call an interpreter's webhook anywhere. */
export function withLoopbackOnly(env: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  const options = env['NODE_OPTIONS'] ?? process.env['NODE_OPTIONS'] ?? '';
  return { ...env, NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(SCRIPT)} ${options}`.trim() };
}
