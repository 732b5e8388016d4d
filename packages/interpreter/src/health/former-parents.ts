// A Gateway's controller may never remove the entry of a parent that a route has left.
import { getAt, type KubeObject } from '@skein/kube';
import { fieldsOf, recordsOf, withValueAt, type Fields } from '../model/fields.ts';
import { isCurrent } from './general-conditions.ts';
import { conditionsIn } from './status-parts.ts';

function parentKey(route: KubeObject, parentRef: unknown): string {
  const { kind = 'Gateway', namespace = route.metadata.namespace, name, sectionName, port } = fieldsOf(parentRef);
  return JSON.stringify([kind, namespace, name, sectionName, port]);
}

/**
 * Empties each entry of `status.parents` that describes earlier content, and whose parent the spec no longer names. The
 * other entries keep their places, by which `why` points at them.
 */
export function withoutFormerParents(route: KubeObject): KubeObject {
  const named = new Set(recordsOf(getAt(route, '/spec/parentRefs')).map((each) => parentKey(route, each)));
  const isFormer = (parent: Fields): boolean =>
    parent['parentRef'] !== undefined &&
    !named.has(parentKey(route, parent['parentRef'])) &&
    !conditionsIn({ field: '', fields: parent }).some((condition) => isCurrent(route, condition));
  const parents = recordsOf(getAt(route, '/status/parents'));
  if (!parents.some(isFormer)) return route;
  const kept = parents.every(isFormer) ? [] : parents.map((parent) => (isFormer(parent) ? {} : parent));
  return withValueAt(route, '/status/parents', kept);
}
