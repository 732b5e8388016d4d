// Helm keeps each revision of a release in a Secret. It stores the whole revision before it runs the first hook, stores
// it again before each hook, and once more with the outcome. Helm 3 and Helm 4 agree on all that is read here.
import { gunzipSync } from 'node:zlib';
import { compareText, shortHash, type ReleaseName } from '@skein/common';
import { getAt, groupOf, messageOf, type KubeObject } from '@skein/kube';
import { memoize } from '../../model/memoize.ts';
import type { HelmRecord, RecordedHook } from '../../model/release.ts';
import { DocumentReader, splitDocuments } from './documents.ts';

export const MAX_RECORD_BYTES = 64 * 1024 * 1024;

interface StoredHook {
  name: string;
  manifest: string;
  events?: string[];
  weight?: number;
  delete_policies?: string[];
  last_run?: { started_at?: string; phase?: string };
}

interface Stored {
  name: string;
  namespace: string;
  version: number;
  info: { status: string; first_deployed: string; last_deployed: string; deleted?: string; description?: string };
  chart?: { metadata?: { dependencies?: unknown[] }; files?: { name: string; data: string | null }[] | null };
  manifest?: string;
  hooks?: StoredHook[];
}

type HookRun = Pick<RecordedHook, 'events' | 'phase' | 'startedAt'>;
type Operation<T = HookRun> = Pick<HelmRecord, 'status' | 'operation'> & { hooks: T[] };

/** What a record says without its YAML, which costs the most to parse. */
export interface RecordOutline {
  id: string;
  failedEarly: boolean;
  /** In bytes, unpacked. */
  size: number;
}

export function isRecordOf(secret: KubeObject, { name, namespace }: ReleaseName): boolean {
  const { labels, namespace: home } = secret.metadata;
  return secret['type'] === 'helm.sh/release.v1' && labels?.['name'] === name && home === namespace;
}

/** A release's Secrets, newest first. */
export function recordSecrets(secrets: readonly KubeObject[], release: ReleaseName): KubeObject[] {
  const versionOf = ({ metadata }: KubeObject): number => Number(metadata.labels?.['version']);
  return secrets
    .filter((secret) => isRecordOf(secret, release) && !secret.metadata.deletionTimestamp)
    .sort((a, b) => versionOf(b) - versionOf(a));
}

function decode(secret: KubeObject): { stored: Stored; size: number } {
  try {
    const bytes = Buffer.from(Buffer.from(String(getAt(secret, '/data/release')), 'base64').toString(), 'base64');
    const unpacked = gunzipSync(bytes, { maxOutputLength: MAX_RECORD_BYTES });
    const stored = JSON.parse(unpacked.toString()) as Stored;
    if (Number.isInteger(stored.version) && typeof stored.info.status === 'string')
      return { stored, size: unpacked.length };
  } catch {
    // The parser's message would quote the record, which holds the release's values.
  }
  throw new Error('it is not a release of at most 64 MiB, as Helm 3 or 4 stores one');
}

/** A finished record no longer says what its operation was, except through its description and its hooks. */
function operationOf({ info, version, hooks = [] }: Stored): HelmRecord['operation'] {
  const { status, description = '', first_deployed, last_deployed } = info;
  if (status.startsWith('uninstall')) return 'delete';
  const ran = hooks.filter(({ last_run }) => Date.parse(last_run?.started_at ?? '') >= Date.parse(last_deployed));
  const onlyOnRollback = ran.some(({ events }) => events?.every((event) => event.endsWith('-rollback')));
  if (status === 'pending-rollback' || description.startsWith('Rollback ') || onlyOnRollback) return 'rollback';
  return status === 'pending-install' || version === 1 || first_deployed === last_deployed ? 'install' : 'upgrade';
}

/** When the operation began. */
function startOf({ info }: Stored, operation: HelmRecord['operation']): string {
  return operation === 'delete' ? (info.deleted ?? '') : info.last_deployed;
}

/** Each machine writes times in its own zone. */
function installationOf({ info }: Stored): string {
  return String(Date.parse(info.first_deployed));
}

/** Helm gives a number out again once its record is deleted, so the ID also says when the revision began. */
function idOf(stored: Stored, operation: HelmRecord['operation']): string {
  const revision = `${stored.name}/${installationOf(stored)}/${stored.version}/${Date.parse(stored.info.last_deployed)}`;
  return operation === 'delete' ? `${revision}/uninstall/${Date.parse(startOf(stored, operation))}` : revision;
}

/** A rollback copies the hooks of an earlier revision with their last runs, so only runs since `since` count. */
function runOf({ events = [], last_run: { started_at = '', phase } = {} }: StoredHook, since: string): HookRun {
  return { events, phase: Date.parse(started_at) >= Date.parse(since) ? phase : undefined, startedAt: started_at };
}

function hooksOf({ hooks = [] }: Stored, since: string, reader: DocumentReader): RecordedHook[] {
  const ordered = hooks.toSorted((a, b) => (a.weight ?? 0) - (b.weight ?? 0) || compareText(a.name, b.name));
  return ordered.flatMap((hook) =>
    reader.objects(hook.manifest).map((object) => ({
      object,
      deletePolicies: hook.delete_policies?.length ? hook.delete_policies : ['before-hook-creation'],
      ...runOf(hook, since),
    })),
  );
}

function crdsOf({ chart }: Stored, reader: DocumentReader): string[] {
  const files = chart?.files?.filter(({ name }) => /^crds\/.*\.(ya?ml|json)$/i.test(name)) ?? [];
  const texts = files.flatMap(({ data }) => splitDocuments(Buffer.from(data ?? '', 'base64').toString()));
  const heads = texts.flatMap((text) => reader.heads(text));
  return heads.flatMap(({ kind, metadata }) => (kind === 'CustomResourceDefinition' ? metadata.name : []));
}

/** The API groups that the release has objects of, or grants access to. */
function groupsUsed(texts: readonly string[], heads: readonly KubeObject[], reader: DocumentReader): string[] {
  const roles = texts
    .filter((text) => /^kind: *["']?(Cluster)?Role["']?\s*$/m.test(text))
    .flatMap((text) => reader.objects(text));
  const rules = roles.flatMap((role) => (role['rules'] ?? []) as { apiGroups?: string[] }[]);
  return [
    ...new Set([
      ...heads.map(({ apiVersion }) => groupOf(apiVersion)),
      ...rules.flatMap((rule) => rule.apiGroups ?? []),
    ]),
  ];
}

function parseRecord(secret: KubeObject): HelmRecord {
  const [{ stored }, reader] = [decode(secret), new DocumentReader()];
  const { name, namespace, version, info, manifest = '' } = stored;
  const operation = operationOf(stored);
  const texts = splitDocuments(manifest);
  const documents = texts.flatMap((text) => {
    const digest = shortHash(text.replace(/^\s*# Source:.*/, '').trim(), 16);
    return reader.heads(text).map((head) => ({ head, digest }));
  });
  const heads = documents.map(({ head }) => head);
  const rollbackTo = /^Rollback to (\d+)/.exec(info.description ?? '')?.[1];
  return {
    name,
    namespace,
    id: idOf(stored, operation),
    installation: installationOf(stored),
    version,
    status: info.status,
    operation,
    rollbackTo: operation === 'rollback' ? Number(rollbackTo ?? 0) : undefined,
    content: shortHash([manifest, ...(stored.hooks ?? []).map((hook) => hook.manifest)].join('\n'), 32),
    documents,
    hooks: hooksOf(stored, startOf(stored, operation), reader),
    crds: crdsOf(stored, reader),
    subchartGroups: stored.chart?.metadata?.dependencies?.length ? groupsUsed(texts, heads, reader) : [],
  };
}

function parseOutline(secret: KubeObject): RecordOutline {
  const { stored, size } = decode(secret);
  const operation = operationOf(stored);
  const hooks = (stored.hooks ?? []).map((hook) => runOf(hook, startOf(stored, operation)));
  return {
    id: idOf(stored, operation),
    failedEarly: failedEarly({ status: stored.info.status, operation, hooks }),
    size,
  };
}

function readerOf<T extends object>(
  parse: (secret: KubeObject) => T,
): (secret: KubeObject) => T | { unreadable: string } {
  return memoize((secret: KubeObject) => {
    try {
      return parse(secret);
    } catch (error) {
      return { unreadable: `the Secret ${secret.metadata.name} cannot be read: ${messageOf(error)}` };
    }
  });
}

/** The record in a Secret, or why it holds none. */
export const readRecord = readerOf(parseRecord);
export const readOutline = readerOf(parseOutline);

/** The hooks that Helm runs before or after the objects, in this record's operation. */
export function hooksFor<T extends HookRun>({ hooks, operation }: Operation<T>, when: 'pre' | 'post'): T[] {
  return hooks.filter(({ events }) => events.includes(`${when}-${operation}`));
}

/** Whether Helm has begun a hook that it runs only after the objects. */
export function hasReachedPostHooks(record: Operation): boolean {
  const pre = new Set(hooksFor(record, 'pre'));
  return hooksFor(record, 'post').some((hook) => hook.phase && !pre.has(hook));
}

/** Whether the operation failed in a hook before the objects, and so changed none of them. */
export function failedEarly(record: Operation): boolean {
  const pre = hooksFor(record, 'pre');
  const unfinished = pre.some(({ phase }) => phase) && pre.some(({ phase }) => phase !== 'Succeeded');
  return record.status === 'failed' && unfinished && !hasReachedPostHooks(record);
}
