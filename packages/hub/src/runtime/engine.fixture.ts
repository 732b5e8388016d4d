// For specs that run the engine on one API server: a client that can fall behind, and an agent's part.
import type { IncomingMessage } from 'node:http';
import { duplexPair, Transform } from 'node:stream';
import type { MessageInitShape } from '@bufbuild/protobuf';
import {
  AgentMessageSchema,
  Channel,
  HubMessageSchema,
  MAX_HUB_MESSAGE_BYTES,
  PROTOCOL_VERSION,
  Receipt_Outcome,
  type Assignment,
  type HubMessage,
  type Manifest,
} from '@skein/common';
import { KubeClient, type RequestOptions } from '@skein/kube';
import type { Engine } from './engine.ts';

export class LaggingClient extends KubeClient {
  readonly #held = new Map<string, Promise<void>>();
  /** By plural: what a list must get past. */
  readonly beforeList = new Map<string, () => Promise<void>>();
  /** What every request must get past, and then, as `ANSWER` or `EVENT`, what comes back. */
  onTheWay: ((method: string, plural: string) => Promise<void> | undefined) | undefined;

  /** The watches of this type stay open and say nothing, until the result is called. */
  lag(plural: string): () => void {
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#held.set(plural, promise);
    return resolve;
  }

  override async open(method: string, path: string, options?: RequestOptions): Promise<IncomingMessage> {
    const plural = path.split('/').at(-1) ?? '';
    if (options?.query?.['limit']) await this.beforeList.get(plural)?.();
    await this.onTheWay?.(method, plural);
    const response = await super.open(method, path, options);
    if (!options?.query?.['watch']) {
      await this.onTheWay?.('ANSWER', plural);
      return response;
    }
    const held = async (): Promise<void> => {
      await this.onTheWay?.('EVENT', plural);
      await this.#held.get(plural);
    };
    const gate = new Transform({ transform: (chunk, _, done) => void held().then(() => done(null, chunk)) });
    return response.on('error', (error) => gate.destroy(error)).pipe(gate) as unknown as IncomingMessage;
  }
}

const ROLLED_OUT = {
  metadata: { generation: 1 },
  status: { observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1 },
};

/** Applies at once whatever it is sent, and notes what a real agent would delete. */
export class ScriptedAgent {
  readonly deleted: string[] = [];
  /** By placement, the keys that it holds. */
  readonly claims = new Map<string, Set<string>>();
  /** By key, the manifest last sent. */
  readonly digests = new Map<string, string>();
  /** By key, the `when-removed` that came with its removal. */
  readonly policies = new Map<string, string>();
  /** The kind of each message that it was sent. */
  readonly received: unknown[] = [];
  /** While true, it reports each manifest as pending. */
  stalled = false;
  readonly #channel: Channel<typeof HubMessageSchema, typeof AgentMessageSchema>;
  readonly #works = new Map<string, Manifest[]>();
  readonly #assignments = new Map<string, Assignment>();

  constructor(engine: Engine, clusterName: string, capabilities: string[] = []) {
    const [ours, theirs] = duplexPair({ objectMode: true });
    this.#channel = new Channel(ours, {
      incoming: HubMessageSchema,
      outgoing: AgentMessageSchema,
      maxIncomingBytes: MAX_HUB_MESSAGE_BYTES,
      onMessage: (message) => this.#receive(message),
      onFault: (error) => ours.destroy(error as Error),
    });
    engine.attach(theirs, { clusterName, certificateExpiresAt: new Date(), caPems: [], end: () => {} });
    this.#channel.send({ body: { case: 'hello', value: { protocolVersion: PROTOCOL_VERSION, capabilities } } });
    this.#channel.send({ body: { case: 'reports', value: { complete: true } } });
  }

  /** Sends what a sound agent would not. */
  say(message: MessageInitShape<typeof AgentMessageSchema>): void {
    this.#channel.send(message);
  }

  #receive({ body }: HubMessage): void {
    this.received.push(body.case);
    if (body.case === 'work') this.#works.set(body.value.digest, body.value.manifests);
    if (body.case === 'assignment') this.#accept(body.value);
    if (body.case !== 'removal') return;
    const { placement, assignmentDigest, keys, policies } = body.value;
    for (const { key, whenRemoved } of policies) this.policies.set(key, whenRemoved);
    const assignment = this.#assignments.get(placement);
    if (assignment?.digest !== assignmentDigest) return;
    for (const key of keys) this.claims.get(placement)?.delete(key);
    const writing = [...this.claims].filter(([holder]) => !this.#isDryRun(holder));
    if (!this.#isDryRun(placement))
      this.deleted.push(...keys.filter((key) => !writing.some(([, held]) => held.has(key))));
    this.#channel.send({
      body: { case: 'reports', value: { objects: keys.map((key) => ({ placement, key, gone: true })) } },
    });
    this.#answer(assignment);
  }

  #accept(assignment: Assignment): void {
    const { placement, workDigests } = assignment;
    const wanted = new Map(
      workDigests.flatMap((work) => this.#works.get(work) ?? []).map(({ key, digest }) => [key, digest]),
    );
    const keys = new Set([...(this.claims.get(placement) ?? []), ...wanted.keys()]);
    this.claims.set(placement, keys);
    for (const [key, digest] of wanted) this.digests.set(key, digest);
    this.#assignments.set(placement, assignment);
    const observedJson = Buffer.from(JSON.stringify(ROLLED_OUT));
    const written = this.#isDryRun(placement) ? 'DryRun' : 'Applied';
    const objects = [...keys].map((key) => {
      const state = wanted.has(key) ? (this.stalled ? 'Pending' : written) : 'Leftover';
      return { placement, key, state, digest: wanted.get(key) ?? '', observedJson };
    });
    this.#channel.send({ body: { case: 'reports', value: { objects } } });
    this.#answer(assignment);
  }

  #isDryRun(placement: string): boolean {
    return Buffer.from(this.#assignments.get(placement)?.policyJson ?? []).includes('"dryRun":true');
  }

  #answer({ placement, digest, withdrawn }: Assignment): void {
    const outcome =
      withdrawn && !this.claims.get(placement)?.size ? Receipt_Outcome.RELEASED : Receipt_Outcome.ACCEPTED;
    this.#channel.send({ body: { case: 'receipt', value: { placement, assignmentDigest: digest, outcome } } });
  }
}
