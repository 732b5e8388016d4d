import { getAt, isRecord, ownField, splitPointer, type KubeObject } from '@skein/kube';

type Fields = Record<string, unknown>;

/** How an API server fills in one field. */
export type Rule =
  /** Kubernetes' own default. `value` is `undefined` where there is none. */
  | {
      by: 'Kubernetes';
      value: (parent: Fields) => unknown;
      /** The sibling that `value` depends on. */
      from?: string;
      /** Whether the API server refuses the field beside these siblings. */
      refusedIn?: (parent: Fields) => boolean;
    }
  /** An admission plugin copies it from another object of that cluster, such as the default StorageClass. */
  | { by: 'Admission'; when?: (object: KubeObject) => boolean }
  /** The `default` in that cluster's CRD. */
  | { by: 'Schema'; value: unknown };

/** The rules for a value and for what is inside it. */
export interface Rules {
  own?: Rule[];
  /** By name. */
  fields?: Record<string, Rules>;
  /** For each item of a list, or each entry of a map. */
  each?: Rules;
  /** Server-side apply treats this map as one value. */
  atomic?: boolean;
}

export function rulesIn(rules: Rules | undefined, step: string): Rules | undefined {
  return ownField(rules?.fields, step) ?? rules?.each;
}

export function rulesAt(rules: Rules | undefined, pointer: string): Rule[] {
  return splitPointer(pointer).reduce(rulesIn, rules)?.own ?? [];
}

/** From pointers in which `*` stands for each item. */
export function toRules(entries: readonly (readonly [pattern: string, rule: Rule])[]): Rules {
  const root: Rules = {};
  for (const [pattern, rule] of entries) {
    const node = splitPointer(pattern).reduce(
      (parent, step) => (step === '*' ? (parent.each ??= {}) : ((parent.fields ??= {})[step] ??= {})),
      root,
    );
    (node.own ??= []).push(rule);
  }
  return root;
}

/** A default is itself given the defaults of what is inside it. */
function completed(value: unknown, rules: Rules | undefined): unknown {
  if (Array.isArray(value)) return value.map((item) => completed(item, rules?.each));
  if (!isRecord(value)) return value;
  const defaults = Object.entries(rules?.fields ?? {}).flatMap(([name, { own = [] }]) =>
    own.flatMap((rule) => (rule.by === 'Schema' ? [[name, rule.value]] : [])),
  );
  const given = Object.entries(value).map(([name, item]) => [name, completed(item, rulesIn(rules, name))]);
  return Object.fromEntries([...defaults, ...given]);
}

/** `undefined` for a schema that has no default anywhere. */
function schemaRules(schema: unknown): Rules | undefined {
  if (!isRecord(schema)) return undefined;
  const properties = Object.entries(isRecord(schema['properties']) ? schema['properties'] : {});
  const fields = properties.flatMap(([name, property]) => {
    const rules = schemaRules(property);
    return rules ? [[name, rules] as const] : [];
  });
  const each = schemaRules(schema['items'] ?? schema['additionalProperties']);
  if (fields.length === 0 && !each && schema['default'] === undefined) return undefined;
  const rules: Rules = {
    fields: Object.fromEntries(fields),
    each,
    atomic: schema['x-kubernetes-map-type'] === 'atomic',
  };
  if (schema['default'] !== undefined) rules.own = [{ by: 'Schema', value: completed(schema['default'], rules) }];
  return rules;
}

/** The defaults of a CRD, by API version. */
export function crdRules(crd: KubeObject): Record<string, Rules | undefined> {
  const versions = (getAt(crd, '/spec/versions') ?? []) as { name: string }[];
  return Object.fromEntries(
    versions.map((version) => [
      `${String(getAt(crd, '/spec/group'))}/${version.name}`,
      schemaRules(getAt(version, '/schema/openAPIV3Schema')),
    ]),
  );
}
