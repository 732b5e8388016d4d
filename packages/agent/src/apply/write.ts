import {
  cloneJson,
  ignoreCodes,
  isApiError,
  isRecord,
  NAMESPACES,
  ownField,
  setOwnField,
  stringifyJson,
} from '@skein/kube';
import type { KubeClient, KubeObject, ResourceRef } from '@skein/kube';
import { removeFields } from '../fields/field-set.ts';
import { ownEntries } from '../fields/owned.ts';

/** The field manager for labels and annotations that are in no manifest, so that they never count as applied fields. */
export const MARKING_MANAGER = 'skein-marks';

/** Server-side apply refuses these, although create and update take them. */
const CANNOT_APPLY = /duplicate entries for key|error decoding YAML/;
/** From about this size the API server may drop `managedFields`, and apply can then remove nothing. */
const UNTRACKED_BYTES = 256 * 1024;

export interface Target {
  client: KubeClient;
  resource: ResourceRef;
  hub: string;
}

/** Whether a write failed because the object was changed, replaced or deleted since it was read. */
export function isStale(error: unknown): boolean {
  if (isApiError(error, 422)) return error.details.causes?.some(({ field }) => field === 'metadata.uid') ?? false;
  return isApiError(error, 409);
}

export function isMissingNamespace(error: unknown): boolean {
  return isApiError(error, 404) && error.details.kind === 'namespaces';
}

function cannotApply(error: unknown): boolean {
  return isApiError(error, 400, 500) && CANNOT_APPLY.test(error.message);
}

function apply({ client, resource }: Target, object: KubeObject, guard: object, dryRun: boolean): Promise<KubeObject> {
  return client.apply(resource, { ...object, metadata: { ...object.metadata, ...guard } }, { force: true, dryRun });
}

/** Creates the object, and fails with 409 if there is one. */
export async function createOnly(target: Target, object: KubeObject, dryRun: boolean = false): Promise<KubeObject> {
  // An apply ignores the resource version when it creates, and no existing object has this one.
  return apply(target, object, { resourceVersion: '1' }, dryRun).catch((error: unknown) => {
    const picky = isApiError(error, 400, 500) && /resourceVersion should not be set/.test(error.message);
    if (!cannotApply(error) && !picky) throw error;
    return target.client.create(target.resource, object, { dryRun });
  });
}

const creatingNamespaces = new WeakMap<KubeClient, Map<string, Promise<unknown>>>();

/** Like {@link createOnly}, and creates a missing namespace as `namespaceOf` gives it. */
export async function createInNamespace(
  target: Target,
  object: KubeObject,
  namespaceOf: (name: string) => KubeObject,
): Promise<KubeObject> {
  const { client } = target;
  const name = object.metadata.namespace;
  return createOnly(target, object).catch(async (error: unknown) => {
    if (name === undefined || !isMissingNamespace(error)) throw error;
    const running = creatingNamespaces.get(client) ?? new Map<string, Promise<unknown>>();
    creatingNamespaces.set(client, running);
    const creating =
      running.get(name) ??
      client
        .create(NAMESPACES, namespaceOf(name), { fieldManager: MARKING_MANAGER })
        .catch(ignoreCodes(409))
        .finally(() => running.delete(name));
    running.set(name, creating);
    await creating;
    return createOnly(target, object);
  });
}

function overlay(base: Record<string, unknown>, top: Record<string, unknown>): void {
  for (const [key, value] of Object.entries(top)) {
    const below = ownField(base, key);
    if (isRecord(below) && isRecord(value)) overlay(below, value);
    else setOwnField(base, key, value);
  }
}

/** What an apply would make of the live object, except that lists are replaced whole. */
export function merged(live: KubeObject, object: KubeObject): KubeObject {
  const entries = ownEntries(live);
  const { apiVersion, kind, metadata, status } = live;
  const result: KubeObject = cloneJson(live.metadata.managedFields ? live : { apiVersion, kind, metadata, status });
  for (const { fieldsV1 = {} } of entries) removeFields(result, fieldsV1);
  overlay(result, object);
  return result;
}

export interface Existing {
  uid: string;
  /** The whole object, when the write depends on its values. It then fails if the object has changed since. */
  object?: KubeObject | undefined;
}

/** Writes over an existing object, and never over another of the same name. */
export async function overwrite(
  target: Target,
  object: KubeObject,
  { uid, object: live }: Existing,
  dryRun: boolean = false,
): Promise<KubeObject> {
  const { client, resource } = target;
  const update = (base: KubeObject): Promise<KubeObject> => {
    const next = merged(base, object);
    next.metadata.uid = uid;
    return client.update(resource, next, { dryRun });
  };
  // An apply cannot remove fields that the agent wrote by update, so an object that was once updated is always updated.
  if (live && ownEntries(live).some(({ operation }) => operation === 'Update')) return update(live);
  if (live && !live.metadata.managedFields && Buffer.byteLength(stringifyJson(live)) > UNTRACKED_BYTES)
    return update(live);
  const guard = { uid, resourceVersion: live?.metadata.resourceVersion };
  return apply(target, object, guard, dryRun).catch(async (error: unknown) => {
    const base = cannotApply(error) ? (live ?? (await client.get(resource, object.metadata))) : undefined;
    if (!base) throw error;
    return update(base);
  });
}
