import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MEMBER_CLUSTERS, newToken, readHubInfo, type MemberCluster, type NewToken } from '@skein/common';
import { findCondition, SECRETS } from '@skein/kube';
import { startControlPlane, type ControlPlane, type ControlPlaneOptions } from '../plane/control-plane.ts';
import type { Controllers } from '../plane/flags.ts';
import { writeKubeconfig, type Access } from '../plane/kubeconfig.ts';
import { allSettledOrThrow } from '../process/wait.ts';
import { TcpProxy } from './tcp-proxy.ts';
import { EXAMPLE_LABELS, memberList, type Member, type MemberOptions } from './members.ts';
import { createAgentProcess, createHubProcess, type HubProcess } from './programs.ts';

export interface FleetOptions {
  /** The paths of the built `skein-hub.js` and `skein-agent.js`. */
  programs: { hub: string; agent: string };
  /** Default 3: east, west and north. */
  members?: number | (string | MemberOptions)[];
  /** On members. Default `none`. */
  controllers?: Controllers;
  /** The hub's control plane. Default: `housekeeping` controllers and no admission webhooks. */
  hubPlane?: Omit<ControlPlaneOptions, 'signal'>;
  /** Makes every etcd wait for the disk. */
  fsync?: boolean;
  /** Gives each hub an API proxy. Agents allow it nothing without `--pod-access`. */
  apiProxy?: boolean;
  hubArgs?: string[];
  hubEnv?: NodeJS.ProcessEnv;
  agentArgs?: string[];
  agentEnv?: NodeJS.ProcessEnv;
  /** Connects each agent through its own {@link TcpProxy}. */
  proxied?: boolean;
  onProgress?: (message: string) => void;
  /** Aborts the start, which then leaves nothing running. */
  signal?: AbortSignal | undefined;
}

/** A hub and its joined members, all real and all on loopback. */
export class Fleet {
  /** Every `skein-hub`, in the order of their first start. */
  readonly hubs: HubProcess[] = [];
  readonly members: Member[] = [];
  readonly #options: FleetOptions;
  readonly #cleanUps: (() => Promise<unknown>)[] = [];
  #hub: ControlPlane | undefined;

  private constructor(options: FleetOptions) {
    this.#options = options;
  }

  static async start(options: FleetOptions): Promise<Fleet> {
    const fleet = new Fleet(options);
    try {
      const hub = fleet.#startHub();
      const members = memberList(options.members ?? 3);
      await allSettledOrThrow([hub, ...members.map((member) => fleet.#addMember(member, hub))]);
      const order = members.map(({ name }) => name);
      fleet.members.sort((a, b) => order.indexOf(a.name) - order.indexOf(b.name));
      fleet.#writeKubeconfig();
      return fleet;
    } catch (error) {
      await fleet.stop();
      throw error;
    }
  }

  /** The hub's control plane. */
  get hub(): ControlPlane {
    if (!this.#hub) throw new Error('the hub has not started');
    return this.#hub;
  }

  /** The first `skein-hub`, which agents connect to. */
  get hubProcess(): HubProcess {
    if (!this.hubs[0]) throw new Error('the hub has not started');
    return this.hubs[0];
  }

  /** One file with the context `hub`, which is the current one, and a context for each member. */
  get kubeconfig(): string {
    return join(this.hub.directory, 'fleet.kubeconfig');
  }

  member(name: string): Member {
    const member = this.members.find((each) => each.name === name);
    if (!member) throw new Error(`the fleet has no member named ${name}`);
    return member;
  }

  /** Starts one more `skein-hub`, by default the fleet's build on the hub's control plane, and waits until it is ready. */
  async addHub(options: { args?: string[]; plane?: ControlPlane; bundle?: string } = {}): Promise<HubProcess> {
    const { programs, hubArgs = [], hubEnv: env, apiProxy, signal } = this.#options;
    const { args = [], plane = this.hub, bundle = programs.hub } = options;
    const hub = await createHubProcess(plane, { bundle, args: [...hubArgs, ...args], env, apiProxy, signal });
    this.hubs.push(hub);
    this.#cleanUps.push(() => hub.dispose());
    await hub.start();
    return hub;
  }

  /** Starts a control plane and an agent, and waits until its MemberCluster is Ready. */
  addMember(member: string | MemberOptions): Promise<Member> {
    return this.#addMember(typeof member === 'string' ? { name: member } : member, Promise.resolve());
  }

  /** A join token. Default: one use, for an hour. */
  async createToken(options: Partial<Omit<NewToken, 'caPem'>> = {}): Promise<string> {
    const info = await readHubInfo(this.hub.client);
    if (!info) throw new Error('the hub has not published its CA');
    const { token, secret } = newToken({ ttlMs: 3_600_000, uses: 1, ...options, caPem: info['ca.crt'] });
    await this.hub.client.create(SECRETS, secret);
    return token;
  }

  /** The same user as `access`, by way of a hub's API proxy. */
  async throughProxy(
    access: Access = this.hub.access,
    { proxyAddress }: HubProcess = this.hubProcess,
  ): Promise<Access> {
    const info = await readHubInfo(this.hub.client);
    if (!info || !proxyAddress) throw new Error('the hub has no API proxy');
    return { ...access, name: 'proxy', server: `https://${proxyAddress}`, caPem: info['ca.crt'] };
  }

  /** Resolves when the member's MemberCluster is Ready. Rejects at once if its agent has exited. */
  async waitUntilReady(name: string): Promise<void> {
    const { agent } = this.member(name);
    await agent.waitFor(`${name} to be Ready`, async () => {
      const cluster = await this.hub.client.get<MemberCluster>(MEMBER_CLUSTERS, { name });
      const ready = findCondition(cluster?.status?.conditions, 'Ready');
      if (ready?.status === 'True') return true;
      throw new Error(`${ready?.message ?? 'it has not joined'}. The end of its agent's log:\n${agent.tail(5)}`);
    });
  }

  /** Kills everything and removes its data. */
  async stop(): Promise<void> {
    await allSettledOrThrow(this.#cleanUps.splice(0).map((cleanUp) => cleanUp()));
  }

  async #startPlane(options: ControlPlaneOptions): Promise<ControlPlane> {
    const { fsync, signal, onProgress } = this.#options;
    const plane = await startControlPlane({ fsync, ...options, signal });
    this.#cleanUps.push(() => plane.stop());
    onProgress?.(`${plane.name}: control plane at ${plane.server}`);
    return plane;
  }

  async #startHub(): Promise<void> {
    const defaults = { name: 'hub', controllers: 'housekeeping', admissionWebhooks: false, forHub: true } as const;
    this.#hub = await this.#startPlane({ ...defaults, ...this.#options.hubPlane });
    await this.addHub();
    this.#options.onProgress?.('hub: skein-hub is ready');
  }

  async #addMember(options: MemberOptions, hubReady: Promise<void>): Promise<Member> {
    const { programs, controllers, agentArgs = [], agentEnv, proxied, signal, onProgress } = this.#options;
    const { name, labels = EXAMPLE_LABELS[name] } = options;
    const plane = await this.#startPlane({ controllers, ...options });
    await hubReady;
    const tokenFile = join(plane.directory, 'join-token');
    writeFileSync(tokenFile, await this.createToken({ clusterName: name, labels }), { mode: 0o600 });
    const link = proxied ? await TcpProxy.start(this.hubProcess.grpcAddress) : undefined;
    const agent = await createAgentProcess(plane, {
      bundle: programs.agent,
      hubAddress: link?.address ?? this.hubProcess.grpcAddress,
      tokenFile,
      clusterName: name,
      args: [...agentArgs, ...(options.agentArgs ?? [])],
      env: { ...agentEnv, ...options.agentEnv },
      signal,
    });
    this.#cleanUps.push(() => Promise.all([agent.dispose(), link?.stop()]));
    const member = { ...plane, agent, tokenFile, link };
    this.members.push(member);
    this.#writeKubeconfig();
    if (options.join === false) return member;
    await agent.start();
    await this.waitUntilReady(name);
    onProgress?.(`${name}: joined`);
    return member;
  }

  #writeKubeconfig(): void {
    writeKubeconfig(
      this.kubeconfig,
      [this.hub, ...this.members].map(({ access }) => access),
    );
  }
}

/** Starts all control planes at once, and resolves when every member is Ready. */
export function startFleet(options: FleetOptions): Promise<Fleet> {
  return Fleet.start(options);
}
