import type { Duplex } from 'node:stream';
import { status } from '@grpc/grpc-js';
import { ANNOTATIONS, type MemberCluster } from '@skein/common';
import type { Cache, KubeClient, Log } from '@skein/kube';
import { InterpreterController } from '../controllers/interpreters/controller.ts';
import type { AgentPeer } from '../gateway/session.ts';
import { Digester } from '../model/digester.ts';
import type { Context } from '../state/context.ts';
import { ObjectIndex } from '../state/objects/object-index.ts';
import { ShardStore } from '../state/revisions/shard-store.ts';
import { Stores } from '../state/stores.ts';
import { Leader, type LeaderOptions } from './leader.ts';

export type { AgentPeer };

/** A current list of this many takes the API server most of a second. */
const FEW_BINDINGS = 1000;

export interface EngineOptions extends LeaderOptions {
  client: KubeClient;
  log: Log;
  clusters: Cache<MemberCluster>;
  digestKey: Buffer;
}

/** Everything between a Placement and an agent's stream. It only reads until it leads. */
export class Engine {
  readonly #options: EngineOptions;
  readonly #context: Omit<Context, 'fleet'>;
  readonly #interpreters: InterpreterController;
  #leader: Leader | undefined;
  #stopped = false;

  /** Skein's CRDs must be served. */
  constructor(options: EngineOptions) {
    const { client, log, clusters } = options;
    const digester = new Digester(options.digestKey);
    const onChange = (groupKind: string): void => {
      this.#context.index.forgetManifests(groupKind);
      this.#leader?.interpretersChanged(groupKind);
    };
    const onSchemaChange = (groupKind: string): void => this.#leader?.schemaChanged(groupKind);
    this.#options = options;
    this.#interpreters = new InterpreterController({ client, log, onChange, onSchemaChange });
    const { interpreter } = this.#interpreters;
    this.#context = {
      client,
      log,
      digester,
      interpreter,
      stores: new Stores(client, clusters, log),
      shards: new ShardStore(client, digester, log, (key) => this.#leader?.placements.replan(key)),
      index: new ObjectIndex({
        client,
        log,
        digester,
        interpreter,
        schemaOf: (object) => this.#interpreters.schemaOf(object),
        onObject: (current, previous) => this.#leader?.objectChanged(current, previous),
        onTypes: (keys) => this.#leader?.typesChanged(keys),
      }),
    };
  }

  async whenWarm(): Promise<void> {
    await Promise.all(
      [this.#interpreters, this.#context.stores.clusters, ...this.#caches].map((cache) => cache.whenSynced()),
    );
  }

  /**
   * Catches up first: a watch may be behind what the last leader wrote. Works, the longest list, are left to their
   * watch: they only record what was sent, and a write over a stale one is refused.
   */
  async lead(): Promise<void> {
    const { clusters, bindings, works } = this.#context.stores;
    await this.whenWarm();
    const others = [clusters, ...this.#caches].filter((cache) => cache !== works && cache !== bindings);
    await Promise.all([
      bindings.all().length > FEW_BINDINGS ? bindings.catchUpByMarking(ANNOTATIONS.mark) : bindings.relist(),
      ...others.map((cache) => cache.relist()),
    ]);
    if (this.#stopped) return;
    this.#interpreters.lead();
    this.#leader = new Leader(this.#context, this.#options);
  }

  /** Takes over an authenticated Sync stream, in place of the cluster's last. */
  attach(stream: Duplex, peer: AgentPeer): void {
    if (this.#leader) this.#leader.attach(stream, peer);
    else peer.end(status.UNAVAILABLE, 'this hub does not lead');
  }

  async stop(): Promise<void> {
    const leader = this.#leader;
    this.#stopped = true;
    this.#leader = undefined;
    for (const part of [this.#interpreters, this.#context.index, ...this.#caches]) part.stop();
    await leader?.stop();
  }

  get #caches(): Stores['owned'] {
    return [...this.#context.stores.owned, this.#context.shards.secrets];
  }
}
