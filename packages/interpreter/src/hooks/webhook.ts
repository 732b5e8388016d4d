// The client side of Karmada's interpreter webhook protocol.
import { randomUUID, X509Certificate } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { Agent, request } from 'node:https';
import type { Operation, WebhookSpec } from '@skein/common';
import { cloneJson, groupOf, isRecord, parseJson, stringifyJson, versionOf, type KubeObject } from '@skein/kube';
import { applyPatch, type Patch } from 'rfc6902';
import { fieldsOf, textOf, type Fields } from '../model/fields.ts';
import type { Hooks } from '../model/interpretation.ts';
import { toDependencies, toHealth, toReplicas, toSameObject } from './answers.ts';
import { Overrun } from './guard.ts';

const ENVELOPE = { apiVersion: 'config.karmada.io/v1alpha1', kind: 'ResourceInterpreterContext' };
const MOST_MIB = 8;

interface Endpoint {
  url: URL;
  agent: Agent;
}

/** Throws when the configuration cannot work. */
export function endpointOf({ url, service, caBundle }: WebhookSpec['clientConfig']): Endpoint {
  const address =
    service && `https://${service.name}.${service.namespace}.svc:${service.port ?? 443}${service.path ?? ''}`;
  const parsed = URL.parse(url ?? address ?? '');
  if (parsed?.protocol !== 'https:') throw new Error('clientConfig needs an https url or a service');
  if (parsed.username || parsed.password) throw new Error('clientConfig.url may not hold credentials');
  const ca = caBundle ? Buffer.from(caBundle, 'base64') : undefined;
  try {
    if (ca) new X509Certificate(ca);
  } catch (cause) {
    throw new Error('clientConfig.caBundle is not PEM certificates in base64', { cause });
  }
  return { url: parsed, agent: new Agent({ keepAlive: true, timeout: 60_000, ca }) };
}

function send(endpoint: Endpoint, body: string, signal: AbortSignal): Promise<IncomingMessage> {
  const headers = { 'Content-Type': 'application/json', Accept: 'application/json' };
  return new Promise((resolve, reject) => {
    let answered = false;
    const sent = request(endpoint.url, { method: 'POST', agent: endpoint.agent, headers, signal }, (response) => {
      answered = true;
      resolve(response);
    });
    sent.on('error', (error: NodeJS.ErrnoException) => {
      // The server may close an idle connection just as it is used again.
      if (!answered && sent.reusedSocket && error.code === 'ECONNRESET') resolve(send(endpoint, body, signal));
      else reject(error);
    });
    sent.end(body);
  });
}

async function post(endpoint: Endpoint, body: string, timeoutSeconds: number): Promise<string> {
  const signal = AbortSignal.timeout(timeoutSeconds * 1000);
  try {
    const response = await send(endpoint, body, signal);
    const code = response.statusCode ?? 0;
    if (code < 200 || code >= 300) {
      response.destroy();
      throw new Error(`the webhook answered ${code}${code >= 300 && code < 400 ? '; redirects are not followed' : ''}`);
    }
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of response as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > MOST_MIB * 2 ** 20) throw new Error(`the webhook's answer is larger than ${MOST_MIB} MiB`);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks).toString();
  } catch (error) {
    throw signal.aborted ? new Overrun(`the webhook did not answer within ${timeoutSeconds} s`) : error;
  }
}

function parsed(text: string, what: string): unknown {
  try {
    return parseJson(text);
  } catch (cause) {
    throw new Error(`the webhook's ${what} is not JSON`, { cause });
  }
}

function patched(object: KubeObject, { patch, patchType }: Fields): KubeObject {
  if (patch === undefined || patch === null || patch === '') return object;
  if (typeof patch !== 'string' || patchType !== 'JSONPatch')
    throw new Error('a patch must be base64 text, with patchType JSONPatch');
  const operations = parsed(Buffer.from(patch, 'base64').toString(), 'patch') ?? [];
  if (!Array.isArray(operations) || !operations.every(isRecord))
    throw new Error("the webhook's patch is not a list of operations");
  const result = cloneJson(object);
  const failure = applyPatch(result, operations as unknown as Patch).find(Boolean);
  if (failure) throw new Error(`the webhook's patch does not apply: ${failure.message}`);
  return toSameObject(result, object);
}

export function webhookHooks({ clientConfig, operations, timeoutSeconds = 10 }: WebhookSpec): Partial<Hooks> {
  let endpoint: Endpoint | undefined;
  const ask = async (operation: Operation, object: KubeObject, more?: Fields): Promise<Fields> => {
    const uid = randomUUID();
    const { name, namespace } = fieldsOf(object.metadata);
    const kind = { group: groupOf(object.apiVersion), version: versionOf(object.apiVersion), kind: object.kind };
    const body = stringifyJson({ ...ENVELOPE, request: { uid, kind, name, namespace, operation, object, ...more } });
    endpoint ??= endpointOf(clientConfig);
    const response = fieldsOf(fieldsOf(parsed(await post(endpoint, body, timeoutSeconds), 'answer'))['response']);
    if (response['uid'] !== uid) throw new Error("the webhook's response.uid is not the request's");
    if (response['successful'] !== true)
      throw new Error(`the webhook refused: ${textOf(fieldsOf(response['status'])['message']) ?? 'it gave no reason'}`);
    return response;
  };
  const all: Hooks = {
    InterpretStatus: async (object) => (await ask('InterpretStatus', object))['rawStatus'] ?? undefined,
    async InterpretHealth(object) {
      const response = await ask('InterpretHealth', object);
      return toHealth(response['health'] ? response : response['healthy']);
    },
    AggregateStatus: async (object, aggregatedStatus) =>
      patched(object, await ask('AggregateStatus', object, { aggregatedStatus })),
    async InterpretReplica(object) {
      const response = await ask('InterpretReplica', object);
      return toReplicas(response['replicas'], response['replicaRequirements']);
    },
    ReviseReplica: async (object, replicas) => patched(object, await ask('ReviseReplica', object, { replicas })),
    InterpretDependency: async (object) => toDependencies((await ask('InterpretDependency', object))['dependencies']),
  };
  return Object.fromEntries(Object.entries(all).filter(([operation]) => operations.includes(operation as Operation)));
}
