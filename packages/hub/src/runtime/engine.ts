import type { Duplex } from 'node:stream';
import { status } from '@grpc/grpc-js';
import type { MemberCluster } from '@skein/common';
import type { Cache, KubeClient, Log } from '@skein/kube';
import type { AgentPeer } from '../gateway/session.ts';
import { Digester } from '../model/digester.ts';
import type { Tenancy } from '../model/tenancy.ts';
import { Kinds } from '../state/interpreters/kinds.ts';
import { HubObjects } from '../state/objects/hub-objects.ts';
import { ReadBarrier } from '../state/read-barrier.ts';
import { ShardStore } from '../state/revisions/shard-store.ts';
import { SnapshotStore } from '../state/revisions/snapshot-store.ts';
import { Stores } from '../state/stores.ts';
import { Tenants } from '../state/tenants.ts';
import { startLeader, type Leader, type LeaderOptions, type SharedState } from './leader.ts';

export interface EngineOptions extends LeaderOptions {
  client: KubeClient;
  log: Log;
  clusters: Cache<MemberCluster>;
  digestKey: Buffer;
  /** Default: no rules. */
  tenancy?: Tenancy;
}

/** Everything between a Placement and an agent's stream. It only reads until it leads. */
export class Engine {
  readonly #options: EngineOptions;
  readonly #state: SharedState;
  #leader: Leader | undefined;
  #stopped = false;

  /** Skein's CRDs must be served. */
  constructor(options: EngineOptions) {
    const { client, log, clusters } = options;
    const digester = new Digester(options.digestKey);
    const kinds = new Kinds(client, log);
    const stores = new Stores(client, clusters, log);
    const shards = new ShardStore(client, digester, log);
    const snapshots = new SnapshotStore({ snapshots: stores.snapshots, shards, digester });
    const objects = new HubObjects({ client, log, digester, kinds });
    const tenants = new Tenants({ client, log, stores, snapshots, tenancy: options.tenancy });
    const barrier = new ReadBarrier({
      client,
      stores,
      shards,
      watches: objects.watches,
      namespaces: tenants.namespaces,
      interpreter: kinds.interpreter,
    });
    this.#options = options;
    this.#state = { client, log, digester, stores, shards, snapshots, kinds, objects, tenants, barrier };
  }

  async whenWarm(): Promise<void> {
    const { kinds, stores, shards } = this.#state;
    await Promise.all([kinds, stores.clusters, shards.secrets, ...stores.owned].map((cache) => cache.whenSynced()));
  }

  async lead(): Promise<void> {
    await this.whenWarm();
    // A watch may be behind what the last leader wrote.
    await this.#state.barrier.wait({ records: true });
    if (!this.#stopped) this.#leader = startLeader(this.#state, this.#options);
  }

  /** Takes over an authenticated Sync stream, in place of the cluster's last. */
  attach(stream: Duplex, peer: AgentPeer): void {
    if (this.#leader) this.#leader.sessions.attach(stream, peer);
    else peer.end(status.UNAVAILABLE, 'this hub does not lead');
  }

  /** What the API proxy and the link to a parent hub read. `undefined` unless this hub leads. */
  get leaderState(): (SharedState & Omit<Leader, 'stop'>) | undefined {
    return this.#leader && { ...this.#state, ...this.#leader };
  }

  async stop(): Promise<void> {
    const { kinds, objects, stores, shards, snapshots, tenants } = this.#state;
    const leader = this.#leader;
    this.#stopped = true;
    this.#leader = undefined;
    for (const part of [kinds, objects.watches, tenants, snapshots, shards.secrets, ...stores.owned]) part.stop();
    await leader?.stop();
  }
}
