import type { Duplex } from 'node:stream';
import { status } from '@grpc/grpc-js';
import { jsonEqual } from '@skein/kube';
import type { PlanChange } from '../state/plans.ts';
import { ReadTurns } from './read-turns.ts';
import { Session, type AgentPeer, type SessionOptions } from './session.ts';

export type SessionsOptions = Omit<SessionOptions, 'hubsAbove' | 'member' | 'peer' | 'onClose'>;

/** Holds one session for each connected cluster, and passes each published plan to the senders that it concerns. */
export class Sessions {
  readonly #options: SessionsOptions;
  readonly #sessions = new Map<string, Session>();
  readonly #turns = new ReadTurns();
  #hubsAbove: readonly string[] = [];

  constructor(options: SessionsOptions) {
    const { plans, fleet } = options;
    this.#options = options;
    plans.published.listen((change) => this.#planChanged(change));
    fleet.inquiries.asked.listen(({ member, placement }) => this.#sessions.get(member.name)?.sender?.ask(placement));
    plans.failed.listen((key) => {
      for (const { sender } of plans.get(key) ? [] : this.#sessions.values()) sender?.checkRoster(key);
    });
    fleet.removed.listen(({ name }) =>
      this.#sessions
        .get(name)
        ?.end(status.UNAUTHENTICATED, 'the MemberCluster was deleted; join again with a new token'),
    );
  }

  /** Takes over an authenticated Sync stream, in place of the cluster's last. */
  attach(stream: Duplex, peer: AgentPeer): void {
    const member = this.#options.fleet.get(peer.clusterName);
    if (!member) return peer.end(status.UNAUTHENTICATED, `the hub has no MemberCluster ${peer.clusterName}`);
    this.#sessions.get(member.name)?.end(status.ABORTED, 'another stream of this cluster has replaced this one');
    this.#turns.add(stream);
    const onClose = (session: Session): void => {
      if (this.#sessions.get(member.name) === session) this.#sessions.delete(member.name);
    };
    this.#sessions.set(
      member.name,
      new Session(stream, { ...this.#options, hubsAbove: this.#hubsAbove, member, peer, onClose }),
    );
  }

  /** Regions must connect again: they are then checked against these hubs, and pass them on to their own members. */
  setHubsAbove(hubIds: readonly string[]): void {
    if (jsonEqual(hubIds, this.#hubsAbove)) return;
    this.#hubsAbove = hubIds;
    // A stream that has yet to say Hello may be a region's too.
    for (const session of this.#sessions.values())
      if (session.member.isRegion || !session.sender) session.end(status.UNAVAILABLE, 'the hubs above have changed');
  }

  stop(): void {
    for (const session of this.#sessions.values()) session.end(status.UNAVAILABLE, 'the hub is stopping');
  }

  #planChanged({ key, plan, before }: PlanChange): void {
    const hasAccount = [plan, before].some((each) => each?.placement.spec.sync?.serviceAccountName);
    for (const cluster of new Set([...(plan?.targets.keys() ?? []), ...(before?.targets.keys() ?? [])])) {
      const sender = this.#sessions.get(cluster)?.sender;
      if (hasAccount || plan?.targets.has(cluster) !== before?.targets.has(cluster)) sender?.checkRoster(key);
      sender?.offer(key);
    }
    // Before its first plan, a placement is on the rosters of the clusters that it has bindings for.
    for (const { sender } of plan && before ? [] : this.#sessions.values())
      sender?.checkRoster(before ? undefined : key);
  }
}
