// A region's answers to its parent's API proxy. It asks its leaves, and shows only what descends from the parent's objects.
import { once, setMaxListeners } from 'node:events';
import { PassThrough } from 'node:stream';
import { ANNOTATIONS, keyOfId, MEMBER_RESOURCES, PLACED_OBJECT_ANNOTATION } from '@skein/common';
import type { MemberItem, PodRequest, PodRequest_List } from '@skein/common';
import { ApiError, groupOf, isApiError, messageOf, sleep, stringifyJson, type KubeObject } from '@skein/kube';
import { PROXY, TIERS } from '../../model/timing.ts';
import { NotAllowed, unavailable } from './calls.ts';
import { MemberSource, splitName, type MemberSources } from './member-source.ts';
import { parseFieldTerms, parseLabelTerms } from './selectors.ts';
import type { Change } from './source.ts';

/** A list names at most this many leaves that do not answer, and as many that do not allow it. */
const MISSING_NAMED = 10;

export interface ParentCall {
  request: PodRequest;
  /** The parent's placement that has written the object with this key. */
  placementOf: (key: string) => string | undefined;
  signal: AbortSignal;
}

function rootOf({ metadata }: KubeObject): string {
  return metadata.annotations?.[PLACED_OBJECT_ANNOTATION] ?? '';
}

function toItem(change: Change, resource: string, { placementOf }: ParentCall): MemberItem | undefined {
  if (change.type === 'SYNCED') return undefined;
  const { type, object, cells } = change;
  const root = rootOf(object);
  const placement = placementOf(root);
  if (!placement) return undefined;
  delete object.metadata.annotations?.[ANNOTATIONS.placement];
  const field = MEMBER_RESOURCES.get(resource)?.event?.subject;
  const subject = field ? (object[field] as Record<string, string | undefined>) : {};
  const { apiVersion = '', kind = '', namespace, name = '' } = subject;
  const placed = root === keyOfId({ group: groupOf(apiVersion), kind, namespace, name });
  return { type, object, cells, root, placement, placed };
}

/**
 * A watch says SYNCED only once every leaf has, so that the pods of one that is away are not taken for deleted. It ends
 * after a while, and the parent's next one takes in the leaves that have come.
 */
function list(sources: MemberSources, call: ParentCall, request: PodRequest_List): AsyncIterable<string> {
  const { resource, cells, metadataOnly, watch } = request;
  if (!MEMBER_RESOURCES.has(resource))
    throw new ApiError({ code: 400, message: 'a region lists only pods and Events' });
  const source = new MemberSource(sources, resource);
  const [labels, fields] = [parseLabelTerms(request.labelSelector), parseFieldTerms(request.fieldSelector)];
  const selection = { namespace: call.request.namespace, labels, fields, cells, metadataOnly };
  const patienceMs = watch ? TIERS.podWatchMs : TIERS.podListMs;
  const late = AbortSignal.timeout(patienceMs);
  const signal = AbortSignal.any([call.signal, late]);
  const lines = new PassThrough({ encoding: 'utf8' });
  setMaxListeners(0, signal, call.signal, lines);
  const send = async (item: MemberItem | undefined): Promise<void> => {
    if (item && !lines.write(`${stringifyJson(item)}\n`)) await once(lines, 'drain', { signal: call.signal });
  };

  const failures: ApiError[] = [];
  const onMissing = (error: ApiError): void => void failures.push(error);
  const unsynced = new Set(source.origins(selection));
  const synced = (cluster: string): Promise<void> =>
    send(unsynced.delete(cluster) && unsynced.size === 0 ? { type: 'SYNCED' } : undefined);
  const read = async (cluster: string): Promise<void> => {
    try {
      for await (const change of source.read(cluster, selection, { watch, signal, patienceMs, onMissing }))
        await (change.type === 'SYNCED' ? synced(cluster) : send(toItem(change, resource, call)));
    } catch (error) {
      if (watch && error instanceof NotAllowed) return synced(cluster);
      const cause = late.aborted ? `no whole answer within ${patienceMs / 1000} s` : messageOf(error);
      onMissing(isApiError(error) && !late.aborted ? error : unavailable(cluster, cause));
    }
  };
  const answer = async (): Promise<void> => {
    if (watch && unsynced.size === 0) await send({ type: 'SYNCED' });
    await Promise.all([...unsynced].map(read));
    if (watch) return sleep(PROXY.listMs, signal);
    for (const [notAllowed, errors] of Map.groupBy(failures, (error) => error instanceof NotAllowed))
      for (const { message } of errors.slice(0, MISSING_NAMED)) await send({ type: 'MISSING', message, notAllowed });
  };
  answer().then(
    () => lines.end(),
    () => lines.destroy(),
  );
  return lines;
}

/** Rejects with an `ApiError` for what the region or the leaf refuses. */
export async function answerParent(
  sources: MemberSources,
  call: ParentCall,
): Promise<AsyncIterable<Uint8Array | string>> {
  const { request, placementOf, signal } = call;
  const { namespace, name, verb } = request;
  if (verb.case === 'list') return list(sources, call, verb.value);
  if (verb.case !== 'log') throw new ApiError({ code: 403, message: 'a region passes on only lists and logs' });

  const pods = new MemberSource(sources, 'pods');
  const fields = [{ field: 'metadata.name', equal: true, value: name }];
  const selection = { namespace, labels: [], fields, cells: false };
  const options = { watch: false, signal, patienceMs: PROXY.answerMs };
  for (const cluster of namespace ? pods.origins(selection) : []) {
    const found = await Array.fromAsync(pods.read(cluster, selection, options));
    if (!found.some((change) => change.type !== 'SYNCED' && placementOf(rootOf(change.object)))) continue;
    const onLeaf = { namespace, name: splitName(name)?.name, verb };
    return (await sources.calls.ask(cluster, onLeaf, signal, PROXY.answerMs)).body;
  }
  // A pod that is not the parent's is answered for like one that is not there.
  throw new ApiError({ code: 404, reason: 'NotFound', message: 'no such pod' });
}
