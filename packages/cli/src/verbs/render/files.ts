import { describeObject, listSome, objectKey } from '@skein/common';
import { CRDS, discover, Discovery, getAt, groupKindOf, type KubeObject, type ServedResource } from '@skein/kube';
import pLimit from 'p-limit';
import { readObjects } from '../../files/objects.ts';
import type { Hub } from '../../shell/connection.ts';
import { invalid } from '../../shell/exit.ts';
import { warn } from '../../shell/output.ts';
import { afterApply } from './overlay.ts';

const DRY_RUNS_AT_ONCE = 8;

function typesOf(crd: KubeObject): ServedResource[] {
  const text = (path: string): string => String(getAt(crd, path));
  const versions = getAt(crd, '/spec/versions');
  return (Array.isArray(versions) ? versions : []).map((version) => ({
    apiVersion: `${text('/spec/group')}/${String(getAt(version, '/name'))}`,
    kind: text('/spec/names/kind'),
    plural: text('/spec/names/plural'),
    singular: text('/spec/names/kind').toLowerCase(),
    namespaced: text('/spec/scope') === 'Namespaced',
    verbs: ['list', 'watch', 'create'],
    subresources: [],
    shortNames: [],
  }));
}

/** The objects of the user's files as the hub would hold them, and the types that it would then serve. */
export async function readOverlay(
  { client, namespace }: Hub,
  paths: readonly string[],
): Promise<{ objects: KubeObject[]; discovery: Discovery }> {
  const [written, served] = await Promise.all([readObjects(paths), discover(client)]);
  if (paths.length > 0 && written.length === 0)
    throw invalid(
      `there are no objects in ${paths.map((path) => (path === '-' ? 'standard input' : path)).join(', ')}`,
    );
  const coming = written.flatMap(({ value }) => (groupKindOf(value) === groupKindOf(CRDS) ? typesOf(value) : []));
  const discovery = new Discovery([...served.resources, ...coming], [...served.failed]);

  const results = await pLimit(DRY_RUNS_AT_ONCE).map(written, ({ value, where }) => {
    const type = discovery.find(value);
    if (!type)
      throw invalid(
        `${where}: the hub does not serve ${value.kind} in ${value.apiVersion}: check the spelling, or add its CRD`,
      );
    const metadata = {
      ...value.metadata,
      namespace: type.namespaced ? value.metadata.namespace || namespace : undefined,
    };
    return afterApply(client, type, { value: { ...value, metadata }, where });
  });
  const unchecked = results.filter(({ checked }) => !checked).map(({ object }) => describeObject(objectKey(object)));
  if (unchecked.length > 0)
    warn(`the hub could not try ${listSome(unchecked)}, so no defaults are filled in and nothing is validated`);
  return { objects: results.map(({ object }) => object), discovery };
}
