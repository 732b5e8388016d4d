// An API server dials addresses that objects name: webhooks, APIServices, and the pods, Services and nodes that it
// proxies to. Its egress selector sends all of those through the proxy here, which connects only to loopback.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect, isIPv4, type Socket } from 'node:net';
import { join } from 'node:path';
import { NODE_ADDRESS_TYPE } from '../node/kubelet.ts';
import { scratchDirectory } from '../process/janitor.ts';
import { LOOPBACK } from '../process/ports.ts';

/** `cluster` is whatever is reached by a Service, a pod or a node. `controlplane` is webhooks that give a URL. */
const EGRESS_TYPES = ['cluster', 'controlplane'];

/** A proxy of the user's may itself be on loopback, and would carry a request onward. */
export const NO_OTHER_PROXY = { HTTP_PROXY: '', http_proxy: '', HTTPS_PROXY: '', https_proxy: '' };

export interface LoopbackEgress {
  /** The flags and the environment that confine a kube-apiserver. */
  readonly args: string[];
  readonly env: NodeJS.ProcessEnv;
  /** Each `HOST:PORT` that was asked for, whether or not it was refused. */
  readonly requested: ReadonlySet<string>;
  stop(): void;
}

/** Where to connect for `HOST:PORT`, if that is on loopback. No name is looked up: a lookup leaves the machine too. */
export function loopbackTarget(address: string): { host: string; port: number } | undefined {
  const [, name = '', digits] = /^(.+):(\d{1,5})$/.exec(address) ?? [];
  const port = Number(digits);
  if (!(port >= 1 && port <= 65_535)) return undefined;
  if (name === 'localhost') return { host: LOOPBACK, port };
  if (name === '[::1]') return { host: '::1', port };
  return isIPv4(name) && name.startsWith('127.') ? { host: name, port } : undefined;
}

/** Starts the proxy, which does not keep this process alive. Without it, an API server that it confines dials nothing. */
export async function startLoopbackEgress(): Promise<LoopbackEgress> {
  const directory = scratchDirectory('egress');
  const [udsName, configFile] = [join(directory, 'socket'), join(directory, 'config.json')];
  const connection = { proxyProtocol: 'HTTPConnect', transport: { uds: { udsName } } };
  const config = {
    apiVersion: 'apiserver.k8s.io/v1beta1',
    kind: 'EgressSelectorConfiguration',
    egressSelections: EGRESS_TYPES.map((name) => ({ name, connection })),
  };
  writeFileSync(configFile, JSON.stringify(config));

  const requested = new Set<string>();
  const server = createServer().on('connect', ({ url = '' }, client: Socket) => {
    requested.add(url);
    tunnel(client, url);
  });
  await once(server.listen(udsName).unref(), 'listening');
  return {
    args: [`--egress-selector-config-file=${configFile}`, `--kubelet-preferred-address-types=${NODE_ADDRESS_TYPE}`],
    env: NO_OTHER_PROXY,
    requested,
    stop: () => void server.close(),
  };
}

/** The API server repeats a refusal's status line in its own error. */
function tunnel(client: Socket, address: string): void {
  client.unref().on('error', () => {});
  const refuse = (status: string): void => void client.end(`HTTP/1.1 ${status}\r\nContent-Length: 0\r\n\r\n`);
  const target = loopbackTarget(address);
  if (!target) return refuse('403 A sandbox dials only loopback');

  const upstream = connect({ ...target, noDelay: true }).unref();
  let connected = false;
  upstream.on('connect', () => {
    connected = true;
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(upstream).pipe(client);
  });
  upstream.on('error', ({ message }) => (connected ? client.destroy() : refuse(`502 ${message}`)));
  client.on('close', () => upstream.destroy());
}
