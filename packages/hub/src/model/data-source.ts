import { groupKindOfKey, parseObjectKey } from '@skein/common';
import type { KubeObject } from '@skein/kube';

/** The key of the object that `dataFrom.name` means for the object with `key`. */
export function dataSourceKey(key: string, name: string): string {
  return `${groupKindOfKey(key)}/${parseObjectKey(key).namespace ?? ''}/${name}`;
}

/** A Secret or ConfigMap with all the data of `source`, and none of its own. */
export function withDataOf(object: KubeObject, source: KubeObject): KubeObject {
  const { data: _data, binaryData: _binaryData, ...rest } = object;
  const fields = ['data', 'binaryData'].filter((field) => source[field] !== undefined);
  return { ...rest, ...Object.fromEntries(fields.map((field) => [field, source[field]])) } as KubeObject;
}
