// An interpreter webhook for a Queue, which runs spec.consumers consumers and reports its backlog.
//   node server.ts --cert tls.crt --key tls.key [--host 127.0.0.1] [--port 8443]
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { fastify } from 'fastify';

interface QueueStatus {
  consumers?: number;
  backlog?: number;
}

interface Request {
  uid: string;
  operation: string;
  namespace?: string;
  object: { spec: { consumers: number; settings?: string }; status?: QueueStatus };
  replicas?: number;
  aggregatedStatus?: { clusterName: string; status?: QueueStatus }[];
}

function setting(path: string, value: unknown): object {
  const patch = [{ op: 'add', path, value }];
  return { patchType: 'JSONPatch', patch: Buffer.from(JSON.stringify(patch)).toString('base64') };
}

function answer({ operation, namespace, object, replicas, aggregatedStatus = [] }: Request): object {
  const { spec, status } = object;
  const sum = (field: keyof QueueStatus): number =>
    aggregatedStatus.reduce((total, item) => total + (item.status?.[field] ?? 0), 0);
  switch (operation) {
    case 'InterpretStatus':
      return { rawStatus: { consumers: status?.consumers, backlog: status?.backlog } };
    case 'InterpretHealth':
      return { healthy: status?.consumers === spec.consumers };
    case 'AggregateStatus':
      return setting('/status', { consumers: sum('consumers'), backlog: sum('backlog') });
    case 'InterpretReplica':
      return { replicas: spec.consumers };
    case 'ReviseReplica':
      return setting('/spec/consumers', replicas);
    case 'InterpretDependency':
      return {
        dependencies: spec.settings ? [{ apiVersion: 'v1', kind: 'ConfigMap', namespace, name: spec.settings }] : [],
      };
    default:
      return { successful: false, status: { code: 400, message: `${operation} is not supported` } };
  }
}

const { values: flags } = parseArgs({
  options: {
    cert: { type: 'string', default: 'tls.crt' },
    key: { type: 'string', default: 'tls.key' },
    host: { type: 'string', default: '127.0.0.1' },
    port: { type: 'string', default: '8443' },
  },
});

const server = fastify({
  https: { cert: readFileSync(flags.cert), key: readFileSync(flags.key) },
  bodyLimit: 8 * 2 ** 20,
});

server.post<{ Body: { request: Request } }>('/interpret', ({ body: { request } }) => ({
  apiVersion: 'config.karmada.io/v1alpha1',
  kind: 'ResourceInterpreterContext',
  response: { uid: request.uid, successful: true, ...answer(request) },
}));

console.log(`listening on ${await server.listen({ host: flags.host, port: Number(flags.port) })}`);
