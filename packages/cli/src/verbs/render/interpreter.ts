import { RESOURCE_INTERPRETERS, type ResourceInterpreter } from '@skein/common';
import { readCrd, type Interpreters } from '@skein/interpreter';
import { CRDS, groupKindOf, type KubeClient, type KubeObject, type ResourceRef } from '@skein/kube';
import { ifPermitted } from '../../fleet/records.ts';

/**
 * Loads the hub's CRDs and ResourceInterpreters into `interpreters`, as they would be with the user's files applied.
 */
export async function loadInterpreters(
  interpreters: Interpreters,
  client: KubeClient,
  files: readonly KubeObject[],
): Promise<void> {
  const all = async <T extends KubeObject>(type: ResourceRef): Promise<T[]> => [
    ...((await client.list<T>(type).catch(ifPermitted)) ?? []),
    ...(files.filter((object) => groupKindOf(object) === groupKindOf(type)) as T[]),
  ];
  const [crds, definitions] = await Promise.all([all(CRDS), all<ResourceInterpreter>(RESOURCE_INTERPRETERS)]);
  for (const { groupKind, scale } of crds.map(readCrd)) interpreters.setScale(groupKind, scale);
  for (const { metadata, spec } of definitions) interpreters.setDefinition(metadata.name, spec);
}
