// An APIService points its API server at a Service. On the hub nothing runs behind that, so discovery fails there, and
// no namespace can be deleted. The hub therefore moves the fields that name the Service into an annotation, which makes
// its own copy a local one that serves nothing. Members are sent the object as it was written.
import { ANNOTATIONS, groupKindOfKey } from '@skein/common';
import { findCondition, getAt, isRecord, parseJson, stringifyJson, type Condition, type KubeObject } from '@skein/kube';
import type { Entries } from '../../model/records.ts';

export const API_SERVICE = 'apiregistration.k8s.io/APIService';

const BACKEND_FIELDS = ['service', 'caBundle', 'insecureSkipTLSVerify'];

/** A local APIService that takes the place of one which names a Service. */
export interface Replacement {
  object: KubeObject;
  /** The field manager that wrote the original. Its next apply must not meet a conflict. */
  manager: string | undefined;
}

/** Whether the hub's API server has found nothing behind it. */
export function breaksDiscovery(object: KubeObject): boolean {
  const available = findCondition(getAt(object, '/status/conditions') as Condition[] | undefined, 'Available');
  return Boolean(getAt(object, '/spec/service')) && available?.status === 'False' && !object.metadata.deletionTimestamp;
}

export function replacementFor({ apiVersion, kind, metadata, spec }: KubeObject): Replacement {
  const { name, labels, annotations, managedFields } = metadata;
  const isBackend = ([field]: [string, unknown]): string => (BACKEND_FIELDS.includes(field) ? 'backend' : 'others');
  const { backend = [], others = [] } = Object.groupBy(Object.entries(spec as object), isBackend);
  const moved = { [ANNOTATIONS.backend]: JSON.stringify(Object.fromEntries(backend)) };
  return {
    object: {
      apiVersion,
      kind,
      metadata: { name, labels, annotations: { ...annotations, ...moved } },
      spec: Object.fromEntries(others),
    },
    manager: managedFields?.find(({ fieldsV1 }) => getAt(fieldsV1, '/f:spec/f:service'))?.manager,
  };
}

/** A manifest from the parent, as a region stores it. An APIService is local there from the start. */
export function withoutBackend(key: string, json: Uint8Array): Uint8Array {
  if (json.length === 0 || groupKindOfKey(key) !== API_SERVICE) return json;
  const manifest = parseJson<KubeObject>(Buffer.from(json).toString());
  return getAt(manifest, '/spec/service') ? Buffer.from(stringifyJson(replacementFor(manifest).object)) : json;
}

export function storedReplacement(stored: Entries | undefined, key: string): Replacement | undefined {
  const text = stored?.get(key);
  return text === undefined ? undefined : parseJson<Replacement>(text);
}

/** Puts back in `manifest` what was moved out of `original`, unless Helm has written it again since. */
export function reattach(manifest: KubeObject, original: KubeObject): void {
  const { spec } = manifest;
  if (!isRecord(spec) || spec['service']) return;
  try {
    const backend = JSON.parse(original.metadata.annotations?.[ANNOTATIONS.backend] ?? '{}') as Record<string, unknown>;
    for (const field of BACKEND_FIELDS) if (backend[field] !== undefined) spec[field] = backend[field];
  } catch {
    // An annotation that someone has damaged leaves the object as the hub has it.
  }
}
