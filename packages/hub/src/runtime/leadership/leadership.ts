import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { ANNOTATIONS, formatAddress, GROUP, HUB_LEASE, HUB_NAMESPACE, parseAddress, type Address } from '@skein/common';
import { lazily, LeaderElection, messageOf, sleep, type KubeClient, type Log, type Role } from '@skein/kube';
import { Gauge } from 'prom-client';
import { LIFECYCLE } from '../../model/timing.ts';
import type { Fence } from './fenced-client.ts';
import { reachableAddress, socketIdOf } from './socket-id.ts';

const ADDRESS = `${GROUP}/peer-address`;
/** Where other replicas reach the leader's API proxy. Empty when it has none. */
const PROXY_ADDRESS = `${GROUP}/peer-proxy-address`;
/** Holds the leader's {@link socketIdOf}. */
const SOCKET_ID = `${GROUP}/seat`;

const leading = lazily(
  () => new Gauge({ name: 'leader_election_master_status', help: '1 on the leader.', labelNames: ['name'] }),
);

/** The durations are in milliseconds. */
export interface LeaseFlags {
  peerAddress?: Address | '';
  leaseDuration: number;
  leaseRenewDeadline: number;
  leaseRenewPeriod: number;
}

/** This replica's part in the election, and where to find the leader when it is another. */
export class Leadership implements Fence {
  readonly #election: LeaderElection;
  readonly #log: Log;
  readonly #address: string;
  readonly #listeners = new Set<() => void>();
  readonly #resigned = new AbortController();
  readonly #lost = Promise.withResolvers<never>();
  #nextLead = Promise.withResolvers<void>();
  #rollback = new AbortController();
  #campaign: Promise<void> | undefined;

  constructor(client: KubeClient, log: Log, flags: LeaseFlags, listening: Address, proxyListening?: Address) {
    const socketId = socketIdOf(listening);
    this.#log = log;
    this.#address = formatAddress(flags.peerAddress || reachableAddress(listening));
    const proxy = proxyListening && reachableAddress(proxyListening);
    // A socket on every interface is reached at the host that the replica gives for itself.
    if (proxy && proxy.host !== proxyListening.host && flags.peerAddress) proxy.host = flags.peerAddress.host;
    this.#election = new LeaderElection(client, {
      lease: { namespace: HUB_NAMESPACE, name: HUB_LEASE },
      identity: `${hostname()}_${randomBytes(6).toString('hex')}`,
      annotations: {
        [ADDRESS]: this.#address,
        [PROXY_ADDRESS]: proxy ? formatAddress(proxy) : '',
        [SOCKET_ID]: socketId,
        [ANNOTATIONS.renewPeriodMs]: String(flags.leaseRenewPeriod),
      },
      leaseDurationMs: flags.leaseDuration,
      renewDeadlineMs: flags.leaseRenewDeadline,
      renewPeriodMs: flags.leaseRenewPeriod,
      holderIsGone: (lease) => lease.metadata.annotations?.[SOCKET_ID] === socketId,
      onChange: () => this.#changed(),
      onRollback: () => this.rolledBack(),
      log,
    });
    leading().set({ name: HUB_LEASE }, 0);
  }

  get role(): Role {
    return this.#election.role;
  }

  get renewedAtMs(): number {
    return this.#election.renewedAtMs;
  }

  /** Rejects when another replica has taken our lease. */
  get lost(): Promise<never> {
    return this.#lost.promise;
  }

  /** The address of the leader, if that is another replica. */
  get leaderAddress(): Address | undefined {
    return this.#addressOfLeader(ADDRESS);
  }

  /** The same for its API proxy. */
  get leaderProxyAddress(): Address | undefined {
    return this.#addressOfLeader(PROXY_ADDRESS);
  }

  #addressOfLeader(annotation: string): Address | undefined {
    const annotations = this.#election.held?.metadata.annotations;
    const address = annotations?.[annotation];
    try {
      return address && annotations[ADDRESS] !== this.#address ? parseAddress(address) : undefined;
    } catch {
      // Someone edited the lease. Its next renewal puts the address right.
      return undefined;
    }
  }

  /** Aborts, with the cause, when the store is next found to have gone back in time. */
  get rollback(): AbortSignal {
    return this.#rollback.signal;
  }

  rolledBack(): void {
    const rollback = this.#rollback;
    this.#rollback = new AbortController();
    rollback.abort('the API server has lost recent writes, as after a restore of etcd');
  }

  confirm(): Promise<void> {
    return this.#election.confirm();
  }

  /** Enters the election, if it has not yet. */
  campaign(): void {
    this.#campaign ??= this.#election.run(this.#resigned.signal).catch(this.#lost.reject);
  }

  whenLeading(): Promise<void> {
    return this.role === 'leading' ? Promise.resolve() : this.#nextLead.promise;
  }

  /** Returns the function that unsubscribes. */
  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Hands the lease on. If that fails, it runs out by itself. */
  async resign(): Promise<void> {
    this.#resigned.abort();
    const released = this.#campaign
      ?.then(() => this.#election.release())
      .catch((error: unknown) => this.#log.warn('cannot release the lease', { error: messageOf(error) }));
    await Promise.race([released, sleep(LIFECYCLE.resignMs)]);
  }

  #changed(): void {
    const { role, held } = this.#election;
    leading().set({ name: HUB_LEASE }, Number(role === 'leading'));
    if (role === 'paused') this.#log.warn('paused: the lease could not be renewed in time');
    if (role === 'following') this.#log.info('standing by', { leader: held?.spec?.holderIdentity });
    if (role === 'leading') {
      this.#log.info('leading', { identity: held?.spec?.holderIdentity });
      this.#nextLead.resolve();
      this.#nextLead = Promise.withResolvers();
    }
    for (const listener of this.#listeners) listener();
  }
}
