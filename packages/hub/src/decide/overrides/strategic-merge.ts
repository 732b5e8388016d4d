import { groupOf, isRecord, ownField, setOwnField, type KubeObject } from '@skein/kube';

/** The groups whose kinds have lists that merge. As in kustomize, every list of a custom resource is replaced. */
const MERGING_GROUPS = new Set(['', 'apps', 'batch', 'admissionregistration.k8s.io']);

/** By field name, or by `parent.field` where the name alone is ambiguous. */
const MERGE_KEYS = new Map(
  Object.entries({
    containers: 'name',
    initContainers: 'name',
    env: 'name',
    volumes: 'name',
    imagePullSecrets: 'name',
    resourceClaims: 'name',
    schedulingGates: 'name',
    secrets: 'name',
    webhooks: 'name',
    matchConditions: 'name',
    variables: 'name',
    volumeMounts: 'mountPath',
    volumeDevices: 'devicePath',
    hostAliases: 'ip',
    topologySpreadConstraints: 'topologyKey',
    'containers.ports': 'containerPort',
    'initContainers.ports': 'containerPort',
    'spec.ports': 'port',
  }),
);

interface Place {
  listsMerge: boolean;
  parent: string;
  field: string;
}

function directiveOf(patch: unknown): unknown {
  const directive = isRecord(patch) ? patch['$patch'] : undefined;
  if (directive === undefined || directive === 'delete' || directive === 'replace' || directive === 'merge')
    return directive;
  throw new Error('$patch must be delete, replace or merge');
}

function mergeList(current: unknown, patch: unknown[], place: Place): unknown[] {
  const key = place.listsMerge
    ? (MERGE_KEYS.get(`${place.parent}.${place.field}`) ?? MERGE_KEYS.get(place.field))
    : undefined;
  const items = patch.filter((item) => !(directiveOf(item) === 'replace' && Object.keys(item as object).length === 1));
  if (key === undefined || items.length < patch.length) {
    if (items.some((item) => directiveOf(item) === 'delete'))
      throw new Error(`the list ${place.field} has no merge key, so $patch: delete cannot find an item`);
    return items;
  }
  const merged: unknown[] = Array.isArray(current) ? [...current] : [];
  const positions = Map.groupBy(merged.keys(), (at) => {
    const item = merged[at];
    return isRecord(item) ? item[key] : undefined;
  });
  for (const item of items) {
    if (!isRecord(item) || item[key] === undefined) throw new Error(`each item of ${place.field} needs its ${key}`);
    // TCP and UDP may share a port number.
    const same = (other: unknown): boolean =>
      isRecord(other) &&
      other[key] === item[key] &&
      (item['protocol'] ?? other['protocol']) === (other['protocol'] ?? item['protocol']);
    const alike = positions.get(item[key]) ?? [];
    const at = alike.find((each) => same(merged[each])) ?? merged.length;
    const result = merge(merged[at], item, place);
    if (at === merged.length && result === undefined) continue;
    if (at === merged.length) positions.set(item[key], [...alike, at]);
    // A deleted item leaves a gap, so that the positions of the others hold.
    merged[at] = result;
  }
  return merged.filter((item) => item !== undefined);
}

/** `undefined` removes the field. */
function merge(current: unknown, patch: unknown, place: Place): unknown {
  if (Array.isArray(patch)) return mergeList(current, patch, place);
  if (!isRecord(patch)) return patch ?? undefined;
  const directive = directiveOf(patch);
  if (directive === 'delete') return undefined;
  const result = isRecord(current) && directive !== 'replace' ? { ...current } : {};
  for (const [field, value] of Object.entries(patch)) {
    if (field === '$patch') continue;
    if (/^\$(retainKeys|setElementOrder|deleteFromPrimitiveList)/.test(field))
      throw new Error(`${field} is not supported; use jsonPatch`);
    const merged = merge(ownField(result, field), value, { ...place, parent: place.field, field });
    if (merged === undefined) Reflect.deleteProperty(result, field);
    else setOwnField(result, field, merged);
  }
  return result;
}

/** A strategic merge patch: `null` removes a field, and `$patch` deletes or replaces. `undefined` when it deletes the object. */
export function strategicMerge(object: KubeObject, patch: Record<string, unknown>): KubeObject | undefined {
  return merge(object, patch, { listsMerge: MERGING_GROUPS.has(groupOf(object.apiVersion)), parent: '', field: '' }) as
    | KubeObject
    | undefined;
}
