import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { compareText } from '@skein/common';
import { isRecord, type KubeObject } from '@skein/kube';
import { invalid } from '../shell/exit.ts';
import { parseDocuments, type Located } from './documents.ts';
import { displayName, readText } from './text.ts';

function toObjects({ value, where }: Located<unknown>): Located<KubeObject>[] {
  if (!isRecord(value)) throw invalid(`${where}: expected an object with apiVersion and kind`);
  const { apiVersion, kind, metadata, items } = value;
  if (typeof kind === 'string' && kind.endsWith('List') && (Array.isArray(items) || items === null)) {
    // The items of a typed list, such as a ConfigMapList, may come without their type.
    const type = kind === 'List' ? {} : { apiVersion, kind: kind.slice(0, -'List'.length) };
    return (items ?? []).flatMap((item: unknown, i) =>
      toObjects({ value: isRecord(item) ? { ...type, ...item } : item, where: `${where}: items[${i}]` }),
    );
  }
  if (Array.isArray(items) && metadata === undefined)
    throw invalid(`${where}: this has items, so its kind should be List`);
  const name = isRecord(metadata) ? metadata['name'] : undefined;
  for (const [field, given] of Object.entries({ apiVersion, kind, 'metadata.name': name })) {
    if (given === undefined || given === null || given === '') throw invalid(`${where}: ${field} is missing`);
    if (typeof given !== 'string') throw invalid(`${where}: ${field} must be text: put it in quotes`);
    if (/\p{Cc}/u.test(given)) throw invalid(`${where}: ${field} has a control character: ${JSON.stringify(given)}`);
  }
  return [{ value: value as KubeObject, where }];
}

/** The Kubernetes objects of a YAML or JSON text. A List is replaced by its items. */
export function parseObjects(text: string, name: string): Located<KubeObject>[] {
  return parseDocuments(text, name).flatMap(toObjects);
}

/** Like kubectl, takes a folder's manifests and not those of its subfolders. */
async function filesAt(path: string): Promise<string[]> {
  const names = path === '-' ? undefined : await readdir(path).catch(() => undefined);
  if (!names) return [path];
  const manifests = names.filter((name) => /\.(ya?ml|json)$/i.test(name)).sort(compareText);
  if (manifests.length === 0) throw invalid(`${path} holds no .yaml, .yml or .json file`);
  return manifests.map((name) => join(path, name));
}

/** The objects that `-f` names: files, folders, or `-` for standard input. */
export async function readObjects(paths: readonly string[]): Promise<Located<KubeObject>[]> {
  const objects: Located<KubeObject>[][] = [];
  for (const path of paths) {
    for (const file of await filesAt(path)) objects.push(parseObjects(await readText(file), displayName(file)));
  }
  return objects.flat();
}
