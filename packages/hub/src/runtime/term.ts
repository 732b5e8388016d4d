import { HUB_MANAGER, MEMBER_CLUSTERS, TENANT_RULES, type MemberCluster, type TenantRule } from '@skein/common';
import { Cache, sleep, type Endpoint, type Log } from '@skein/kube';
import { InfoPublisher } from '../controllers/membership/info-publisher.ts';
import { Membership } from '../controllers/membership/membership.ts';
import { ClusterProfiles } from '../controllers/profiles/cluster-profiles.ts';
import type { Listener } from '../gateway/listener.ts';
import { PodCalls } from '../gateway/proxy/calls.ts';
import { ApiProxy } from '../gateway/proxy/server.ts';
import { Gateway } from '../gateway/server.ts';
import { LIFECYCLE } from '../model/timing.ts';
import type { Installation } from '../state/installation/installation.ts';
import { Engine } from './engine.ts';
import type { HubFlags } from './flags.ts';
import { FencedClient } from './leadership/fenced-client.ts';
import type { Leadership } from './leadership/leadership.ts';
import { ParentLink } from './parent.ts';

export interface TermContext {
  flags: HubFlags;
  log: Log;
  endpoint: Endpoint;
  listener: Listener;
  proxyListener: Listener | undefined;
  installation: Installation;
  leadership: Leadership;
}

/**
 * All that runs on one installation: caches from the start, and the rest once this replica leads. When the
 * installation or the store is replaced, as by a restore, nothing in memory can be trusted, and a new term begins.
 */
export class Term {
  readonly #context: TermContext;
  readonly #tenantRules: readonly TenantRule[];
  readonly #client: FencedClient;
  readonly #clusters: Cache<MemberCluster>;
  readonly #engine: Engine;
  readonly #info: InfoPublisher;
  readonly #parts: { stop(): Promise<void> | void }[] = [];
  #gateway: Gateway | undefined;
  #proxy: ApiProxy | undefined;
  #warm = false;
  #ended = false;

  constructor(context: TermContext) {
    const { flags, log, endpoint, installation, leadership } = context;
    this.#context = context;
    this.#tenantRules = flags.tenantRules || (installation.identity.tenantRules ? TENANT_RULES : []);
    this.#client = new FencedClient(endpoint, HUB_MANAGER, leadership);
    this.#clusters = new Cache<MemberCluster>(this.#client, MEMBER_CLUSTERS, { log, quickStart: true });
    this.#engine = new Engine({
      client: this.#client,
      log,
      clusters: this.#clusters,
      hubId: installation.identity.hubId,
      digestKey: Buffer.from(installation.identity.digestKey, 'base64'),
      statusGraceMs: flags.statusGrace,
      statusKinds: flags.statusKinds?.length ? flags.statusKinds : undefined,
      recordWorks: flags.recordWorks,
      shardGraceMs: flags.shardGrace,
      historyBytes: flags.historyBytes,
      historyBytesPerPlacement: flags.historyBytesPerPlacement,
      tenancy: {
        rules: this.#tenantRules,
        limit: {
          objectKiB: Math.floor(flags.namespaceBytes / 1024),
          overrideKiB: Math.floor(flags.namespaceOverrideBytes / 1024),
        },
      },
    });
    this.#info = new InfoPublisher(this.#client, log, installation);
    this.#parts.push(this.#engine, this.#clusters, this.#info);
  }

  notReady(): string | undefined {
    const { role } = this.#context.leadership;
    if (!this.#warm || this.#ended) return 'reading from the API server';
    if (role === 'unknown' || role === 'paused') return 'waiting to read or renew the lease';
    if (role === 'leading' && !this.#gateway) return 'taking the lead';
    return this.#info.published ? undefined : "waiting for the leader to publish the hub's CA";
  }

  /** Resolves after the signal has aborted and all has stopped. Rejects at once when the lease is lost. */
  async run(signal: AbortSignal): Promise<void> {
    const { leadership, listener, proxyListener } = this.#context;
    const unsubscribe = leadership.onChange(() => this.#route());
    const aborted = new Promise((resolve) => (signal.aborted ? resolve(0) : signal.addEventListener('abort', resolve)));
    // Forbid writes first and at once, so that no controller reports the closing streams as the clusters' fault.
    signal.addEventListener('abort', () => this.#client.forbidWrites());
    this.#route();
    await Promise.race([aborted, leadership.lost, this.#serve().then(() => aborted)]);

    this.#ended = true;
    unsubscribe();
    const stopped = Promise.all(this.#parts.map(async (part) => part.stop()));
    listener.route(undefined);
    proxyListener?.route(undefined);
    await Promise.race([stopped, sleep(LIFECYCLE.windDownMs)]);
    this.#client.close();
  }

  async #serve(): Promise<void> {
    const { flags, log, installation, leadership } = this.#context;
    const [client, clusters, engine] = [this.#client, this.#clusters, this.#engine];
    await Promise.all([clusters.whenSynced(), engine.whenWarm()]);
    this.#warm = true;
    leadership.campaign();
    await leadership.whenLeading();
    if (this.#ended) return;

    const published = this.#info.lead(
      flags.advertise || undefined,
      this.#tenantRules,
      flags.proxyAdvertise || undefined,
    );
    const calls = new PodCalls({ get: (name) => engine.leaderState?.fleet.get(name) });
    const membership = new Membership({ client, log, clusters, installation, flags });
    const gateway = new Gateway({
      log,
      clusters,
      installation,
      membership,
      attach: engine.attach.bind(engine),
      attachPodCall: calls.attach.bind(calls),
      flags,
    });
    this.#parts.push(membership, gateway, new ClusterProfiles(client, log, clusters));
    await Promise.all([published, membership.whenSynced(), gateway.whenCertified()]);
    if (this.#ended) return;
    await engine.lead();
    this.#gateway = gateway;
    this.#route();
    this.#joinParent(calls);
    await this.#serveProxy(calls);
  }

  #joinParent(calls: PodCalls): void {
    const { flags, endpoint, installation, leadership: fence } = this.#context;
    const { parent, parentClusterName: clusterName, parentTokenFile: tokenFile, parentPodAccess = 'none' } = flags;
    const state = this.#engine.leaderState;
    if (!parent || !clusterName || !state || this.#ended) return;
    const { hubId } = installation.identity;
    const options = { parent, clusterName, tokenFile, podAccess: parentPodAccess, hubId };
    // It stops first, so that the parent does not hear of the closing streams as the leaves' fault.
    this.#parts.unshift(new ParentLink({ ...options, endpoint, fence, state, calls }));
  }

  async #serveProxy(calls: PodCalls): Promise<void> {
    const { flags, endpoint, installation, proxyListener } = this.#context;
    const state = this.#engine.leaderState;
    if (!proxyListener || !state || this.#ended) return;
    const [advertise, certificateLifetimeMs] = [flags.proxyAdvertise || undefined, flags.certificateLifetime];
    const proxy = new ApiProxy({ ...state, calls, endpoint, installation, advertise, certificateLifetimeMs });
    this.#parts.push(proxy);
    await proxy.whenReady();
    this.#proxy = proxy;
    this.#route();
  }

  #route(): void {
    const { leadership, listener, proxyListener } = this.#context;
    if (this.#ended) return;
    const leads = leadership.role === 'leading';
    listener.route(leads ? this.#gateway : leadership.leaderAddress);
    proxyListener?.route(leads ? this.#proxy : leadership.leaderProxyAddress);
  }
}
