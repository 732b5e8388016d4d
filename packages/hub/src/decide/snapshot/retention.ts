// What is kept of a placement's past. "History" is all that is stored beyond what is in use: earlier revisions, and
// content that no revision names any more.
import { objectShards, type ResourceSnapshot } from '@skein/common';
import { memoize } from '../../model/memoize.ts';
import { tenantOf } from '../../model/tenancy.ts';

/** About what etcd takes for a Secret or a snapshot beside its content. Without it, tiny edits would count as nothing. */
export const RECORD_BYTES = 1024;

/** A shard or a block at rest. */
export interface StoredContent {
  bytes: number;
  /** The names of the blocks that it needs. */
  blocks: readonly string[];
}

/** All that one placement has stored. */
export interface Stored {
  content: ReadonlyMap<string, StoredContent>;
  snapshots: readonly ResourceSnapshot[];
  /** The names of the snapshots that must stay. */
  inUse: ReadonlySet<string | undefined>;
  /** The names of the shards that Works record, or that announced revisions have. They stay too. */
  recorded: readonly string[];
}

export interface Usage {
  inUseBytes: number;
  historyBytes: number;
  /** The content that no snapshot or Work needs. */
  unreferenced: string[];
}

const shardsOf = memoize(({ spec }: ResourceSnapshot): string[] =>
  [spec, spec.hubObjects].flatMap((content) => [
    ...objectShards(content).map(({ name }) => name),
    ...(content?.steps ? [content.steps] : []),
  ]),
);
const sizeOf = memoize(({ spec }: ResourceSnapshot): number => RECORD_BYTES + Buffer.byteLength(JSON.stringify(spec)));

/** Adds up the bytes of snapshots and shards. What several of them share counts once. */
class ByteCounter {
  readonly names = new Set<string>();
  readonly #content: Stored['content'];

  constructor(content: Stored['content']) {
    this.#content = content;
  }

  /** Returns the bytes that were not counted before. */
  addContent(names: readonly string[]): number {
    let bytes = 0;
    for (const name of names) {
      const stored = this.#content.get(name);
      if (!stored || this.names.has(name)) continue;
      this.names.add(name);
      bytes += stored.bytes + this.addContent(stored.blocks);
    }
    return bytes;
  }

  addSnapshots(snapshots: readonly ResourceSnapshot[]): number {
    return snapshots.reduce((bytes, snapshot) => bytes + sizeOf(snapshot) + this.addContent(shardsOf(snapshot)), 0);
  }
}

export function usageOf({ content, snapshots, inUse, recorded }: Stored): Usage {
  const counter = new ByteCounter(content);
  const inUseBytes =
    counter.addContent(recorded) + counter.addSnapshots(snapshots.filter(({ metadata }) => inUse.has(metadata.name)));
  const earlierBytes = counter.addSnapshots(snapshots.filter(({ metadata }) => !inUse.has(metadata.name)));
  const unreferenced = [...content.keys()].filter((name) => !counter.names.has(name));
  return { inUseBytes, historyBytes: earlierBytes + counter.addContent(unreferenced), unreferenced };
}

/** Snapshots are to be deleted first, so that none stays without its content. */
export interface Surplus {
  snapshots: ResourceSnapshot[];
  content: string[];
}

/**
 * What must go for the history to fit in `limitBytes`. The newest revisions have the first claim on the room. What is
 * left goes to `spare`, the unreferenced content that is still within its grace, in that order.
 */
export function surplusOf(stored: Stored, limitBytes: number, spare: readonly string[]): Surplus {
  const { content, snapshots, inUse, recorded } = stored;
  const counter = new ByteCounter(content);
  counter.addContent(recorded);
  counter.addSnapshots(snapshots.filter(({ metadata }) => inUse.has(metadata.name)));
  const earlier = snapshots
    .filter(({ metadata }) => !inUse.has(metadata.name))
    .sort((a, b) => b.spec.revision - a.spec.revision);

  let room = limitBytes;
  let keptContent = counter.names.size;
  /** Once one item does not fit, no later item does. */
  const fits = (bytes: number): boolean => {
    room -= bytes;
    if (room >= 0) keptContent = counter.names.size;
    return room >= 0;
  };
  const dropped = earlier.filter((snapshot) => !fits(counter.addSnapshots([snapshot])));
  for (const name of spare) fits(counter.addContent([name]));

  const kept = new Set(counter.names.values().take(keptContent));
  return { snapshots: dropped, content: [...content.keys()].filter((name) => !kept.has(name)) };
}

/** The most that each placement may keep for all to fit in `totalBytes`. Only the largest histories are cut by it. */
export function fairLimit(historyBytes: readonly number[], totalBytes: number): number {
  let room = totalBytes;
  for (const [index, bytes] of historyBytes.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(room / (historyBytes.length - index));
    if (bytes > share) return share;
    room -= bytes;
  }
  return Infinity;
}

/**
 * By placement key: its {@link fairLimit}. Namespaces get equal shares first, so that a tenant gains none by having many
 * Placements. Each ClusterPlacement has a share of its own.
 */
export function fairLimits(historyBytes: ReadonlyMap<string, number>, totalBytes: number): Map<string, number> {
  const groups = [...Map.groupBy(historyBytes, ([key]) => tenantOf(key) || key).values()];
  const sizesIn = (group: [string, number][]): number[] => group.map(([, bytes]) => bytes);
  const totals = groups.map((group) => sizesIn(group).reduce((all, bytes) => all + bytes, 0));
  const share = fairLimit(totals, totalBytes);
  return new Map(
    groups.flatMap((group) => {
      const limit = Math.min(share, fairLimit(sizesIn(group), share));
      return group.map(([key]) => [key, limit]);
    }),
  );
}
