import { API_VERSION, resourceInterpreterSpec, type ResourceInterpreter } from '@skein/common';
import { convertFromKarmada } from '@skein/interpreter';
import { isRecord, type KubeObject } from '@skein/kube';
import { Ajv, type ErrorObject } from 'ajv';
import type { Located } from '../../files/documents.ts';
import { invalid } from '../../shell/exit.ts';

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

export interface Definitions {
  interpreters: ResourceInterpreter[];
  /** The parts of a Karmada document that could not be converted. */
  dropped: string[];
}

/** The interpreters that a document, Skein's or Karmada's, defines. `undefined` for any other kind. */
export function definitionsIn({ value, where }: Located<KubeObject>): Definitions | undefined {
  const own = value.apiVersion === API_VERSION && value.kind === 'ResourceInterpreter';
  const found = own ? { interpreters: [value as ResourceInterpreter], dropped: [] } : convertFromKarmada(value);
  for (const { spec } of found?.interpreters ?? []) {
    const [error] = fitsSchema(spec) ? [] : (fitsSchema.errors ?? []);
    if (error) throw invalid(`${where}: ${value.metadata.name}: ${describe(error)}`);
  }
  return found;
}
