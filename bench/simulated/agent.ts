import { EventEmitter } from 'node:events';
import type { Duplex } from 'node:stream';
import type { MessageInitShape } from '@bufbuild/protobuf';
import { dialHub, PodServer, reconnectDelayMs, type Answerer, type Trust } from '@skein/agent';
import {
  AgentMessageSchema,
  Channel,
  GatewayService,
  HubMessageSchema,
  MAX_HUB_MESSAGE_BYTES,
  methodDefinition,
  PROTOCOL_VERSION,
  Receipt_Outcome,
  type Address,
  type HubMessage,
} from '@skein/common';
import { sleep, Slice } from '@skein/kube';
import { SimulatedMember, type Report } from './member.ts';

/** Shown wherever a MemberCluster gives a version, so that nobody takes it for a real one. */
const SIMULATED = 'simulated';
const REPORTS_PER_MESSAGE = 250;

type Body = NonNullable<MessageInitShape<typeof AgentMessageSchema>['body']>;
export type ServedType = { groupKind: string; versions: string[] };

const turns = new Set<() => void>();
const slice = new Slice(takeTurns);

/** Real agents each have a process. If these all reported in one go, none would answer a ping for many seconds. */
function takeTurns(): void {
  for (const turn of turns) {
    if (slice.isOver()) return;
    turns.delete(turn);
    turn();
  }
}

/**
 * Speaks the agent's protocol for a {@link SimulatedMember}, on a mutual-TLS connection of its own. It dials and backs off
 * with the real agent's code. Emits `assigned` with a placement's key.
 */
export class SimulatedAgent extends EventEmitter<{ assigned: [string]; error: [unknown] }> {
  readonly name: string;
  readonly member = new SimulatedMember();
  /** Streams on which the hub has said which placements it has for this cluster. */
  rosteredStreams = 0;
  /** Where the next stream is dialled. */
  hub: Address;
  readonly #types: ServedType[];
  readonly #pods: PodServer | undefined;
  readonly #stopping = new AbortController();
  readonly #running: Promise<void>;
  /** The latest stream has had its roster. */
  #served = false;
  #stream: (Duplex & { cancel(): void }) | undefined;
  #channel: Channel<typeof HubMessageSchema, typeof AgentMessageSchema> | undefined;

  constructor(name: string, hub: Address, trust: Trust, types: ServedType[], answerPods?: Answerer) {
    super();
    this.name = name;
    this.hub = hub;
    this.#types = types;
    this.#pods = answerPods && new PodServer(() => dialHub(this.hub, trust), answerPods);
    this.#running = this.#run(trust);
  }

  /** The connection stays up and answers pings, but no message is taken from it. */
  stopReading(): void {
    this.#stream?.pause();
  }

  resumeReading(): void {
    this.#stream?.resume();
  }

  /** Lets a dial that is under way end first: grpc-js leaves the socket open when closed during a handshake. */
  stop(): Promise<void> {
    this.#stopping.abort();
    this.resumeReading();
    if (this.#served) this.#stream?.cancel();
    return this.#running;
  }

  async #run(trust: Trust): Promise<void> {
    const { signal } = this.#stopping;
    for (let failures = 0; !signal.aborted;) {
      await this.#attend(this.hub, trust);
      if (this.#served) failures = 0;
      await sleep(reconnectDelayMs(++failures), signal);
    }
  }

  /** One stream, to its end. */
  async #attend(hub: Address, trust: Trust): Promise<void> {
    const { path, requestSerialize, responseDeserialize } = methodDefinition(GatewayService.method.sync);
    const client = dialHub(hub, trust);
    const call = client.makeBidiStreamRequest(path, requestSerialize, responseDeserialize);
    this.#served = false;
    this.#stream = call as unknown as Duplex & { cancel(): void };
    this.#channel = new Channel(this.#stream, {
      incoming: HubMessageSchema,
      outgoing: AgentMessageSchema,
      maxIncomingBytes: MAX_HUB_MESSAGE_BYTES,
      onMessage: (message) => {
        if (this.#stopping.signal.aborted) return call.cancel();
        if (message.body.case === 'roster' && !this.#served) this.rosteredStreams++;
        this.#served ||= message.body.case === 'roster';
        this.#receive(message);
      },
      onFault: (error) => this.emit('error', error),
    });
    const held = this.member.held();
    this.#send({ case: 'hello', value: { protocolVersion: PROTOCOL_VERSION, agentVersion: SIMULATED, held } });
    await new Promise((resolve) => call.on('error', resolve).on('status', resolve));
    client.close();
  }

  #receive({ body }: HubMessage): void {
    const { member } = this;
    if (body.case === 'welcome') {
      this.#send({ case: 'cluster', value: { kubernetesVersion: SIMULATED, podAccess: this.#pods && 'logs' } });
      this.#send({ case: 'types', value: { types: this.#types } });
      this.#send({ case: 'orphans', value: {} });
      const channel = this.#channel;
      turns.add(() => {
        if (this.#channel !== channel) return;
        this.#report(member.reports());
        this.#send({ case: 'reports', value: { complete: true } });
      });
      takeTurns();
    } else if (body.case === 'podCall') {
      void this.#pods?.serve(body.value.id);
    } else if (body.case === 'work') {
      member.stage(body.value);
    } else if (body.case === 'assignment') {
      const { placement, digest } = body.value;
      const { outcome, reports } = member.assign(body.value);
      this.#report(reports);
      this.#answer(placement, digest, member.release(placement) ? Receipt_Outcome.RELEASED : outcome);
      this.emit('assigned', placement);
    } else if (body.case === 'removal') {
      const { placement, assignmentDigest, keys } = body.value;
      this.#report(member.remove(placement, assignmentDigest, keys));
      if (member.release(placement)) this.#answer(placement, assignmentDigest, Receipt_Outcome.RELEASED);
    }
  }

  #report(reports: Report[]): void {
    for (let at = 0; at < reports.length; at += REPORTS_PER_MESSAGE)
      this.#send({ case: 'reports', value: { objects: reports.slice(at, at + REPORTS_PER_MESSAGE) } });
  }

  #answer(placement: string, assignmentDigest: string, outcome: Receipt_Outcome): void {
    this.#send({ case: 'receipt', value: { placement, assignmentDigest, outcome } });
  }

  #send(body: Body): void {
    this.#channel?.send({ body });
  }
}
