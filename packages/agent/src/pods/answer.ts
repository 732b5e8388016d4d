// Carries out what the hub asks. Every path on the member is built here, from names that have been checked.
import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { allows, CONNECT_SUBRESOURCES, packHandshake, unpackHandshake } from '@skein/common';
import type { PodAccess, PodRequest, PodRequest_Connect, PodRequest_Delete } from '@skein/common';
import { ApiError, PODS, refusalOf, resourcePath, type KubeClient, type KubeObject, type Log } from '@skein/kube';
import { accountOf } from '../apply/accounts.ts';
import type { Entry } from '../inventory/model.ts';
import type { Region } from '../region/region.ts';
import { Ancestry, type AncestrySources } from './ancestry.ts';
import { Lister } from './list.ts';

/** A followed log or a shell may be silent for as long as it likes. The hub's stream says when its reader has gone. */
const SILENCE_MS = 7 * 86_400_000;
const NAME = /^[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?$/;
const LOG_OPTIONS = 'container follow previous sinceSeconds sinceTime timestamps tailLines limitBytes stream'.split(
  ' ',
);
const CONNECT_OPTIONS = 'container stdin stdout stderr tty ports'.split(' ');

export interface PodSources extends AncestrySources {
  access: PodAccess;
  defaultServiceAccount?: string | undefined;
  region?: Region | undefined;
  log: Log;
}

export interface Answer {
  body: AsyncIterable<Uint8Array | string> | Iterable<string>;
  /** Set when the member has switched protocols. */
  upgraded?: { handshake: Record<string, string>; socket: Duplex };
}

function pick(options: Record<string, string>, names: string[]): Record<string, string> {
  return Object.fromEntries(Object.entries(options).filter(([name]) => names.includes(name)));
}

/** Rejects with an `ApiError` for what the agent or the member refuses. */
export async function answer(sources: PodSources, request: PodRequest, signal: AbortSignal): Promise<Answer> {
  const { namespace, name, user, verb } = request;
  if (!allows(sources.access, verb.case))
    throw new ApiError({ code: 403, reason: 'Forbidden', message: `its agent has --pod-access ${sources.access}` });
  if (sources.region) {
    const placementOf = (key: string): string | undefined => sources.inventory.entries.get(key)?.record?.placement;
    return { body: await sources.region.answerPods({ request, placementOf, signal }) };
  }
  const missing = new ApiError({ code: 404, reason: 'NotFound', message: 'no such pod' });
  if (verb.case === 'list' && (namespace === '' || NAME.test(namespace)))
    return { body: await new Lister(sources, namespace, verb.value, signal).open() };
  if (!NAME.test(namespace) || !NAME.test(name)) throw missing;

  // A pod that is not Skein's is answered for like one that is not there.
  const pod = await sources.client.get(PODS, { namespace, name });
  const root = pod && (await new Ancestry(sources, signal).rootOfPod(pod));
  if (!pod || !root) throw missing;
  const client = clientFor(sources, root);
  const audit = { user, namespace, pod: name };
  switch (verb.case) {
    case 'log': {
      const query = pick(verb.value.options, LOG_OPTIONS);
      const path = resourcePath(PODS, pod.metadata, 'log');
      return { body: await client.open('GET', path, { query, accept: '*/*', silenceMs: SILENCE_MS, signal }) };
    }
    case 'connect': {
      const { subresource, options, command } = verb.value;
      if (!CONNECT_SUBRESOURCES.includes(subresource)) break;
      sources.log.info('pod access', { verb: subresource, ...audit, container: options['container'], command });
      return connect(client, pod, verb.value, signal);
    }
    case 'delete':
      sources.log.info('pod access', { verb: 'delete', ...audit, dryRun: verb.value.dryRun });
      return { body: [await remove(client, pod, verb.value, signal)] };
    default:
  }
  throw new ApiError({ code: 400, message: 'the agent does not know this request' });
}

/** What a Placement writes as a service account, its users reach with no more rights than that account has. */
function clientFor(sources: PodSources, { owners, record }: Entry): KubeClient {
  const writer = owners.find(({ placement }) => placement === record?.placement);
  const [account] = (writer ? [writer] : owners).flatMap((owner) => accountOf(sources, owner) ?? []);
  return account ? sources.client.as(account) : sources.client;
}

async function connect(
  client: KubeClient,
  pod: KubeObject,
  { subresource, options, command, handshake }: PodRequest_Connect,
  signal: AbortSignal,
): Promise<Answer> {
  const query = new URLSearchParams(pick(options, CONNECT_OPTIONS));
  for (const word of command) query.append('command', word);
  const response: IncomingMessage = await client.send({
    method: handshake['upgrade']?.toLowerCase() === 'websocket' ? 'GET' : 'POST',
    path: `${resourcePath(PODS, pod.metadata, subresource)}?${query.toString()}`,
    headers: unpackHandshake(handshake),
    silenceMs: SILENCE_MS,
    signal,
  });
  // Unless the member has switched protocols, the caller's bytes would be read as requests with the agent's rights.
  if (response.statusCode !== 101) throw await refusalOf(response);
  const { socket } = response;
  return { body: socket, upgraded: { handshake: packHandshake(response.headersDistinct), socket } };
}

function remove(client: KubeClient, pod: KubeObject, options: PodRequest_Delete, signal: AbortSignal): Promise<string> {
  const { gracePeriodSeconds, dryRun, uid, resourceVersion } = options;
  if (uid && uid !== pod.metadata.uid)
    throw new ApiError({ code: 409, reason: 'Conflict', message: 'the pod has another UID than the precondition' });
  const body = {
    apiVersion: 'v1',
    kind: 'DeleteOptions',
    gracePeriodSeconds,
    dryRun: dryRun ? ['All'] : undefined,
    preconditions: { uid: pod.metadata.uid, resourceVersion: resourceVersion || undefined },
  };
  return client.text('DELETE', resourcePath(PODS, pod.metadata), { body, signal });
}
