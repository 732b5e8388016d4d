// While the agent's Deployment rolls, two agents run, and a Lease says which of them works. The new one takes the Lease
// and turns ready only once the hub has welcomed it. The old one stands by, and takes the Lease back if it comes free.
import { hostname } from 'node:os';
import {
  DEPLOYMENTS,
  getAt,
  LeaderElection,
  messageOf,
  sleep,
  type KubeClient,
  type Log,
  type ObjectName,
} from '@skein/kube';
import { metrics } from '../metrics/metrics.ts';

const LEASE = { leaseDurationMs: 15_000, renewDeadlineMs: 10_000, renewPeriodMs: 2000 };
/** Long enough for the old agent to see at its next renewal that it has lost the Lease, and to store its state. */
const STAND_DOWN_MS = LEASE.renewPeriodMs + 1500;
/** How long a new agent may keep a ready one standing by, without having connected itself. */
const CONNECT_WITHIN_MS = 30_000;

export interface HandoverOptions {
  client: KubeClient;
  /** The agent's own Deployment. The Lease has the same name. */
  deployment: ObjectName;
  /** Whether the hub has ever welcomed this process. */
  hasConnected: () => boolean;
  log: Log;
}

export class Handover {
  readonly #options: HandoverOptions;
  /** A process takes the Lease from another only once, as it starts. */
  #isNew = true;

  constructor(options: HandoverOptions) {
    this.#options = options;
  }

  /** Runs `work` whenever this process holds the Lease. Rejects if it does, or if this agent must make way again. */
  async run(signal: AbortSignal, work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    metrics().standingBy.set(1);
    while (!signal.aborted) await this.#turn(signal, work);
  }

  async #turn(signal: AbortSignal, work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const { client, deployment, log } = this.#options;
    const [over, leading] = [new AbortController(), Promise.withResolvers<void>()];
    let displaces = false;
    const election = new LeaderElection(client, {
      ...LEASE,
      lease: deployment,
      identity: `${hostname()}_${process.pid}`,
      holderIsGone: ({ spec }) => this.#isNew && (displaces = Boolean(spec?.holderIdentity)),
      onChange: () => election.role === 'leading' && leading.resolve(),
      log,
    });
    const turn = AbortSignal.any([signal, over.signal]);
    const campaign = election
      .run(turn)
      .catch((error: unknown) => log.info(`${messageOf(error)}; standing by`))
      .finally(() => over.abort());
    try {
      await Promise.race([leading.promise, campaign]);
      this.#isNew = false;
      if (displaces) await sleep(STAND_DOWN_MS, turn);
      if (turn.aborted) return;
      metrics().standingBy.set(0);
      const working = work(turn);
      await Promise.race([working, this.#probation(turn).then(() => working)]).catch(async (error: unknown) => {
        over.abort();
        await working.catch(() => {});
        throw error;
      });
    } finally {
      metrics().standingBy.set(1);
      over.abort();
      await campaign;
      await election.release().catch((error: unknown) => log.warn(`cannot release the lease: ${messageOf(error)}`));
    }
  }

  /** Rejects if this agent does not connect while another is ready to work. Alone, it works without the hub as usual. */
  async #probation(signal: AbortSignal): Promise<void> {
    const { client, deployment, hasConnected } = this.#options;
    for (;;) {
      await sleep(CONNECT_WITHIN_MS, signal);
      if (signal.aborted || hasConnected()) return;
      const live = await client.get(DEPLOYMENTS, deployment).catch(() => undefined);
      if (getAt(live, '/status/readyReplicas') && !hasConnected())
        throw new Error(
          `this agent has not connected to the hub within ${CONNECT_WITHIN_MS / 1000} s, so the one before it goes on`,
        );
    }
  }
}
