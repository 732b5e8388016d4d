import { withSyncDefaults } from '@skein/common';
import { jsonEqual, Topic } from '@skein/kube';
import { metrics } from '../metrics/metrics.ts';
import type { Store } from '../store/state-store.ts';
import type { ApplyRecord, Owner, Entry, AcceptedAssignment, ManifestRef } from './model.ts';

export const storeKeys = {
  object: (key: string) => `object ${key}`,
  assignment: (placement: string) => `holding ${placement}`,
  work: (placement: string, digest: string) => `work ${placement} ${digest}`,
};

/** What the hub wants here and what the agent has done about it. Every change to stored parts goes through this. */
export class Inventory {
  readonly entries = new Map<string, Entry>();
  readonly assignments = new Map<string, AcceptedAssignment>();
  /** Emits the key of an object that the applier must reconcile. */
  readonly due = new Topic<string>();
  /** Emitted when an object gets a new or changed owner. */
  readonly ownerSet = new Topic<{ key: string; owner: Owner }>();
  /** Emitted when a placement's owner of an object is dropped or orphaned. */
  readonly ownerEnded = new Topic<{ placement: string; key: string }>();
  readonly reportChanged = new Topic<string>();
  /** The hub is connected, and has sent everything that is newer than the stored state. */
  hubSynced = false;
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  /**
   * Whether the hub has confirmed that what is held for the placement is the latest. A hub that is behind cannot, and
   * the member may have a later write that a crash kept from being stored.
   */
  isCurrent(placement: string): boolean {
    const accepted = this.assignments.get(placement);
    return !accepted?.unknownToHub && (this.hubSynced || accepted?.current === true);
  }

  ownerOf(key: string, placement: string): Owner | undefined {
    return this.entries.get(key)?.owners.find((owner) => owner.placement === placement);
  }

  /** The placement's accepted assignment, or a new, empty one that is not yet stored. */
  assignmentFor(placement: string): AcceptedAssignment {
    const accepted = this.assignments.get(placement) ?? {
      placement,
      digest: '',
      policy: { sync: withSyncDefaults(undefined), statusPaths: {} },
      withdrawn: false,
      rostered: true,
      works: new Map(),
      keys: new Set(),
    };
    this.assignments.set(placement, accepted);
    return accepted;
  }

  setOwner(key: string, owner: Owner): void {
    const entry = this.entries.get(key) ?? { key, owners: [], fresh: true };
    const at = entry.owners.findIndex(({ placement }) => placement === owner.placement);
    const replaced = owner.phase === 'Wanted' && entry.owners[at]?.phase === 'Wanted' ? entry.owners[at] : undefined;
    if (replaced && replaced.digest === entry.record?.digest && replaced.digest !== owner.digest)
      entry.record = { ...entry.record, json: replaced.json };
    // The replaced manifest was never reported. Report `Pending` now, or the hub could take an earlier report for this
    // one's.
    if (replaced && !replaced.result && !replaced.unconfirmed) owner.result = { state: 'Pending' };
    entry.owners = at < 0 ? [...entry.owners, owner] : entry.owners.with(at, owner);
    entry.tries = 0;
    this.entries.set(key, entry);
    this.#touch(entry);
    if (owner.phase === 'Orphan') this.#ended(key, owner);
    else this.assignments.get(owner.placement)?.keys.add(key);
    this.ownerSet.emit({ key, owner });
    if (replaced && owner.result) this.reportChanged.emit(key);
  }

  /** Changes `filled` in place. The manifest is the same, so the owner keeps its result. */
  setFilled(key: string, owner: Owner, filled: string | undefined): void {
    const entry = this.entries.get(key);
    if (!entry || owner.filled === filled) return;
    owner.filled = filled;
    this.#touch(entry);
    this.due.emit(key);
  }

  /** Does nothing if the owner has been replaced meanwhile. */
  dropOwner(entry: Entry, owner: Owner): void {
    if (!entry.owners.includes(owner)) return;
    entry.owners = entry.owners.filter((other) => other !== owner);
    if (entry.owners.length === 0) this.entries.delete(entry.key);
    this.#touch(entry);
    this.#ended(entry.key, owner);
  }

  setRecord(entry: Entry, record: ApplyRecord | undefined): void {
    if (jsonEqual(entry.record, record)) return;
    entry.record = record;
    this.#touch(entry);
  }

  /** Stores the assignment, and replaces its works with `works`. */
  saveAssignment(accepted: AcceptedAssignment, works: Map<string, ManifestRef[]> = accepted.works): void {
    const { placement, works: before } = accepted;
    accepted.works = works;
    for (const digest of before.keys()) if (!works.has(digest)) this.#store.touch(storeKeys.work(placement, digest), 0);
    for (const [digest, refs] of works) {
      if (!before.has(digest)) this.#store.touch(storeKeys.work(placement, digest), refs.length * 160);
    }
    this.#store.touch(storeKeys.assignment(placement), 512 + works.size * 64);
  }

  dropAssignment(accepted: AcceptedAssignment): void {
    this.assignments.delete(accepted.placement);
    this.saveAssignment(accepted, new Map());
  }

  /** Resolves once the object's owners and record, as they are now, are stored. */
  async stored(key: string): Promise<void> {
    if (this.#store.isPending(storeKeys.object(key))) await this.#store.flush();
  }

  flush(): Promise<void> {
    return this.#store.flush();
  }

  /** Starts storing now, and does not wait for it. The store logs a failure and retries by itself. */
  flushSoon(): void {
    this.#store.flush().catch(() => {});
  }

  #ended(key: string, { placement }: Owner): void {
    this.assignments.get(placement)?.keys.delete(key);
    this.ownerEnded.emit({ placement, key });
  }

  #touch({ key, owners, record }: Entry): void {
    const bytes = owners.reduce(
      (sum, { json, filled = '' }) => sum + json.length + 2 * filled.length + 256,
      256 + (record?.json?.length ?? 0),
    );
    this.#store.touch(storeKeys.object(key), bytes);
    metrics().objects.set(this.entries.size);
  }
}
