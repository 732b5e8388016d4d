import { describeObject, objectKey } from '@skein/common';
import {
  groupKindOf,
  isApiError,
  isRecord,
  ownField,
  parseJson,
  resourcePath,
  type KubeClient,
  LAST_APPLIED,
  type KubeObject,
  type ResourceRef,
} from '@skein/kube';
import type { Located } from '../../files/documents.ts';
import { ifPermitted } from '../../fleet/records.ts';
import { invalid } from '../../shell/exit.ts';

const DRY_RUN = { dryRun: 'All', fieldValidation: 'Strict' };

/** A merge patch that sets `next`, and removes what `last` had and `next` has dropped. */
export function withRemovals(last: unknown, next: unknown): unknown {
  if (!isRecord(last) || !isRecord(next)) return next === undefined && last !== undefined ? null : next;
  const keys = new Set([...Object.keys(last), ...Object.keys(next)]);
  return Object.fromEntries([...keys].map((key) => [key, withRemovals(ownField(last, key), ownField(next, key))]));
}

/** Removes the fields that only a server may set, which an exported object carries. */
function asWritten(object: KubeObject): KubeObject {
  const { metadata, status: _status, ...content } = object;
  const { name, namespace, labels, annotations, ownerReferences } = metadata;
  return { ...content, metadata: { name, namespace, labels, annotations, ownerReferences } } as KubeObject;
}

function updated(client: KubeClient, resource: ResourceRef, object: KubeObject, live: KubeObject): Promise<KubeObject> {
  const path = resourcePath(resource, object.metadata);
  const last = live.metadata.annotations?.[LAST_APPLIED];
  const fieldManager = live.metadata.managedFields?.find(
    ({ operation, subresource }) => operation === 'Apply' && !subresource,
  )?.manager;
  if (fieldManager && (!last || fieldManager === 'kubectl')) {
    const query = { ...DRY_RUN, fieldManager, force: true };
    return client.request('PATCH', path, { query, body: object, contentType: 'application/apply-patch+yaml' });
  }
  // Labels and annotations that others added stay, even when the file has none.
  const { labels = {}, annotations = {} } = object.metadata;
  const before = last ? asWritten(parseJson<KubeObject>(last)) : {};
  const body = withRemovals(before, { ...object, metadata: { ...object.metadata, labels, annotations } });
  return client.request('PATCH', path, { query: DRY_RUN, body, contentType: 'application/merge-patch+json' });
}

async function created(client: KubeClient, resource: ResourceRef, object: KubeObject): Promise<KubeObject> {
  const createIn = (namespace: string | undefined): Promise<KubeObject> =>
    client.request('POST', resourcePath(resource, { namespace }), {
      query: DRY_RUN,
      body: { ...object, metadata: { ...object.metadata, namespace } },
    });
  const { namespace } = object.metadata;
  const result = await createIn(namespace).catch((error: unknown) => {
    // The namespace may not exist yet. The dry run then uses `default`, where defaults and validation are the same.
    if (isApiError(error, 404) && error.details.kind === 'namespaces') return createIn('default');
    throw error;
  });
  return { ...result, metadata: { ...result.metadata, namespace } };
}

/** What the API server would do with a Secret's `stringData`. */
function withData({ stringData, ...object }: KubeObject): KubeObject {
  if (!isRecord(stringData)) return object as KubeObject;
  const encoded = Object.entries(stringData).map(([key, value]) => [
    key,
    Buffer.from(String(value)).toString('base64'),
  ]);
  return { ...object, data: { ...(object['data'] as object), ...Object.fromEntries(encoded) } } as KubeObject;
}

/**
 * The object that the hub would hold after `kubectl apply` of a file's, with its defaults. Nothing is written: the API
 * server does a dry run. Where it cannot, for lack of a right or a CRD, the result is the object as written.
 */
export async function afterApply(
  client: KubeClient,
  resource: ResourceRef,
  { value, where }: Located<KubeObject>,
): Promise<{ object: KubeObject; checked: boolean }> {
  const secret = groupKindOf(value) === '/Secret';
  const object = asWritten(value);
  try {
    const live = await client.get(resource, object.metadata).catch(ifPermitted);
    return {
      object: await (live ? updated(client, resource, object, live) : created(client, resource, object)),
      checked: true,
    };
  } catch (error) {
    if (isApiError(error, 403, 404, 409)) return { object: secret ? withData(object) : object, checked: false };
    if (!isApiError(error, 400, 413, 422, 500)) throw error;
    // The server's message may quote the object.
    const cause = secret
      ? 'check its field names and type, and that data is base64 and stringData is text'
      : error.message;
    throw invalid(`${where}: the hub would refuse ${describeObject(objectKey(object))}: ${cause}`);
  }
}
