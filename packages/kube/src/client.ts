import type { IncomingMessage } from 'node:http';
import { toApplyBody } from './apply-body.ts';
import { loadEndpoint, type Credentials, type Endpoint } from './credentials.ts';
import { ApiError, ignoreCodes, type ApiStatus } from './errors.ts';
import { isRecord, parseJson, stringifyJson } from './json.ts';
import type { KubeconfigOptions } from './kubeconfig.ts';
import { ListReader } from './list-reader.ts';
import { restRequests } from './metrics.ts';
import type { KubeObject, ObjectName, ResourceRef } from './object.ts';
import { sleep } from './timing.ts';
import { Transport, type HttpRequest } from './transport.ts';

const REQUEST_SILENCE_MS = 35_000;
const THROTTLE_RETRIES = 5;
const PAGE_SIZE = 250;

const PATCH_TYPES = {
  merge: 'application/merge-patch+json',
  json: 'application/json-patch+json',
  strategic: 'application/strategic-merge-patch+json',
  apply: 'application/apply-patch+yaml',
} as const;

export type Query = Record<string, string | number | boolean | undefined>;

export interface RequestOptions {
  query?: Query;
  /** A string is sent as it is; anything else as JSON. */
  body?: unknown;
  contentType?: string;
  accept?: string;
  /** How long the connection may be silent. Default 35 s. */
  silenceMs?: number;
  signal?: AbortSignal | undefined;
}

export interface WriteOptions {
  subresource?: string | undefined;
  /** Default: the client's. */
  fieldManager?: string;
  dryRun?: boolean;
  /** For an apply: take fields that other managers own. */
  force?: boolean;
  silenceMs?: number;
}

export interface DeleteOptions {
  preconditions?: { uid?: string | undefined; resourceVersion?: string | undefined };
  /** Default `Background`. */
  propagationPolicy?: 'Background' | 'Foreground' | 'Orphan';
}

export interface ListOptions {
  /** Default: all namespaces. */
  namespace?: string | undefined;
  labelSelector?: string | undefined;
  fieldSelector?: string | undefined;
  /** Ask for metadata alone, which is far smaller for types such as CRDs. */
  metadataOnly?: boolean;
  /** Let the API server answer from its cache, which costs it far less and may be behind by any amount. */
  mayBeStale?: boolean;
  signal?: AbortSignal | undefined;
}

export interface Page<T> {
  items: T[];
  /** The list's resource version. It is set on the last page. */
  resourceVersion: string;
}

export function resourcePath(resource: ResourceRef, at: Partial<ObjectName> = {}, subresource?: string): string {
  let path = `/${resource.apiVersion.includes('/') ? 'apis' : 'api'}/${resource.apiVersion}`;
  if (resource.namespaced && at.namespace) path += `/namespaces/${encodeURIComponent(at.namespace)}`;
  path += `/${resource.plural}`;
  // Without its name the path is that of the collection, where a DELETE removes everything.
  if (at.name === '') throw new Error(`a request for one ${resource.kind} has an empty name`);
  if (at.name !== undefined) path += `/${encodeURIComponent(at.name)}`;
  return subresource ? `${path}/${subresource}` : path;
}

function queryString(query: Query = {}): string {
  const pairs = Object.entries(query).filter(([, value]) => value !== undefined);
  return pairs.map(([key, value], i) => `${i ? '&' : '?'}${key}=${encodeURIComponent(String(value))}`).join('');
}

function readText(response: IncomingMessage): Promise<string> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    response.on('data', (chunk: Buffer) => chunks.push(chunk));
    response.on('end', () => resolve(Buffer.concat(chunks).toString()));
    response.on('error', reject);
  });
}

function toApiError(code: number, text: string): ApiError {
  try {
    const status = parseJson<unknown>(text);
    if (isRecord(status) && status['kind'] === 'Status') return new ApiError({ ...(status as ApiStatus), code });
  } catch {
    // Proxies and unknown paths answer in plain text.
  }
  return new ApiError({ code, message: `the API server answered ${code}: ${text.trim().slice(0, 200)}` });
}

/** The error that an answer other than success stands for. */
export async function refusalOf(response: IncomingMessage): Promise<ApiError> {
  return toApiError(response.statusCode ?? 0, await readText(response));
}

/** Kubernetes over plain JSON: no field is dropped and no integer is rounded. */
export class KubeClient {
  readonly server: string;
  /** The namespace of the kubeconfig's context. */
  readonly namespace: string;
  readonly fieldManager: string;
  readonly #endpoint: Endpoint;
  #transport: Transport;
  #impersonated: string | undefined;

  constructor(endpoint: Endpoint, fieldManager: string) {
    this.server = endpoint.server;
    this.namespace = endpoint.namespace;
    this.fieldManager = fieldManager;
    this.#endpoint = endpoint;
    this.#transport = new Transport(endpoint);
  }

  /** `fieldManager` is also the user agent. */
  static async connect(options: KubeconfigOptions & { fieldManager: string }): Promise<KubeClient> {
    return new KubeClient(await loadEndpoint(options), options.fieldManager);
  }

  /** A client that impersonates this user, on the same connections. Closing either closes both. */
  as(user: string): KubeClient {
    const other = new KubeClient(this.#endpoint, this.fieldManager);
    other.#transport = this.#transport;
    other.#impersonated = user;
    return other;
  }

  /** A client with the same credentials for another server, which it trusts by this CA and name. */
  at(server: string, trust: Pick<Credentials['tls'], 'ca' | 'servername'>): KubeClient {
    const credentials: Endpoint['credentials'] = async (refused) => {
      const own = await this.#endpoint.credentials(refused);
      return { ...own, tls: { cert: own.tls.cert, key: own.tls.key, ...trust } };
    };
    return new KubeClient({ ...this.#endpoint, server, credentials }, this.fieldManager);
  }

  /** Sends a request once, and resolves with the unread answer, whatever its code. */
  send(request: HttpRequest): Promise<IncomingMessage> {
    const headers: HttpRequest['headers'] = { 'User-Agent': this.fieldManager, ...request.headers };
    if (this.#impersonated !== undefined) headers['Impersonate-User'] = this.#impersonated;
    return this.#transport.send({ ...request, headers });
  }

  /** Starts a request and returns the unread answer. Waits out a 429, and tries fresh credentials after a 401. */
  async open(method: string, path: string, options: RequestOptions = {}): Promise<IncomingMessage> {
    const headers: Record<string, string> = {
      Accept: options.accept ?? 'application/json',
    };
    const body =
      options.body === undefined || typeof options.body === 'string' ? options.body : stringifyJson(options.body);
    if (body !== undefined) headers['Content-Type'] = options.contentType ?? 'application/json';
    const { signal, silenceMs = REQUEST_SILENCE_MS } = options;
    for (let attempt = 0; ; attempt++) {
      await this.mayTry(method);
      const response = await this.send({
        method,
        path: path + queryString(options.query),
        headers,
        body,
        silenceMs,
        signal,
      });
      const code = response.statusCode ?? 0;
      restRequests().inc({ method, code });
      if (code >= 200 && code < 300) return response;
      const error = await refusalOf(response);
      if (code === 401 && attempt === 0) continue;
      if (code !== 429 || attempt >= THROTTLE_RETRIES) throw error;
      await sleep(Math.min(Number(response.headers['retry-after']) || 1, 10) * 1000, signal);
    }
  }

  async text(method: string, path: string, options?: RequestOptions): Promise<string> {
    return readText(await this.open(method, path, options));
  }

  async request<T>(method: string, path: string, options?: RequestOptions): Promise<T> {
    return parseJson<T>(await this.text(method, path, options));
  }

  /** `undefined` when the object, or its type, is not there. */
  get<T extends KubeObject = KubeObject>(resource: ResourceRef, at: ObjectName): Promise<T | undefined> {
    return this.request<T>('GET', resourcePath(resource, at)).catch(ignoreCodes(404));
  }

  /** One consistent list, a page at a time. */
  async *pages<T extends KubeObject = KubeObject>(
    resource: ResourceRef,
    options: ListOptions = {},
  ): AsyncGenerator<Page<T>> {
    const { namespace, labelSelector, fieldSelector, signal } = options;
    const as = options.metadataOnly ? ';as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json' : '';
    // The cache answers in one piece. Pages from it would fail whenever etcd was compacted after the type's last write.
    const start = options.mayBeStale ? { resourceVersion: 0 } : {};
    // Items of built-in types come without their type.
    const type = { apiVersion: resource.apiVersion, kind: resource.kind };
    let next: string | undefined;
    do {
      const response = await this.open('GET', resourcePath(resource, { namespace }), {
        query: { labelSelector, fieldSelector, limit: PAGE_SIZE, ...(next ? { continue: next } : start) },
        accept: `application/json${as}`,
        signal,
      });
      const reader = new ListReader<T>();
      let items: T[] = [];
      for await (const chunk of response) {
        for (const item of reader.push(chunk as Buffer)) items.push(Object.assign(item, type));
        if (items.length <= PAGE_SIZE) continue;
        yield { items, resourceVersion: '' };
        items = [];
      }
      const metadata = reader.end();
      yield { items, resourceVersion: metadata.resourceVersion ?? '' };
      next = metadata.continue || undefined;
    } while (next);
  }

  async list<T extends KubeObject = KubeObject>(resource: ResourceRef, options?: ListOptions): Promise<T[]> {
    const items: T[] = [];
    for await (const page of this.pages<T>(resource, options)) for (const item of page.items) items.push(item);
    return items;
  }

  create<T extends KubeObject>(resource: ResourceRef, object: T, options?: WriteOptions): Promise<T> {
    const path = resourcePath(resource, { namespace: object.metadata.namespace });
    return this.#write('POST', path, object, undefined, options);
  }

  /** Guarded by the object's `resourceVersion`, when it has one. */
  update<T extends KubeObject>(resource: ResourceRef, object: T, options?: WriteOptions): Promise<T> {
    return this.#write(
      'PUT',
      resourcePath(resource, object.metadata, options?.subresource),
      object,
      undefined,
      options,
    );
  }

  patch<T extends KubeObject = KubeObject>(
    resource: ResourceRef,
    at: ObjectName,
    type: keyof typeof PATCH_TYPES,
    patch: unknown,
    options?: WriteOptions,
  ): Promise<T> {
    const body = type === 'apply' && typeof patch !== 'string' ? toApplyBody(patch) : patch;
    return this.#write('PATCH', resourcePath(resource, at, options?.subresource), body, PATCH_TYPES[type], options);
  }

  /** Server-side apply. */
  apply<T extends KubeObject>(resource: ResourceRef, object: T, options?: WriteOptions): Promise<T> {
    return this.patch(resource, object.metadata, 'apply', object, options);
  }

  /** False when the object was not there. A failed precondition is a 409. */
  async delete(resource: ResourceRef, at: ObjectName, options: DeleteOptions = {}): Promise<boolean> {
    return (await this.requestDeletion(resource, at, options)) !== 'absent';
  }

  /** As `delete`. `terminating` means that a finalizer or a grace period may still hold the object. */
  async requestDeletion(
    resource: ResourceRef,
    at: ObjectName,
    options: DeleteOptions = {},
  ): Promise<'absent' | 'deleted' | 'terminating'> {
    const body = { apiVersion: 'v1', kind: 'DeleteOptions', propagationPolicy: 'Background', ...options };
    const answer = await this.request<Partial<KubeObject>>('DELETE', resourcePath(resource, at), { body }).catch(
      ignoreCodes(404),
    );
    if (!answer) return 'absent';
    return answer.metadata?.deletionTimestamp ? 'terminating' : 'deleted';
  }

  close(): void {
    this.#transport.close();
  }

  /** Awaited before each try of each request. A subclass can hold a request back here, or refuse it. */
  protected async mayTry(_method: string): Promise<void> {}

  #write<T>(method: string, path: string, body: unknown, contentType?: string, options: WriteOptions = {}): Promise<T> {
    const { fieldManager = this.fieldManager, force, dryRun, silenceMs } = options;
    const query = { fieldManager, force, dryRun: dryRun ? 'All' : undefined };
    return this.request<T>(method, path, { query, body, contentType, silenceMs });
  }
}
