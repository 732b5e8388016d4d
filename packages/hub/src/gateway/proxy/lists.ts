// Lists and watches that join the hub's own objects with those of a source. The hub's part is asked for first and as the
// caller, with the same verb, path and selectors. So its API server refuses whatever the caller may not have.
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { compareText } from '@skein/common';
import {
  ApiError,
  isApiError,
  lazily,
  messageOf,
  nameKey,
  parseJson,
  refusalOf,
  resourcePath,
  stringifyJson,
  readLines,
} from '@skein/kube';
import type { KubeClient, KubeObject, ResourceRef } from '@skein/kube';
import { LRUCache } from 'lru-cache';
import { Counter } from 'prom-client';
import { PROXY } from '../../model/timing.ts';
import { NotAllowed, unavailable } from './calls.ts';
import { addWarnings, badRequest, isSet, sendJson, toStatus, type Exchange } from './exchange.ts';
import { Format, rowsOf, TABLE, type Listed, type Row } from './formats.ts';
import { Follower, remember, type Known } from './follower.ts';
import { parseFieldTerms, parseLabelTerms } from './selectors.ts';
import type { Selection, Source } from './source.ts';

/** The most JSON in one list, and in all that wait for their next page. */
const MAX_LIST_BYTES = 256 * 1024 * 1024;
/** The most objects whose versions are remembered for watches that may follow lists. */
const MAX_REMEMBERED = 500_000;

const unanswered = lazily(
  () =>
    new Counter({
      name: 'skein_proxy_unanswered_total',
      help: 'Times that a list lacked a cluster that was offline or slow.',
    }),
);

/** A type that the proxy lists itself. */
export interface Collection {
  type: ResourceRef;
  source: Source;
}

/** What a resource version of the proxy's stands for: what the client has been told. */
interface Position {
  /** The path and selectors, since a version is good for no others. */
  scope: string;
  hubVersion: string;
  known: Known;
}

interface Pages {
  scope: string;
  resourceVersion: string;
  elements: string[];
  bytes: number;
}

function expired(what: string): ApiError {
  return new ApiError({ code: 410, reason: 'Expired', message: `the proxy no longer has this ${what}: list again` });
}

function selectionOf({ query }: Exchange, namespace: string, format: Format): Selection {
  const labels = parseLabelTerms(query.get('labelSelector') ?? '');
  return {
    namespace,
    labels,
    fields: parseFieldTerms(query.get('fieldSelector') ?? ''),
    cells: format.as === 'Table',
    metadataOnly: format.isBareTable,
  };
}

function scopeOf({ query }: Exchange, type: ResourceRef, namespace: string): string {
  return JSON.stringify([
    resourcePath(type, { namespace }),
    query.get('labelSelector') ?? '',
    query.get('fieldSelector') ?? '',
  ]);
}

/** `kubectl --request-timeout` gives slow clusters longer. */
function patienceOf({ query }: Exchange): number {
  const [, minutes = 0, seconds = 0] = /^(?:(\d+)m)?(?:(\d+)s)?$/.exec(query.get('timeout') ?? '') ?? [];
  return Math.min(PROXY.resyncMs, Math.max(PROXY.listMs, (Number(minutes) * 60 + Number(seconds) - 1) * 1000));
}

export class Lists {
  readonly #client: KubeClient;
  readonly #positions = new LRUCache<string, Position>({
    maxSize: MAX_REMEMBERED,
    sizeCalculation: ({ known }) => known.values().reduce((sum, { size }) => sum + size, 10),
    ttl: PROXY.rememberMs,
    ttlAutopurge: true,
  });
  readonly #pages = new LRUCache<string, Pages>({
    maxSize: MAX_LIST_BYTES,
    sizeCalculation: ({ bytes }) => bytes,
    ttl: PROXY.rememberMs,
    ttlAutopurge: true,
    updateAgeOnGet: true,
  });
  readonly #columns = new Map<ResourceRef, unknown[]>();

  constructor(client: KubeClient) {
    this.#client = client;
    unanswered();
  }

  /** The form that the caller asks for. A Table has the columns that the hub's API server gives the type. */
  async formatFor(exchange: Exchange, type: ResourceRef): Promise<Format> {
    const format = new Format(exchange, type);
    if (format.as !== 'Table') return format;
    const ask = async (): Promise<unknown[]> => {
      const options = { accept: TABLE, query: { fieldSelector: 'metadata.name=-' } };
      const path = resourcePath(type, { namespace: 'default' });
      return (await this.#client.request<Listed>('GET', path, options)).columnDefinitions ?? [];
    };
    format.columns = this.#columns.get(type) ?? (await ask());
    this.#columns.set(type, format.columns);
    return format;
  }

  async list(exchange: Exchange, { type, source }: Collection, namespace: string): Promise<void> {
    const { query, response } = exchange;
    const next = query.get('continue');
    const format = await this.formatFor(exchange, type);
    const own = parseJson<Listed>(
      await text(await askHub(exchange, type, namespace, format, next ? { limit: '1' } : {})),
    );
    const scope = scopeOf(exchange, type, namespace);
    if (next) {
      const [id = '', offset] = next.split('-');
      const pages = this.#pages.get(id);
      if (pages?.scope !== scope + format.as || !/^\d+$/.test(offset ?? '')) throw expired('list');
      return this.#sendPage(exchange, format, pages, Number(offset));
    }

    const hubRows = rowsOf(own);
    const { rows, known, failures } = await gather(exchange, source, selectionOf(exchange, namespace, format));
    const outages = failures.filter((error) => !(error instanceof NotAllowed));
    unanswered().inc(outages.length);
    // A tool that waits for pods to go would take an empty list for its answer. Nothing waits for Events to go.
    if (rows.length === 0 && outages.length > 0 && type.kind !== 'Event') {
      const message = `no ${type.plural} were found, but not every cluster has answered: ${outages.slice(0, 20).map(messageOf).join('; ')}`;
      throw new ApiError({ code: 503, reason: 'ServiceUnavailable', message });
    }
    addWarnings(
      response,
      failures.map((error) => `${type.plural} are missing: ${messageOf(error)}`),
    );

    const keyed = [...hubRows, ...withoutDoubles(rows, hubRows)].map((row) => ({
      key: nameKey(row.object.metadata),
      row,
    }));
    const elements = keyed
      .sort((a, b) => compareText(a.key, b.key))
      .map(({ row }) => stringifyJson(format.element(row)));
    const resourceVersion = this.#save({ scope, hubVersion: own.metadata.resourceVersion ?? '', known });
    const bytes = elements.reduce((sum, { length }) => sum + length, 1);
    this.#sendPage(exchange, format, { scope: scope + format.as, resourceVersion, elements, bytes }, 0);
  }

  /** Ends when the hub's own watch does, so its timeout and its check of the caller's rights hold for all of it. */
  async watch(exchange: Exchange, { type, source }: Collection, namespace: string): Promise<void> {
    const { query, response, signal } = exchange;
    // A client that is refused a streamed list makes an ordinary one.
    if (isSet(query, 'sendInitialEvents')) throw badRequest('the proxy does not stream lists: list, and then watch');
    const format = await this.formatFor(exchange, type);
    const scope = scopeOf(exchange, type, namespace);
    const from = query.get('resourceVersion') ?? '';
    const position = this.#positions.get(from);
    let hubVersion = position?.hubVersion ?? '';
    const own = await askHub(exchange, type, namespace, format, {
      watch: 'true',
      allowWatchBookmarks: 'true',
      resourceVersion: hubVersion,
      timeoutSeconds: query.get('timeoutSeconds') ?? '0',
    });
    if (from !== '' && from !== '0' && position?.scope !== scope) {
      // Clients list again after an error event. After a refused request, some only repeat that request.
      return sendJson(response, { type: 'ERROR', object: toStatus(expired('resource version')) });
    }

    const send = async (event: object): Promise<void> => {
      signal.throwIfAborted();
      if (!response.write(`${stringifyJson(event)}\n`)) await once(response, 'drain', { signal });
    };
    response.setMaxListeners(0);
    const begun = Promise.withResolvers<void>();
    const follower = new Follower(source, selectionOf(exchange, namespace, format), position?.known, (change, row) =>
      begun.promise.then(() => send({ type: change, object: format.single(row) })),
    );
    try {
      signal.addEventListener('abort', () => follower.stop());
      signal.throwIfAborted();
      const failures = await follower.start();
      addWarnings(
        response,
        failures.map((error) => `${type.plural} are missing: ${messageOf(error)}`),
      );
      response.writeHead(200, { 'Content-Type': 'application/json' }).flushHeaders();
      begun.resolve();
      for await (const line of readLines(own)) {
        const event = parseJson<{ type: string; object: KubeObject & Listed }>(line);
        if (event.type === 'ERROR') return void response.end(`${line}\n`);
        hubVersion = event.object.metadata.resourceVersion ?? hubVersion;
        if (event.type === 'BOOKMARK') continue;
        for (const row of format.as === 'Table' ? rowsOf(event.object) : [{ object: event.object }])
          await send({ type: event.type, object: format.single(row) });
      }
    } finally {
      follower.stop();
    }
    // The client goes on from this version. That of its last object would mean nothing here, and make it list again.
    if (isSet(query, 'allowWatchBookmarks') && format.as !== 'Table') {
      const metadata = { name: '', resourceVersion: this.#save({ scope, hubVersion, known: follower.known }) };
      await send({ type: 'BOOKMARK', object: format.single({ object: { apiVersion: '', kind: '', metadata } }) });
    }
    response.end();
  }

  /** Clients expect digits. These are far above any version of etcd's, so an object's own is never taken for one. */
  #save(position: Position): string {
    const version = String(2 ** 52 + randomInt(2 ** 47));
    this.#positions.set(version, position);
    return version;
  }

  #sendPage({ query, response }: Exchange, format: Format, pages: Pages, offset: number): void {
    const { resourceVersion, elements } = pages;
    const limit = Number(query.get('limit'));
    const end = limit >= 1 ? offset + Math.floor(limit) : elements.length;
    const more = end < elements.length && {
      continue: `${resourceVersion}-${end}`,
      remainingItemCount: elements.length - end,
    };
    if (more) this.#pages.set(resourceVersion, pages);
    else this.#pages.delete(resourceVersion);
    const body = format.list({ resourceVersion, ...more }, elements.slice(offset, end));
    response.writeHead(200, { 'Content-Type': 'application/json' }).end(body);
  }
}

/** The hub's own objects, as the caller. */
async function askHub(
  { caller, query, signal }: Exchange,
  type: ResourceRef,
  namespace: string,
  format: Format,
  more: Record<string, string>,
): Promise<IncomingMessage> {
  const [labelSelector, fieldSelector] = [query.get('labelSelector') ?? '', query.get('fieldSelector') ?? ''];
  const search = new URLSearchParams({ labelSelector, fieldSelector, includeObject: 'Object', ...more });
  const response = await caller.send({
    method: 'GET',
    path: `${resourcePath(type, { namespace })}?${search.toString()}`,
    headers: { accept: format.as === 'Table' ? TABLE : 'application/json' },
    silenceMs: PROXY.silenceMs,
    signal,
  });
  if (response.statusCode !== 200) throw await refusalOf(response);
  return response;
}

/** Asks every origin at once. One that fails or is late adds nothing but its failure. */
async function gather(
  exchange: Exchange,
  source: Source,
  selection: Selection,
): Promise<{ rows: Row[]; known: Known; failures: unknown[] }> {
  const patienceMs = patienceOf(exchange);
  const late = AbortSignal.timeout(patienceMs);
  const known: Known = new Map();
  const failures: unknown[] = [];
  const onMissing = (error: ApiError): void => void failures.push(error);
  let bytes = 0;
  const read = async (origin: string): Promise<Row[]> => {
    const [rows, versions] = [[] as Row[], new Map()];
    const options = { watch: false, signal: AbortSignal.any([exchange.signal, late]), patienceMs, onMissing };
    try {
      for await (const change of source.read(origin, selection, options)) {
        if (change.type === 'SYNCED') continue;
        if ((bytes += change.bytes ?? 0) > MAX_LIST_BYTES) break;
        rows.push(change);
        remember(versions, change);
      }
    } catch (error) {
      const cause = late.aborted ? `no whole answer within ${patienceMs / 1000} s` : messageOf(error);
      failures.push(isApiError(error) && !late.aborted ? error : unavailable(origin, cause));
      return [];
    }
    known.set(origin, versions);
    return rows;
  };
  const rows = (await Promise.all(source.origins(selection).map(read))).flat();
  if (bytes > MAX_LIST_BYTES)
    throw badRequest(
      `this list is over the limit of ${MAX_LIST_BYTES / 2 ** 20} MiB: name a namespace, or use a selector`,
    );
  return { rows, known, failures: failures.sort((a, b) => compareText(messageOf(a), messageOf(b))) };
}

/** Where the hub's own cluster runs a Deployment too, that has real ReplicaSets, and gets no others. */
function withoutDoubles(rows: Row[], hubRows: Row[]): Row[] {
  const ownerOf = ({ object }: Row): string | undefined => object.metadata.ownerReferences?.[0]?.uid;
  const owners = new Set(hubRows.flatMap((row) => ownerOf(row) ?? []));
  return owners.size === 0 ? rows : rows.filter((row) => !owners.has(ownerOf(row) ?? ''));
}
