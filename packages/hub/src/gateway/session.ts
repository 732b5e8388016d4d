import type { Duplex } from 'node:stream';
import { status } from '@grpc/grpc-js';
import {
  AgentMessageSchema,
  CAPABILITIES,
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
import { lazily, messageOf, type Log } from '@skein/kube';
import { Counter } from 'prom-client';
import { readCheckReport, type CheckProgress } from '../model/checks.ts';
import type { AgentLink, Member } from '../model/member.ts';
import { readHookReport, type HookProgress, type Report } from '../model/report.ts';
import { TypeCatalog } from '../model/type-catalog.ts';
import type { Fleet } from '../state/fleet.ts';
import { Sender, type SenderSources } from './sender.ts';

const sentBytes = lazily(
  () =>
    new Counter({
      name: 'skein_sent_bytes_total',
      help: 'Bytes sent to agents, by kind of message.',
      labelNames: ['message'],
    }),
);

const LOOP = 'it would make a loop of hubs, since it is this hub or one above it; take --parent off one of them';

/** The agent at the other end of an authenticated stream. */
export interface AgentPeer {
  clusterName: string;
  certificateExpiresAt: Date;
  /** Sent in Welcome. */
  caPems: string[];
  end(code: status, message: string): void;
}

export interface SessionOptions extends SenderSources {
  log: Log;
  fleet: Fleet;
  hubId: string;
  /** The IDs of this hub's parent and of the hubs above that, as last heard. */
  hubsAbove: readonly string[];
  member: Member;
  peer: AgentPeer;
  onClose: (session: Session) => void;
}

/** One agent's stream. Whatever arrives on it is about the cluster that its certificate names. */
export class Session {
  readonly member: Member;
  /** Set once the agent has said Hello. */
  sender: Sender | undefined;
  readonly #options: SessionOptions;
  readonly #channel: Channel<typeof AgentMessageSchema, typeof HubMessageSchema>;
  /** Reports from earlier streams. Those that this one does not repeat are dropped. */
  readonly #inherited = new Set<Report | HookProgress | CheckProgress | undefined>();
  #closed = false;

  constructor(stream: Duplex, options: SessionOptions) {
    this.member = options.member;
    this.#options = options;
    this.#channel = new Channel(stream, {
      incoming: AgentMessageSchema,
      outgoing: HubMessageSchema,
      maxIncomingBytes: MAX_AGENT_MESSAGE_BYTES,
      onMessage: (message) => this.#receive(message),
      onDrain: () => this.#drained(),
      // A JSON error would quote the report, which may hold Secret values.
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

  #drained(): void {
    if (this.#closed || !this.sender) return;
    this.sender.wake();
    this.#options.fleet.linkReady.emit(this.member);
  }

  #close(cause?: string): void {
    if (this.#closed) return;
    const { log, fleet, member, onClose } = this.#options;
    this.#closed = true;
    this.sender?.stop();
    onClose(this);
    if (!this.sender) return;
    log.info('agent disconnected', { cluster: member.name, cause });
    member.link = undefined;
    fleet.reassess(member);
    fleet.clusterReported.emit(member);
  }

  #receive({ body }: AgentMessage): void {
    const { fleet, member } = this.#options;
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
        fleet.placementReported.emit({ member, placement });
        break;
      }
      case 'hooks': {
        const { placement, test, run } = body.value;
        member.setHookProgress(placement, test, run === '' ? undefined : readHookReport(body.value));
        fleet.placementReported.emit({ member, placement });
        break;
      }
      case 'checks':
        member.reportsOf(body.value.placement).checks = readCheckReport(body.value);
        return fleet.placementReported.emit({ member, placement: body.value.placement });
      case 'capacity':
        return fleet.inquiries.take(member, body.value);
      case 'types':
        member.types = new TypeCatalog(body.value);
        return fleet.typesReported.emit(member);
      case 'cluster':
        member.info = body.value;
        fleet.reassess(member);
        return fleet.clusterReported.emit(member);
      case 'orphans':
        member.orphans = body.value;
        fleet.clusterReported.emit(member);
        break;
      default:
        return;
    }
    this.sender?.wake();
  }

  #greet({ protocolVersion, agentVersion, held, capabilities, regionHubId }: Hello): void {
    const { log, stores, plans, fleet, hubId, hubsAbove, member, peer } = this.#options;
    if (protocolVersion < 1 || protocolVersion > PROTOCOL_VERSION) {
      return this.end(
        status.FAILED_PRECONDITION,
        `the agent speaks protocol ${protocolVersion} and the hub ${PROTOCOL_VERSION}: upgrade the hub first`,
      );
    }
    const isLoop = regionHubId !== '' && [hubId, ...hubsAbove].includes(regionHubId);
    member.refusal = isLoop ? LOOP : undefined;
    if (isLoop) {
      fleet.clusterReported.emit(member);
      return this.end(status.PERMISSION_DENIED, LOOP);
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
      for (const report of [...reported.reports.values(), reported.hooks, reported.testHooks, reported.checks])
        this.#inherited.add(report);
    }
    const channel = this.#channel;
    const link: AgentLink = {
      get congested() {
        return channel.congested;
      },
      send: (message) => sentBytes().inc({ message: message.body?.case }, channel.send(message)),
    };
    Object.assign(member, {
      link,
      complete: false,
      agentVersion: truncate(agentVersion, 64),
      capabilities: Object.values(CAPABILITIES).filter((each) => capabilities.includes(each)),
      certificateExpiresAt: peer.certificateExpiresAt,
    });
    log.info('agent connected', { cluster: member.name, agentVersion: member.agentVersion });
    this.#channel.send({
      body: {
        case: 'welcome',
        value: {
          protocolVersion,
          hubId,
          caPems: peer.caPems,
          capabilities: Object.values(CAPABILITIES),
          hubsAbove: member.isRegion ? [...hubsAbove] : [],
        },
      },
    });
    this.sender = new Sender({
      stores,
      plans,
      member,
      link,
      held,
      saysSynced: capabilities.includes(CAPABILITIES.synced),
    });
  }

  #takeReports({ objects, complete }: Reports): void {
    const { fleet, member } = this.#options;
    const placements = new Set<string>();
    for (const message of objects) {
      const { placement, key } = message;
      const previous = member.report(placement, key);
      fleet.objectReported.emit({ member, placement, key, report: member.take(message), previous });
      placements.add(placement);
    }
    if (complete && !member.complete) {
      for (const [placement, { reports, hooks, testHooks, checks }] of member.placements) {
        placements.add(placement);
        if (this.#inherited.has(checks)) member.reportsOf(placement).checks = undefined;
        if (this.#inherited.has(hooks)) member.setHookProgress(placement, false, undefined);
        if (this.#inherited.has(testHooks)) member.setHookProgress(placement, true, undefined);
        for (const [key, report] of reports) {
          if (!this.#inherited.has(report)) continue;
          member.forget(placement, key);
          fleet.objectReported.emit({ member, placement, key, report: undefined, previous: report });
        }
      }
      this.#inherited.clear();
      member.complete = true;
      fleet.reassess(member);
      fleet.linkReady.emit(member);
    }
    for (const placement of placements) fleet.placementReported.emit({ member, placement });
  }
}
