import type { ResourceRef } from '@skein/kube';
import { API_VERSION } from './names.ts';

function kind(name: string, namespaced: boolean): ResourceRef {
  return { apiVersion: API_VERSION, kind: name, plural: `${name.toLowerCase()}s`, namespaced };
}

export const PLACEMENTS = kind('Placement', true);
export const CLUSTER_PLACEMENTS = kind('ClusterPlacement', false);
export const MEMBER_CLUSTERS = kind('MemberCluster', false);
export const RESOURCE_INTERPRETERS = kind('ResourceInterpreter', false);
export const RESOURCE_TYPES = kind('ResourceType', false);
export const RESOURCE_SNAPSHOTS = kind('ResourceSnapshot', true);
export const PLACEMENT_BINDINGS = kind('PlacementBinding', true);
export const WORKS = kind('Work', true);
