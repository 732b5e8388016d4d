import { resourcePath, type KubeClient } from './client.ts';
import { ignoreCodes, isApiError, messageOf } from './errors.ts';
import { silentLog, type Log } from './log.ts';
import type { KubeObject, ObjectName } from './object.ts';
import { LEASES } from './resources.ts';
import { sleep } from './timing.ts';

const FOLLOWER_POLL_MS = 500;

export interface Lease extends KubeObject {
  spec?: {
    holderIdentity?: string;
    leaseDurationSeconds?: number;
    acquireTime?: string;
    renewTime?: string;
    leaseTransitions?: number;
  };
}

export interface LeaderElectionOptions {
  lease: ObjectName;
  /** Unique to this process. */
  identity: string;
  /** Put on the Lease while this process holds it. */
  annotations?: Record<string, string>;
  /** How long others wait, after the last renewal that they saw, before they take over. */
  leaseDurationMs: number;
  /** How long after a renewal the leader may act. The rest of the lease is the margin for writes under way. */
  renewDeadlineMs: number;
  renewPeriodMs: number;
  /** Whether this Lease's holder is known to have ended, so that there is nothing to wait for. */
  holderIsGone?: (lease: Lease) => boolean;
  /** The role or the holder changed. */
  onChange: () => void;
  /** Our Lease is older than we last wrote it: the store has been restored from a backup. */
  onRollback?: () => void;
  log?: Log;
}

/**
 * `unknown`: the Lease cannot be read, or our first try for it is under way. `paused`: we held it and could not renew it in time. A paused leader must not
 * act, and leads again if it turns out that nobody took over.
 */
export type Role = 'unknown' | 'following' | 'leading' | 'paused';

/** One leader among processes that share a Lease. Each measures time on its own clock, so clocks may differ. */
export class LeaderElection {
  readonly #client: KubeClient;
  readonly #options: LeaderElectionOptions;
  /** The Lease as last read or written, or `undefined` when there is none. */
  #lease: Lease | undefined;
  #readable = false;
  /**
   * Whether this process has seen another hold the Lease. Until then it may be about to lead, so it is not `following`.
   */
  #hasWaited = false;
  /** When a follower may take over, on the monotonic clock. */
  #vacantAt = 0;
  /** When the last successful renewal was sent. The wall clock counts too: only it runs while a machine sleeps. */
  #renewed: { monotonic: number; wall: number } | undefined;
  #deadline: NodeJS.Timeout | undefined;
  #announced = '';
  #wake = new AbortController();
  /** Callers of `confirm`, oldest first. */
  readonly #confirming: (() => void)[] = [];

  constructor(client: KubeClient, options: LeaderElectionOptions) {
    this.#client = client;
    this.#options = options;
  }

  /** Read from the clock each time, so it is right even just after the process was frozen. */
  get role(): Role {
    if (!this.#renewed) return this.#readable && this.#hasWaited ? 'following' : 'unknown';
    const ageMs = Math.max(performance.now() - this.#renewed.monotonic, Date.now() - this.#renewed.wall);
    return ageMs < this.#options.renewDeadlineMs ? 'leading' : 'paused';
  }

  /** When the last successful renewal was sent, or 0. */
  get renewedAtMs(): number {
    return this.#renewed?.wall ?? 0;
  }

  /** The Lease, while someone holds it. */
  get held(): Lease | undefined {
    return this.#lease?.spec?.holderIdentity ? this.#lease : undefined;
  }

  /** Campaigns, then renews, until the signal aborts. Rejects when another process has taken our Lease. */
  async run(signal: AbortSignal): Promise<void> {
    const { renewPeriodMs, log = silentLog } = this.#options;
    let failures = 0;
    signal.addEventListener('abort', () => this.#wake.abort());
    try {
      while (!signal.aborted) {
        let lost = false;
        const asked = this.#confirming.length;
        this.#wake = new AbortController();
        try {
          lost = await this.#step();
          failures = 0;
        } catch (error) {
          // A follower that loses the race for a free Lease gets a conflict.
          if (failures++ === 0 && !isApiError(error, 409))
            log.warn('cannot read or write the lease; retrying', { error: messageOf(error) });
          this.#readable = false;
        }
        if (lost) this.#renewed = undefined;
        this.#announce();
        if (lost) throw new Error(`lost the lease to ${this.held?.spec?.holderIdentity ?? 'another process'}`);
        const settled = this.#renewed && failures === 0;
        if (settled) for (const confirmed of this.#confirming.splice(0, asked)) confirmed();
        if (settled) await sleep(renewPeriodMs, this.#wake.signal);
        else await sleep(Math.min(renewPeriodMs, FOLLOWER_POLL_MS), signal);
      }
    } finally {
      clearTimeout(this.#deadline);
    }
  }

  /** Resolves when a renewal that began after this call has succeeded. */
  confirm(): Promise<void> {
    this.#wake.abort();
    return new Promise((resolve) => this.#confirming.push(resolve));
  }

  /** Lets another process lead at once. Call it after `run` has ended and all acting has stopped. */
  async release(): Promise<void> {
    if (!this.#renewed) return;
    this.#renewed = undefined;
    const lease = await this.#read();
    if (lease?.spec?.holderIdentity !== this.#options.identity) return;
    await this.#write({ ...lease, spec: { ...lease.spec, holderIdentity: undefined } });
  }

  /** Returns whether the Lease was lost. */
  async #step(): Promise<boolean> {
    const { identity, holderIsGone, onRollback } = this.#options;
    if (!this.#renewed || !this.#readable) this.#observe(await this.#read());
    const lease = this.#lease;
    const ours = lease?.spec?.holderIdentity === identity;
    if (this.#renewed && lease && !ours) return true;
    if (this.#renewed && Date.parse(lease?.spec?.renewTime ?? '') < this.#renewed.wall) onRollback?.();
    const free = performance.now() >= this.#vacantAt || (lease !== undefined && holderIsGone?.(lease));
    if (this.#renewed || ours || free) await this.#claim(ours);
    else this.#hasWaited = true;
    return false;
  }

  #observe(lease: Lease | undefined): void {
    const { leaseDurationMs, renewPeriodMs } = this.#options;
    const now = performance.now();
    if (lease && !lease.spec?.holderIdentity) this.#vacantAt = 0;
    else if (lease?.metadata.resourceVersion !== this.#lease?.metadata.resourceVersion) {
      // Wait out a deleted Lease too, since its holder may not have noticed the deletion.
      const seconds = (lease ?? this.#lease)?.spec?.leaseDurationSeconds;
      this.#vacantAt = now + (seconds ? seconds * 1000 : leaseDurationMs);
    } else if (!this.#readable && this.#vacantAt > 0) {
      // After an outage the leader has probably been cut off too, so give it time to renew before taking over.
      this.#vacantAt = Math.max(this.#vacantAt, now + 2 * renewPeriodMs);
    }
    this.#lease = lease;
    this.#readable = true;
  }

  async #claim(renewing: boolean): Promise<void> {
    const { lease: at, identity, annotations, leaseDurationMs, renewDeadlineMs } = this.#options;
    const { metadata = at, spec } = this.#lease ?? {};
    const sent = { monotonic: performance.now(), wall: Date.now() };
    const now = new Date(sent.wall).toISOString().replace('Z', '000Z');
    this.#lease = await this.#write({
      apiVersion: LEASES.apiVersion,
      kind: LEASES.kind,
      metadata: { ...metadata, annotations: { ...this.#lease?.metadata.annotations, ...annotations } },
      spec: {
        holderIdentity: identity,
        leaseDurationSeconds: Math.ceil(leaseDurationMs / 1000),
        acquireTime: renewing ? spec?.acquireTime : now,
        renewTime: now,
        leaseTransitions: (spec?.leaseTransitions ?? -1) + (renewing ? 0 : 1),
      },
    });
    // The pause must be announced even when its end arrives before its timer has fired.
    if (this.#renewed) this.#announce();
    this.#renewed = sent;
    clearTimeout(this.#deadline);
    this.#deadline = setTimeout(() => this.#announce(), sent.monotonic + renewDeadlineMs - performance.now() + 5);
  }

  #announce(): void {
    const state = `${this.role} ${this.#renewed ? '' : this.held?.spec?.holderIdentity}`;
    if (state === this.#announced) return;
    this.#announced = state;
    this.#options.onChange();
  }

  #read(): Promise<Lease | undefined> {
    return this.#request('GET', this.#options.lease).catch(ignoreCodes(404));
  }

  #write(lease: Lease): Promise<Lease> {
    const { namespace, resourceVersion } = lease.metadata;
    return resourceVersion ? this.#request('PUT', lease.metadata, lease) : this.#request('POST', { namespace }, lease);
  }

  /** A request that hangs must leave time for another before the deadline. */
  #request(method: string, at: Partial<ObjectName>, body?: Lease): Promise<Lease> {
    const signal = AbortSignal.timeout(Math.ceil(this.#options.renewDeadlineMs / 2));
    return this.#client.request<Lease>(method, resourcePath(LEASES, at), { body, signal });
  }
}
