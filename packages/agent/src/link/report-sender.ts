import type { Inventory } from '../inventory/inventory.ts';
import type { Owner } from '../inventory/model.ts';
import type { Region } from '../region/region.ts';
import { awaitsLeaves, withLeaves } from './leaf-reports.ts';
import { isReported, reportDigest, reportOf, type Report } from './report.ts';

const BATCH_BYTES = 256 * 1024;
/** Changes within this time after a message are batched into the next one. */
const BURST_MS = 15;
/**
 * How long the first full report waits for objects that have not been reconciled, before it reports them as `Pending`.
 */
const FIRST_LOOK_MS = 10_000;

export interface ReportOutlet {
  send(reports: { objects: Report[]; complete: boolean }): void;
  congested(): boolean;
}

/** Reports every object on one stream, then each change. It queues keys, so a slow hub costs no memory. */
export class ReportSender {
  readonly #inventory: Inventory;
  readonly #outlet: ReportOutlet;
  readonly #region: Region | undefined;
  readonly #changed: Set<string>;
  /** Keys not yet reported in full on this stream. `undefined` once `complete` is sent. */
  #owed: Set<string> | undefined;
  /** The digest of each owner's last report, so that an unchanged report is not sent again. */
  readonly #sent = new WeakMap<Owner, string>();
  #gone: { placement: string; key: string }[] = [];
  #patient = true;
  #sentAt = 0;
  #scheduled = false;
  #stopped = false;
  readonly #cleanUps: (() => void)[];

  constructor(inventory: Inventory, outlet: ReportOutlet, region?: Region) {
    this.#inventory = inventory;
    this.#outlet = outlet;
    this.#region = region;
    this.#changed = new Set(inventory.entries.keys());
    this.#owed = new Set(this.#changed);
    const deadline = setTimeout(() => {
      this.#patient = false;
      for (const key of this.#owed ?? []) this.#add(key);
    }, FIRST_LOOK_MS);
    this.#cleanUps = [
      () => clearTimeout(deadline),
      inventory.reportChanged.listen((key) => this.#add(key)),
      inventory.ownerEnded.listen((owner) => {
        this.#gone.push(owner);
        this.#add(owner.key);
      }),
    ];
    this.resume();
  }

  resume(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    const run = (): void => {
      this.#scheduled = false;
      if (!this.#stopped) this.#send(this.#changed, true);
    };
    const waitMs = this.#sentAt + BURST_MS - performance.now();
    if (waitMs > 0) setTimeout(run, waitMs);
    else queueMicrotask(run);
  }

  /** Sends the reports for these keys, and for dropped owners, ahead of any other message. */
  sendNow(keys: readonly string[]): void {
    this.#send(new Set(keys), false);
  }

  stop(): void {
    this.#stopped = true;
    for (const cleanUp of this.#cleanUps) cleanUp();
  }

  #add(key: string): void {
    this.#changed.add(key);
    this.resume();
  }

  #send(keys: Set<string>, mayWait: boolean): void {
    let objects: Report[] = [];
    let bytes = 0;
    const flush = (complete: boolean): void => {
      this.#outlet.send({ objects, complete });
      this.#sentAt = performance.now();
      objects = [];
      bytes = 0;
    };
    const push = (report: Report): void => {
      objects.push(report);
      bytes += 512 + (report.observedJson?.length ?? 0) + (report.drift?.length ?? 0) * 1024;
      if (bytes > BATCH_BYTES) flush(false);
    };
    for (const owner of this.#gone.splice(0)) push({ ...owner, gone: true });
    for (const key of keys) {
      if (mayWait && this.#outlet.congested()) break;
      this.#changed.delete(key);
      this.#reportsOf(key).forEach(push);
    }
    const complete = this.#owed?.size === 0;
    if (complete) this.#owed = undefined;
    if (complete || objects.length > 0) flush(complete);
  }

  #reportsOf(key: string): Report[] {
    const entry = this.#inventory.entries.get(key);
    const owners = entry?.owners.filter((owner) => isReported(owner, this.#inventory)) ?? [];
    for (const owner of entry?.owners ?? []) if (!owners.includes(owner)) this.#sent.delete(owner);
    const overdue = !this.#patient && this.#owed?.has(key);
    const region = this.#region;
    // A region that has just started lets the hub keep its last report until the leaves have been heard.
    const isEarly = (owner: Owner): boolean =>
      Boolean(region && entry && this.#owed?.has(key) && !this.#sent.has(owner) && awaitsLeaves(region, entry, owner));
    const known = owners.filter((owner) => (owner.result && !isEarly(owner)) || owner.phase !== 'Wanted' || overdue);
    if (known.length === owners.length) this.#owed?.delete(key);
    if (!entry) return [];
    return known.flatMap((owner) => {
      const report = region ? withLeaves(region, entry, owner, reportOf(entry, owner)) : reportOf(entry, owner);
      const digest = reportDigest(report);
      if (this.#sent.get(owner) === digest) return [];
      this.#sent.set(owner, digest);
      return [report];
    });
  }
}
