import { AGENT_MANAGER, VERSION, type Address, type PodAccess, type Service } from '@skein/common';
import {
  backoffMs,
  ensureNamespace,
  KubeClient,
  messageOf,
  requireSupportedVersion,
  sleep,
  type Log,
} from '@skein/kube';
import type { TenantAccess } from './checks/runner.ts';
import { Enroller } from './identity/enroller.ts';
import { HubLink } from './link/hub-link.ts';
import { Member } from './member/member.ts';
import type { Region } from './region/region.ts';
import { NewerFormatError } from './store/page.ts';
import { Handover } from './upgrade/handover.ts';
import type { UpgradeOptions } from './upgrade/image-request.ts';

export interface AgentOptions {
  kubeconfig?: string;
  hub: Address;
  clusterName: string;
  tokenFile?: string;
  namespace: string;
  defaultServiceAccount?: string;
  podAccess?: PodAccess;
  prometheusUrl?: URL | '';
  prometheusTokenFile?: string;
  prometheusCaFile?: string;
  prometheusTenantAccess?: TenantAccess;
  upgradeDeployment?: string;
  upgradeRepositories?: string[];
  /** Set when the agent is part of a hub, and its member is that hub's API server. */
  region?: Region;
}

function upgradeOptions({
  upgradeDeployment: deployment,
  upgradeRepositories: repositories = [],
}: AgentOptions): UpgradeOptions | undefined {
  if (!deployment !== (repositories.length === 0))
    throw new Error('--upgrade-deployment and --upgrade-repositories go together: set both, or neither');
  return deployment ? { deployment, repositories } : undefined;
}

/** The agent process. It joins the hub, loads its stored state, and then works with or without the hub. */
export class Agent implements Service {
  readonly #options: AgentOptions;
  readonly #log: Log;
  #notReady: string | undefined = 'starting';
  #hasConnected = false;

  constructor(options: AgentOptions, log: Log) {
    this.#options = options;
    this.#log = log;
  }

  notReady(): string | undefined {
    if (!this.#options.upgradeDeployment) return this.#notReady;
    // The Deployment ends the old agent when the new one is ready, and counts on the old one while it stands by.
    return this.#hasConnected ? undefined : (this.#notReady ?? 'it has not connected to the hub yet');
  }

  async run(signal: AbortSignal): Promise<void> {
    const { kubeconfig, namespace, clusterName } = this.#options;
    const upgrade = upgradeOptions(this.#options);
    this.#log.info('starting', { version: VERSION, cluster: clusterName });
    const client = await KubeClient.connect({ kubeconfig, inClusterFirst: true, fieldManager: AGENT_MANAGER });
    if (!upgrade) return this.#work(client, undefined, signal);
    await this.#untilDone(signal, () => ensureNamespace(client, namespace));
    const deployment = { namespace, name: upgrade.deployment };
    const handover = new Handover({ client, deployment, hasConnected: () => this.#hasConnected, log: this.#log });
    await handover.run(signal, (turn) => this.#work(client, upgrade, turn));
  }

  /** Runs inside a hub, on a client that the hub provides. */
  runWith(client: KubeClient, signal: AbortSignal): Promise<void> {
    return this.#work(client, undefined, signal);
  }

  async #work(client: KubeClient, upgrade: UpgradeOptions | undefined, signal: AbortSignal): Promise<void> {
    const { namespace, defaultServiceAccount, region, podAccess: access = 'none' } = this.#options;
    const { prometheusUrl: url, prometheusTokenFile: tokenFile, prometheusCaFile: caFile } = this.#options;
    const checks = {
      prometheus: url ? { url, tokenFile, caFile } : undefined,
      tenantAccess: this.#options.prometheusTenantAccess,
    };
    const enroller = new Enroller(client, this.#options, this.#log);
    while (!signal.aborted) {
      const member = await this.#untilDone(signal, async () => {
        await requireSupportedVersion(client);
        await ensureNamespace(client, namespace);
        const { hubId } = await enroller.ensureJoined();
        return Member.load({
          client,
          namespace,
          hubId,
          defaultServiceAccount,
          checks,
          upgrade,
          region,
          log: this.#log,
        });
      });
      if (!member) return;
      this.#notReady = undefined;
      const { inventory, types } = member;
      const pods = { client, inventory, types, access, defaultServiceAccount, region, log: this.#log };
      // The link ends early when the agent has joined another hub, or another process has written the state.
      const link = new HubLink(this.#options.hub, enroller, member, pods, this.#log);
      link.connected.listen(() => (this.#hasConnected = true));
      await link.run(AbortSignal.any([signal, member.superseded]));
      await member.stop();
      if (member.superseded.aborted) await sleep(backoffMs(1, 1000, 1000), signal);
    }
  }

  /** Retries `attempt` until it succeeds. Each new cause of failure is logged once, and shown by `/readyz`. */
  async #untilDone<T>(signal: AbortSignal, attempt: () => Promise<T>): Promise<T | undefined> {
    for (let failures = 1; !signal.aborted; failures++) {
      try {
        return await attempt();
      } catch (error) {
        if (error instanceof NewerFormatError) throw error;
        if (messageOf(error) !== this.#notReady) this.#log.error(messageOf(error));
        this.#notReady = messageOf(error);
        await sleep(backoffMs(failures, 100, 3000), signal);
      }
    }
    return undefined;
  }
}
