// Derives a chart's values.schema.json from its values.yaml: types from the defaults, descriptions from the comments.
import { isMap, isScalar, parse, parseDocument, type YAMLMap } from 'yaml';

type Schema = Record<string, unknown>;

/** A comment line that adds JSON Schema keywords. `open: true` leaves an object's content to Kubernetes. */
const KEYWORDS = '@schema ';

export function valuesSchema(valuesYaml: string): Schema {
  const { contents } = parseDocument(valuesYaml);
  if (!isMap(contents)) throw new Error('values.yaml is not a map');
  // Helm adds `global` where the chart is a dependency of another.
  const properties = { ...propertiesOf(contents, ''), global: { type: 'object' } };
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    type: 'object',
    additionalProperties: false,
    properties,
  };
}

function propertiesOf(map: YAMLMap, parentPath: string): Record<string, Schema> {
  const entries = map.items.map(({ key, value }, index): [string, Schema] => {
    if (!isScalar(key)) throw new Error(`${parentPath} has a key that is not text`);
    const path = `${parentPath}${String(key.value)}`;
    // The parser gives the comment above a nested map's first key to the map.
    const comment = key.commentBefore ?? (index === 0 ? map.commentBefore : undefined) ?? '';
    const lines = (comment.split('\n\n').at(-1) ?? '').split('\n').map((line) => line.trim());
    const description = lines
      .filter((line) => !line.startsWith(KEYWORDS))
      .join(' ')
      .trim();
    if (!description) throw new Error(`the value ${path} has no comment`);
    const { open, ...keywords } = parse(
      lines.find((line) => line.startsWith(KEYWORDS))?.slice(KEYWORDS.length) ?? '{}',
    ) as Schema;
    return [String(key.value), { description, ...shapeOf(value, path, open === true), ...keywords }];
  });
  return Object.fromEntries(entries);
}

function shapeOf(value: unknown, path: string, open: boolean): Schema {
  if (isScalar(value)) return { type: typeof value.value === 'number' ? 'integer' : typeof value.value };
  if (!isMap(value)) return { type: 'array', items: { type: 'object' } };
  if (open || value.items.length === 0) return { type: 'object' };
  return { type: 'object', additionalProperties: false, properties: propertiesOf(value, `${path}.`) };
}
