import { withSyncDefaults } from '@skein/common';
import { jsonEqual, Topic } from '@skein/kube';
import { metrics } from '../metrics/metrics.ts';
import type { Store } from '../store/state-store.ts';
import type { ApplyRecord, Claim, Entry, Holding, Listing } from './model.ts';

export const storeKeys = {
  object: (key: string) => `object ${key}`,
  holding: (placement: string) => `holding ${placement}`,
  work: (placement: string, digest: string) => `work ${placement} ${digest}`,
};

/** What the hub wants here and what the agent has done about it. Every change to stored parts goes through this. */
export class Inventory {
  readonly entries = new Map<string, Entry>();
  readonly holdings = new Map<string, Holding>();
  /** The applier should look at this object. */
  readonly due = new Topic<string>();
  /** A claim is new or changed. */
  readonly claimed = new Topic<{ key: string; claim: Claim }>();
  /** A placement no longer holds an object. */
  readonly claimEnded = new Topic<{ placement: string; key: string }>();
  readonly reportChanged = new Topic<string>();
  /** The hub is connected, and has had time to send whatever is newer than the stored state. */
  hubInStep = false;
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  claimOf(key: string, placement: string): Claim | undefined {
    return this.entries.get(key)?.claims.find((claim) => claim.placement === placement);
  }

  /** The placement's holding, or an empty one that is not yet stored. */
  holdingFor(placement: string): Holding {
    const holding = this.holdings.get(placement) ?? {
      placement,
      digest: '',
      policy: { sync: withSyncDefaults(undefined), statusPaths: {} },
      withdrawn: false,
      rostered: true,
      works: new Map(),
      keys: new Set(),
    };
    this.holdings.set(placement, holding);
    return holding;
  }

  setClaim(key: string, claim: Claim): void {
    const entry = this.entries.get(key) ?? { key, claims: [], fresh: true };
    const at = entry.claims.findIndex(({ placement }) => placement === claim.placement);
    const replaced =
      claim.standing === 'Wanted' && entry.claims[at]?.standing === 'Wanted' ? entry.claims[at] : undefined;
    if (replaced && replaced.digest === entry.record?.digest && replaced.digest !== claim.digest)
      entry.record = { ...entry.record, json: replaced.json };
    // The hub has heard nothing of the replaced content, and would take its report of the one before for this one's.
    if (replaced && !replaced.result && !replaced.unconfirmed) claim.result = { state: 'Pending' };
    entry.claims = at < 0 ? [...entry.claims, claim] : entry.claims.with(at, claim);
    entry.tries = 0;
    this.entries.set(key, entry);
    this.#touch(entry);
    if (claim.standing === 'Orphan') this.#ended(key, claim);
    else this.holdings.get(claim.placement)?.keys.add(key);
    this.claimed.emit({ key, claim });
    if (replaced && claim.result) this.reportChanged.emit(key);
  }

  /** The claim stays, and with it its result: its content is the same. */
  setFilled(key: string, claim: Claim, filled: string | undefined): void {
    const entry = this.entries.get(key);
    if (!entry || claim.filled === filled) return;
    claim.filled = filled;
    this.#touch(entry);
    this.due.emit(key);
  }

  /** Does nothing if the claim has been replaced meanwhile. */
  dropClaim(entry: Entry, claim: Claim): void {
    if (!entry.claims.includes(claim)) return;
    entry.claims = entry.claims.filter((other) => other !== claim);
    if (entry.claims.length === 0) this.entries.delete(entry.key);
    this.#touch(entry);
    this.#ended(entry.key, claim);
  }

  setRecord(entry: Entry, record: ApplyRecord | undefined): void {
    if (jsonEqual(entry.record, record)) return;
    entry.record = record;
    this.#touch(entry);
  }

  /** Stores the holding's fields, with these works in place of its own. */
  saveHolding(holding: Holding, works: Map<string, Listing[]> = holding.works): void {
    const { placement, works: before } = holding;
    holding.works = works;
    for (const digest of before.keys()) if (!works.has(digest)) this.#store.touch(storeKeys.work(placement, digest), 0);
    for (const [digest, listings] of works) {
      if (!before.has(digest)) this.#store.touch(storeKeys.work(placement, digest), listings.length * 160);
    }
    this.#store.touch(storeKeys.holding(placement), 512 + works.size * 64);
  }

  dropHolding(holding: Holding): void {
    this.holdings.delete(holding.placement);
    this.saveHolding(holding, new Map());
  }

  /** Resolves once the object's claims and record, as they are now, are stored. */
  async stored(key: string): Promise<void> {
    if (this.#store.isPending(storeKeys.object(key))) await this.#store.flush();
  }

  flush(): Promise<void> {
    return this.#store.flush();
  }

  /** Does not wait for the next batch. The store logs a failure and tries again by itself. */
  flushSoon(): void {
    this.#store.flush().catch(() => {});
  }

  #ended(key: string, { placement }: Claim): void {
    this.holdings.get(placement)?.keys.delete(key);
    this.claimEnded.emit({ placement, key });
  }

  #touch({ key, claims, record }: Entry): void {
    const bytes = claims.reduce(
      (sum, { json, filled = '' }) => sum + json.length + 2 * filled.length + 256,
      256 + (record?.json?.length ?? 0),
    );
    this.#store.touch(storeKeys.object(key), bytes);
    metrics().objects.set(this.entries.size);
  }
}
