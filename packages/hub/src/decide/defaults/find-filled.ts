import { formatFilled, parseFilled } from '@skein/common';
import { groupKindOf, isRecord, joinPointer, jsonEqual, type KubeObject, type ManagedFieldsEntry } from '@skein/kube';
import { authorship, authorsOf, fieldAuthors, itemAuthors, type Authors } from './authors.ts';
import { builtInRules } from './built-in.ts';
import { rulesIn, type Rule, type Rules } from './rules.ts';

/** ConfigMaps and Secrets are many and large, and have no default that matters. */
export function hasDefaults(groupKind: string): boolean {
  return groupKind !== '/ConfigMap' && groupKind !== '/Secret';
}

export interface FilledInput {
  /** As the hub has it. */
  object: KubeObject;
  managers: readonly ManagedFieldsEntry[] | undefined;
  /** As members are sent it. */
  manifest: KubeObject;
  /** For a custom resource. */
  schema?: Rules | undefined;
}

interface Place {
  path: string;
  rules: Rules | undefined;
  authors: Authors;
}

/**
 * The manifest's `Filled`, as text. A field is left to members only if a rule says that clusters differ in it and nobody
 * wrote it. So what a webhook on the hub adds still travels, and so does whatever may have been written.
 */
export function findFilled({ object, managers, manifest, schema }: FilledInput): string | undefined {
  if (!hasDefaults(groupKindOf(object))) return undefined;
  const filled = parseFilled(undefined);

  const visitField = (parent: Record<string, unknown>, name: string, at: Place): void => {
    const rules = rulesIn(at.rules, name);
    const authors = fieldAuthors(at.authors, name, at.rules !== undefined && !at.rules.atomic);
    const path = at.path + joinPointer([name]);
    const found = authorship(authors);
    const explains = (rule: Rule): boolean => {
      if (rule.by === 'Admission') return rule.when?.(object) ?? true;
      if (rule.by === 'Kubernetes') return jsonEqual(parent[name], rule.value(parent));
      // An object keeps a default after its CRD has changed it.
      return found === 'Unwritten' || jsonEqual(parent[name], rule.value);
    };
    const rule = found === 'Written' ? undefined : rules?.own?.find(explains);
    // Admission adds entries to a map that somebody wrote.
    const whole = rule
      ? found === 'Unwritten' || !rules?.each || rule.by !== 'Admission'
      : found === 'Unwritten' && !rules;
    if (!whole) visit(parent[name], { path, rules, authors });
    else if (found === 'Unsure') filled.unsure.push(path);
    else if (rule && rule.by !== 'Kubernetes') filled.local.push({ path });
    else filled.standard.push(path);
  };

  const visit = (value: unknown, at: Place): void => {
    if (isRecord(value)) for (const name of Object.keys(value).sort()) visitField(value, name, at);
    if (!Array.isArray(value)) return;
    for (const [index, item] of value.entries()) {
      if (!isRecord(item)) continue;
      const authors = itemAuthors(at.authors, item, index);
      visit(item, { path: `${at.path}/${index}`, rules: at.rules?.each, authors });
    }
  };

  const { apiVersion: _version, kind: _kind, metadata: _metadata, ...content } = manifest;
  visit(content, { path: '', rules: builtInRules(object) ?? schema, authors: authorsOf(object, managers) });
  return formatFilled(filled);
}

/** `filled` without whatever holds one of these fields, which the hub sets for each cluster. */
export function withoutFields(filled: string | undefined, paths: readonly string[]): string | undefined {
  if (filled === undefined) return undefined;
  const { local, standard, unsure } = parseFilled(filled);
  const stays = (path: string): boolean => !paths.some((set) => `${set}/`.startsWith(`${path}/`));
  return formatFilled({
    local: local.filter(({ path }) => stays(path)),
    standard: standard.filter(stays),
    unsure: unsure.filter(stays),
  });
}

/** Whether the object's `managedFields` show that some of its manifest was filled in. */
export function hasUnwrittenFields(object: KubeObject, manifest: KubeObject): boolean {
  const { local, standard } = parseFilled(findFilled({ object, manifest, managers: object.metadata.managedFields }));
  return local.length + standard.length > 0;
}
