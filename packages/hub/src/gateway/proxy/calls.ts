import { randomUUID } from 'node:crypto';
import { Duplex } from 'node:stream';
import type { MessageInitShape } from '@bufbuild/protobuf';
import { status } from '@grpc/grpc-js';
import { accessFor, allows, truncate, type AnswerHead, type PodRequestSchema, type ServeRequest } from '@skein/common';
import { ApiError, lazily } from '@skein/kube';
import { Gauge } from 'prom-client';
import type { Members } from '../../model/member.ts';
import { PROXY } from '../../model/timing.ts';
import { endCall, type SyncCall } from '../streams.ts';

/** The most calls that are open to one cluster. One namespace gets a share, so that it cannot shut the others out. */
const CALLS_PER_CLUSTER = 1000;
const CALLS_PER_NAMESPACE = 250;

export type PodRequestInit = MessageInitShape<typeof PodRequestSchema>;

export interface Answer {
  head: AnswerHead;
  /** Ends in an error unless the answer is whole. After a 101, what is written to it goes to the pod. */
  body: Duplex;
}

/** A member has not opted in. Unlike an outage, that is nothing to wait for. */
export class NotAllowed extends ApiError {}

const openCalls = lazily(
  () => new Gauge({ name: 'skein_proxy_member_calls', help: 'Calls to agents that the API proxy has open.' }),
);

export function unavailable(cluster: string, cause: string): ApiError {
  return new ApiError({ code: 503, reason: 'ServiceUnavailable', message: `cluster ${cluster}: ${cause}` });
}

/** A member's 401 or redirect must not reach the caller, whose tool would take it for the hub's. */
function toError(cluster: string, { code, reason, message }: AnswerHead): ApiError {
  const text = truncate(message, 2048);
  if (![400, 403, 404, 409, 422, 429, 500].includes(code)) return unavailable(cluster, text);
  return new ApiError({ code, reason: truncate(reason, 64), message: `cluster ${cluster}: ${text}` });
}

/** Asks agents about pods. Each call has a gRPC stream of its own, which the agent opens when it is told to. */
export class PodCalls {
  readonly #members: Pick<Members, 'get'>;
  /** By cluster and call ID, so that no agent can answer for another. */
  readonly #awaited = new Map<string, (call: SyncCall) => void>();
  /** By cluster, and by cluster and namespace. */
  readonly #open = new Map<string, number>();

  constructor(members: Pick<Members, 'get'>) {
    this.#members = members;
    openCalls();
  }

  /** Takes over an authenticated Serve stream. */
  attach(call: SyncCall, cluster: string): void {
    const refuse = (): void => endCall(call, status.NOT_FOUND, 'nobody waits for this call');
    const timer = setTimeout(refuse, PROXY.answerMs).unref();
    call.once('data', ({ body }: ServeRequest) => {
      clearTimeout(timer);
      const key = `${cluster}/${body.case === 'callId' ? body.value : ''}`;
      const take = this.#awaited.get(key) ?? refuse;
      this.#awaited.delete(key);
      take(call);
    });
  }

  /** Rejects with an `ApiError` that names the cluster. The signal ends the call, whether or not it has been answered. */
  async ask(cluster: string, request: PodRequestInit, signal: AbortSignal, patienceMs: number): Promise<Answer> {
    signal.throwIfAborted();
    const member = this.#members.get(cluster);
    if (!member?.link) throw unavailable(cluster, 'its agent is not connected');
    if (!member.info) throw unavailable(cluster, 'its agent has yet to report');
    if (!allows(member.info.podAccess, request.verb?.case)) {
      const message = `cluster ${cluster} does not allow this: its agent needs --pod-access ${accessFor(request.verb?.case)}`;
      throw new NotAllowed({ code: 403, reason: 'Forbidden', message });
    }
    const release = this.#count(cluster, request.namespace ?? '');
    const id = randomUUID();
    const head = Promise.withResolvers<AnswerHead>();
    let call: SyncCall | undefined;
    let whole = false;
    const body = new Duplex({
      read: () => call?.resume(),
      write: (value: Buffer, _, done) =>
        call?.writable ? call.write({ body: { case: 'data', value } }, done) : done(),
    });
    const abort = (): void => void body.destroy(unavailable(cluster, 'the request has ended'));
    const timer = setTimeout(
      () => body.destroy(unavailable(cluster, `no answer within ${patienceMs / 1000} s`)),
      patienceMs,
    );
    signal.addEventListener('abort', abort);
    body.on('error', head.reject).on('end', () => body.destroy());
    body.on('close', () => {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
      this.#awaited.delete(`${cluster}/${id}`);
      release();
      if (!call) return;
      endCall(call, whole ? status.OK : status.CANCELLED, '');
      call.resume();
    });

    this.#awaited.set(`${cluster}/${id}`, (opened) => {
      call = opened;
      const lost = (): void => {
        if (!whole) body.destroy(unavailable(cluster, 'the connection to its agent was lost'));
      };
      for (const event of ['cancelled', 'error', 'close']) opened.on(event, lost);
      opened.on('data', ({ body: frame }: ServeRequest) => {
        if (whole) return;
        if (frame.case === 'head') head.resolve(frame.value);
        else if (frame.case === 'data' && !body.push(frame.value)) opened.pause();
        else if (frame.case === 'end' && frame.value) body.destroy(unavailable(cluster, truncate(frame.value, 2048)));
        else if (frame.case === 'end') {
          whole = true;
          body.push(null);
        }
      });
      opened.write({ body: { case: 'request', value: request } });
    });
    member.link.send({ body: { case: 'podCall', value: { id } } });

    const answered = await head.promise;
    clearTimeout(timer);
    if (answered.code === (request.verb?.case === 'connect' ? 101 : 200)) return { head: answered, body };
    body.destroy();
    throw toError(cluster, answered);
  }

  /** Returns the function that takes the call off the counts. */
  #count(cluster: string, namespace: string): () => void {
    const keys = [cluster, `${cluster}/${namespace}`] as const;
    const [ofCluster = 0, ofNamespace = 0] = keys.map((key) => this.#open.get(key));
    if (ofCluster >= CALLS_PER_CLUSTER || ofNamespace >= CALLS_PER_NAMESPACE) {
      const limit = ofCluster >= CALLS_PER_CLUSTER ? CALLS_PER_CLUSTER : `${CALLS_PER_NAMESPACE} for one namespace`;
      const message = `cluster ${cluster}: too many logs, watches and shells are open; the limit is ${limit}`;
      throw new ApiError({ code: 429, reason: 'TooManyRequests', message });
    }
    const add = (step: number): void => {
      openCalls().inc(step);
      for (const key of keys) {
        const count = (this.#open.get(key) ?? 0) + step;
        if (count > 0) this.#open.set(key, count);
        else this.#open.delete(key);
      }
    };
    add(1);
    return () => add(-1);
  }
}
