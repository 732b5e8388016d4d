import { globSync } from 'node:fs';
import { basename, join } from 'node:path';
import { API_VERSION, compareText, resourceInterpreterSpec, type ResourceInterpreter } from '@skein/common';
import { convertFromKarmada } from '@skein/interpreter';
import { groupKindOf, isRecord, jsonEqual, type KubeObject } from '@skein/kube';
import { Ajv, type ErrorObject } from 'ajv';
import type { Located } from '../../files/documents.ts';
import { readObjects } from '../../files/objects.ts';
import { readText } from '../../files/text.ts';
import { invalid } from '../../shell/exit.ts';
import { convertFromArgoConfig, convertFromArgoScript } from './argo-cd.ts';
import { convertFromFlux } from './flux.ts';
import type { Definitions } from './health-checks.ts';

/** The API server refuses unknown fields, and so must this: a misspelt one would silently mean nothing. */
const strictSchema = JSON.parse(JSON.stringify(resourceInterpreterSpec), (_, value: unknown) =>
  isRecord(value) && value['type'] === 'object' ? { ...value, additionalProperties: false } : value,
) as object;

const fitsSchema = new Ajv({ strict: false, validateFormats: false }).compile(strictSchema);

function describe({ instancePath, keyword, message, params }: ErrorObject): string {
  const field = `spec${instancePath.replaceAll('/', '.')}`;
  if (keyword === 'additionalProperties') return `${field} has no field ${params['additionalProperty']}`;
  return keyword === 'enum'
    ? `${field} must be one of ${(params['allowedValues'] as string[]).join(', ')}`
    : `${field} ${message}`;
}

/** A document or script that `-f` names. */
export type Source =
  /** `where` is the file, and a document's line and name. `own` is true of a ResourceInterpreter. */
  | (Definitions & { where: string; own?: boolean })
  /** A document that defines no interpreter. */
  | { other: Located<KubeObject> };

function fromDocument(document: Located<KubeObject>): Source {
  const { value } = document;
  const where = `${document.where}: ${value.metadata.name}`;
  if (value.apiVersion === API_VERSION && value.kind === 'ResourceInterpreter')
    return { where, own: true, interpreters: [value as ResourceInterpreter], dropped: [] };
  const found = convertFromKarmada(value) ?? convertFromArgoConfig(document) ?? convertFromFlux(document);
  return found ? { ...found, where } : { other: document };
}

/** The files that one `-f` names. A folder with scripts is all of `resource_customizations`, or a group or kind of it. */
function filesAt(path: string): { scripts: string[]; manifests: string[] } {
  if (basename(path) === 'health.lua') return { scripts: [path], manifests: [] };
  const find = (pattern: string): string[] =>
    globSync(pattern, { cwd: path })
      .sort(compareText)
      .map((name) => join(path, name));
  const scripts = path === '-' ? [] : find('{,*/,*/*/}health.lua');
  if (scripts.length === 0) return { scripts, manifests: [path] };
  return { scripts, manifests: find('*.{yaml,yml,json}').filter((file) => !file.endsWith('_test.yaml')) };
}

/** Keeps the first converted health check for each target. Flux repeats a check in each Kustomization that needs it. */
function withoutRepeats(sources: readonly Source[]): Source[] {
  const first = new Map<string, { spec: object; where: string }>();
  return sources.map((source) => {
    if ('other' in source || source.own) return source;
    const { where } = source;
    const dropped = [...source.dropped];
    const interpreters = source.interpreters.filter(({ spec }) => {
      if (!spec.argoCD && !spec.cel) return true;
      const target = groupKindOf(spec.target).replace(/^\//, '');
      const earlier = first.get(target);
      if (!earlier) first.set(target, { spec, where });
      else if (!jsonEqual(earlier.spec, spec))
        dropped.push(`the check for ${target} is not carried over: ${earlier.where} has another, and a kind has one`);
      return !earlier;
    });
    return { where, interpreters, dropped };
  });
}

/** Reads Skein's interpreters, and converts those of Karmada, Argo CD and Flux. */
export async function readSources(paths: readonly string[]): Promise<Source[]> {
  const files = paths.map(filesAt);
  const sources = (await readObjects(files.flatMap(({ manifests }) => manifests))).map(fromDocument);
  // A folder's scripts come last, because argocd-cm wins over them in Argo CD.
  for (const path of files.flatMap(({ scripts }) => scripts))
    sources.push({ ...convertFromArgoScript(path, await readText(path)), where: path });
  for (const source of sources) {
    if ('other' in source) continue;
    for (const { spec } of source.interpreters) {
      const [error] = fitsSchema(spec) ? [] : (fitsSchema.errors ?? []);
      if (error) throw invalid(`${source.where}: ${describe(error)}`);
    }
  }
  return withoutRepeats(sources);
}
