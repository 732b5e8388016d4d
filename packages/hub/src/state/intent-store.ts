import { GROUP, HUB_NAMESPACE, LABELS, shortHash } from '@skein/common';
import { Cache, isRecord, jsonEqual, SECRETS, type KubeClient, type KubeObject, type Log } from '@skein/kube';
import { memoize } from '../model/memoize.ts';
import type { Entries } from '../model/records.ts';
import { changesOf, type Events } from './cache/change.ts';

const FORMAT = 1;
/** An entry has at most two object keys, so a page stays under a Secret's 1 MiB. */
const ENTRIES_PER_PAGE = 500;
const TABLE = `${GROUP}/table`;
const DATA_KEY = 'entries.json';

/** These have a table for each placement key, `when-removed` has one for each namespace, and `api-services` just one. */
export const PLACEMENT_TABLES = ['capacity', 'frozen', 'once', 'parts', 'references', 'runs', 'shares'] as const;
export type TableKind = (typeof PLACEMENT_TABLES)[number] | 'when-removed' | 'api-services';

function tableOf({ metadata }: KubeObject): string | undefined {
  return metadata.annotations?.[TABLE];
}

function pageName(table: string, index: number): string {
  return `intent-${shortHash(table, 20)}-${index}`;
}

function parsePage(secret: KubeObject): unknown {
  try {
    return JSON.parse(Buffer.from((secret['data'] as Record<string, string>)[DATA_KEY] ?? '', 'base64').toString());
  } catch {
    return undefined;
  }
}

/** A damaged page has no entries. One from a newer release throws, since writing over it would lose them. */
const entriesOf = memoize((secret: KubeObject): [string, string][] => {
  const page = parsePage(secret);
  const { format, entries } = isRecord(page) ? page : {};
  if (typeof format === 'number' && format > FORMAT)
    throw new Error(`the Secret ${secret.metadata.name} was written by a newer release of skein-hub: run that release`);
  const all = Object.entries(isRecord(entries) ? entries : {});
  return all.filter((entry): entry is [string, string] => typeof entry[1] === 'string');
});

/**
 * What the hub has seen of users' intent and could not see again: small tables of text, in Secrets. An entry stays on
 * its page, so a change rewrites one page, and a crash between two writes loses no entry that was stored before.
 */
export class IntentStore {
  readonly secrets: Cache;
  /** By table: what is known to be stored, until one of its pages changes. */
  readonly #stored = new Map<string, Entries>();

  constructor(client: KubeClient, log: Log) {
    const labelSelector = `${LABELS.stores}=intent`;
    this.secrets = new Cache(client, SECRETS, { namespace: HUB_NAMESPACE, labelSelector, index: tableOf, log });
    this.secrets.onChange((current, previous) => {
      for (const page of [current, previous]) this.#stored.delete((page && tableOf(page)) ?? '');
    });
  }

  /** The placement keys or namespaces that have a table of this kind. */
  owners(kind: TableKind): Set<string> {
    return new Set(this.secrets.all().flatMap((page) => ownerOf(page, kind) ?? []));
  }

  /** Gives the owner of each page of this kind that is deleted. */
  lost(kind: TableKind): Events<string> {
    return {
      listen: (listener) =>
        changesOf(this.secrets).listen(({ object, current }) => {
          const owner = current ? undefined : ownerOf(object, kind);
          if (owner !== undefined) listener(owner);
        }),
    };
  }

  read(kind: TableKind, owner: string): Entries {
    const table = `${kind} ${owner}`;
    const entries = this.#stored.get(table) ?? new Map(this.secrets.indexed(table).flatMap(entriesOf));
    if (entries.size > 0) this.#stored.set(table, entries);
    return entries;
  }

  /** Makes the table hold exactly these entries, which the caller must not change afterwards. */
  async write(kind: TableKind, owner: string, entries: Entries): Promise<void> {
    const table = `${kind} ${owner}`;
    if (this.#stored.get(table) === entries) return;
    const stored = new Map(this.secrets.indexed(table).map((secret) => [secret.metadata.name, secret]));
    const unstored = new Map(entries);
    const pages = new Map<string, [string, string][]>();
    for (const [name, secret] of stored) {
      const staying = entriesOf(secret).filter(([key]) => unstored.delete(key));
      pages.set(
        name,
        staying.map(([key]) => [key, entries.get(key) ?? '']),
      );
    }
    const added = [...unstored];
    for (let index = 0; added.length > 0; index++) {
      const page = pages.get(pageName(table, index)) ?? [];
      pages.set(pageName(table, index), [...page, ...added.splice(0, ENTRIES_PER_PAGE - page.length)]);
    }
    for (const [name, page] of pages) await this.#writePage(table, name, page, stored.get(name));
    if (entries.size > 0) this.#stored.set(table, entries);
  }

  async #writePage(
    table: string,
    name: string,
    page: [string, string][],
    stored: KubeObject | undefined,
  ): Promise<void> {
    if (page.length === 0) return stored && this.secrets.delete(stored);
    if (stored && jsonEqual(entriesOf(stored), page)) return;
    const text = JSON.stringify({ format: FORMAT, entries: Object.fromEntries(page) });
    const data = { [DATA_KEY]: Buffer.from(text).toString('base64') };
    const metadata = {
      name,
      namespace: HUB_NAMESPACE,
      labels: { [LABELS.stores]: 'intent' },
      annotations: { [TABLE]: table },
    };
    if (stored) await this.secrets.update({ ...stored, data });
    else await this.secrets.create({ apiVersion: 'v1', kind: 'Secret', type: `${GROUP}/intent`, metadata, data });
  }
}

function ownerOf(page: KubeObject, kind: TableKind): string | undefined {
  const table = tableOf(page);
  return table?.startsWith(`${kind} `) ? table.slice(kind.length + 1) : undefined;
}
