import type { ResourceRef } from './object.ts';

function resource(apiVersion: string, kind: string, plural: string, namespaced: boolean): ResourceRef {
  return { apiVersion, kind, plural, namespaced };
}

export const NAMESPACES = resource('v1', 'Namespace', 'namespaces', false);
export const NODES = resource('v1', 'Node', 'nodes', false);
export const PODS = resource('v1', 'Pod', 'pods', true);
export const SECRETS = resource('v1', 'Secret', 'secrets', true);
export const CONFIG_MAPS = resource('v1', 'ConfigMap', 'configmaps', true);
export const EVENTS = resource('v1', 'Event', 'events', true);
export const DEPLOYMENTS = resource('apps/v1', 'Deployment', 'deployments', true);
export const LEASES = resource('coordination.k8s.io/v1', 'Lease', 'leases', true);
export const API_SERVICES = resource('apiregistration.k8s.io/v1', 'APIService', 'apiservices', false);
export const CRDS = resource('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'customresourcedefinitions', false);
