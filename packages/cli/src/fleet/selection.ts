import { objectKey, type Placement } from '@skein/common';
import { bringsContentsOf, selects, withheldBy } from '@skein/hub';
import { NAMESPACES, type KubeObject } from '@skein/kube';
import type { Reader } from './reader.ts';
import { ifPermitted } from './records.ts';

/**
 * The placements whose `resources` select the object, by the hub's own rule. Placement as a dependency is not included.
 */
export async function placementsSelecting(
  reader: Reader,
  placements: readonly Placement[],
  object: KubeObject,
): Promise<Placement[]> {
  const name = object.metadata.namespace;
  const namespace =
    name && placements.some(({ metadata }) => !metadata.namespace)
      ? await reader.get(NAMESPACES, { name }).catch(ifPermitted)
      : undefined;
  return placements.filter((placement) => {
    const whole = namespace && bringsContentsOf(placement, namespace) ? [namespace.metadata.name] : [];
    return selects(placement, object, new Set(whole)) && withheldBy(placement, objectKey(object)) === undefined;
  });
}
