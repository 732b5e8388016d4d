import type { Duplex } from 'node:stream';
import { status } from '@grpc/grpc-js';
import {
  AgentMessageSchema,
  Channel,
  HubMessageSchema,
  MAX_AGENT_MESSAGE_BYTES,
  PROTOCOL_VERSION,
  Receipt_Outcome,
  truncate,
  type AgentMessage,
  type Hello,
  type Reports,
} from '@skein/common';
import { messageOf } from '@skein/kube';
import type { Member } from '../model/member.ts';
import type { Plans } from '../model/plan.ts';
import type { Report } from '../model/report.ts';
import { TypeCatalog } from '../model/type-catalog.ts';
import type { Context } from '../state/context.ts';
import type { Wishes } from '../state/removal-policies.ts';
import { Sender } from './sender.ts';

/** The agent at the other end of an authenticated stream. */
export interface AgentPeer {
  clusterName: string;
  certificateExpiresAt: Date;
  /** Sent in Welcome. */
  caPems: string[];
  end(code: status, message: string): void;
}

export interface SessionEvents {
  /** `report` is undefined when the object is gone. */
  onReport(
    member: Member,
    placement: string,
    key: string,
    report: Report | undefined,
    previous: Report | undefined,
  ): void;
  /** Something that the member said of this placement has changed. */
  onReported(placement: string): void;
  onCluster(member: Member): void;
  onTypes(): void;
  onClose(session: Session): void;
}

export interface SessionOptions {
  context: Context;
  plans: Plans;
  wishes: Wishes;
  events: SessionEvents;
  hubId: string;
  member: Member;
  peer: AgentPeer;
}

/** One agent's stream. Whatever arrives on it is about the cluster that its certificate names. */
export class Session {
  readonly member: Member;
  /** Set once the agent has said Hello. */
  sender: Sender | undefined;
  readonly #options: SessionOptions;
  readonly #channel: Channel<typeof AgentMessageSchema, typeof HubMessageSchema>;
  /** Reports from earlier streams. Those that this one does not repeat are dropped. */
  readonly #inherited = new Set<Report>();
  #closed = false;

  constructor(stream: Duplex, options: SessionOptions) {
    this.member = options.member;
    this.#options = options;
    this.#channel = new Channel(stream, {
      incoming: AgentMessageSchema,
      outgoing: HubMessageSchema,
      maxIncomingBytes: MAX_AGENT_MESSAGE_BYTES,
      onMessage: (message) => this.#receive(message),
      onDrain: () => this.sender?.wake(),
      // A JSON error quotes the text.
      onFault: (error) =>
        this.end(status.INVALID_ARGUMENT, error instanceof SyntaxError ? 'a report is not JSON' : messageOf(error)),
    });
    for (const event of ['cancelled', 'close', 'error']) stream.on(event, () => this.#close());
    stream.on('end', () => this.end(status.OK, 'the agent ended the stream'));
  }

  end(code: status, message: string): void {
    if (this.#closed) return;
    this.#close(message);
    this.#options.peer.end(code, message);
  }

  #close(cause?: string): void {
    if (this.#closed) return;
    const { context, events, member } = this.#options;
    this.#closed = true;
    this.sender?.stop();
    events.onClose(this);
    if (!this.sender) return;
    context.log.info('agent disconnected', { cluster: member.name, cause });
    member.connected = false;
    context.fleet.reassess(member);
    events.onCluster(member);
  }

  #receive({ body }: AgentMessage): void {
    const { context, events, member } = this.#options;
    if (this.#closed) return;
    if ((body.case === 'hello') === (this.sender !== undefined)) throw new Error('Hello must come first, and once');
    switch (body.case) {
      case 'hello':
        return this.#greet(body.value);
      case 'reports':
        this.#takeReports(body.value);
        break;
      case 'receipt': {
        const { placement, assignmentDigest, outcome, heldRevision, message } = body.value;
        const receipt = {
          assignmentDigest: truncate(assignmentDigest, 64),
          outcome,
          heldRevision: truncate(heldRevision, 64),
          message: truncate(message, 1024),
        };
        member.reportsOf(placement).receipt = receipt;
        this.sender?.received(body.value);
        events.onReported(placement);
        break;
      }
      case 'types':
        member.types = new TypeCatalog(body.value);
        // A leftover may have been kept for an object whose type is now gone.
        if (member.leftovers > 0) this.sender?.wake();
        return events.onTypes();
      case 'cluster':
        member.info = body.value;
        context.fleet.reassess(member);
        return events.onCluster(member);
      case 'orphans':
        member.orphans = body.value;
        events.onCluster(member);
        break;
      default:
        return;
    }
    this.sender?.wake();
  }

  #greet({ protocolVersion, agentVersion, held }: Hello): void {
    const { context, plans, wishes, events, hubId, member, peer } = this.#options;
    if (protocolVersion < 1 || protocolVersion > PROTOCOL_VERSION) {
      return this.end(
        status.FAILED_PRECONDITION,
        `the agent speaks protocol ${protocolVersion} and the hub ${PROTOCOL_VERSION}: upgrade the hub first`,
      );
    }
    const receipts = new Map(
      held.map(({ placement, digest }) => [
        placement,
        { assignmentDigest: truncate(digest, 64), outcome: Receipt_Outcome.ACCEPTED, heldRevision: '', message: '' },
      ]),
    );
    for (const placement of receipts.keys()) member.reportsOf(placement);
    for (const [placement, reported] of member.placements) {
      reported.receipt = receipts.get(placement);
      for (const report of reported.reports.values()) this.#inherited.add(report);
    }
    Object.assign(member, {
      connected: true,
      complete: false,
      agentVersion: truncate(agentVersion, 64),
      certificateExpiresAt: peer.certificateExpiresAt,
    });
    context.log.info('agent connected', { cluster: member.name, agentVersion: member.agentVersion });
    this.#channel.send({
      body: { case: 'welcome', value: { protocolVersion, hubId, caPems: peer.caPems, capabilities: [] } },
    });
    this.sender = new Sender({
      context,
      plans,
      wishes,
      member,
      held,
      channel: this.#channel,
      onWithheld: (placement) => events.onReported(placement),
    });
  }

  #takeReports({ objects, complete }: Reports): void {
    const { context, events, member } = this.#options;
    const placements = new Set<string>();
    for (const message of objects) {
      const previous = member.report(message.placement, message.key);
      events.onReport(member, message.placement, message.key, member.take(message), previous);
      placements.add(message.placement);
    }
    if (complete && !member.complete) {
      for (const [placement, { reports }] of member.placements) {
        placements.add(placement);
        for (const [key, report] of reports) {
          if (!this.#inherited.has(report)) continue;
          member.forget(placement, key);
          events.onReport(member, placement, key, undefined, report);
        }
      }
      this.#inherited.clear();
      member.complete = true;
      context.fleet.reassess(member);
    }
    for (const placement of placements) events.onReported(placement);
  }
}
