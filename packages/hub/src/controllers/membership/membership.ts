import { status } from '@grpc/grpc-js';
import {
  CLUSTER_NAME_PATTERN,
  HUB_NAMESPACE,
  parseToken,
  TOKEN_SELECTOR,
  type Enrolment,
  type JoinRequest,
  type JoinToken,
  type MemberCluster,
  type RenewRequest,
} from '@skein/common';
import { Cache, lazily, messageOf, SECRETS, Topic, type KubeClient, type Log } from '@skein/kube';
import pLimit from 'p-limit';
import { Counter } from 'prom-client';
import { whyCertificateInvalid } from '../../decide/membership/admission.ts';
import type { AgentCertificate, Enrolled } from '../../model/enrolment.ts';
import { trustedPems } from '../../model/identity.ts';
import { howToRejoin, Refusal } from '../../model/refusal.ts';
import type { Installation } from '../../state/installation/installation.ts';
import type { Controller } from '../framework/controller.ts';
import { caRotationController } from './ca-rotation.ts';
import { certify, enrolmentOf, readAgentCertificate, requestedKey } from './certificates.ts';
import { Registrar } from './registrar.ts';
import { Throttle } from './throttle.ts';
import { sweepTokens } from './token-sweeper.ts';

const MAX_JOINS_UNDER_WAY = 2000;
/**
 * Each X.509 operation blocks the thread for milliseconds. This limit keeps many joins from delaying streams or the
 * lease.
 */
const inTurn = pLimit(4);

const joins = lazily(
  () => new Counter({ name: 'skein_joins_total', help: 'Calls to join, by result.', labelNames: ['result'] }),
);

export interface MembershipOptions {
  client: KubeClient;
  log: Log;
  flags: { certificateLifetime: number; joinFailuresPerMinute: number };
  clusters: Cache<MemberCluster>;
  installation: Installation;
}

type NewEnrolment = Pick<Enrolment, 'certificatePem' | 'caPems' | 'hubId'>;

/** Decides who belongs to the fleet: trades tokens for certificates, renews them, and authenticates them. */
export class Membership {
  /** An agent has opened its stream with this certificate. */
  readonly connected = new Topic<AgentCertificate>();
  readonly #options: MembershipOptions;
  readonly #tokens: Cache;
  readonly #registrar: Registrar;
  readonly #controllers: Controller[];
  /** Neither throttle applies to a valid token, so failed joins cannot lock out valid ones. */
  readonly #failures: Throttle;
  readonly #lookups: Throttle;
  #underWay = 0;

  constructor(options: MembershipOptions) {
    const { client, log, flags, clusters } = options;
    this.#options = options;
    this.#tokens = new Cache(client, SECRETS, { namespace: HUB_NAMESPACE, labelSelector: TOKEN_SELECTOR, log });
    this.#registrar = new Registrar(this.#tokens, clusters, log);
    this.#controllers = [
      sweepTokens(this.#tokens, log),
      caRotationController({ ...options, connected: this.connected }),
    ];
    this.#failures = new Throttle(flags.joinFailuresPerMinute);
    this.#lookups = new Throttle(flags.joinFailuresPerMinute);
    for (const result of ['joined', 'refused', 'throttled']) joins().inc({ result }, 0);
  }

  whenSynced(): Promise<void> {
    return this.#tokens.whenSynced();
  }

  async join(request: JoinRequest): Promise<NewEnrolment> {
    try {
      if (++this.#underWay > MAX_JOINS_UNDER_WAY)
        throw new Refusal(status.RESOURCE_EXHAUSTED, 'too many clusters are joining at once; try again');
      const enrolment = await this.#join(request);
      joins().inc({ result: 'joined' });
      return enrolment;
    } catch (error) {
      throw error instanceof Refusal ? this.#throttled(error, request) : error;
    } finally {
      this.#underWay--;
    }
  }

  async renew(certificate: AgentCertificate, { signingRequestPem }: RenewRequest): Promise<NewEnrolment> {
    const enrolment = await this.#issue(certificate, await inTurn(requestedKey, signingRequestPem));
    this.#options.log.info('renewed a certificate', { cluster: certificate.clusterName });
    return enrolment;
  }

  /** `der` is the peer's certificate if TLS verified it. Throws a refusal unless it is a present member's. */
  authenticate(der: Buffer | undefined): AgentCertificate {
    const { installation, clusters } = this.#options;
    const certificate = der && readAgentCertificate(der, installation.identity);
    if (!certificate) {
      const cause = 'the client certificate is missing, expired or not from this hub';
      throw new Refusal(status.UNAUTHENTICATED, `${cause}: ${howToRejoin('NAME')}`);
    }
    const invalid = whyCertificateInvalid(certificate, clusters.get({ name: certificate.clusterName }), Date.now());
    if (invalid) throw new Refusal(status.UNAUTHENTICATED, invalid);
    return certificate;
  }

  async stop(): Promise<void> {
    this.#tokens.stop();
    await Promise.all(this.#controllers.map((controller) => controller.stop()));
  }

  /** Checks in order of cost, so that a caller without a token costs the hub only one hash. */
  async #join({ token: text, clusterName, signingRequestPem }: JoinRequest): Promise<NewEnrolment> {
    const token = await this.#checkedToken(text);
    if (!CLUSTER_NAME_PATTERN.test(clusterName)) {
      const rule = 'up to 63 lower-case letters, digits and hyphens, with no hyphen at either end';
      throw new Refusal(status.INVALID_ARGUMENT, `the cluster name must be ${rule}`);
    }
    const key = await inTurn(requestedKey, signingRequestPem);
    const enrolled = { clusterName, enrolment: enrolmentOf(key) };
    await this.#registrar.register({ ...enrolled, token });
    return this.#issue(enrolled, key);
  }

  async #checkedToken(text: string): Promise<JoinToken> {
    let token: JoinToken;
    try {
      token = parseToken(text);
    } catch (error) {
      throw new Refusal(status.UNAUTHENTICATED, messageOf(error));
    }
    if (!this.#registrar.knows(token) && this.#lookups.take()) await this.#registrar.refresh(token);
    this.#registrar.check(token);
    return token;
  }

  #throttled(refusal: Refusal, { clusterName }: JoinRequest): Refusal {
    const allowed = this.#failures.take();
    joins().inc({ result: allowed ? 'refused' : 'throttled' });
    if (!allowed)
      return new Refusal(status.RESOURCE_EXHAUSTED, `too many joins have failed; try again later (${refusal.message})`);
    const cluster = CLUSTER_NAME_PATTERN.test(clusterName) ? clusterName : undefined;
    this.#options.log.warn('refused a join', { cluster, cause: refusal.message });
    return refusal;
  }

  async #issue(who: Enrolled, key: Uint8Array): Promise<NewEnrolment> {
    const { identity } = this.#options.installation;
    const certificatePem = await inTurn(certify, identity, who, key, this.#options.flags.certificateLifetime);
    return { certificatePem, caPems: trustedPems(identity), hubId: identity.hubId };
  }
}
