import { parseObjectKey } from '@skein/common';
import { tenantOf } from '../../model/tenancy.ts';
import { STATUS } from '../../model/timing.ts';
import type { Bursts } from '../../state/burst.ts';
import { WRITES_AT_ONCE } from '../../state/cache/write-all.ts';
import { MANY_CLUSTERS, type Fleet } from '../../state/fleet.ts';

/** With more objects than this waiting in one queue, the health of many reports has yet to be checked. */
const LONG_BACKLOG = 2 * WRITES_AT_ONCE;

/**
 * A write that may wait for the end of a burst. Nothing else may: a failure, a completion, and the status of a placement
 * or a binding are written at once.
 */
export type LowPriorityWrite =
  /** An object's status that only shows progress. */
  | { kind: 'Progress'; key: string; restsUntilMs?: number | undefined }
  /** One placement's Works. */
  | { kind: 'Works'; key: string; count: number };

interface Postponed {
  write: LowPriorityWrite;
  sinceMs: number;
  /** Has its controller try again. */
  wake: () => void;
}

type WriteId = Pick<LowPriorityWrite, 'kind' | 'key'>;

function namespaceOf({ kind, key }: WriteId): string | undefined {
  return kind === 'Progress' ? parseObjectKey(key).namespace : tenantOf(key);
}

/** The writes of one line wait equally long for the same burst, so they fall due in the order in which they came. */
const lineOf = (write: WriteId): string => `${write.kind} ${write.kind === 'Works' ? write.key : namespaceOf(write)}`;

const isResting = (write: LowPriorityWrite): boolean =>
  write.kind === 'Progress' && Date.now() < (write.restsUntilMs ?? 0);

/** Reports that trickle in from many clusters are no burst, and would otherwise cost a write each. */
export function progressRestMs(clusters: number): number {
  return Math.min(Math.floor(clusters / 10) * STATUS.progressRestPerTenMs, STATUS.maxProgressRestMs);
}

/**
 * Decides when status is written. A lone change is written at once. During a burst, passes are batched and writes of low
 * priority are postponed, until it ends or they have waited long enough.
 */
export class StatusWriter {
  readonly #activity: Bursts;
  readonly #fleet: Fleet;
  /** By line and then by key, the oldest first. */
  readonly #lines = new Map<string, Map<string, Postponed>>();
  /** The peak number of postponed `Progress` writes since there were last none. */
  #mostProgress = 0;
  #progress = 0;
  #behind = false;
  #timer: NodeJS.Timeout | undefined;
  #stopped = false;

  constructor(activity: Bursts, fleet: Fleet) {
    this.#activity = activity;
    this.#fleet = fleet;
  }

  /** Notes how many objects wait for their status. While many do, Works wait, since they only repeat that status. */
  noteBacklog(objects: number): void {
    this.#behind = objects > LONG_BACKLOG;
  }

  /** The rest between two passes over one object. While many clusters connect, it is not aggregated afresh for each. */
  objectRestMs(): number {
    return this.#activity.busyFor() && this.#fleet.absent > MANY_CLUSTERS ? STATUS.connectingRestMs : 0;
  }

  /** The rest between two passes over one placement's records. */
  recordsRestMs(tookMs: number, placementKey: string): number {
    const tenant = tenantOf(placementKey);
    if (this.#isBehind(tenant)) return STATUS.maxBurstRestMs;
    return this.#activity.busyFor(tenant)
      ? Math.min(STATUS.minBurstRestMs + tookMs, STATUS.maxBurstRestMs)
      : STATUS.recordsRestMs;
  }

  /** Whether this write should be left for later. */
  shouldWait(write: LowPriorityWrite): boolean {
    const sinceMs = this.#lines.get(lineOf(write))?.get(write.key)?.sinceMs ?? Date.now();
    return isResting(write) || sinceMs > this.#dueIfSinceMs(write);
  }

  /** Calls `wake` when the write should wait no longer. Its wait counts from the first call, until `settle`. */
  postpone(write: LowPriorityWrite, wake: () => void): void {
    const id = lineOf(write);
    const line = this.#lines.get(id) ?? new Map<string, Postponed>();
    const before = line.get(write.key);
    this.#lines.set(id, line.set(write.key, { write, sinceMs: before?.sinceMs ?? Date.now(), wake }));
    if (!before && write.kind === 'Progress') this.#mostProgress = Math.max(this.#mostProgress, ++this.#progress);
    this.#schedule();
  }

  /** The write has been made, or is no longer needed. */
  settle(write: WriteId): void {
    const id = lineOf(write);
    const line = this.#lines.get(id);
    if (line?.delete(write.key) && write.kind === 'Progress') this.#progress--;
    if (line?.size === 0) this.#lines.delete(id);
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
  }

  /** Namespaces take turns, so a backlog from another's burst does not put this one behind. */
  #isBehind(namespace: string | undefined): boolean {
    return this.#behind && (this.#activity.busyFor(namespace) || !this.#activity.busyFor());
  }

  /** A write of this line waits for no burst if it was postponed at this time or before. */
  #dueIfSinceMs(write: LowPriorityWrite): number {
    const namespace = namespaceOf(write);
    const busy = this.#activity.busyFor(namespace);
    const [inBurst, maxMs] =
      write.kind === 'Progress'
        ? [busy, Math.max(this.#mostProgress * STATUS.progressWaitEachMs, STATUS.minProgressWaitMs)]
        : [busy || this.#isBehind(namespace), Math.max(write.count * STATUS.worksWaitEachMs, STATUS.minWorksWaitMs)];
    return inBurst ? Date.now() - Math.min(maxMs, STATUS.maxWaitMs) : Infinity;
  }

  /** Stops at the first write that still waits for its burst, so a look costs little however many wait behind it. */
  #wakeDue(line: Map<string, Postponed>): void {
    let dueIfSinceMs: number | undefined;
    for (const { write, sinceMs, wake } of line.values()) {
      dueIfSinceMs ??= this.#dueIfSinceMs(write);
      if (sinceMs > dueIfSinceMs) return;
      if (!isResting(write)) wake();
    }
  }

  #schedule(): void {
    if (this.#stopped || this.#timer) return;
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      if (this.#progress === 0) this.#mostProgress = 0;
      for (const line of this.#lines.values()) this.#wakeDue(line);
      if (this.#lines.size > 0) this.#schedule();
    }, STATUS.postponedCheckMs);
  }
}
