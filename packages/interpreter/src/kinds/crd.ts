import { getAt, joinPointer, type KubeObject } from '@skein/kube';
import type { Scale, StatusShape } from '../model/contract.ts';
import { fieldsOf, recordsOf, textOf, type Fields } from '../model/fields.ts';

/** The little of a CRD that interpretation needs. */
export interface CrdFacts {
  groupKind: string;
  scale: Scale | undefined;
  shape: StatusShape;
}

const KEEPS_UNKNOWN = 'x-kubernetes-preserve-unknown-fields';
const CONDITION_FIELDS = ['type', 'status', 'reason', 'message', 'lastTransitionTime'];

function requiredOf(schema: Fields): string[] {
  return Array.isArray(schema['required']) ? (schema['required'] as string[]) : [];
}

function takesOwnConditions(root: Fields): boolean {
  const status = getAt(root, '/properties/status');
  if (status === undefined) return root[KEEPS_UNKNOWN] === true;
  if (requiredOf(fieldsOf(status)).some((field) => field !== 'conditions')) return false;
  const conditions = getAt(status, '/properties/conditions');
  if (conditions === undefined) return fieldsOf(status)[KEEPS_UNKNOWN] === true;
  const item = fieldsOf(getAt(conditions, '/items'));
  const takes = (field: string): boolean => {
    const schema = getAt(item, `/properties/${field}`);
    if (schema === undefined) return item[KEEPS_UNKNOWN] === true;
    return field === 'status' || fieldsOf(schema)['enum'] === undefined;
  };
  return CONDITION_FIELDS.every(takes) && requiredOf(item).every((field) => CONDITION_FIELDS.includes(field));
}

function statusFields(root: Fields): string[] | undefined {
  const status = getAt(root, '/properties/status');
  const { properties, additionalProperties, [KEEPS_UNKNOWN]: keepsUnknown } = fieldsOf(status ?? root);
  const declared = status === undefined ? [] : Object.keys(fieldsOf(properties));
  return declared.length === 0 && (keepsUnknown || additionalProperties) ? undefined : declared;
}

/** `.spec.replicas` as `/spec/replicas`. */
function toPointer(path: string): string {
  return joinPointer(path.split('.').slice(1));
}

/** Read from the version that the hub stores. */
export function readCrd(crd: KubeObject): CrdFacts {
  const versions = recordsOf(getAt(crd, '/spec/versions'));
  const version = versions.find(({ storage }) => storage) ?? versions[0];
  const spec = textOf(getAt(version, '/subresources/scale/specReplicasPath'));
  const status = textOf(getAt(version, '/subresources/scale/statusReplicasPath'));
  const schema = fieldsOf(getAt(version, '/schema/openAPIV3Schema'));
  return {
    groupKind: `${textOf(getAt(crd, '/spec/group'))}/${textOf(getAt(crd, '/spec/names/kind'))}`,
    scale: spec && status ? { specReplicasPath: toPointer(spec), statusReplicasPath: toPointer(status) } : undefined,
    shape: {
      subresource: getAt(version, '/subresources/status') !== undefined,
      openConditions: takesOwnConditions(schema),
      fields: statusFields(schema),
    },
  };
}
