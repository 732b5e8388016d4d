// Requests for one pod of a member.
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { CONNECT_SUBRESOURCES, packHandshake, unpackHandshake } from '@skein/common';
import { ApiError, isApiError, messageOf, parseJson, PODS, type KubeObject, type Log } from '@skein/kube';
import { PROXY } from '../../model/timing.ts';
import type { Attributes } from './callers.ts';
import type { Answer, PodRequestInit } from './calls.ts';
import { readDeletion } from './delete-options.ts';
import { badRequest, sendJson, splice, type Exchange } from './exchange.ts';
import type { Lists } from './lists.ts';
import { holdersOf, markAsOf, MemberSource, type MemberSources } from './member-source.ts';
import type { Source } from './source.ts';

const MAX_BODY_BYTES = 4 * 1024 * 1024;
/** A browser sends its token as a WebSocket subprotocol, and that must not reach a member. */
const TOKEN_PROTOCOL = 'base64url.bearer.authorization.k8s.io.';

export interface PodTarget {
  namespace: string;
  /** On the member. */
  name: string;
  cluster: string;
  subresource: string | undefined;
}

export function notFound(resource: string, name: string): ApiError {
  const message = `${resource} "${name}" not found`;
  return new ApiError({ code: 404, reason: 'NotFound', message, details: { kind: resource, name } });
}

async function readAll(stream: Readable): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    if ((bytes += chunk.length) > MAX_BODY_BYTES)
      throw badRequest(`a body is over the limit of ${MAX_BODY_BYTES} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Answers a get from a source's list of that one name. The caller's rights must have been checked. */
export async function getOne(
  exchange: Exchange,
  lists: Lists,
  { type, source }: { type: typeof PODS; source: Source },
  at: { namespace: string; name: string },
): Promise<void> {
  const format = await lists.formatFor(exchange, type);
  const fields = [{ field: 'metadata.name', equal: true, value: at.name }];
  const selection = { namespace: at.namespace, labels: [], fields, cells: format.as === 'Table' };
  const options = { watch: false, signal: exchange.signal, patienceMs: PROXY.listMs };
  for (const origin of source.origins(selection))
    for await (const change of source.read(origin, selection, options))
      if (change.type !== 'SYNCED') return sendJson(exchange.response, format.single(change));
  throw notFound(type.plural, at.name);
}

export class Pods {
  readonly #sources: MemberSources;
  readonly #lists: Lists;
  readonly #log: Log;

  constructor(sources: MemberSources, lists: Lists, log: Log) {
    this.#sources = sources;
    this.#lists = lists;
    this.#log = log;
  }

  async serve(exchange: Exchange, target: PodTarget): Promise<void> {
    const { method } = exchange.request;
    const { namespace, name, cluster, subresource } = target;
    if (subresource && CONNECT_SUBRESOURCES.includes(subresource)) return this.#connect(exchange, target, subresource);
    if (method === 'DELETE' && !subresource) return this.#delete(exchange, target);
    await this.#require(exchange, target, 'get');
    if (method === 'GET' && subresource === 'log') return this.#logs(exchange, target);
    if (method === 'GET' && !subresource) {
      const pods = { type: PODS, source: new MemberSource(this.#sources, 'pods') };
      return getOne(exchange, this.#lists, pods, { namespace, name: `${name}.${cluster}` });
    }
    const message = `this pod is on cluster ${cluster}. From the hub you can read it, delete it, and use logs, exec, attach and port-forward`;
    throw new ApiError({ code: 405, reason: 'MethodNotAllowed', message });
  }

  #require(
    { caller }: Exchange,
    { namespace, name, cluster, subresource }: PodTarget,
    verb: Attributes['verb'],
  ): Promise<void> {
    return caller.require({ verb, resource: 'pods', subresource, namespace, name: `${name}.${cluster}` });
  }

  async #ask({ signal }: Exchange, target: PodTarget, request: PodRequestInit): Promise<Answer> {
    const { namespace, name, cluster } = target;
    const missing = notFound('pods', `${name}.${cluster}`);
    if (!holdersOf(this.#sources, namespace).has(cluster)) throw missing;
    return this.#sources.calls
      .ask(cluster, { ...request, namespace, name }, signal, PROXY.answerMs)
      .catch((error: unknown) => {
        throw isApiError(error, 404) && error.message.endsWith('no such pod') ? missing : error;
      });
  }

  async #logs(exchange: Exchange, target: PodTarget): Promise<void> {
    const options = Object.fromEntries(exchange.query);
    const { body } = await this.#ask(exchange, target, { verb: { case: 'log', value: { options } } });
    exchange.response
      .writeHead(200, { 'Content-Type': 'text/plain', 'X-Content-Type-Options': 'nosniff' })
      .flushHeaders();
    await pipeline(body, exchange.response);
  }

  async #connect(exchange: Exchange, target: PodTarget, subresource: string): Promise<void> {
    const { request, query, socket } = exchange;
    const { command: _, ...options } = Object.fromEntries(query);
    const command = query.getAll('command');
    const offered = request.headersDistinct['sec-websocket-protocol']?.flatMap((each) => each.split(/\s*,\s*/));
    const protocols = offered?.filter((each) => !each.startsWith(TOKEN_PROTOCOL));
    const handshake = packHandshake({
      ...request.headersDistinct,
      'sec-websocket-protocol': protocols && [protocols.join(', ')],
    });
    const what = { verb: subresource, container: options['container'], command };
    // WebSocket asks with GET. It needs `create` all the same, so that a right to read never opens a shell.
    const { head, body } = await this.#audited(exchange, target, 'create', what, (user) => {
      if (!socket) throw badRequest('Upgrade request required');
      return { user, verb: { case: 'connect', value: { subresource, options, command, handshake } } };
    });
    splice(exchange, unpackHandshake(head.handshake), body);
  }

  async #delete(exchange: Exchange, target: PodTarget): Promise<void> {
    const value = readDeletion(await readAll(exchange.request), exchange.query);
    const what = { verb: 'delete', dryRun: value.dryRun };
    const { body } = await this.#audited(exchange, target, 'delete', what, (user) => ({
      user,
      verb: { case: 'delete', value },
    }));
    const pod = parseJson<KubeObject>((await readAll(body)).toString());
    sendJson(exchange.response, markAsOf(target.cluster, pod));
  }

  /** Checks the caller's right, and logs who asks for what before the member is asked. A refusal is logged too. */
  async #audited(
    exchange: Exchange,
    target: PodTarget,
    verb: Attributes['verb'],
    what: object,
    request: (user: string) => PodRequestInit,
  ): Promise<Answer> {
    const { caller } = exchange;
    const [{ username: user, groups }, impersonator] = await Promise.all([
      caller.whoAmI(),
      caller.impersonator?.whoAmI(),
    ]);
    const { cluster, namespace, name: pod } = target;
    const fields = { ...what, user, groups, impersonatedBy: impersonator?.username, cluster, namespace, pod };
    try {
      await this.#require(exchange, target, verb);
      this.#log.info('pod access', fields);
      return await this.#ask(exchange, target, request(user));
    } catch (error) {
      this.#log.info('pod access failed', { ...fields, error: messageOf(error) });
      throw error;
    }
  }
}
