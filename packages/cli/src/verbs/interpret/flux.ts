// Turns the healthCheckExprs of Flux's Kustomizations and HelmReleases into ResourceInterpreters.
import type { CelHealth } from '@skein/common';
import { getAt, groupKindOf, groupOf, isRecord, type KubeObject } from '@skein/kube';
import type { Located } from '../../files/documents.ts';
import { invalid } from '../../shell/exit.ts';
import { addHealthCheck, isGroupKind, targetOf, type Definitions } from './health-checks.ts';

const KINDS = new Set(['kustomize.toolkit.fluxcd.io/Kustomization', 'helm.toolkit.fluxcd.io/HelmRelease']);
const FIELDS = ['apiVersion', 'kind', 'inProgress', 'failed', 'current'];

/** The entry's fields, without the empty ones, which Flux takes as not given. */
function readEntry(entry: unknown, where: string): { apiVersion: string; kind?: string } & CelHealth {
  if (!isRecord(entry)) throw invalid(`${where} must be an object with apiVersion, kind and current`);
  const given = Object.entries(entry).filter(([, value]) => value !== null && value !== '');
  for (const [field, value] of given) {
    if (!FIELDS.includes(field)) throw invalid(`${where} has no field ${field}: its fields are ${FIELDS.join(', ')}`);
    if (typeof value !== 'string') throw invalid(`${where}.${field} must be text: put it in quotes`);
  }
  const { apiVersion, current, ...rest } = Object.fromEntries(given) as Record<string, string>;
  if (!apiVersion || !current) throw invalid(`${where}.${apiVersion ? 'current' : 'apiVersion'} is missing`);
  return { apiVersion, ...rest, current };
}

/** `undefined` for a document of any other kind. */
export function convertFromFlux({ value, where }: Located<KubeObject>): Definitions | undefined {
  if (!KINDS.has(groupKindOf(value))) return undefined;
  const at = `${where}: ${value.metadata.name}: spec.healthCheckExprs`;
  const entries = getAt(value, '/spec/healthCheckExprs') ?? [];
  if (!Array.isArray(entries)) throw invalid(`${at} must be a list`);
  const found: Definitions = { interpreters: [], dropped: entries.length > 0 ? [] : ['it has no healthCheckExprs'] };
  for (const [i, entry] of entries.entries()) {
    const { apiVersion, kind = '*', ...health } = readEntry(entry, `${at}[${i}]`);
    const group = groupOf(apiVersion);
    if (!isGroupKind(group, kind) || (!group && apiVersion !== 'v1'))
      throw invalid(
        `${at}[${i}]: ${apiVersion} and ${kind} are no apiVersion and kind, such as example.com/v1 and Oven`,
      );
    addHealthCheck(found, 'flux', { target: targetOf(group, kind), cel: { health } });
  }
  return found;
}
