import type { Duplex } from 'node:stream';
import type { MessageInitShape } from '@bufbuild/protobuf';
import { status, type Client, type StatusObject } from '@grpc/grpc-js';
import {
  AgentMessageSchema,
  CAPABILITIES,
  Channel,
  GatewayService,
  HubMessageSchema,
  MAX_HUB_MESSAGE_BYTES,
  methodDefinition,
  PROTOCOL_VERSION,
  Receipt_Outcome,
  VERSION,
  type Address,
  type Assignment,
  type HubMessage,
  type Welcome,
  type WorkContent,
} from '@skein/common';
import { messageOf } from '@skein/kube';
import { Estimator } from '../capacity/estimator.ts';
import type { Identity } from '../identity/identity-store.ts';
import { StagedWorks } from '../inventory/staged-works.ts';
import type { Member } from '../member/member.ts';
import { dialHub } from '../identity/dial.ts';
import { answer as answerPods, type PodSources } from '../pods/answer.ts';
import { PodServer } from '../pods/pod-server.ts';
import { ReportSender } from './report-sender.ts';

const WELCOME_TIMEOUT_MS = 15_000;
/** A hub without the capability `synced` never says that it has sent everything. This long after its Roster, it is assumed to have. */
const CATCH_UP_MS = 5000;

export type Ending = Pick<StatusObject, 'code' | 'details'>;
type Body = NonNullable<MessageInitShape<typeof AgentMessageSchema>['body']>;

/** One Sync stream, from Hello to its end. */
export class Session {
  readonly #member: Member;
  readonly #client: Client;
  readonly #stream: Duplex & { cancel(): void };
  readonly #channel: Channel<typeof HubMessageSchema, typeof AgentMessageSchema>;
  readonly #staged = new StagedWorks();
  readonly #over = new AbortController();
  readonly #welcomed = Promise.withResolvers<Welcome | undefined>();
  readonly #ended = Promise.withResolvers<Ending>();
  readonly #cleanUps: (() => void)[] = [];
  readonly #podAccess: string;
  readonly #pods: PodServer;
  readonly #estimator: Estimator;
  #reports: ReportSender | undefined;
  #timer: NodeJS.Timeout;
  /** The hub will not say when its first sync is complete, and has yet to send its Roster. */
  #mustGuessSync = false;

  constructor(hub: Address, identity: Identity, member: Member, pods: PodSources) {
    const { path, requestSerialize, responseDeserialize } = methodDefinition(GatewayService.method.sync);
    this.#member = member;
    this.#client = dialHub(hub, identity);
    this.#podAccess = pods.access;
    this.#estimator = new Estimator(pods.client, pods.log);
    this.#pods = new PodServer(
      () => dialHub(hub, identity),
      (request, signal) => answerPods(pods, request, signal),
    );
    const stream = this.#client.makeBidiStreamRequest(path, requestSerialize, responseDeserialize);
    this.#stream = stream as unknown as Duplex & { cancel(): void };
    this.#stream.on('error', (error: Error & Partial<Ending>) =>
      this.close(error.details ?? error.message, error.code),
    );
    this.#stream.on('status', ({ code, details }: StatusObject) => this.close(details, code));
    this.#channel = new Channel(this.#stream, {
      incoming: HubMessageSchema,
      outgoing: AgentMessageSchema,
      maxIncomingBytes: MAX_HUB_MESSAGE_BYTES,
      onMessage: (message) => this.#receive(message),
      onFault: (error) => this.close(`cannot use a message from the hub: ${messageOf(error)}`),
      onDrain: () => this.#reports?.resume(),
    });
    this.#timer = setTimeout(() => this.close('the hub did not answer'), WELCOME_TIMEOUT_MS);
    // A region has no nodes of its own, and cannot tell what fits on its leaves.
    const lacking = member.region ? CAPABILITIES.capacity : CAPABILITIES.tiers;
    const capabilities = Object.values(CAPABILITIES).filter((each) => each !== lacking);
    const [held, regionHubId] = [member.assignments.held(), member.region?.hubId];
    this.#send({
      case: 'hello',
      value: { protocolVersion: PROTOCOL_VERSION, agentVersion: VERSION, held, capabilities, regionHubId },
    });
  }

  /** The hub's Welcome, or `undefined` if the stream ended before it. */
  get welcomed(): Promise<Welcome | undefined> {
    return this.#welcomed.promise;
  }

  get ended(): Promise<Ending> {
    return this.#ended.promise;
  }

  /** Aborts when the stream ends. */
  get signal(): AbortSignal {
    return this.#over.signal;
  }

  close(details: string = 'closed', code: status = status.CANCELLED): void {
    if (this.signal.aborted) return;
    this.#over.abort();
    clearTimeout(this.#timer);
    for (const cleanUp of this.#cleanUps) cleanUp();
    this.#member.assignments.setHubInStep(false);
    this.#stream.cancel();
    this.#client.close();
    this.#welcomed.resolve(undefined);
    this.#ended.resolve({ code, details });
  }

  #send(body: Body): void {
    if (!this.signal.aborted) this.#channel.send({ body });
  }

  #receive({ body }: HubMessage): void {
    const { assignments, checks } = this.#member;
    if (this.signal.aborted) return;
    if (!this.#reports) return body.case === 'welcome' ? this.#begin(body.value) : undefined;
    if (body.case === 'work') this.#stage(body.value);
    else if (body.case === 'assignment') this.#answer(body.value, this.#reports);
    else if (body.case === 'hooks') this.#member.hooks.receive(body.value);
    else if (body.case === 'capacity') this.#estimator.ask(body.value);
    else if (body.case === 'removal') assignments.remove(body.value);
    else if (body.case === 'prune') assignments.prune(body.value.orphansDigest);
    else if (body.case === 'checks') checks.receive(body.value);
    else if (body.case === 'synced') {
      assignments.setHubInStep(true);
      checks.endUnasked();
    } else if (body.case === 'podCall') void this.#pods.serve(body.value.id);
    else if (body.case === 'roster') {
      assignments.setRoster(body.value.placements);
      checks.setRoster(body.value.placements);
      if (this.#mustGuessSync) this.#timer = setTimeout(() => assignments.setHubInStep(true), CATCH_UP_MS);
      this.#mustGuessSync = false;
    }
  }

  #stage(work: WorkContent): void {
    const { region } = this.#member;
    if (region) for (const manifest of work.manifests) manifest.json = region.storable(manifest.key, manifest.json);
    this.#staged.add(work);
  }

  #begin(welcome: Welcome): void {
    const { hubId, inventory, assignments, hooks, checks, probe, types, region } = this.#member;
    if (welcome.hubId !== hubId) return this.close(`it is hub ${welcome.hubId}, not ${hubId}`, status.UNAUTHENTICATED);
    if (region && !welcome.capabilities.includes(CAPABILITIES.tiers))
      return this.close('it is too old to have a hub as a member: upgrade it', status.PERMISSION_DENIED);
    region?.setHubsAbove([hubId, ...welcome.hubsAbove]);
    clearTimeout(this.#timer);
    this.#mustGuessSync = !welcome.capabilities.includes(CAPABILITIES.synced);
    for (const value of hooks.reports()) this.#send({ case: 'hooks', value });
    for (const value of checks.beginStream()) this.#send({ case: 'checks', value });
    const reports = new ReportSender(
      inventory,
      {
        send: (value) => this.#send({ case: 'reports', value }),
        congested: () => this.#channel.congested,
      },
      region,
    );
    const sendInfo = (): void => {
      const [info, leaves] = [probe.info.value, region?.leaves.value];
      if (info) this.#send({ case: 'cluster', value: { ...info, podAccess: this.#podAccess, leaves } });
    };
    this.#reports = reports;
    this.#cleanUps.push(
      () => reports.stop(),
      () => this.#estimator.stop(),
      this.#estimator.answered.listen((value) => this.#send({ case: 'capacity', value })),
      hooks.reported.listen((value) => this.#send({ case: 'hooks', value })),
      checks.reported.listen((value) => this.#send({ case: 'checks', value })),
      probe.info.follow(sendInfo),
      ...(region ? [region.leaves.follow(sendInfo)] : []),
      types.served.follow((value) => this.#send({ case: 'types', value })),
      assignments.orphans.follow((value) => this.#send({ case: 'orphans', value })),
      assignments.released.listen((value) => {
        reports.sendNow([]);
        this.#send({ case: 'receipt', value: { ...value, outcome: Receipt_Outcome.RELEASED } });
      }),
    );
    this.#welcomed.resolve(welcome);
  }

  #answer(assignment: Assignment, reports: ReportSender): void {
    const { placement, digest: assignmentDigest } = assignment;
    const { leftovers, ...answer } = this.#member.assignments.assign(assignment, this.#staged.take(placement));
    reports.sendNow(leftovers);
    // RELEASED is sent only once it is stored.
    if (answer.outcome === Receipt_Outcome.RELEASED) return;
    this.#send({ case: 'receipt', value: { placement, assignmentDigest, ...answer } });
  }
}
