// Reads the YAML in Helm's records as Helm itself does.
import { isRecord, nestsDeeperThan, setOwnField, type KubeObject } from '@skein/kube';
import { Lexer, parseDocument } from 'yaml';
import { KUBECTL_SCALARS } from './scalars.ts';

/** Parsing holds up the whole hub, so this much of one record is parsed at most. Each document counts for a little more. */
const MAX_PARSED_LENGTH = 4 * 1024 * 1024;
const DOCUMENT_COST = 256;
/** Time and memory go by tokens, of which a short text can hold very many. */
const MAX_TOKENS = 400_000;
const MAX_DOCUMENTS = 50_000;
/** An object's type and metadata are looked for in this many of its top-level fields. */
const MAX_BLOCKS = 100;
const MAX_NESTING = 200;
const TEXT_MAPS = ['labels', 'annotations', 'data', 'stringData'];

/** The documents of a text that hold more than comments. */
export function splitDocuments(text: string): string[] {
  const documents = text.split(/^---(?=\s|$)/m, MAX_DOCUMENTS + 1);
  if (documents.length > MAX_DOCUMENTS) throw new Error(`it has more than ${MAX_DOCUMENTS} documents; split the chart`);
  return documents.filter((document) => /^[ \t]*[^\s#]/m.test(document));
}

function isObject(value: unknown): value is KubeObject {
  if (!isRecord(value) || !isRecord(value['metadata'])) return false;
  const { name, namespace } = value['metadata'];
  const parts = [value['kind'], name, namespace ?? ''];
  return (
    typeof value['apiVersion'] === 'string' && parts.every((part) => typeof part === 'string' && !part.includes('/'))
  );
}

/** A template leaves `annotations:` and the like empty. Kubernetes reads that as no field, or in a map of text as no text. */
function dropNulls(value: unknown, isTextMap: boolean = false): void {
  if (Array.isArray(value)) for (const item of value) dropNulls(item);
  if (!isRecord(value)) return;
  for (const [field, inner] of Object.entries(value)) {
    if (inner !== null) dropNulls(inner, TEXT_MAPS.includes(field));
    else if (isTextMap) setOwnField(value, field, '');
    else delete value[field];
  }
}

/** Parses the documents of one record. It throws with a cause that never quotes the text, which may hold a Secret. */
export class DocumentReader {
  #left = MAX_PARSED_LENGTH;
  #tokens = 0;

  /** The objects of one document. A List gives its items. */
  objects(document: string): KubeObject[] {
    const value = this.#parse(document);
    const isList = isRecord(value) && String(value['kind']).endsWith('List') && 'items' in value;
    const values: unknown[] = isList ? [value['items'] ?? []].flat() : [value ?? []].flat();
    dropNulls(values);
    if (!values.every(isObject)) throw new Error('one of its objects lacks an apiVersion, a kind or a name');
    return values;
  }

  /** Like {@link objects}, but they may lack all but their type and metadata. A whole CRD can take a second to parse. */
  heads(document: string): KubeObject[] {
    const blocks = document.split(/^(?=[A-Za-z"'])/m, MAX_BLOCKS);
    const head = blocks.filter((block) => /^(apiVersion|kind|metadata):/.test(block)).join('');
    try {
      const [object] = this.objects(head);
      if (object && !object.kind.endsWith('List')) return [object];
    } catch {
      // The document is JSON, is indented, or refers to an anchor in another block.
    }
    return this.objects(document);
  }

  #parse(text: string): unknown {
    this.#left -= text.length + DOCUMENT_COST;
    if (this.#left < 0) throw new Error("its hooks and its objects' metadata come to more than 4 MiB; split the chart");
    for (const _token of new Lexer().lex(text)) {
      if (++this.#tokens > MAX_TOKENS)
        throw new Error(
          `its hooks and its objects' metadata have more than ${MAX_TOKENS} YAML tokens; split the chart`,
        );
    }
    const document = parseDocument(text, {
      schema: 'failsafe',
      customTags: KUBECTL_SCALARS,
      merge: true,
      // Helm lets the last of two equal keys win, and public charts rely on it.
      uniqueKeys: false,
      prettyErrors: false,
      logLevel: 'silent',
    });
    if (document.errors[0]) throw new Error(`one of its objects is not valid YAML (${document.errors[0].code})`);
    const value: unknown = document.toJS();
    if (nestsDeeperThan(value, MAX_NESTING))
      throw new Error(`one of its objects nests more than ${MAX_NESTING} levels`);
    return value;
  }
}
