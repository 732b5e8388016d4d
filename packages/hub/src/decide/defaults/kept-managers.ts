import { parseJson, stringifyJson, type KubeObject, type ManagedFieldsEntry } from '@skein/kube';

const kept = new WeakMap<KubeObject, string>();

/** Notes an object's `managedFields` before a cache abridges them. As text they take a fraction of the memory. */
export function keepManagers(object: KubeObject): void {
  const entries = object.metadata.managedFields?.filter(({ subresource }) => subresource !== 'status');
  if (entries) kept.set(object, stringifyJson(entries));
}

export function keptManagers(object: KubeObject): ManagedFieldsEntry[] | undefined {
  const text = kept.get(object);
  return text === undefined ? undefined : parseJson<ManagedFieldsEntry[]>(text);
}
