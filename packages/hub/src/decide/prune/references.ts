// Pods of an earlier template outlive the revision that had it, and so does their need for what it referred to. So each
// reference is stored before it is sent, and is dropped only after every cluster has stopped using it.
import { memoize } from '../../model/memoize.ts';
import type { Entries } from '../../model/records.ts';
import { findReference, type References, type ShardReferences } from '../../model/references.ts';

/** No object key is longer, so a longer name in a manifest refers to nothing. */
const MAX_KEY_LENGTH = 640;

function parseEntry(entry: string): [user: string, dependency: string] {
  return [entry.slice(0, entry.indexOf('\n')), entry.slice(entry.indexOf('\n') + 1)];
}

function entriesIn(shard: ShardReferences): string[] {
  return [...shard].flatMap(([user, references]) =>
    [...(references?.keys() ?? [])].filter((key) => key.length <= MAX_KEY_LENGTH).map((key) => `${user}\n${key}`),
  );
}

function distinctShards(current: References['current'] | undefined): Set<ShardReferences> {
  return new Set(new Set(current?.values()).values().flatMap((cluster) => cluster.values()));
}

/** By the key of a dependency: the objects that refer, or referred, to it. */
export const usersByDependency = memoize((entries: Entries): Map<string, string[]> => {
  const groups = Map.groupBy(entries.keys().map(parseEntry), ([, dependency]) => dependency);
  return new Map(groups.entries().map(([dependency, pairs]) => [dependency, pairs.map(([user]) => user)]));
});

export interface ReferencesInput {
  current: References['current'];
  /** Those of the last plan or, for a new leader, the stored entries. */
  before: References | Pick<References, 'entries'>;
  /** Whether, under the last plan, every cluster has stopped using a reference that none was sent. */
  hasEnded: (user: string, dependency: string) => boolean;
}

/** The cost depends on the shards that changed. `entries` is the same object as before unless it differs. */
export function trackReferences({ current, before, hasEnded }: ReferencesInput): References {
  const last = 'current' in before ? before : undefined;
  const [shards, lastShards] = [distinctShards(current), distinctShards(last?.current)];
  const added = [...shards.difference(lastShards)].flatMap(entriesIn).filter((entry) => !before.entries.has(entry));
  const departed = last ? [...lastShards.difference(shards)].flatMap(entriesIn) : before.entries.keys();
  const clusters = [...new Set(current.values())];
  const former = new Set(
    [...new Set([...(last?.former ?? []), ...departed])].filter((entry) => {
      const [user, dependency] = parseEntry(entry);
      return !clusters.some((references) => findReference(references, user, dependency));
    }),
  );
  const ended = [...former].filter((entry) => last?.former.has(entry) && hasEnded(...parseEntry(entry)));
  if (added.length + ended.length === 0) return { current, entries: before.entries, former };
  const entries = new Map([...before.entries, ...added.map((entry) => [entry, ''] as const)]);
  for (const entry of ended) for (const each of [entries, former]) each.delete(entry);
  return { current, entries, former };
}
