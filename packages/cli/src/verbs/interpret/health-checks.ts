// What the conversions of Argo CD's and Flux's health checks share.
import { API_VERSION, type InterpreterSpec, type ResourceInterpreter } from '@skein/common';
import { groupOf } from '@skein/kube';

export interface Definitions {
  interpreters: ResourceInterpreter[];
  /** What could not be converted, or will behave in another way than at its origin. */
  dropped: string[];
}

/** Neither tool looks at versions. The core group has only one. */
export function targetOf(group: string, kind: string): InterpreterSpec['target'] {
  return { apiVersion: group ? `${group}/*` : 'v1', kind };
}

/** Adds an interpreter that is named after its target, so that a later conversion replaces it on the hub. */
export function addHealthCheck(found: Definitions, tool: 'argocd' | 'flux', spec: InterpreterSpec): void {
  const { apiVersion, kind } = spec.target;
  if (apiVersion === 'v1' && kind === 'Secret') {
    found.dropped.push('the check for Secret is not carried over: Secrets are never shown to interpreters');
    return;
  }
  const name = `${tool}-${kind}.${groupOf(apiVersion)}`
    .toLowerCase()
    .replaceAll('*', 'any')
    .slice(0, 240)
    .replace(/[.-]+$/, '');
  found.interpreters.push({ apiVersion: API_VERSION, kind: 'ResourceInterpreter', metadata: { name }, spec });
}

/** Whether these can be a group and a kind, with `*` for any characters. */
export function isGroupKind(group: string, kind: string): boolean {
  const isLabel = (label: string): boolean => /^[a-z\d*]([a-z\d*-]*[a-z\d*])?$/.test(label);
  return (group === '' || group.split('.').every(isLabel)) && /^[A-Za-z*]([A-Za-z\d*-]*[A-Za-z\d*])?$/.test(kind);
}
