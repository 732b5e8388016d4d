import type { Socket } from 'node:net';
import { Server, status, type ConnectionInjector, type handleUnaryCall, type ServerUnaryCall } from '@grpc/grpc-js';
import {
  GatewayService,
  LINK_OPTIONS,
  MembershipService,
  PodService,
  serviceDefinition,
  widenServerWindows,
  type JoinRequest,
  type MemberCluster,
  type RenewRequest,
} from '@skein/common';
import { messageOf, WorkQueue, type Cache, type Log, type Outcome } from '@skein/kube';
import type { Membership } from '../controllers/membership/membership.ts';
import type { AgentCertificate } from '../model/enrolment.ts';
import { trustedPems } from '../model/identity.ts';
import { Refusal } from '../model/refusal.ts';
import { STREAMS } from '../model/timing.ts';
import type { Installation } from '../state/installation/installation.ts';
import { GatewayCredentials } from './credentials.ts';
import type { Sessions } from './sessions.ts';
import { endCall, Streams, type SyncCall } from './streams.ts';

const CERTIFICATE = 'certificate';

export interface GatewayOptions {
  log: Log;
  flags: { certificateLifetime: number };
  clusters: Cache<MemberCluster>;
  installation: Installation;
  membership: Membership;
  /** Takes over an authenticated Sync stream. */
  attach: Sessions['attach'];
  /** The same for a Serve stream. */
  attachPodCall: (call: SyncCall, cluster: string) => void;
}

/** The leader's gRPC server. It decides who is calling, and hands the call to membership or to a session. */
export class Gateway {
  readonly #options: GatewayOptions;
  readonly #server = new Server({
    ...LINK_OPTIONS,
    'grpc.max_concurrent_streams': 64,
    'grpc.max_connection_idle_ms': STREAMS.idleMs,
  });
  readonly #credentials = new GatewayCredentials();
  readonly #stopWidening = widenServerWindows();
  readonly #injector: ConnectionInjector;
  readonly #streams: Streams;
  readonly #renewals: WorkQueue;
  readonly #certified = Promise.withResolvers<void>();
  readonly #unsubscribe: () => void;
  /** The CAs that TLS accepts now. Agents are told of a new CA only once TLS accepts it. */
  #caPems: string[] = [];

  constructor(options: GatewayOptions) {
    const { log, clusters, installation, membership } = options;
    this.#options = options;
    this.#streams = new Streams(clusters, log);
    this.#server.addService(serviceDefinition(MembershipService), {
      getTrust: this.#unary(() => Promise.resolve({ caPems: this.#caPems })),
      join: this.#unary<JoinRequest>(async ({ request }) => ({ enrolment: await membership.join(request) })),
      renew: this.#unary<RenewRequest>(async (call) => ({
        enrolment: await membership.renew(this.#authenticate(call), call.request),
      })),
    });
    this.#server.addService(serviceDefinition(GatewayService), {
      sync: (call: unknown) => this.#sync(call as SyncCall),
    });
    this.#server.addService(serviceDefinition(PodService), {
      serve: (call: unknown) => this.#servePods(call as SyncCall),
    });
    this.#injector = this.#server.createConnectionInjector(this.#credentials);
    this.#renewals = new WorkQueue({ name: 'server-certificate', reconcile: () => this.#renewCertificate(), log });
    this.#renewals.add(CERTIFICATE);
    this.#unsubscribe = installation.authoritiesChanged.listen(() => this.#renewals.add(CERTIFICATE));
  }

  whenCertified(): Promise<void> {
    return this.#certified.promise;
  }

  accept(socket: Socket): void {
    this.#injector.injectConnection(socket);
  }

  stop(): Promise<void> {
    this.#unsubscribe();
    this.#stopWidening();
    this.#streams.stop();
    this.#server.forceShutdown();
    return this.#renewals.stop();
  }

  async #renewCertificate(): Promise<Outcome> {
    const { installation, flags } = this.#options;
    const { identity } = installation;
    await this.#credentials.renew(identity, flags.certificateLifetime);
    const caPems = trustedPems(identity);
    if (caPems.join() !== this.#caPems.join()) this.#streams.endAll("the hub's CAs have changed");
    this.#caPems = caPems;
    this.#certified.resolve();
    return { afterMs: flags.certificateLifetime / 3 };
  }

  #authenticate(call: Pick<SyncCall, 'getAuthContext'>): AgentCertificate {
    return this.#options.membership.authenticate(call.getAuthContext()?.sslPeerCertificate?.raw);
  }

  #sync(call: SyncCall): void {
    const { attach, membership } = this.#options;
    try {
      const certificate = this.#authenticate(call);
      this.#streams.add(call, certificate);
      membership.connected.emit(certificate);
      attach(call, {
        clusterName: certificate.clusterName,
        certificateExpiresAt: certificate.expiresAt,
        caPems: this.#caPems,
        end: (code, message) => endCall(call, code, message),
      });
    } catch (error) {
      const { code, message } = this.#toRefusal(error);
      endCall(call, code, message);
    }
  }

  #servePods(call: SyncCall): void {
    try {
      const certificate = this.#authenticate(call);
      this.#streams.add(call, certificate);
      this.#options.attachPodCall(call, certificate.clusterName);
    } catch (error) {
      const { code, message } = this.#toRefusal(error);
      endCall(call, code, message);
    }
  }

  #unary<In>(handle: (call: ServerUnaryCall<In, object>) => Promise<object>): handleUnaryCall<In, object> {
    return (call, answer) => {
      handle(call).then(
        (response) => answer(null, response),
        (error: unknown) => answer(this.#toRefusal(error)),
      );
    };
  }

  /** The hub's own faults go to its log. Callers, who may be anyone, learn only that they can try again. */
  #toRefusal(error: unknown): Refusal {
    if (error instanceof Refusal) return error;
    this.#options.log.warn("an agent's call failed", { error: messageOf(error) });
    return new Refusal(status.UNAVAILABLE, 'the hub cannot serve this now, and its log says why; try again');
  }
}
