import type { Duplex } from 'node:stream';
import { status, type ServerDuplexStream } from '@grpc/grpc-js';
import type { MemberCluster } from '@skein/common';
import { lazily, type Cache, type Log } from '@skein/kube';
import { Gauge } from 'prom-client';
import { whyCertificateInvalid } from '../decide/membership/admission.ts';
import type { AgentCertificate } from '../model/enrolment.ts';
import { STREAMS } from '../model/timing.ts';

export type SyncCall = ServerDuplexStream<unknown, unknown> & Duplex;

const earliestExpiry = lazily(
  () =>
    new Gauge({
      name: 'skein_agent_certificate_expiry_timestamp_seconds',
      help: "When the first of the members' certificates expires. +Inf without members.",
    }),
);

/** Nothing more is read from the call or sent on it. */
export function endCall(call: SyncCall, code: status, details: string): void {
  if (call.destroyed || call.writableEnded) return;
  call.removeAllListeners('data');
  call.emit('error', { code, details });
  setTimeout(() => call.destroy(), STREAMS.finalStatusMs).unref();
}

/** The open Sync calls. A certificate is checked when its call begins; this ends the call when it stops being good. */
export class Streams {
  readonly #clusters: Cache<MemberCluster>;
  readonly #log: Log;
  readonly #calls = new Map<SyncCall, AgentCertificate>();
  readonly #timer = setInterval(() => this.#checkAll(), STREAMS.expiryCheckMs);
  readonly #unsubscribe: () => void;

  constructor(clusters: Cache<MemberCluster>, log: Log) {
    this.#clusters = clusters;
    this.#log = log;
    this.#unsubscribe = clusters.onChange((current, previous) => {
      const name = (current ?? previous)?.metadata.name;
      for (const [call, certificate] of this.#calls)
        if (certificate.clusterName === name) this.#check(call, certificate);
    });
    this.#checkAll();
  }

  add(call: SyncCall, certificate: AgentCertificate): void {
    this.#calls.set(call, certificate);
    call.on('close', () => this.#calls.delete(call));
  }

  /** Ends every call with a status that makes its agent connect again at once. */
  endAll(cause: string): void {
    for (const call of this.#calls.keys()) endCall(call, status.UNAVAILABLE, cause);
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#unsubscribe();
  }

  #checkAll(): void {
    for (const [call, certificate] of this.#calls) this.#check(call, certificate);
    const expiries = this.#clusters.all().map((cluster) => Date.parse(cluster.status?.certificateExpiresAt ?? ''));
    earliestExpiry().set(expiries.reduce((first, at) => (at < first ? at : first), Infinity) / 1000);
  }

  #check(call: SyncCall, certificate: AgentCertificate): void {
    const cause = whyCertificateInvalid(certificate, this.#clusters.get({ name: certificate.clusterName }), Date.now());
    if (!cause) return;
    this.#log.info('cut an agent off', { cluster: certificate.clusterName, cause });
    this.#calls.delete(call);
    endCall(call, status.UNAUTHENTICATED, cause);
  }
}
