// Turns Argo CD's health scripts, from argocd-cm or from a resource_customizations folder, into ResourceInterpreters.
import { basename, dirname, resolve } from 'node:path';
import { isRecord, type KubeObject } from '@skein/kube';
import { parseDocuments, type Located } from '../../files/documents.ts';
import { invalid } from '../../shell/exit.ts';
import { addHealthCheck, isGroupKind, targetOf, type Definitions } from './health-checks.ts';

const KEY = 'resource.customizations';
const GROUPS_WITHOUT_DOT = new Set(['apps', 'autoscaling', 'batch', 'extensions', 'policy']);

const NO_DIFFERENCES = "a Placement's sync.ignoreFields leaves fields to the member";
const WHY_NOT = new Map([
  ['actions', 'Skein has no resource actions'],
  ['ignoreDifferences', NO_DIFFERENCES],
  ['ignoreResourceUpdates', 'Skein needs no such setting'],
  ['knownTypeFields', 'Skein needs no such setting'],
]);

/** What `useOpenLibs` gives a script in Argo CD, and Skein gives none. */
const CLOSED = /(?<![\w."'/-])((io|debug|coroutine|channel)\.\w+|os\.(?!time|date|difftime)\w+|load\w*|dofile)(?= *\()/;
/** The metadata that a member's API server or operator sets, and that agents do not report. */
const MEMBER_METADATA = /\bmetadata\.(annotations|creationTimestamp|ownerReferences|resourceVersion|uid)\b/;

/** `key` is `group/Kind`, or `Kind` for the core group. Argo CD's `*` matches the slash too. */
function groupKindsOf(key: string): [group: string, kind: string][] {
  const slash = key.indexOf('/');
  if (slash >= 0) return [[key.slice(0, slash), key.slice(slash + 1)]];
  return (key.startsWith('*') ? ['', '*'] : ['']).map((group) => [group, key]);
}

function addScript(found: Definitions, key: string, health: string): void {
  const groupKinds = groupKindsOf(key);
  const problem =
    (health.trim() === '' && 'it is empty') ||
    (!groupKinds.every((each) => isGroupKind(...each)) && 'name it by group and kind, with no wildcard but *');
  if (problem) {
    found.dropped.push(`the script for ${key} is not carried over: ${problem}`);
    return;
  }
  const code = health.replaceAll(/^[ \t]*--.*/gm, '');
  const [closed] = CLOSED.exec(code) ?? [];
  if (closed && !code.includes(`function ${closed}`))
    found.dropped.push(`the script for ${key} calls ${closed}, which Skein does not have, even with useOpenLibs`);
  const [unseen] = MEMBER_METADATA.exec(code) ?? [];
  if (unseen) found.dropped.push(`the script for ${key} reads ${unseen}, and will not see what a member sets there`);
  for (const each of groupKinds) addHealthCheck(found, 'argocd', { target: targetOf(...each), argoCD: { health } });
}

/** One setting of one kind. Its type is as the split keys name it. */
type Setting = [type: string, key: string, value: unknown];

/** The settings under the one key `resource.customizations`, whose value is YAML of its own. */
function combinedSettings(given: unknown, where: string): Setting[] {
  const kinds = (typeof given === 'string' ? parseDocuments(given, `${where}: ${KEY}`)[0]?.value : given) ?? {};
  if (!isRecord(kinds)) throw invalid(`${where}: ${KEY} must map each group/Kind to its settings`);
  return Object.entries(kinds).flatMap(([key, settings]) => {
    if (!isRecord(settings) && settings !== null)
      throw invalid(`${where}: ${KEY}: ${key} must hold settings, such as health.lua`);
    return Object.entries(settings ?? {}).map(([name, value]): Setting => {
      const type = name === 'health.lua' ? 'health' : name.replace(/^health\.lua\./, '');
      return [name === 'health' ? 'health without .lua' : type, key, value];
    });
  });
}

/** The settings with keys of the form `resource.customizations.TYPE.GROUP_KIND`. */
function splitSettings(data: Record<string, unknown>): Setting[] {
  return Object.entries(data).flatMap(([name, value]): Setting[] => {
    if (!name.startsWith(`${KEY}.`)) return [];
    const [type = '', ...rest] = name.slice(KEY.length + 1).split('.');
    const key = rest.join('.');
    return [[type, key === 'all' ? '*/*' : key.replace('_', '/'), value]];
  });
}

/** `undefined` for a document that is not Argo CD's ConfigMap, under whatever name. */
export function convertFromArgoConfig({ value, where }: Located<KubeObject>): Definitions | undefined {
  const { name } = value.metadata;
  const data = isRecord(value['data']) ? value['data'] : {};
  const isArgos = name === 'argocd-cm' || Object.keys(data).some((key) => key.startsWith(KEY));
  if (value.kind !== 'ConfigMap' || !isArgos) return undefined;
  const at = `${where}: ${name}`;
  const byType = Map.groupBy([...combinedSettings(data[KEY], at), ...splitSettings(data)], ([type]) => type);
  const found: Definitions = { interpreters: [], dropped: [] };
  // A split key comes later, and so replaces the combined key's script for its kind, as in Argo CD.
  for (const [key, script] of new Map(byType.get('health')?.map(([, key, script]) => [key, script ?? '']))) {
    if (typeof script !== 'string') throw invalid(`${at}: the script for ${key} must be text: put | after its key`);
    addScript(found, key, script);
  }
  for (const [type, settings] of byType) {
    // Scripts always have the libraries that are safe, so useOpenLibs needs no field.
    if (type === 'health' || type === 'useOpenLibs') continue;
    const kinds = settings.length > 3 ? `${settings.length} kinds` : settings.map(([, key]) => key).join(', ');
    found.dropped.push(
      `${type} for ${kinds} is not carried over: ${WHY_NOT.get(type) ?? 'Argo CD has no such setting'}`,
    );
  }
  if (!byType.has('health')) found.dropped.push('it has no health script');
  return found;
}

/** The folders above a `health.lua` name its group and kind, with `_` for any characters. */
export function convertFromArgoScript(path: string, script: string): Definitions {
  const folder = dirname(resolve(path));
  const [group, kind] = [basename(dirname(folder)), basename(folder)];
  const isCore = group === 'resource_customizations';
  if (!isCore && !/[._]/.test(group) && !GROUPS_WITHOUT_DOT.has(group))
    throw invalid(
      `${path}: ${group} is no API group: keep the script in resource_customizations/GROUP/KIND/health.lua`,
    );
  const found: Definitions = { interpreters: [], dropped: [] };
  addScript(found, (isCore ? kind : `${group}/${kind}`).replaceAll('_', '*'), script);
  return found;
}
