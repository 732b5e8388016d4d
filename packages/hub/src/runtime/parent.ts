import { Agent, type Region } from '@skein/agent';
import { AGENT_MANAGER, HUB_NAMESPACE, type Address, type PodAccess } from '@skein/common';
import { Latest, messageOf, type Endpoint, type Log } from '@skein/kube';
import { Controller, watch } from '../controllers/framework/controller.ts';
import { LeavesController } from '../controllers/tier/leaves.ts';
import { withoutBackend } from '../decide/helm/api-service.ts';
import { leavesFor } from '../decide/tier/hooks.ts';
import type { PodCalls } from '../gateway/proxy/calls.ts';
import { answerParent } from '../gateway/proxy/for-parent.ts';
import { TIERS } from '../model/timing.ts';
import type { Leader, SharedState } from './leader.ts';
import { FencedClient, type Fence } from './leadership/fenced-client.ts';

export interface ParentOptions {
  parent: Address;
  /** This hub's name as a member of the parent. */
  clusterName: string;
  tokenFile: string | undefined;
  podAccess: PodAccess;
  hubId: string;
  endpoint: Endpoint;
  fence: Fence;
  state: SharedState & Omit<Leader, 'stop'>;
  calls: PodCalls;
}

/** The agent calls the parent "the hub", so its lines must be told from this hub's own. */
function agentLog(log: Log): Log {
  const at =
    (level: keyof Log): Log['info'] =>
    (message, fields) =>
      log[level](message, { ...fields, component: 'agent' });
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}

/**
 * Makes the leader a member of another hub, by running an agent for the hub's own API server. Since both are one process,
 * the parent hears nothing from a region whose hub has stopped, and so cannot take old status for new.
 */
export class ParentLink {
  readonly #client: FencedClient;
  readonly #controllers: { stop(): Promise<void> }[];
  readonly #stopped = new AbortController();
  readonly #running: Promise<void>;

  constructor({ parent, clusterName, tokenFile, podAccess, hubId, endpoint, fence, state, calls }: ParentOptions) {
    const { fleet, sessions, stores, plans } = state;
    const log = agentLog(state.log);
    const summaries = new LeavesController({ ...state, region: clusterName });
    const region: Region = {
      hubId,
      name: clusterName,
      leaves: new Latest(),
      changed: summaries.changed,
      view: (key, write) => summaries.view(key, write),
      whyRemains: (key, uid) => summaries.whyRemains(key, uid),
      forget: (key) => summaries.forget(key),
      leavesFor: (hook) =>
        leavesFor({ hook, reaching: stores.placementsReaching(hook.metadata.namespace), plans, members: fleet }),
      storable: withoutBackend,
      setHubsAbove: (hubIds) => sessions.setHubsAbove(hubIds),
      answerPods: (call) => answerParent({ ...state, calls }, call),
    };
    const count = (): void => {
      const members = fleet.all();
      region.leaves.set({ total: members.length, ready: members.filter(({ reachable }) => reachable).length });
    };
    count();
    const counter = new Controller({
      name: 'leaf-count',
      log,
      restMs: () => TIERS.countMs,
      watches: [watch(fleet.livenessChanged, () => clusterName), watch(stores.clusterEdited, () => clusterName)],
      reconcile: async () => count(),
    });
    this.#controllers = [summaries, counter];
    this.#client = new FencedClient(endpoint, AGENT_MANAGER, fence);
    // No Placement selects anything in the hub's namespace, so the agent's key is safe there.
    const agent = new Agent({ hub: parent, clusterName, tokenFile, podAccess, namespace: HUB_NAMESPACE, region }, log);
    this.#running = agent
      .runWith(this.#client, this.#stopped.signal)
      .catch((error: unknown) => void log.error('the link to the parent hub has ended', { error: messageOf(error) }));
  }

  async stop(): Promise<void> {
    this.#client.forbidWrites();
    this.#stopped.abort();
    await Promise.all([this.#running, ...this.#controllers.map((controller) => controller.stop())]);
    this.#client.close();
  }
}
