import { PassThrough } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { MEMBER_RESOURCES, parseObjectKey } from '@skein/common';
import type { MemberItem, MemberResource, PodRequest_List } from '@skein/common';
import { ApiError, isApiError, parseJson, resourcePath, stringifyJson, readLines, sleep } from '@skein/kube';
import type { ApiStatus, KubeObject, Query, RequestOptions } from '@skein/kube';
import { Ancestry, type AncestrySources, type Reference } from './ancestry.ts';

const TABLE = 'application/json;as=Table;g=meta.k8s.io;v=v1';
const PAGE_SIZE = 250;
/** The hub then asks again, which also drops the pods that no longer descend from anything placed. */
const WATCH_SECONDS = 300;
const NOTHING_TO_WATCH_MS = 5000;

type Item = Extract<MemberItem, { object: KubeObject }>;
type Row = Pick<Item, 'object' | 'cells'>;

interface Page {
  metadata: { resourceVersion?: string; continue?: string };
  items?: KubeObject[] | null;
  rows?: Row[] | null;
}

/** The pods or Events that a list may show, as lines of JSON. */
export class Lister {
  readonly #sources: AncestrySources;
  readonly #request: PodRequest_List;
  readonly #resource: MemberResource;
  readonly #signal: AbortSignal;
  readonly #ancestry: Ancestry;
  readonly #namespace: string;
  /** The UIDs that have been sent. Their deletion must be sent too, even after the placed object has gone. */
  readonly #shown = new Set<string | undefined>();

  constructor(sources: AncestrySources, namespace: string, request: PodRequest_List, signal: AbortSignal) {
    const resource = MEMBER_RESOURCES.get(request.resource);
    if (!resource) throw new ApiError({ code: 400, message: 'the agent lists only pods and Events' });
    this.#sources = sources;
    this.#request = request;
    this.#resource = resource;
    this.#signal = signal;
    this.#ancestry = new Ancestry(sources, signal);
    this.#namespace = namespace;
  }

  /** Resolves once the member has accepted the list, so that a refusal is the answer and not the end of one. */
  async open(): Promise<AsyncIterable<string>> {
    return this.#lines(await this.#firstPages());
  }

  /** By namespace. An agent whose rights are narrowed to some namespaces cannot list them all at once. */
  async #firstPages(): Promise<Map<string, Page>> {
    try {
      return new Map([[this.#namespace, await this.#page(this.#namespace)]]);
    } catch (error) {
      if (this.#namespace || !isApiError(error, 403)) throw error;
      const written = this.#sources.inventory.entries.values().filter(({ record }) => record?.uid);
      const pages = new Map<string, Page>();
      for (const { namespace } of written.map(({ key }) => parseObjectKey(key)).toArray())
        if (namespace && !pages.has(namespace)) pages.set(namespace, await this.#page(namespace));
      return pages;
    }
  }

  async *#lines(firstPages: Map<string, Page>): AsyncGenerator<string> {
    for (const [namespace, first] of firstPages) {
      for (let page: Page | undefined = first; page;) {
        const lines = await Promise.all(rowsOf(page).map((row) => this.#line({ type: 'ADDED', ...row })));
        yield lines.join('');
        const next: string | undefined = page.metadata.continue;
        page = next ? await this.#page(namespace, next) : undefined;
      }
    }
    if (!this.#request.watch) return;
    yield `${stringifyJson({ type: 'SYNCED' })}\n`;
    // The first watch to end ends them all.
    const merged = new PassThrough({ encoding: 'utf8' }).setMaxListeners(0);
    for (const [namespace, { metadata }] of firstPages)
      pipeline(this.#changes(namespace, metadata.resourceVersion), merged).catch(() => {});
    if (firstPages.size > 0) yield* merged as AsyncIterable<string>;
    else await sleep(NOTHING_TO_WATCH_MS, this.#signal);
  }

  async *#changes(namespace: string, resourceVersion: string | undefined): AsyncGenerator<string> {
    const response = await this.#sources.client.open('GET', resourcePath(this.#resource, { namespace }), {
      ...this.#options({ watch: true, resourceVersion, timeoutSeconds: WATCH_SECONDS }),
      silenceMs: WATCH_SECONDS * 1500,
    });
    for await (const line of readLines(response)) {
      const event = parseJson<Pick<Item, 'type' | 'object'> | { type: 'ERROR'; object: ApiStatus }>(line);
      if (event.type === 'ERROR') throw new ApiError(event.object);
      for (const row of this.#request.cells ? rowsOf(event.object) : [{ object: event.object }])
        yield await this.#line({ type: event.type, ...row });
    }
  }

  #page(namespace: string, next?: string): Promise<Page> {
    const path = resourcePath(this.#resource, { namespace });
    return this.#sources.client.request<Page>('GET', path, this.#options({ limit: PAGE_SIZE, continue: next }));
  }

  #options(query: Query): RequestOptions {
    const { labelSelector, fieldSelector, cells, metadataOnly } = this.#request;
    const included = metadataOnly && !this.#resource.event ? 'Metadata' : 'Object';
    return {
      query: { labelSelector, fieldSelector, includeObject: cells ? included : undefined, ...query },
      accept: cells ? TABLE : 'application/json',
      signal: this.#signal,
    };
  }

  /** Empty for an item that has nothing to do with what is placed. */
  async #line(item: Item): Promise<string> {
    const { object } = item;
    const { uid } = object.metadata;
    const { event } = this.#resource;
    const about = event && { apiVersion: 'v1', ...(object[event.subject] as object) };
    const subject = about as (Reference & { namespace?: string }) | undefined;
    const root = await (subject ? this.#ancestry.rootOf(subject, subject.namespace) : this.#ancestry.rootOfPod(object));
    if (!root && !this.#shown.has(uid)) return '';
    if (item.type === 'DELETED') this.#shown.delete(uid);
    else this.#shown.add(uid);
    delete object.metadata.managedFields;
    const placed = subject && this.#ancestry.placed(subject, subject.namespace) !== undefined;
    return `${stringifyJson({ ...item, root: root?.key, placement: root?.record?.placement, placed })}\n`;
  }
}

function rowsOf({ rows, items }: Pick<Page, 'metadata' | 'rows' | 'items'>): Row[] {
  return rows?.map(({ object, cells }) => ({ object, cells })) ?? items?.map((object) => ({ object })) ?? [];
}
