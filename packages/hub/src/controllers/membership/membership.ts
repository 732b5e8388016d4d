import { status } from '@grpc/grpc-js';
import {
  ANNOTATIONS,
  caPin,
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
import { Cache, lazily, messageOf, SECRETS, WorkQueue, type KubeClient, type Log } from '@skein/kube';
import pLimit from 'p-limit';
import { Counter } from 'prom-client';
import { trustedPems } from '../../model/identity.ts';
import type { Installation } from '../../state/installation/installation.ts';
import {
  certify,
  enrolmentOf,
  lapseOf,
  readAgentCertificate,
  requestedKey,
  type AgentCertificate,
  type Enrolled,
} from './certificates.ts';
import { howToRejoin, Refusal } from './refusal.ts';
import { Registrar } from './registrar.ts';
import { Throttle } from './throttle.ts';
import { sweepTokens } from './token-sweeper.ts';

const MAX_JOINS_UNDER_WAY = 2000;
/** X.509 takes milliseconds of this thread. In turns, a crowd of joins does not hold up streams or the lease. */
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

/** Who belongs to the fleet: trades tokens for certificates, renews those, and says whose a certificate is. */
export class Membership {
  readonly #options: MembershipOptions;
  readonly #tokens: Cache;
  readonly #registrar: Registrar;
  readonly #sweeper: WorkQueue;
  /** Of `cluster/pin`: clusters to mark as having taken up that CA. */
  readonly #rotated: WorkQueue;
  /** Neither applies to a good token, so those who fail cannot keep out those who would not. */
  readonly #failures: Throttle;
  readonly #lookups: Throttle;
  #underWay = 0;

  constructor(options: MembershipOptions) {
    const { client, log, flags, clusters } = options;
    this.#options = options;
    this.#tokens = new Cache(client, SECRETS, { namespace: HUB_NAMESPACE, labelSelector: TOKEN_SELECTOR, log });
    this.#registrar = new Registrar(this.#tokens, clusters, log);
    this.#sweeper = sweepTokens(this.#tokens, log);
    this.#rotated = new WorkQueue({ name: 'ca-rotation', reconcile: (key) => this.#mark(key), concurrency: 4, log });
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
    const lapse = lapseOf(certificate, clusters.get({ name: certificate.clusterName }), Date.now());
    if (lapse) throw new Refusal(status.UNAUTHENTICATED, lapse);
    return certificate;
  }

  /** An agent that connects with a certificate from the next CA has stored that CA, and will outlive the old one. */
  noteConnected({ clusterName, authorityPin }: AgentCertificate): void {
    const next = this.#options.installation.identity.nextAuthority;
    if (next && caPin(next.certificatePem) === authorityPin) this.#rotated.add(`${clusterName}/${authorityPin}`);
  }

  async stop(): Promise<void> {
    this.#tokens.stop();
    await Promise.all([this.#sweeper.stop(), this.#rotated.stop()]);
  }

  /** Checks in order of cost, so that a stranger costs the hub one hash. */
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

  async #mark(key: string): Promise<void> {
    const [name = '', pin] = key.split('/');
    const cluster = this.#options.clusters.get({ name });
    if (!cluster || cluster.metadata.annotations?.[ANNOTATIONS.authority] === pin) return;
    await this.#options.clusters.mergePatch({ name }, { metadata: { annotations: { [ANNOTATIONS.authority]: pin } } });
  }
}
